//! Replaces a file whole or not at all.
//!
//! tempfile does the writing and the renaming. This adds the cases in which a plain rename would
//! harm the user's file: hard links, another owner, a folder that cannot be written, and a mount.

use std::fs::{File, OpenOptions, Permissions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// A file's new contents, which are written beside it and then renamed over it.
pub struct Replacement {
    draft: NamedTempFile,
    file: PathBuf,
    /// Whether a rename would cut the file off from its other names, or cannot be done.
    must_copy: bool,
}

impl Replacement {
    /// Gives `None` for what can only be written directly: a pipe, a device, or an open descriptor.
    pub fn of(path: &Path, is_private: bool) -> io::Result<Option<Self>> {
        if is_private && path.is_file() {
            // A file system without permissions, such as a USB stick's, refuses this.
            let _ = std::fs::set_permissions(path, Permissions::from_mode(0o600));
        }
        let old = path.metadata().ok();
        let is_regular = old.as_ref().is_none_or(|old| old.is_file());
        let Some(file) = link_target(path).filter(|_| is_regular) else {
            return Ok(None);
        };
        let mut builder = tempfile::Builder::new();
        builder
            .prefix("cake-")
            .suffix(".part")
            .permissions(Permissions::from_mode(if old.is_some() || is_private {
                0o600
            } else {
                0o666
            }));
        let (draft, must_copy) = match (builder.tempfile_in(file.parent().unwrap_or(&file)), &old) {
            (Ok(draft), None) => (draft, false),
            (Ok(draft), Some(old)) => {
                let keeps_owner = fchown(draft.as_file(), Some(old.uid()), Some(old.gid())).is_ok();
                let keeps_mode = draft.as_file().set_permissions(old.permissions()).is_ok();
                (draft, old.nlink() > 1 || !keeps_owner || !keeps_mode)
            }
            // The file may be writable in a folder that is not.
            (Err(error), Some(_))
                if matches!(
                    error.kind(),
                    ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem
                ) =>
            {
                (builder.tempfile()?, true)
            }
            (Err(error), _) => return Err(error),
        };
        Ok(Some(Replacement {
            draft,
            file,
            must_copy,
        }))
    }

    pub fn draft(&mut self) -> &mut File {
        self.draft.as_file_mut()
    }

    pub fn finish(self) -> io::Result<()> {
        // Some file systems report a full disk only here.
        self.draft.as_file().sync_all()?;
        let draft = if self.must_copy {
            self.draft
        } else {
            match self.draft.persist(&self.file) {
                // A file that is mounted into a container cannot be renamed over.
                Err(refusal) if refusal.error.kind() == ErrorKind::ResourceBusy => refusal.file,
                renamed => return renamed.map(drop).map_err(|refusal| refusal.error),
            }
        };
        overwrite(&mut draft.reopen()?, &self.file)
    }
}

/// Copies in place. The file is first grown to its new size, so a full disk leaves it as it was.
fn overwrite(contents: &mut File, path: &Path) -> io::Result<()> {
    let mut file = OpenOptions::new().write(true).open(path)?;
    let old = file.seek(SeekFrom::End(0))?;
    let new = contents.metadata()?.len();
    if let Err(error) = io::copy(&mut io::repeat(0).take(new.saturating_sub(old)), &mut file) {
        return file.set_len(old).and(Err(error));
    }
    file.rewind()?;
    io::copy(contents, &mut file)?;
    file.set_len(new)
}

/// Follows a path's symbolic links, whether or not a file is there. It gives `None` for a loop, and
/// for the name of an open descriptor, such as `/dev/stdout`.
pub fn link_target(path: &Path) -> Option<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = std::path::absolute(path).ok()?;
    for _ in 0..MOST_LINKS {
        if path.starts_with("/proc") || path.starts_with("/dev/fd") {
            return None;
        }
        match path.read_link() {
            Ok(target) => path = path.parent()?.join(target),
            Err(_) => return Some(path),
        }
    }
    None
}
