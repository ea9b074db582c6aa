//! A store holds hand-ins and a league's secret cakes, so it is its owner's alone.
//!
//! SQLite gives its journal, its log and the log's index the permissions of the store's own file,
//! and makes its temporary copies for the owner alone.

use super::{Store, side_file};
use std::fs::{self, DirBuilder, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

const PRIVATE_FILE: u32 = 0o600;
const PRIVATE_FOLDER: u32 = 0o700;
/// These bits hold what the file's group and all other users may do.
const FOR_OTHERS: u32 = 0o077;

/// Makes an empty file for a store, and the folders on its way.
pub(super) fn create_store(path: &Path) -> io::Result<()> {
    let mut folders = DirBuilder::new();
    folders.recursive(true).mode(PRIVATE_FOLDER);
    folders.create(path.parent().unwrap_or(path))?;
    create_private(path).map(drop)
}

/// Makes a file that just those may use who may use the store, as SQLite does with its own files.
pub(super) fn create_beside(store: &Path, path: &Path) -> io::Result<File> {
    let store = store.metadata()?;
    let file = create_private(path)?;
    // Only root can give a file away, and some file systems have no owners. It then stays private.
    let _ = fchown(&file, None, Some(store.gid()));
    let _ = fchown(&file, Some(store.uid()), None);
    let _ = file.set_permissions(Permissions::from_mode(store.mode() & 0o666));
    Ok(file)
}

fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true).create(true);
    options.mode(PRIVATE_FILE).open(path)
}

/// Tightens `store`, which is a canonical path, if it is the default store. The permissions of any
/// other store are its owner's choice.
pub(super) fn tighten_if_default(store: &Path) {
    let Ok(default) = Store::default_path() else {
        return;
    };
    if default.canonicalize().is_ok_and(|default| default == store) {
        for ending in ["", "-wal", "-shm", "-journal"] {
            shut_others_out(&side_file(store, ending));
        }
        default.parent().into_iter().for_each(shut_others_out);
    }
}

/// It leaves a file as it is if that is missing, or another user's, or on a read-only disk.
pub(super) fn shut_others_out(path: &Path) {
    if let Ok(found) = path.metadata()
        && found.mode() & FOR_OTHERS != 0
    {
        let _ = fs::set_permissions(path, Permissions::from_mode(found.mode() & !FOR_OTHERS));
    }
}
