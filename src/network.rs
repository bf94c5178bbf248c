//! The HTTP client for downloads and team sync. No hook uses it.

use std::net::IpAddr;
use std::time::Duration;

use ipnet::IpNet;
use ureq::http::{Request, Uri};
use ureq::middleware::MiddlewareNext;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy, SendBody};

/// Trusts the system's certificates. It follows the proxy variables, except to this machine itself.
pub fn agent(url: &str, redirects: u32, patience: Duration) -> Agent {
    let config = Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .user_agent(concat!("okaeri/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .max_redirects(redirects)
        .timeout_connect(Some(Duration::from_secs(10)))
        .timeout_per_read(Some(patience))
        .timeout_per_write(Some(patience));
    let config = match proxy_for(url, |name| std::env::var(name).ok()) {
        Ok(proxy) => config.proxy(proxy),
        // Going direct would take the request past a proxy that the user has asked for.
        Err(message) => config.middleware(move |_: Request<SendBody>, _: MiddlewareNext| {
            Err(ureq::Error::Io(std::io::Error::other(message.clone())))
        }),
    };
    config.build().into()
}

pub fn is_loopback(url: &str) -> bool {
    url.parse::<Uri>().is_ok_and(|url| {
        let host = bare_host(&url);
        host.eq_ignore_ascii_case("localhost")
            || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    })
}

fn bare_host(url: &Uri) -> &str {
    url.host().unwrap_or_default().trim_matches(['[', ']'])
}

/// Reads the variables as curl does. ureq's own reading ignores the URL's scheme.
fn proxy_for(url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Option<Proxy>, String> {
    let Ok(address) = url.parse::<Uri>() else { return Ok(None) };
    let either_case = |name: &str| {
        [name.to_owned(), name.to_uppercase()].into_iter().find_map(|name| {
            let value = variable(&name).filter(|value| !value.trim().is_empty())?;
            Some((name, value))
        })
    };
    let own = if address.scheme_str() == Some("https") { "https_proxy" } else { "http_proxy" };
    let Some((name, value)) = either_case(own).or_else(|| either_case("all_proxy")) else { return Ok(None) };
    let (_, exceptions) = either_case("no_proxy").unwrap_or_default();
    if is_loopback(url) || exceptions.split([',', ' ']).any(|entry| is_excepted(&address, entry)) {
        return Ok(None);
    }
    match Proxy::new(value.trim()) {
        Ok(proxy) => Ok(Some(proxy)),
        Err(_) => Err(format!("{name} is not a proxy's address such as http://HOST:PORT")),
    }
}

/// Whether one entry of `NO_PROXY` covers the URL.
fn is_excepted(url: &Uri, entry: &str) -> bool {
    let host = bare_host(url).to_lowercase();
    if let Ok(range) = entry.parse::<IpNet>() {
        return host.parse::<IpAddr>().is_ok_and(|address| range.contains(&address));
    }
    if entry == "*" {
        return true;
    }
    let port = url.port_u16().map(|port| format!(":{port}")).unwrap_or_default();
    let domain = entry.strip_suffix(&port).unwrap_or(entry).trim_matches(['*', '.', '[', ']']).to_lowercase();
    !domain.is_empty() && (host == domain || host.ends_with(&format!(".{domain}")))
}

#[cfg(test)]
mod tests {
    fn proxy(url: &str, variables: &[(&str, &str)]) -> Result<Option<String>, String> {
        let variable = |name: &str| variables.iter().find(|own| own.0 == name).map(|own| own.1.to_owned());
        Ok(super::proxy_for(url, variable)?.map(|proxy| proxy.host().to_owned()))
    }

    #[test]
    fn the_scheme_s_own_proxy_comes_first_and_a_bad_one_is_an_error() {
        let variables = [("ALL_PROXY", "socks5://all:1080"), ("https_proxy", "http://secure:3128")];
        assert_eq!(proxy("https://example.com", &variables), Ok(Some("secure".to_owned())));
        assert_eq!(proxy("http://example.com", &variables), Ok(Some("all".to_owned())));
        assert_eq!(proxy("http://127.0.0.1:7411", &variables), Ok(None));
        let refusal = proxy("https://example.com", &[("HTTPS_PROXY", "ftp://old")]).unwrap_err();
        assert!(refusal.starts_with("HTTPS_PROXY is not"));
    }

    #[test]
    fn exceptions_take_spaces_ranges_domains_and_ports() {
        let variables =
            [("HTTPS_PROXY", "proxy:3128"), ("NO_PROXY", "a.test, .b.test, 10.0.0.0/8,c.test:8443")];
        for (host, is_direct) in [
            ("a.test", true),
            ("x.B.test", true),
            ("10.1.2.3", true),
            ("c.test:8443", true),
            ("c.test", false),
            ("nota.test", false),
            ("11.0.0.1", false),
        ] {
            assert_eq!(proxy(&format!("https://{host}"), &variables).unwrap().is_none(), is_direct, "{host}");
        }
    }
}
