//! Temporary folders that do not pile up. A process keeps all of its own in one root folder, which
//! it holds a lock on; a root that is not locked was left by a process that was killed.

use parking_lot::Mutex;
use rustix::fs::{Mode, OFlags, StatVfsMountFlags};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

const ROOT_PREFIX: &str = "cake-arena-bots-";

static ROOT: Mutex<Weak<Root>> = Mutex::new(Weak::new());

/// The folder is removed when this is dropped. Its path is absolute, is UTF-8 and has no links.
pub struct TempFolder {
    path: PathBuf,
    _root: Arc<Root>,
}

impl TempFolder {
    pub fn new() -> io::Result<TempFolder> {
        let root = Root::shared()?;
        Ok(TempFolder {
            path: create_in(&root.path, "")?,
            _root: root,
        })
    }

    /// The machine's folder in which they are made.
    pub fn place() -> PathBuf {
        let root = ROOT.lock().upgrade();
        let parent = root.as_ref().and_then(|root| root.path.parent());
        parent.map_or_else(std::env::temp_dir, Path::to_owned)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        let _ = remove(&self.path);
    }
}

struct Root {
    path: PathBuf,
    _lock: File,
}

impl Root {
    fn shared() -> io::Result<Arc<Root>> {
        let mut shared = ROOT.lock();
        if let Some(root) = shared.upgrade().filter(|root| root.path.exists()) {
            return Ok(root);
        }
        let root = Arc::new(Root::anywhere()?);
        *shared = Arc::downgrade(&root);
        Ok(root)
    }

    /// Compiled bots run from here, and the usual place may be mounted `noexec`.
    fn anywhere() -> io::Result<Root> {
        let usual = std::env::temp_dir();
        let cache = std::env::home_dir().map(|home| home.join(".cache"));
        let mut others = ["/var/tmp".into()].into_iter().chain(cache);
        if forbids_execution(&usual)
            && let Some(root) = others.find_map(|parent: PathBuf| {
                (!forbids_execution(&parent)).then(|| Root::within(&parent).ok())?
            })
        {
            return Ok(root);
        }
        Root::within(&usual).map_err(|error| {
            let message = format!("cannot make a folder in {}: {error}", usual.display());
            io::Error::new(error.kind(), message)
        })
    }

    fn within(parent: &Path) -> io::Result<Root> {
        let parent = parent.canonicalize()?;
        if parent.to_str().is_none() {
            return Err(io::Error::other("its path is not UTF-8"));
        }
        sweep(&parent);
        loop {
            let path = create_in(&parent, ROOT_PREFIX)?;
            // Until it is locked, another process's sweep may take it.
            let lock = match File::open(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                lock => lock?,
            };
            // Where locks fail, so do those of sweeps.
            let _ = lock.lock();
            if path.exists() {
                return Ok(Root { path, _lock: lock });
            }
        }
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        let _ = remove(&self.path);
    }
}

/// The name is random, since a bot can learn the size of any file whose path it knows.
fn create_in(parent: &Path, prefix: &str) -> io::Result<PathBuf> {
    let folder = tempfile::Builder::new()
        .prefix(prefix)
        .rand_bytes(10)
        .permissions(fs::Permissions::from_mode(0o700))
        .tempdir_in(parent)?;
    Ok(folder.keep())
}

fn forbids_execution(folder: &Path) -> bool {
    #[cfg(target_os = "linux")]
    const NO_EXECUTION: StatVfsMountFlags = StatVfsMountFlags::NOEXEC;
    #[cfg(not(target_os = "linux"))]
    const NO_EXECUTION: StatVfsMountFlags = StatVfsMountFlags::empty();
    rustix::fs::statvfs(folder).is_ok_and(|system| system.f_flag.intersects(NO_EXECUTION))
}

/// Removes this user's roots that nobody holds.
fn sweep(parent: &Path) {
    for entry in parent.read_dir().into_iter().flatten().flatten() {
        let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        if entry.file_name().to_string_lossy().starts_with(ROOT_PREFIX)
            && let Ok(root) = rustix::fs::open(entry.path(), flags, Mode::empty()).map(File::from)
            && (root.metadata()).is_ok_and(|it| it.uid() == rustix::process::geteuid().as_raw())
            && root.try_lock().is_ok()
        {
            let _ = remove(&entry.path());
        }
    }
}

/// Moves each inner folder to the top before emptying it. A bot can nest folders so deeply that
/// `remove_dir_all` runs out of files or of stack.
fn remove(top: &Path) -> io::Result<()> {
    let mut folders = vec![top.to_owned()];
    while let Some(folder) = folders.pop() {
        let is_top = folder == top;
        for entry in folder.read_dir()? {
            let entry = entry?;
            if !entry.file_type()?.is_dir() {
                fs::remove_file(entry.path())?;
                continue;
            }
            // An unconfined bot may have made it read-only.
            fs::set_permissions(entry.path(), fs::Permissions::from_mode(0o700))?;
            if is_top {
                folders.push(entry.path());
            } else {
                let moved = create_in(top, "")?;
                fs::rename(entry.path(), &moved)?;
                folders.push(moved);
            }
        }
        if !is_top {
            fs::remove_dir(folder)?;
        }
    }
    fs::remove_dir(top)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_takes_only_roots_that_nobody_holds_and_follows_no_link() {
        let parent = tempfile::tempdir().unwrap();
        let path = |name: &str| parent.path().join(name);
        let [stale, link] = ["stale", "link"].map(|name| path(&format!("{ROOT_PREFIX}{name}")));
        let held = Root::within(parent.path()).unwrap();
        fs::create_dir_all(stale.join("a/b/c")).unwrap();
        fs::create_dir(path("other")).unwrap();
        fs::write(path("other/file"), "").unwrap();
        for link in [&link, &stale.join("a/link")] {
            std::os::unix::fs::symlink(path("other"), link).unwrap();
        }
        sweep(parent.path());
        assert!(!stale.exists());
        assert!(held.path.exists() && link.exists() && path("other/file").exists());
    }

    #[test]
    fn folders_nested_beyond_the_longest_path_are_removed() {
        let folder = TempFolder::new().unwrap();
        let path = folder.path().to_owned();
        let mut inner = rustix::fs::open(&path, OFlags::CLOEXEC, Mode::empty()).unwrap();
        for _ in 0..600 {
            rustix::fs::mkdirat(&inner, "0123456789", Mode::RWXU).unwrap();
            inner =
                rustix::fs::openat(&inner, "0123456789", OFlags::CLOEXEC, Mode::empty()).unwrap();
        }
        drop(folder);
        assert!(!path.exists());
    }
}
