//! Reading files however they were saved, and writing them so that they stay private and a crash
//! leaves the old content or the new.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use crate::error::{AtPath, Error, Result};
/// A variable that holds a path. An empty one counts as unset.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub fn private_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Opens a file that only its owner can read, making its folder if that is missing.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    match (options.open(path), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == io::ErrorKind::NotFound => {
            private_dir(folder)?;
            options.open(path)
        }
        (opened, _) => opened,
    }
}

/// Overwrites a disposable JSON file. Shorter content is padded with spaces, because ext4
/// answers a truncation or a rename with a flush, which costs more than a whole hook.
pub fn overwrite(file: &mut File, mut json: Vec<u8>) -> io::Result<()> {
    use io::Seek;
    json.resize(json.len().max(file.metadata()?.len() as usize), b' ');
    file.rewind()?;
    file.write_all(&json)
}

pub fn open_disposable(path: &Path) -> io::Result<File> {
    open_private(path, OpenOptions::new().read(true).write(true).create(true))
}

/// Replaces a file through a temporary one beside it. A symlink keeps pointing at the file, an
/// existing file keeps its permissions, and a new one is private.
pub fn replace_with(path: &Path, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    let folder_of = |path: &Path| {
        path.parent().filter(|parent| parent != &Path::new("")).unwrap_or(Path::new(".")).to_owned()
    };
    let dangling = || fs::read_link(path).map(|link| folder_of(path).join(link));
    let target = dunce::canonicalize(path).or_else(|_| dangling()).unwrap_or_else(|_| path.to_owned());
    let folder = folder_of(&target);
    private_dir(&folder).at("create", &folder)?;
    let mut temporary =
        tempfile::Builder::new().prefix(".okaeri-").tempfile_in(&folder).at("write in", &folder)?;
    fill(temporary.as_file_mut())?;
    if let Ok(old) = fs::metadata(&target) {
        temporary.as_file().set_permissions(old.permissions()).at("write", &target)?;
    }
    temporary.as_file().sync_all().at("write", &target)?;
    temporary.persist(&target).map_err(|failure| failure.error).at("replace", &target)?;
    // Windows cannot open a folder, and needs no flush of one.
    let _ = File::open(&folder).and_then(|folder| folder.sync_all());
    Ok(())
}

pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    replace_with(path, |file| file.write_all(content).at("write", path))
}

/// The bytes of a file of at most `limit` bytes, or `None` if there is no such file.
pub fn read(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    let file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        opened => opened.at("read", path)?,
    };
    let too_large =
        || Error::Invalid(format!("{} is over the limit of {} MB; split it", path.display(), limit >> 20));
    let length = file.metadata().at("read", path)?.len();
    if length > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(length as usize + 1);
    file.take(limit + 1).read_to_end(&mut bytes).at("read", path)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(Some(bytes)) }
}

/// As [`read`], for text however it was saved.
pub fn read_text(path: &Path, limit: u64) -> Result<Option<String>> {
    let named = |error: Error| Error::Invalid(format!("{}: {error}", path.display()));
    read(path, limit)?.map(|bytes| decode(&bytes).map_err(named)).transpose()
}

/// UTF-8, or what a byte-order mark says, with `\n` for every line ending.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        let line = line_at(&text, text.find('\u{fffd}').unwrap_or(0));
        return Err(Error::Invalid(format!("line {line} is not UTF-8 or UTF-16; save the file as UTF-8")));
    }
    // UTF-16 with no mark can be valid UTF-8 too, with a control character in every other byte.
    if text.bytes().filter(|byte| *byte < b'\t').count() * 4 > text.len() {
        return Err(Error::invalid(
            "it is not text, or is UTF-16 with no byte-order mark; save the file as UTF-8",
        ));
    }
    Ok(with_plain_line_ends(&text))
}

pub fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The number of the line that an offset is in.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count()
}

/// The entries of a folder by name; none if it cannot be read.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Without `.` and `..`. The file need not be there.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}
