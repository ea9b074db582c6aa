//! Prepares a text of cakes to be cut into cells: removes its comments, and finds its separator.

use super::cells::{Examined, Kind};
use crate::input::{Layout, Table};
use std::collections::HashSet;

/// This many rows at the top tell what kind of table a file is.
pub const TOP_ROWS: usize = 200;
/// This much of a line tells its separator.
const FIRST_BYTES: usize = 1024;

fn is_filler(c: char) -> bool {
    c.is_whitespace() || ",;|".contains(c)
}

/// `#1,3,1` may be a cake with a name, and `#,a,b` is a header, so neither is a comment yet.
fn is_comment(line: &str) -> bool {
    let text = line.trim_start_matches(is_filler);
    let is_remark = |rest: &str| {
        let has_digit = rest.contains(|c: char| c.is_ascii_digit());
        // These are a spreadsheet's `#N/A` and `#REF!`.
        let is_error =
            rest.starts_with("N/A") || (rest.contains(['!', '?']) && rest == rest.to_uppercase());
        rest.starts_with([' ', '#']) || !(has_digit || is_error || rest.starts_with(is_filler))
    };
    text.starts_with("//")
        || text.starts_with("```")
        || text.strip_prefix('#').is_some_and(is_remark)
}

/// Removes comments, and the lines under Markdown's headings. Every other line keeps its number.
pub fn remove_comments(table: &mut Table) {
    let marks = ["#", "//", "```", "--", "=="];
    let first_line = table.text.lines().next().unwrap_or_default();
    // A name in a file that we wrote may look like a comment.
    let is_ours =
        first_line.split(',').any(|heading| heading == "cake") && first_line.contains(",shape");
    if is_ours || !marks.iter().any(|mark| table.text.contains(mark)) {
        return;
    }
    let lines = table.text.lines();
    table.text = lines
        .flat_map(|line| [without_comment(line), "\n"])
        .collect();
}

fn without_comment(line: &str) -> &str {
    let is_rule = || line.chars().all(|c| is_filler(c) || "-:=".contains(c));
    if is_comment(line) || ((line.contains("--") || line.contains("==")) && is_rule()) {
        return "";
    }
    // A comment follows a slice and a space. The `#` of a name such as `cake 1 #2` begins none.
    let begins_comment = |&at: &usize| {
        let (before, after) = line.split_at(at);
        let slices = before.trim_end_matches(|c| is_filler(c) || "]}\"".contains(c));
        let follows_slice = before.ends_with([' ', '\t']) && slices.ends_with(char::is_numeric);
        let quotes = || before.matches('"').count() - before.matches("\\\"").count();
        follows_slice && is_comment(after) && (quotes() % 2 == 0 || !after.contains('"'))
    };
    let marks = line.match_indices('#').chain(line.match_indices("//"));
    let start = marks.map(|(at, _)| at).filter(begins_comment).min();
    &line[..start.unwrap_or(line.len())]
}

/// Each of the top rows votes for the first separator that cuts it well. A row with one number may
/// be a title, so it has half the weight. A colon parts a name from a cake, as in `plum: 3, 1, 4`.
pub fn separator(table: &Table, layout: Option<Layout>) -> char {
    if let Some(separator) = table.separator {
        return separator;
    }
    let lines = table.text.lines().filter(|line| !line.trim().is_empty());
    let top = Table::of_text(&String::from_iter(lines.take(TOP_ROWS).map(beginning)));
    let mut candidates = top.separators();
    if top.text.contains(": ") {
        candidates.insert(0, ':');
    }
    candidates.push(' ');
    let mut voters = HashSet::new();
    let mut best = ((0, false), ',');
    for separator in candidates {
        let rows = top.rows(separator).into_iter().flatten().map(Examined::new);
        let cut = Vec::from_iter(rows.filter(|one| one.values > 0 && one.row.untrimmed.len() > 1));
        let is_voter = |one: &&Examined| is_well_cut(one, separator) && voters.insert(one.row.line);
        let weight =
            |one: &Examined| 1 + usize::from(one.values > 1 || one.kinds.contains(&Kind::List));
        let votes: usize = cut.iter().filter(is_voter).map(weight).sum();
        // If no row is cut well, the error can still name a cell.
        let score = (votes, separator != ':' && !cut.is_empty());
        if score > best.0 {
            best = (score, separator);
        }
    }
    match best.1 {
        // Counted values have no columns, so any white space parts them.
        '\t' if layout == Some(Layout::Counted) => ' ',
        separator => separator,
    }
}

/// A long line is cut after a digit, so that it still ends in a slice.
fn beginning(line: &str) -> String {
    if line.len() <= FIRST_BYTES {
        return format!("{line}\n");
    }
    let kept = line[..line.floor_char_boundary(FIRST_BYTES)]
        .trim_end_matches(|c: char| !c.is_ascii_digit());
    let is_in_quotes = kept.matches('"').count() % 2 == 1;
    format!("{kept}{}\n", if is_in_quotes { "\"" } else { "" })
}

fn is_well_cut(one: &Examined, separator: char) -> bool {
    if separator == ':' {
        let cells = &one.row.untrimmed;
        let is_name = !cells[0].contains([',', ';', '\t', '|']);
        return is_name && cells.len() == 2 && cells[1].starts_with(' ') && one.kind(1).is_value();
    }
    let has_list = one.kinds.contains(&Kind::List);
    // Only an index may stand before a list, and only a name after it.
    let is_in_list =
        has_list && one.values > 1 + usize::from(one.kinds.ends_with(&[Kind::Number, Kind::List]));
    !is_in_list && !one.row.cells().any(|cell| cell.ends_with([',', ';']))
}
