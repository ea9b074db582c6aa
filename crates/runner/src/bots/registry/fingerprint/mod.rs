//! A second mark of a program, wider than its hash, which shows a change to a file that it uses
//! and does not list.
//!
//! It has two parts. The first covers the files that the program seems to use: what its command
//! names, all of a folder that is its own, and whatever those files mention in turn. The second
//! covers the files around the bots that none of them seems to use.

mod kinds;
mod mentions;
mod survey;

use super::snapshot::normalize;
use crate::bots::file::Program;
use crate::bots::hash::{Hasher, short};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use survey::{Survey, Uses, roots};

/// Of one bot. Past it, a file counts by its size and time.
const MAX_HASHED_BYTES: u64 = 64 << 20;
/// The second part, where there are too many files.
const UNKNOWN: &str = "unknown";

/// What two fingerprints of a bot with one hash tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Same,
    /// A file that it uses has changed.
    Changed,
    /// A file near it has changed, which no bot seems to use.
    NearbyChange,
    /// What it seems to use is the same, but not every file near it was looked at.
    TooManyFiles,
}

impl Likeness {
    pub fn of(earlier: &str, now: &str) -> Likeness {
        let [earlier, now] = [earlier, now].map(|mark| mark.split_once('-').unwrap_or((mark, "")));
        if earlier.0 != now.0 {
            Likeness::Changed
        } else if earlier.1 == UNKNOWN || now.1 == UNKNOWN {
            Likeness::TooManyFiles
        } else if earlier.1 != now.1 {
            Likeness::NearbyChange
        } else {
            Likeness::Same
        }
    }
}

pub fn of_all<'a>(
    bots_file: &Path,
    programs: impl Iterator<Item = (&'a String, &'a Program)>,
    hasher: &mut Hasher,
) -> BTreeMap<String, String> {
    let bots_file = normalize(bots_file);
    let folder = bots_file.parent().unwrap_or(Path::new("/"));
    let bots: Vec<_> = programs
        .map(|(name, program)| (name, program, roots(folder, program)))
        .collect();
    let all_roots = bots.iter().flat_map(|(.., roots)| roots.clone());
    let mut survey = Survey::new(&bots_file, folder, all_roots.collect());
    let uses: Vec<Uses> = (bots.iter())
        .map(|(_, program, roots)| survey.follow(program, roots))
        .collect();
    let rest = survey
        .rest(&uses)
        .map(|files| digest(folder, &files, hasher, 0));
    let mut fingerprints = BTreeMap::new();
    for ((name, program, _), uses) in bots.into_iter().zip(uses) {
        let fingerprint = if program.sandbox {
            // It can read only what its hash covers.
            "sandboxed".to_owned()
        } else {
            let rest = rest.as_deref().filter(|_| !uses.is_partial);
            let own = digest(folder, &uses.files, hasher, MAX_HASHED_BYTES);
            format!("{own}-{}", rest.unwrap_or(UNKNOWN))
        };
        fingerprints.insert(name.clone(), fingerprint);
    }
    fingerprints
}

/// Files count by their contents as far as `bytes_left` goes, and otherwise by size and time.
fn digest(
    folder: &Path,
    files: &BTreeMap<PathBuf, Metadata>,
    hasher: &mut Hasher,
    mut bytes_left: u64,
) -> String {
    let mut hash = Sha256::new();
    for (path, found) in files {
        hash.update(
            path.strip_prefix(folder)
                .unwrap_or(path)
                .as_os_str()
                .as_encoded_bytes(),
        );
        hash.update([0]);
        if let Some(left) = bytes_left.checked_sub(found.len())
            && let Ok(digest) = hasher.of_file(path.clone(), found)
        {
            bytes_left = left;
            hash.update(digest);
        } else {
            hash.update(format!(
                "{} {} {};",
                found.len(),
                found.mtime(),
                found.mtime_nsec()
            ));
        }
    }
    short(&hash.finalize())
}
