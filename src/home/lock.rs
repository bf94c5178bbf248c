//! File locks, polled against a deadline so that a stuck process cannot hang the others.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::error::{AtPath, Error, Result};
use crate::files;

pub const POLL: Duration = Duration::from_millis(2);

/// Opens `path` and locks it until the file is dropped or the process ends.
pub fn exclusive(path: &Path, patience: Duration) -> Result<File> {
    let file = files::open_disposable(path).at("open", path)?;
    // In full, because std has methods of the same names.
    poll(path, patience, || fs2::FileExt::try_lock_exclusive(&file)).map(|()| file)
}

fn poll(path: &Path, patience: Duration, try_lock: impl Fn() -> std::io::Result<()>) -> Result<()> {
    let deadline = Instant::now() + patience;
    loop {
        match try_lock() {
            Ok(()) => return Ok(()),
            Err(error) if error.raw_os_error() != fs2::lock_contended_error().raw_os_error() => {
                return Err(Error::Unavailable(format!(
                    "cannot lock {} ({error}); set OKAERI_HOME to a folder on a local disk",
                    path.display()
                )));
            }
            Err(_) if Instant::now() >= deadline => return Err(Error::Locked(path.to_owned())),
            Err(_) => std::thread::sleep(POLL),
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn a_file_system_without_locks_is_refused_with_the_next_step() {
        let no_locks = || Err(std::io::Error::from_raw_os_error(libc::ENOLCK));
        let error = super::poll("memory.lock".as_ref(), super::POLL, no_locks).unwrap_err();
        assert!(error.to_string().ends_with("set OKAERI_HOME to a folder on a local disk"));
    }
}
