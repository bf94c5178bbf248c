//! File systems on which SQLite cannot rely on shared memory.

use std::path::Path;

/// As Linux names them.
const SHARED: [&str; 9] =
    ["nfs", "nfs4", "cifs", "smb3", "9p", "drvfs", "vboxsf", "fuse.sshfs", "fuse.rclone"];

/// The type of the file system that `path` is on, if that is shared with other machines.
pub fn shared_sort(path: &Path) -> Option<&'static str> {
    let mounts = std::fs::read_to_string("/proc/self/mounts").ok()?;
    among(&mounts, &dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned()))
}

fn among(mounts: &str, path: &Path) -> Option<&'static str> {
    let mounts = mounts.lines().filter_map(|line| {
        let mut fields = line.split(' ').skip(1);
        Some((fields.next()?.replace("\\040", " "), fields.next()?))
    });
    let (_, sort) =
        mounts.filter(|(point, _)| path.starts_with(point)).max_by_key(|(point, _)| point.len())?;
    SHARED.into_iter().find(|shared| *shared == sort)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_nearest_mount_decides() {
        let mounts = "a / ext4 rw\nb /my\\040home nfs4 rw\nc /my\\040home/disk xfs rw";
        let of = |folder: &str| super::among(mounts, folder.as_ref());
        assert_eq!([of("/var/a"), of("/my home/a"), of("/my home/disk/a")], [None, Some("nfs4"), None]);
    }
}
