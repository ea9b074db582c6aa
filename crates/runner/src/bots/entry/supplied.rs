//! Recognises the files of a hand-in that `new-bot` wrote.

use super::files::file_name;
use super::source::Source;
use crate::bots::hash::content_hash;
use crate::bots::starters;
use cake_proto::Language;

/// The hashes of the starters of release 0.1.0, without their white space. Students keep a starter
/// for a whole course.
const EARLIER_STARTERS: [&str; 5] = [
    "2ca055da70c8a6a4a5179a712388e253",
    "275b5985f080a3e016098ee2abd5b500",
    "a3c71b6d46486efb92844104cd5422b7",
    "1d09d4af275de6e850f9ddf729b089b6",
    "1817cb7781141a36a0cde923dd9ae6a1",
];

/// Editors change line ends and indentation, so white space does not count.
pub fn is_unchanged_starter(source: &Source, contents: &[u8]) -> bool {
    let visible = |text: &[u8]| -> Vec<u8> {
        let bytes = text.iter().copied();
        bytes.filter(|byte| !byte.is_ascii_whitespace()).collect()
    };
    let contents = visible(contents);
    contents == visible(starters::of(source.language).text.as_bytes())
        || EARLIER_STARTERS.contains(&content_hash(&contents).as_str())
}

/// Whether it is the class or the module that declares a turn, and holds no bot.
pub fn is_support_file(source: &Source) -> bool {
    is_support_name(file_name(source.path))
        && !source.facts.defines_choose
        && !source.facts.defines_main
}

pub fn is_support_name(name: &str) -> bool {
    let mut files = Language::ALL
        .iter()
        .filter_map(|&it| starters::of(it).support);
    files.any(|file| file.file_name == name)
}
