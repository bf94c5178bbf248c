//! A repository's remote, in one spelling and without credentials.

use std::path::Path;

/// The `origin` of the repository at `common_dir`, or its only remote.
pub fn of(common_dir: &Path) -> Option<String> {
    // The file is read directly, since libgit2 refuses to open some repositories that git accepts.
    let config = git2::Config::open(&common_dir.join("config")).ok()?;
    let mut remotes = settings(&config, "remote.", ".url");
    remotes.dedup_by(|later, first| later.subsection == first.subsection);
    let remote = remotes.iter().find(|remote| remote.subsection == "origin" || remotes.len() == 1)?;
    let url = rewritten(&remote.value, &config);
    Some(normalise(&url, common_dir.parent()?)).filter(|remote| !remote.is_empty())
}

struct Setting {
    subsection: String,
    value: String,
}

/// The settings called `SECTION.ANYTHING.NAME`, in their order.
fn settings(config: &git2::Config, section: &str, name: &str) -> Vec<Setting> {
    let mut found = Vec::new();
    let Ok(mut entries) = config.entries(None) else { return found };
    while let Some(Ok(entry)) = entries.next() {
        let key = String::from_utf8_lossy(entry.name_bytes());
        let subsection = key.strip_prefix(section).and_then(|rest| rest.strip_suffix(name));
        if entry.has_value()
            && let Some(subsection) = subsection
        {
            let value = String::from_utf8_lossy(entry.value_bytes()).into_owned();
            found.push(Setting { subsection: subsection.to_owned(), value });
        }
    }
    found
}

/// With the longest `url.BASE.insteadOf` applied, of the user's settings and the repository's.
fn rewritten(url: &str, own: &git2::Config) -> String {
    let users = git2::Config::open_default().ok();
    let rules = users.iter().chain([own]).flat_map(|config| settings(config, "url.", ".insteadof"));
    match rules.filter(|rule| url.starts_with(&rule.value)).max_by_key(|rule| rule.value.len()) {
        Some(rule) => rule.subsection + &url[rule.value.len()..],
        None => url.to_owned(),
    }
}

/// `host/path` for SSH and HTTPS alike; a local remote is its absolute path.
pub(super) fn normalise(url: &str, base: &Path) -> String {
    let url = url.trim();
    let is_scp = |(host, _): &(&str, &str)| host.len() > 1 && !host.contains('/');
    let (authority, path) = match url.split_once("://") {
        Some(("file", path)) => return local(&base.join(path)),
        Some((_, rest)) => {
            let rest = rest.split(['?', '#']).next().unwrap_or(rest);
            let rest = rest.rsplit('@').next().unwrap_or(rest);
            rest.split_once('/').unwrap_or((rest, ""))
        }
        None => match url.split_once(':').filter(is_scp) {
            Some(parts) => parts,
            None => return local(&base.join(url)),
        },
    };
    let host = authority.rsplit('@').next().unwrap_or(authority).split(':').next().unwrap_or_default();
    crate::guard::clean(&format!("{host}/{}", bare(path.trim_start_matches('/')))).to_lowercase()
}

fn local(path: &Path) -> String {
    bare(&dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned()).to_string_lossy()).to_owned()
}

fn bare(path: &str) -> &str {
    path.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/')
}

#[cfg(test)]
mod tests {
    #[test]
    fn spellings_of_one_remote_agree_and_lose_their_credentials() {
        for url in [
            "git@example.com:Team/app.git",
            "ssh://git@example.com:2222/team/app",
            "https://example.com/team/app.git/",
            "https://me:p/w0rd@Example.com/team/app?token=1",
        ] {
            assert_eq!(super::normalise(url, "/".as_ref()), "example.com/team/app");
        }
    }
}
