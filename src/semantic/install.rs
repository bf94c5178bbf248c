//! Putting the models into their folder, checking them, and taking them out.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::weights::damaged;
use super::{EMBEDDER, RERANKER, Source, VOCABULARY_FILE, convert, download};
use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::record::sha256;

const TOKENIZER: (&str, u64, &str) =
    ("tokenizer.json", 9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8");
const DOWNLOADS: &str = "downloads";

pub enum Origin<'a> {
    /// The address of huggingface.co or of a mirror.
    Hub(&'a str),
    /// A folder that has the published files somewhere below it.
    Folder(&'a Path),
}

/// Does nothing for files that are there and sound.
pub fn install(
    folder: &Path,
    source: &Source,
    origin: &Origin,
    progress: &dyn Fn(usize, usize),
) -> Result<()> {
    let weights = ("model.safetensors", source.weights_bytes, source.weights_sha256);
    let steps: [(_, _, _, fn(&Path) -> _); 2] = [
        (VOCABULARY_FILE, &EMBEDDER, TOKENIZER, convert::vocabulary),
        (source.file, source, weights, convert::encoder),
    ];
    for (converted, source, (name, length, checksum), convert) in steps {
        let target = folder.join(converted);
        let download = folder.join(DOWNLOADS).join(checksum);
        if check(&target).unwrap_or(false) {
            continue;
        }
        let published = match origin {
            Origin::Hub(hub) => {
                let url = format!(
                    "{}/{}/resolve/{}/{name}",
                    hub.trim_end_matches('/'),
                    source.repository,
                    source.revision
                );
                download::fetch(&url, &download, length, progress)?;
                if hash(&download)? != checksum {
                    let _ = fs::remove_file(&download);
                    return Err(Error::Unavailable(format!(
                        "{url} came with the wrong checksum, and was deleted; run this again"
                    )));
                }
                download.clone()
            }
            Origin::Folder(from) => find(from, length, checksum, 4).ok_or_else(|| {
                Error::NotFound(format!(
                    "{} has no {name} of {} at revision {} (SHA-256 {checksum}); download that file into it",
                    from.display(),
                    source.repository,
                    source.revision
                ))
            })?,
        };
        let content = convert(&published)?;
        files::replace(&target.with_extension("sha256"), sha256(&content).as_bytes())?;
        files::replace(&target, &content)?;
        let _ = fs::remove_file(download);
    }
    let _ = fs::remove_dir(folder.join(DOWNLOADS));
    Ok(())
}

fn find(path: &Path, length: u64, checksum: &str, depth: usize) -> Option<PathBuf> {
    if path.is_dir() {
        return files::entries(path)
            .iter()
            .find_map(|entry| find(entry, length, checksum, depth.checked_sub(1)?));
    }
    (path.metadata().ok()?.len() == length && hash(path).ok()? == checksum).then(|| path.to_owned())
}

fn hash(path: &Path) -> Result<String> {
    let mut file = File::open(path).at("read", path)?;
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 1 << 20];
    loop {
        match file.read(&mut buffer).at("read", path)? {
            0 => return Ok(hex::encode(hasher.finalize())),
            count => hasher.update(&buffer[..count]),
        }
    }
}

/// Whether a converted file is there; an error if it is not as it was written.
fn check(path: &Path) -> Result<bool> {
    if !path.exists() {
        return Ok(false);
    }
    match fs::read_to_string(path.with_extension("sha256")).ok() == Some(hash(path)?) {
        true => Ok(true),
        false => Err(damaged(path, "its checksum has changed")),
    }
}

/// Whether a model is installed; an error if it is damaged. This reads all of it.
pub fn verify(folder: &Path, source: &Source) -> Result<bool> {
    let vocabulary = folder.join(VOCABULARY_FILE);
    match check(&folder.join(source.file))? {
        true if !check(&vocabulary)? => Err(damaged(&vocabulary, "it is missing")),
        is_there => Ok(is_there),
    }
}

/// Deletes okaeri's own files only, as the folder may be shared. Returns how many bytes that freed.
pub fn remove(folder: &Path, only_reranker: bool) -> Result<u64> {
    let names = &[RERANKER.file, EMBEDDER.file, VOCABULARY_FILE][..if only_reranker { 1 } else { 3 }];
    let converted =
        names.iter().map(|name| folder.join(name)).flat_map(|path| [path.with_extension("sha256"), path]);
    let partial = [TOKENIZER.2, EMBEDDER.weights_sha256, RERANKER.weights_sha256]
        .map(|name| folder.join(DOWNLOADS).join(name));
    let mut freed = 0;
    for path in converted.chain(partial).filter(|path| path.exists()) {
        freed += path.metadata().at("read", &path)?.len();
        fs::remove_file(&path).at("remove", &path)?;
    }
    Ok(freed)
}
