//! Disposable state in small JSON files: outside the database and never flushed, so hooks that
//! only read stay fast and keep working while the store is locked.

use std::fs::{self, File};
use std::io::Read;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Home, lock, to_json};
use crate::error::{AtPath, Result};
use crate::files;
use crate::record::digest;

const PATIENCE: Duration = Duration::from_millis(200);
const KEPT: Duration = Duration::from_secs(30 * 24 * 3_600);
const MAX_FILES: usize = 2_000;

pub struct Page<T> {
    path: PathBuf,
    /// Changes are worked out and thrown away.
    dry_run: bool,
    content: PhantomData<T>,
}

impl<T: Default + Serialize + DeserializeOwned> Page<T> {
    /// The page of sort `sort` for `key`, which may be any text.
    pub fn new(home: &Home, sort: &str, key: &[&str], dry_run: bool) -> Self {
        Self { path: home.state().join(format!("{sort}-{}", digest(key))), dry_run, content: PhantomData }
    }

    /// A missing or garbled page reads as new.
    pub fn read(&self) -> T {
        let parse = |bytes: Vec<u8>| serde_json::from_slice(&bytes).ok();
        match fs::read(&self.path).map(parse) {
            Ok(Some(content)) => content,
            // It may be half written; the lock waits that out.
            Ok(None) => self.locked().map(|(_, bytes)| parse(bytes).unwrap_or_default()).unwrap_or_default(),
            Err(_) => T::default(),
        }
    }

    /// Reads, changes and saves as one atomic step. An error means that nothing was claimed.
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> Result<R> {
        if self.dry_run {
            return Ok(change(&mut self.read()));
        }
        let (mut file, before) = self.locked()?;
        let mut content = serde_json::from_slice(&before).unwrap_or_default();
        let outcome = change(&mut content);
        let after = to_json(&content).into_bytes();
        if after != before.trim_ascii_end() {
            files::overwrite(&mut file, after).at("write", &self.path)?;
        }
        Ok(outcome)
    }

    /// It reads as new from here on.
    pub fn remove(&self) {
        if !self.dry_run {
            let _ = fs::remove_file(&self.path);
        }
    }

    fn locked(&self) -> Result<(File, Vec<u8>)> {
        let mut file = lock::exclusive(&self.path, PATIENCE)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).at("read", &self.path)?;
        Ok((file, bytes))
    }
}

/// Whether this is the first claim of `key`, for when no page can be saved. It leaves an empty file,
/// which fits on a full disk, in `spare` if the home is read-only. Where neither folder takes one,
/// every claim is the first.
pub fn claim(home: &Home, spare: &Path, key: &[&str]) -> bool {
    let name = format!("okaeri-{}", digest(&[&home.folder().to_string_lossy(), &digest(key)]));
    let create = |folder: &Path| {
        let path = folder.join(&name);
        let is_created = files::open_private(&path, File::options().write(true).create_new(true)).is_ok();
        path.exists().then_some(is_created)
    };
    create(&home.state()).or_else(|| create(spare)).unwrap_or(true)
}

/// Once a day, deletes the pages untouched for a month, and the oldest ones past a fixed count.
pub fn prune_daily(home: &Home, today: chrono::NaiveDate) {
    let page = Page::<String>::new(home, "pruned", &[], false);
    let today = today.to_string();
    if !home.state().exists()
        || !page.update(|day| std::mem::replace(day, today.clone()) != today).unwrap_or(false)
    {
        return;
    }
    let age =
        |path: &PathBuf| SystemTime::now().duration_since(fs::metadata(path).ok()?.modified().ok()?).ok();
    let mut pages: Vec<_> =
        files::entries(&home.state()).into_iter().map(|path| (age(&path), path)).collect();
    pages.sort();
    for (at, (age, path)) in pages.into_iter().enumerate() {
        if at >= MAX_FILES || age.is_some_and(|age| age > KEPT) {
            let _ = fs::remove_file(path);
        }
    }
}
