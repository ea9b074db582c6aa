//! What a teacher gives `league mark`: a download, a gradebook and adjustments.

use cake_league::Rules;
use cake_league::download::{Download, Gradebook};
use std::collections::{BTreeMap, HashSet};

const RULES: &str = "live.deadline = '2030-01-31 17:00 Europe/Berlin'";
const BOT: &str = "def choose(turn):\n    return turn.legal[0]\n";
const CLASS: &str = "Ada Lovelace_11_assignsubmission_file_mine.py\nbob.py\n\n";

/// The lines before the first empty one are the names of files. The rest is what each of those holds,
/// unless it is a Python file.
fn read(text: &str, rules: &Rules) -> Option<Download> {
    let (names, contents) = text.split_once("\n\n")?;
    let folder = tempfile::tempdir().ok()?;
    for name in names.lines().filter(|name| !name.contains('/')).take(20) {
        let contents = if name.ends_with(".py") { BOT } else { contents };
        std::fs::write(folder.path().join(name), contents).ok()?;
    }
    Download::read(folder.path(), None, rules, &[]).ok()
}

/// Each entry's id names a file of feedback.
fn assert_entries_differ(download: &Download) {
    let entries = HashSet::<&str>::from_iter(download.students.iter().map(|it| &*it.entry));
    assert_eq!(entries.len(), download.students.len());
    let is_safe = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    assert!(entries.iter().all(|entry| entry.chars().all(is_safe)));
}

pub fn download(bytes: &[u8]) -> bool {
    let rules = Rules::parse(RULES).expect("rules");
    let download = read(&String::from_utf8_lossy(bytes), &rules);
    download.inspect(assert_entries_differ).is_some()
}

/// The bytes are tried as a table of adjustments too.
pub fn gradebook(bytes: &[u8]) -> bool {
    let rules = Rules::default();
    let mut download = read(CLASS, &rules).expect("a class");
    let is_adjustments = download.read_adjustments(bytes, &rules).is_ok();
    let Ok(gradebook) = Gradebook::read(bytes, None, &rules, &mut download) else {
        return is_adjustments;
    };
    assert_entries_differ(&download);
    let marks = BTreeMap::from_iter(download.students.iter().map(|it| (&*it.entry, 87.5)));
    !gradebook.filled(&marks, 100.0).bytes.is_empty()
}
