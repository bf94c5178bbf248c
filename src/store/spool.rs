//! Writes that a hook could not make in time, one file each, until the next writer takes them in.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::to_json;
use crate::error::Result;
use crate::files;
use crate::home::Home;

/// `name` sorts by time and is the same for the same write, so one delivered twice is kept once.
pub fn put(home: &Home, name: &str, item: &impl Serialize) -> Result<()> {
    files::replace(&home.spool().join(format!("{name}.json")), to_json(item).as_bytes())
}

/// Oldest first.
pub fn waiting(home: &Home) -> Vec<PathBuf> {
    let mut paths = files::entries(&home.spool());
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    paths
}

/// A file that cannot be understood is set aside as `.bad`, for `doctor` to report.
pub fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let item = serde_json::from_slice(&fs::read(path).ok()?).ok();
    if item.is_none() {
        set_aside(path);
    }
    item
}

pub fn set_aside(path: &Path) {
    let _ = fs::rename(path, path.with_extension("bad"));
}

/// Deletes the files that hold any of `texts`.
pub fn remove_holding(home: &Home, texts: &[String]) {
    let quoted: Vec<String> = texts.iter().map(|text| to_json(text).trim_matches('"').to_owned()).collect();
    for path in files::entries(&home.spool()) {
        if fs::read_to_string(&path).is_ok_and(|content| quoted.iter().any(|text| content.contains(text))) {
            let _ = fs::remove_file(path);
        }
    }
}
