//! Running a reader's process within a time limit.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(5);
const OUTPUT_BYTES: u64 = 8 << 20;

pub struct Finished {
    pub status: ExitStatus,
    pub printed: String,
    pub complaint: String,
}

/// Its input and output are files of `scratch` that have no names, so nothing blocks and nothing is left behind.
pub fn run(mut command: Command, input: &str, limit: Duration, scratch: &Path) -> io::Result<Finished> {
    let mut stdin = tempfile::tempfile_in(scratch)?;
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let stdout = tempfile::tempfile_in(scratch)?;
    let stderr = tempfile::tempfile_in(scratch)?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let mut group = Group::start(command)?;
    let deadline = Instant::now() + limit;
    loop {
        let status = group.leader.try_wait()?;
        if stdout.metadata()?.len() + stderr.metadata()?.len() > OUTPUT_BYTES {
            return Err(io::Error::other("it printed more than 8 MB"));
        }
        if let Some(status) = status {
            return Ok(Finished { status, printed: text_of(stdout)?, complaint: text_of(stderr)? });
        }
        if Instant::now() > deadline {
            return Err(io::ErrorKind::TimedOut.into());
        }
        std::thread::sleep(POLL);
    }
}

fn text_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A process and all that it starts. They end when this is dropped, and also when okaeri is killed.
struct Group {
    leader: Child,
    #[cfg(unix)]
    keeper: Child,
}

impl Group {
    /// The keeper leads the group, and kills it as soon as its stdin closes.
    #[cfg(unix)]
    fn start(mut command: Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;
        let mut keeper = Command::new("/bin/sh");
        keeper.args(["-c", "read -r line; kill -s KILL -- -$$"]).process_group(0);
        let mut keeper = keeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        match command.process_group(keeper.id() as i32).spawn() {
            Ok(leader) => Ok(Self { leader, keeper }),
            Err(error) => keeper.wait().and(Err(error)),
        }
    }

    #[cfg(not(unix))]
    fn start(mut command: Command) -> io::Result<Self> {
        Ok(Self { leader: command.spawn()? })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Waiting closes its stdin.
        #[cfg(unix)]
        let _ = self.keeper.wait();
        let _ = self.leader.kill();
        let _ = self.leader.wait();
    }
}
