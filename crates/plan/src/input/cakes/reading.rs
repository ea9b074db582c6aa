//! What was read, what was skipped, and what may have been meant otherwise.

use crate::input::CakeList;
use cake_game::wording::{grouped, quoted};
use std::collections::HashSet;

const SHOWN_SLICES: usize = 6;
const SHOWN_SKIPS: usize = 6;

#[derive(Debug, Default)]
pub struct Reading {
    pub list: CakeList,
    pub warnings: Vec<Warning>,
    /// Such as `line 1 (header)`.
    pub(super) skipped: Vec<String>,
}

/// A doubt about a file that was read all the same.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Warning {
    #[error("it is not all Unicode, and is read as {0}; if the names look wrong, save it as UTF-8")]
    Encoding(&'static str),
    #[error("line {line}, {}, is skipped as a title; if it is one, put # before it", quoted(.text))]
    Title { line: usize, text: String },
    #[error("{} is read as a cake of one slice; if it is a title, put # before it", quoted(.0))]
    TitleAsCake(String),
    #[error("line {line} is read as slices; if it only numbers the columns, put # before it")]
    NumberedColumns { line: usize },
    #[error("each row is read as a cake of one slice")]
    OneSliceEach,
    #[error(
        "each row is read as a cake, but the file also fits the counted layout: a count, and then that many values"
    )]
    FitsCounted,
    #[error(
        "each row is read as a cake, but this looks like a table in long form, with a slice a row; pivot it to a cake a row"
    )]
    LongForm,
    #[error("its `shape` is not read")]
    Shape,
    #[error("the list {} is skipped, as its object has a cake already; to have it read, give it an object of its own", quoted(.0))]
    List(String),
    #[error("{} of its {} cakes repeat an earlier one; a run's intervals take cakes to be independent, and will be too narrow", grouped(*.repeats as u64), grouped(*.cakes as u64))]
    Repeats { repeats: usize, cakes: usize },
}

impl Reading {
    /// One line: how many cakes, of what sizes, how the first begins, and what was skipped.
    pub fn summary(&self) -> String {
        let cakes = &self.list.cakes;
        let counted = |count: usize, noun: &str| {
            let ending = if count == 1 { "" } else { "s" };
            format!("{} {noun}{ending}", grouped(count as u64))
        };
        let sizes = || cakes.iter().map(Vec::len);
        let (least, most) = (sizes().min().unwrap_or(0), sizes().max().unwrap_or(0));
        let from = (least < most).then(|| format!("{} to ", grouped(least as u64)));
        let name = self.list.name(0).map(|name| format!(", {},", quoted(name)));
        let first = cakes.first().map_or(&[][..], Vec::as_slice);
        format!(
            "read {} of {}{}; the first{} is {}; skipped {}",
            counted(cakes.len(), "cake"),
            from.unwrap_or_default(),
            counted(most, "slice"),
            name.unwrap_or_default(),
            beginning(first, SHOWN_SLICES, " "),
            Some(beginning(&self.skipped, SHOWN_SKIPS, ", "))
                .filter(|skipped| !skipped.is_empty())
                .unwrap_or("nothing".to_owned()),
        )
    }

    pub(super) fn warn(&mut self, warning: Warning) {
        if self.warnings.len() < SHOWN_SKIPS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub(super) fn skip(&mut self, what: String) {
        if self.skipped.len() <= SHOWN_SKIPS && !self.skipped.contains(&what) {
            self.skipped.push(what);
        }
    }

    /// Those that hold for a file of any layout.
    pub(super) fn with_last_warnings(mut self, encoding: &'static str) -> Self {
        let CakeList { cakes, names, .. } = &self.list;
        let is_doubtful = |name: &String| {
            name.contains(char::REPLACEMENT_CHARACTER)
                || !(name.is_ascii() || encoding.starts_with("UTF"))
        };
        if names.iter().any(is_doubtful) {
            self.warnings.push(Warning::Encoding(encoding));
        }
        let repeats = cakes.len() - cakes.iter().collect::<HashSet<_>>().len();
        if repeats >= 4 && 10 * repeats >= cakes.len() {
            let cakes = cakes.len();
            self.warnings.push(Warning::Repeats { repeats, cakes });
        }
        self
    }

    /// Of a table that was taken to have a cake a row.
    pub(super) fn warn_of_other_layouts(&mut self) {
        let CakeList { cakes, names, .. } = &self.list;
        let has_size = |size| cakes.len() > 1 && cakes.iter().all(|cake| cake.len() == size);
        let is_named = names.iter().any(|name| !name.is_empty());
        // In long form, each row has a slice, after the name of its cake or its position.
        let goes_on = |pair: &[Vec<i64>]| pair[1][0] == pair[0][0] + 1 || pair[1][0] == cakes[0][0];
        let has_positions = cakes.len() > 2
            && has_size(2)
            && (0..=1).contains(&cakes[0][0])
            && cakes.windows(2).all(goes_on);
        let names_repeat = || is_named && 2 * HashSet::<_>::from_iter(names).len() <= names.len();
        if !is_named && fits_counted(cakes.iter().flatten().copied()) {
            self.warnings.push(Warning::FitsCounted);
        }
        if is_named && cakes.len() > 1 && cakes.iter().rposition(|cake| cake.len() == 1) == Some(0)
        {
            self.warnings.push(Warning::TitleAsCake(names[0].clone()));
        }
        if has_positions || ((has_size(1) || has_size(2)) && names_repeat()) {
            self.warnings.push(Warning::LongForm);
        } else if has_size(1) {
            self.warnings.push(Warning::OneSliceEach);
        }
    }
}

fn fits_counted(mut values: impl Iterator<Item = i64>) -> bool {
    let mut has_cake = false;
    while let Some(count) = values.next() {
        match count {
            0 => return has_cake && values.next().is_none(),
            1.. if values.nth(count as usize - 1).is_some() => has_cake = true,
            _ => return false,
        }
    }
    has_cake
}

fn beginning(items: &[impl ToString], most: usize, between: &str) -> String {
    let shown = items.iter().take(most).map(ToString::to_string);
    let more = (items.len() > most).then(|| "...".to_owned());
    shown.chain(more).collect::<Vec<_>>().join(between)
}
