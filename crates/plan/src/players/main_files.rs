//! Says which file plays, for each entry that has several source files.

use crate::text::escape::printable;
use cake_runner::bots::entry::{Content, language_of_file};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// The most files that one line names, and the most bots that it names for each.
const MOST_FILES: usize = 8;
const MOST_BOTS: usize = 3;

/// Logs one line for these bots, which are given by their names.
pub fn log<'a>(bots: impl Iterator<Item = (&'a str, &'a Content)>) {
    if let Some(line) = describe(bots) {
        tracing::info!("{line}");
    }
}

fn describe<'a>(bots: impl Iterator<Item = (&'a str, &'a Content)>) -> Option<String> {
    let mut by_file = BTreeMap::<&str, BTreeSet<&str>>::new();
    for (name, content) in bots {
        if let Content::Bundle(bundle) = content
            && bundle
                .files()
                .filter_map(|it| language_of_file(it.0))
                .count()
                > 1
        {
            by_file.entry(bundle.main()).or_default().insert(name);
        }
    }
    let mut groups = Vec::from_iter(by_file);
    groups.sort_by_key(|(_, bots)| Reverse(bots.len()));
    let left_out = groups.split_off(groups.len().min(MOST_FILES));
    let mut parts = Vec::from_iter(groups.iter().map(|(file, bots)| part(file, bots)));
    if !left_out.is_empty() {
        let bots: usize = left_out.iter().map(|(_, bots)| bots.len()).sum();
        parts.push(format!("for {bots} more, `check-bot` names it"));
    }
    (!parts.is_empty()).then(|| format!("the file that plays is {}", parts.join("; ")))
}

fn part(file: &str, bots: &BTreeSet<&str>) -> String {
    let bots = match bots.len() {
        ..=MOST_BOTS => Vec::from_iter(bots.iter().map(|bot| format!("`{bot}`"))).join(", "),
        count => format!("{count} bots"),
    };
    format!("{} for {bots}", printable(file))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(main: &str, has_helper: bool) -> Content {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(main), "def choose(turn): return 0").unwrap();
        if has_helper {
            std::fs::write(folder.path().join("helper.py"), "").unwrap();
        }
        Content::read(folder.path()).unwrap()
    }

    #[test]
    fn a_single_source_file_needs_no_mention() {
        let bots = [
            ("ada", &entry("a.py", false)),
            ("bob", &entry("b.py", true)),
        ];
        assert_eq!(describe(bots.into_iter().take(1)), None);
        let line = describe(bots.into_iter()).unwrap();
        assert_eq!(line, "the file that plays is b.py for `bob`");
    }

    #[test]
    fn a_class_takes_one_short_line() {
        let class = Vec::from_iter((0..300).map(|number| match number {
            ..280 => (number.to_string(), entry("mine.py", true)),
            _ => (number.to_string(), entry(&format!("b{number}.py"), true)),
        }));
        let line = describe(class.iter().map(|(name, it)| (name.as_str(), it))).unwrap();
        assert!(
            line.starts_with("the file that plays is mine.py for 280 bots; b280.py for `280`;")
        );
        assert!(line.ends_with("b286.py for `286`; for 13 more, `check-bot` names it"));
    }
}
