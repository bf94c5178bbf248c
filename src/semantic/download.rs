//! Downloading a large file, from where an earlier try stopped.

use std::fs::OpenOptions;
use std::io::{Read, Write};
use std::path::Path;
use std::time::Duration;

use ureq::http::{HeaderMap, StatusCode};

use crate::error::{AtPath, Error, Result};
use crate::{files, network, terminal};

/// Tries in a row that bring nothing new, after which it gives up.
const TRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// For a server that limits the rate and does not say for how long.
const RATE_PAUSE: Duration = Duration::from_secs(30);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

pub fn fetch(url: &str, path: &Path, length: u64, progress: &dyn Fn(usize, usize)) -> Result<()> {
    let mut file =
        files::open_private(path, OpenOptions::new().append(true).create(true)).at("create", path)?;
    let agent = network::agent(url, 10, Duration::from_secs(60));
    let mut buffer = vec![0; 1 << 20];
    let mut have = file.metadata().at("read", path)?.len();
    let mut failures = 0;
    while have < length {
        let before = have;
        let mut asked_pause = None;
        let cause = match agent.get(url).header("Range", format!("bytes={have}-")).call() {
            Ok(response) if response.status().is_success() => {
                if response.status() != 206 {
                    file.set_len(0).at("write", path)?;
                    have = 0;
                }
                let mut body = response.into_body().into_reader().take(length - have);
                loop {
                    match body.read(&mut buffer) {
                        Ok(0) => break "it ended early".to_owned(),
                        Ok(count) => file
                            .write_all(&buffer[..count])
                            .map(|()| have += count as u64)
                            .at("write", path)?,
                        Err(error) => break error.to_string(),
                    }
                    progress(have as usize, length as usize);
                }
            }
            Ok(response) => {
                let is_limited = response.status() == StatusCode::TOO_MANY_REQUESTS;
                asked_pause = if is_limited { pause_in(response.headers()) } else { None };
                if is_limited && asked_pause.is_none() {
                    asked_pause = Some(RATE_PAUSE);
                }
                format!("the server answered {}", response.status())
            }
            Err(error) => error.to_string(),
        };
        failures = if have > before { 0 } else { failures + 1 };
        let pause = asked_pause.unwrap_or(FIRST_PAUSE * failures);
        if failures == TRIES || pause > LONGEST_PAUSE {
            let when = asked_pause.map(|pause| format!(" in {} s", pause.as_secs())).unwrap_or_default();
            return Err(Error::Unavailable(format!(
                "cannot download {url} ({cause}); run this again{when} to resume, or fetch the files yourself and use --from DIR"
            )));
        }
        if asked_pause.is_some() {
            terminal::complain(&format!("The server limits downloads; waiting {} s.", pause.as_secs()));
        }
        std::thread::sleep(pause);
    }
    Ok(())
}

/// Hugging Face gives the seconds as `RateLimit: "resolvers";r=0;t=120`, and mirrors as `Retry-After`.
fn pause_in(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let in_rate_limit =
        || header("ratelimit")?.split([';', ',']).find_map(|part| part.trim().strip_prefix("t="));
    let seconds = header("retry-after").and_then(|seconds| seconds.trim().parse().ok());
    seconds.or_else(|| in_rate_limit()?.parse().ok()).map(Duration::from_secs)
}
