//! The line on which each key and each text of a file stands.

use std::cell::RefCell;
use std::collections::BTreeMap;
use toml::de::DeValue;

/// Keys are spelt as the type that was read spells them, after their tables: `cakes.final`.
#[derive(Clone, Debug, Default)]
pub struct Lines(BTreeMap<String, KeyLines>);

#[derive(Clone, Debug)]
struct KeyLines {
    line: usize,
    texts: Vec<(String, usize)>,
}

impl Lines {
    /// Whether the file sets no key at all.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn of_key(&self, key: &str) -> Option<usize> {
        self.0.get(key).map(|found| found.line)
    }

    /// The key's text, or each text in its list, with its line.
    pub fn texts<'a>(&'a self, key: &str) -> impl Iterator<Item = (&'a str, usize)> + use<'a> {
        let texts = self.0.get(key).into_iter().flat_map(|found| &found.texts);
        texts.map(|(text, line)| (text.as_str(), *line))
    }
}

/// Collects [`Lines`] while a file is read.
pub(super) struct LineRecorder {
    line_ends: Vec<usize>,
    lines: RefCell<Lines>,
}

impl LineRecorder {
    pub fn new(text: &str) -> LineRecorder {
        LineRecorder {
            line_ends: text.match_indices('\n').map(|(at, _)| at).collect(),
            lines: RefCell::default(),
        }
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|&end| end < offset) + 1
    }

    pub fn record(&self, key: &str, line: usize, value: &DeValue) {
        let mut texts = Vec::new();
        match value {
            DeValue::String(text) => texts.push((text.to_string(), line)),
            DeValue::Array(items) => {
                for item in items.iter() {
                    if let DeValue::String(text) = item.get_ref() {
                        texts.push((text.to_string(), self.line_at(item.span().start)));
                    }
                }
            }
            _ => {}
        }
        let mut lines = self.lines.borrow_mut();
        lines.0.insert(key.to_owned(), KeyLines { line, texts });
    }

    pub fn finish(self) -> Lines {
        self.lines.into_inner()
    }
}
