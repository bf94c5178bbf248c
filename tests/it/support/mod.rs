mod hook;
mod mcp;
mod past;
mod server;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

pub use hook::*;
pub use serde_json::{Value, json};
pub use server::*;

pub const NOW: &str = "2027-01-12T09:00:00Z";

/// A scratch home, and a working directory in it. Clones share the home.
#[derive(Clone)]
pub struct World {
    root: Arc<tempfile::TempDir>,
    pub folder: PathBuf,
    variables: Vec<(String, String)>,
}

pub struct Done {
    pub code: i32,
    pub out: String,
    pub err: String,
}

pub fn program(name: &str) -> PathBuf {
    Path::new(env!("CARGO_BIN_EXE_okaeri")).with_file_name(format!("{name}{}", std::env::consts::EXE_SUFFIX))
}

pub fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

pub fn finish(child: Child) -> Done {
    let output = child.wait_with_output().unwrap();
    Done {
        code: output.status.code().unwrap_or(-1),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

pub fn feed(mut command: Command, input: &[u8]) -> Done {
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        finish(child)
    })
}

/// Runs `work` on `count` threads at once.
pub fn at_once<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let work = &work;
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|number| scope.spawn(move || work(number))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// A made-up key, assembled so that no scanner finds one in the repository.
pub fn secret() -> String {
    format!("ghp_{}", "Zq7x".repeat(9))
}

#[track_caller]
pub fn has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is missing from:\n{text}"));
}

#[track_caller]
pub fn lacks(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(!text.contains(part), "{part:?} is in:\n{text}"));
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = okaeri::internals::files::entries(folder).into_iter();
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

impl World {
    /// In a git repository called `app`, with one commit.
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let world = Self { folder: root.path().to_owned(), root: Arc::new(root), variables: Vec::new() };
        fs::create_dir(world.path("home")).unwrap();
        world.with("OKAERI_NOW", NOW).repository("app")
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.path().canonicalize().unwrap().join(relative)
    }

    pub fn store(&self) -> PathBuf {
        okaeri::internals::environment::default_home(&self.path("home"))
    }

    pub fn at(&self, relative: &str) -> Self {
        fs::create_dir_all(self.path(relative)).unwrap();
        Self { folder: self.path(relative), ..self.clone() }
    }

    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut world = self.clone();
        world.variables.push((name.to_owned(), value.to_owned()));
        world
    }

    pub fn on(&self, day: &str) -> Self {
        self.with("OKAERI_NOW", &format!("{day}T09:00:00Z"))
    }

    pub fn repository(&self, relative: &str) -> Self {
        let world = self.at(relative);
        world.git("init -q -b main");
        world.git(&format!("commit -q --allow-empty -m {}", fastrand::u64(..)));
        world
    }

    pub fn git(&self, arguments: &str) -> String {
        let mut git = self.command("git".as_ref());
        git.args("-c user.name=Test -c user.email=test@example.com -c protocol.file.allow=always".split(' '));
        git.env("PATH", std::env::var_os("PATH").unwrap()).args(shlex::split(arguments).unwrap());
        let done = feed(git, b"");
        assert_eq!(done.code, 0, "git {arguments}: {}", done.err);
        done.out
    }

    /// Writes a file, relative to the working directory.
    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.join(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Copies a folder of `tests/data` to a path relative to the working directory.
    pub fn copy(&self, sample: &str, to: impl AsRef<Path>) -> PathBuf {
        for file in files_under(&data(sample)) {
            self.write(to.as_ref().join(file.strip_prefix(data(sample)).unwrap()), fs::read(&file).unwrap());
        }
        self.folder.join(to)
    }

    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", self.path("home"))
            .env("USER", "mira")
            .env("TZ", "UTC")
            .envs(self.variables.clone());
        command.current_dir(&self.folder).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// `okaeri` with arguments written as in a shell.
    pub fn okaeri(&self, arguments: &str) -> Command {
        let mut command = self.command(&program("okaeri"));
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Done {
        feed(self.okaeri(arguments), b"")
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        let done = self.run(arguments);
        assert_eq!(done.code, 0, "okaeri {arguments}: {}{}", done.out, done.err);
        done.out
    }

    /// The message of a command that must fail.
    #[track_caller]
    pub fn fails(&self, arguments: &str) -> String {
        let done = self.run(arguments);
        assert_eq!(done.code, 1, "okaeri {arguments}: {}{}", done.out, done.err);
        done.err
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("--json {arguments}"))).unwrap()
    }

    #[track_caller]
    pub fn records(&self, arguments: &str) -> Vec<Value> {
        self.json(arguments).as_array().unwrap().clone()
    }

    #[track_caller]
    pub fn texts(&self, arguments: &str) -> Vec<String> {
        self.records(arguments).iter().map(|record| record["text"].as_str().unwrap().to_owned()).collect()
    }

    /// Returns the id.
    #[track_caller]
    pub fn remember(&self, arguments: &str) -> String {
        self.json(&format!("remember {arguments}"))["id"].as_str().unwrap().to_owned()
    }

    pub fn remember_all(&self, records: impl IntoIterator<Item = Value>) -> Vec<String> {
        let lines: String = records.into_iter().map(|record| format!("{record}\n")).collect();
        let done = feed(self.okaeri("remember --jsonl -"), lines.as_bytes());
        assert_eq!(done.code, 0, "{}", done.err);
        done.out
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap()["id"].as_str().unwrap().to_owned())
            .collect()
    }

    pub fn show(&self, id: &str) -> Value {
        self.json(&format!("show {id}"))
    }

    /// Runs as a human does, with a terminal for stdin on which `typed` is waiting.
    #[cfg(unix)]
    pub fn on_terminal(&self, arguments: &str, typed: &str) -> Done {
        use std::os::fd::FromRawFd;
        let (mut keyboard, mut terminal) = (0, 0);
        // SAFETY: `openpty` fills in two new descriptors, each of which is then owned once.
        let (mut keyboard, terminal) = unsafe {
            let none = std::ptr::null_mut::<u8>();
            assert_eq!(
                libc::openpty(&raw mut keyboard, &raw mut terminal, none.cast(), none.cast(), none.cast()),
                0
            );
            (fs::File::from_raw_fd(keyboard), fs::File::from_raw_fd(terminal))
        };
        keyboard.write_all(format!("{typed}\u{4}").as_bytes()).unwrap();
        finish(self.okaeri(arguments).stdin(terminal).spawn().unwrap())
    }

    /// The JSON of a command that a person runs on a terminal.
    #[cfg(unix)]
    #[track_caller]
    pub fn as_person(&self, arguments: &str) -> Value {
        let done = self.on_terminal(&format!("--json {arguments}"), "");
        assert_eq!(done.code, 0, "okaeri {arguments}: {}{}", done.out, done.err);
        serde_json::from_str(&done.out).unwrap()
    }

    /// Saves a rule as a person, and returns its id.
    #[cfg(unix)]
    #[track_caller]
    pub fn own_rule(&self, arguments: &str) -> String {
        self.as_person(&format!("remember {arguments} --kind rule"))["id"].as_str().unwrap().to_owned()
    }

    pub fn sql(&self, statements: &str) {
        rusqlite::Connection::open(self.store().join("memory.db"))
            .unwrap()
            .execute_batch(statements)
            .unwrap();
    }

    pub fn lose_store(&self) {
        for end in ["", "-wal", "-shm"] {
            fs::remove_file(self.store().join(format!("memory.db{end}"))).unwrap();
        }
    }

    /// Holds the writer's lock until dropped.
    pub fn hold_lock(&self) -> fs::File {
        let lock = fs::File::open(self.store().join("memory.lock")).unwrap();
        lock.lock().unwrap();
        lock
    }

    #[track_caller]
    pub fn assert_nowhere_on_disk(&self, text: &str) {
        for path in files_under(&self.store()) {
            let bytes = fs::read(&path).unwrap().to_ascii_lowercase();
            assert!(
                memchr::memmem::find(&bytes, text.to_ascii_lowercase().as_bytes()).is_none(),
                "{text} is in {}",
                path.display()
            );
        }
    }

    /// `text` without what differs from run to run, for a snapshot.
    pub fn steady(&self, text: &str) -> String {
        let ids =
            self.records("list --all").into_iter().map(|record| record["id"].as_str().unwrap().to_owned());
        ids.fold(text.replace(self.path("").to_str().unwrap(), "/"), |text, id| text.replace(&id, "ID"))
    }
}

pub fn replace_in(path: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(path).unwrap();
    has(&text, &[old]);
    fs::write(path, text.replace(old, new)).unwrap();
}

/// The one file under `folder` whose name holds `part`.
pub fn file_named(folder: &Path, part: &str) -> PathBuf {
    files_under(folder)
        .into_iter()
        .find(|path| path.file_name().unwrap().to_str().unwrap().contains(part))
        .unwrap()
}

/// The text as Windows tools save it.
pub fn resaved(text: &str) -> [Vec<u8>; 2] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into_bytes()]
}
