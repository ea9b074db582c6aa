//! A verdict in words.

use super::Verdict;
use crate::text::escape::printable;
use std::fmt::{Debug, Write};

/// The most items that are shown of a list in a position. The JSON has them all.
const MOST_SHOWN: usize = 200;

impl Verdict {
    /// The problems and warnings, each with its position and stderr. It is empty if there are none.
    pub fn findings(&self) -> String {
        let problems = self
            .problems
            .iter()
            .map(|problem| (problem.reason, problem));
        let warnings = self.warnings.iter().map(|warning| ("warning", warning));
        let name = printable(&self.bot);
        let mut text = String::new();
        for (label, problem) in problems.chain(warnings) {
            // A compiler's errors take several lines.
            let detail: Vec<String> = problem.detail.lines().map(printable).collect();
            let _ = writeln!(text, "{label}: {name} {}", detail.join("\n  "));
            if let Some(at) = &problem.position {
                let cake = list(&at.cake);
                let moves = list(&at.moves);
                let legal = list(&at.legal);
                let _ = writeln!(
                    text,
                    "  cake   {cake} ({}{})\n  moves  {moves}\n  legal  {legal}",
                    at.shape,
                    at.rules.clause()
                );
            }
            for line in problem.stderr_tail.lines() {
                let _ = writeln!(text, "  stderr | {}", printable(line));
            }
        }
        text
    }
}

fn list(items: &[impl Debug]) -> String {
    match items.split_at_checked(MOST_SHOWN) {
        Some((shown, rest)) if !rest.is_empty() => format!("{shown:?} and {} more", rest.len()),
        _ => format!("{items:?}"),
    }
}
