//! Keeps our own Python package from bots, as it holds the solver.
//!
//! Landlock can allow a folder, but cannot take a part of it away again. So a folder that holds the
//! package is replaced by all else that it holds.

use crate::bots::sandbox::OWN_PACKAGE;
use std::path::{Path, PathBuf};

/// What may be read in place of some files and folders.
#[derive(Default)]
pub struct Allowed {
    pub readable: Vec<PathBuf>,
    /// The names in these folders may be listed, which Python's imports need.
    pub listable: Vec<PathBuf>,
}

pub fn without_solver<'a>(paths: impl Iterator<Item = &'a Path>) -> Allowed {
    let mut unvisited: Vec<PathBuf> = paths.filter_map(|path| path.canonicalize().ok()).collect();
    unvisited.sort();
    unvisited.dedup();
    let copies: Vec<PathBuf> = unvisited.iter().flat_map(|path| copies_in(path)).collect();
    let mut allowed = Allowed::default();
    while let Some(path) = unvisited.pop() {
        if !copies.iter().any(|copy| copy.starts_with(&path)) {
            allowed.readable.push(path);
        } else if !copies.contains(&path) {
            // A rule for a link would allow its target, which may lie anywhere.
            unvisited.extend(children(&path).filter(|child| !child.is_symlink()));
            allowed.listable.push(path);
        }
    }
    allowed
}

/// `folder` may be an installation's `lib`, its `lib/python3.11`, or a folder of packages.
fn copies_in(folder: &Path) -> Vec<PathBuf> {
    let is_of_python = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        name.starts_with(b"python") || name.starts_with(b"pypy")
    };
    let mut parents = vec![folder.to_owned()];
    if folder.ends_with("lib") || folder.ends_with("lib64") {
        parents.extend(children(folder).filter(is_of_python));
    }
    let places = |parent: PathBuf| {
        ["", "site-packages", "dist-packages"]
            .map(|packages| parent.join(packages).join(OWN_PACKAGE))
    };
    let places = parents.into_iter().flat_map(places);
    let copies = places.filter(|place| place.is_dir());
    copies.filter_map(|copy| copy.canonicalize().ok()).collect()
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}
