//! The store's folder: who may read its files, and whether its file system suits a database.

use std::path::Path;

use super::{Finding, Level};
use crate::home::Home;
use crate::home::file_system::shared_sort;
const SYNCED_FOLDERS: [&str; 5] = ["Dropbox", "OneDrive", "Mobile Documents", "Google Drive", "Yandex.Disk"];

#[cfg(unix)]
pub fn permissions(home: &Home, fix: bool) -> Option<Finding> {
    use std::os::unix::fs::PermissionsExt;
    use std::path::PathBuf;

    use crate::files;
    use crate::text::plain::counted;

    let mode = |path: &Path| path.metadata().map(|file| file.permissions().mode() & 0o777).ok();
    let is_ours = |path: &PathBuf| {
        path.file_name().is_some_and(|name| {
            ["memory.", "vectors."].iter().any(|start| name.to_string_lossy().starts_with(start))
        })
    };
    let inner =
        [home.team(), home.backups(), home.spool()].into_iter().flat_map(|folder| files::entries(&folder));
    let private = files::entries(home.folder()).into_iter().filter(is_ours).chain(inner);
    let wrong: Vec<PathBuf> = private.filter(|path| path.is_file() && mode(path) != Some(0o600)).collect();
    let first = format!("{} has mode {:o}", wrong.first()?.display(), mode(&wrong[0])?);
    let is_fixed = fix
        && wrong.iter().all(|path| std::fs::set_permissions(path, PermissionsExt::from_mode(0o600)).is_ok());
    Some(match is_fixed {
        true => {
            Finding::new(Level::Ok, "permissions", format!("made {} private", counted(wrong.len(), "file")))
        }
        false => Finding::new(
            Level::Problem,
            "permissions",
            format!("{first}, not 600 ({} in all)", counted(wrong.len(), "file")),
        )
        .then("run `okaeri doctor --fix`"),
    })
}

#[cfg(not(unix))]
pub fn permissions(_: &Home, _: bool) -> Option<Finding> {
    None
}

pub fn file_system(folder: &Path) -> Option<Finding> {
    let folder = dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
    let cause = shared_sort(&folder).or_else(|| synced_by(&folder))?;
    Some(
        Finding::new(
            Level::Problem,
            "file system",
            format!("{} is on {cause}, where a database can be damaged", folder.display()),
        )
        .then("move the folder to a local disk, set OKAERI_HOME to it, and run `okaeri install`"),
    )
}

fn synced_by(folder: &Path) -> Option<&'static str> {
    let is_under = |name: &&str| folder.iter().any(|part| part.to_string_lossy().starts_with(name));
    SYNCED_FOLDERS.into_iter().find(is_under)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_synced_folder_is_known_by_its_name() {
        let of = |folder: &str| super::synced_by(folder.as_ref());
        assert_eq!([of("/var/a"), of("/u/Dropbox/a")], [None, Some("Dropbox")]);
    }
}
