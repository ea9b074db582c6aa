//! Commands that a reader can paste into a shell.

use crate::wrapping::{WIDTH, pieces};
use cake_plan::text::escape::{printable, shell_word};
use std::fmt;
use unicode_width::UnicodeWidthStr;

/// Groups of unquoted words. A flag and its value are one group, which stays on one line if it can.
pub struct Command(Vec<Vec<String>>);

impl Command {
    pub fn new(words: &[&str]) -> Self {
        let words = ["coordinator"].iter().chain(words);
        Command(words.map(|&word| vec![word.to_owned()]).collect())
    }

    pub fn flag(&mut self, name: &str, value: impl ToString) {
        let value = value.to_string();
        // A value that begins with a dash would be taken for another flag.
        let is_dashed = value.starts_with('-') && value.len() > 1;
        self.0.push(if is_dashed {
            vec![format!("--{name}={value}")]
        } else {
            vec![format!("--{name}"), value]
        });
    }

    /// Repeats the flag as often as it takes to keep each of its lists within a line.
    pub fn list(&mut self, name: &str, items: impl IntoIterator<Item: AsRef<str>>) {
        let mut lists: Vec<String> = Vec::new();
        for item in items {
            let item = item.as_ref();
            let fits = |list: &str| {
                format!(
                    "    --{name} {} \\",
                    shell_words([format!("{list},{item}")])
                )
                .width()
                    <= WIDTH
            };
            match lists.last_mut() {
                Some(list) if fits(list) => *list += &format!(",{item}"),
                _ => lists.push(item.to_owned()),
            }
        }
        lists.into_iter().for_each(|list| self.flag(name, list));
    }

    /// Adds a flag that takes no value.
    pub fn switch(&mut self, name: &str) {
        self.0.push(vec![format!("--{name}")]);
    }

    /// Whether the command names an earlier run, and so works only with that run's store.
    pub fn needs_store(&self) -> bool {
        self.0.iter().any(|group| group[0] == "--like")
    }

    /// Indents the command, and continues it with backslashes so that it fits a terminal.
    pub fn wrapped(&self) -> String {
        const ROOM: usize = WIDTH - " \\".len();
        let mut text = String::new();
        let mut line = " ".to_owned();
        for group in &self.0 {
            let whole = shell_words(group);
            if line.width() + 1 + whole.width() > ROOM {
                text += &std::mem::replace(&mut line, "   ".to_owned());
                text += " \\\n";
            }
            for word in group {
                line.push(' ');
                // A shell joins the pieces of a word across a continuation that is not indented.
                let room = ROOM.saturating_sub(line.width());
                let is_short = shell_words([word]).width() <= room;
                let parts = if is_short {
                    vec![word.as_str()]
                } else {
                    pieces(word, 12)
                };
                for part in parts.into_iter().map(|part| shell_words([part])) {
                    if line.width() + part.width() > ROOM {
                        text += &std::mem::take(&mut line);
                        text += "\\\n";
                    }
                    line += &part;
                }
            }
        }
        text + &line + "\n"
    }
}

fn shell_words(words: impl IntoIterator<Item: AsRef<str>>) -> String {
    let words = words
        .into_iter()
        .map(|word| shell_word(&printable(word.as_ref())));
    words.collect::<Vec<_>>().join(" ")
}

impl fmt::Display for Command {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&shell_words(self.0.iter().flatten()))
    }
}
