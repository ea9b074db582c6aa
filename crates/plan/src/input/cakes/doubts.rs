//! Looks for a second reading of a table. Each kind of doubt is settled by one option.

use super::cells::{counts_up, longest_series};
use super::layouts::{Group, best_counted, counted, groups};
use super::numbers::{GAP, Numbers};
use crate::input::Relation::{self, Count, Mean, Number, Sum};
use crate::input::options::OPEN_END;
use crate::input::{Doubt, Layout};
use Answer::{Columns, Edit, Lines};
use std::ops::Range;

pub enum Answer {
    Layout(Layout),
    /// These are the first and the last line of slices.
    Lines(usize, usize),
    Columns(Range<usize>),
    /// No option gives this reading, so this says how to change the file.
    Edit(&'static str),
}

type Question = Option<(Doubt, [Answer; 2])>;
type Asker = fn(&Numbers) -> Question;

/// Finds the first doubt that the user's options leave open.
pub fn first(numbers: &Numbers) -> Question {
    let options = numbers.frame.options;
    let is_counted = options.layout == Some(Layout::Counted);
    let is_grid = !numbers.frame.has_lists && !is_counted && options.layout != Some(Layout::Long);
    let questions: [(bool, Asker); _] = [
        (options.rows.is_none(), about_text),
        (options.rows.is_none() && is_counted, about_first_count),
        (is_grid && options.layout.is_none(), about_layout),
        (is_grid, about_headings),
        (is_grid && options.rows.is_none(), about_rows),
        (is_grid && options.columns.is_none(), about_columns),
    ];
    let mut open = questions.into_iter().filter(|(is_open, _)| *is_open);
    open.find_map(|(_, ask)| ask(numbers))
}

fn rows_or(layout: Layout, doubt: Doubt) -> Question {
    Some((doubt, [layout, Layout::Rows].map(Answer::Layout)))
}

fn about_text(numbers: &Numbers) -> Question {
    let as_read = Lines(numbers.frame.first_line, OPEN_END);
    if let Some(line) = numbers.frame.doubtful_title {
        return Some((Doubt::Title(line), [as_read, Lines(line, OPEN_END)]));
    }
    let &line = numbers.hashed_lines.first()?;
    let edit = Edit("If it is a comment, put a space after the #");
    let is_mixed = numbers.hashed_lines.len() < numbers.lines.len();
    is_mixed.then_some((Doubt::Comment(line), [as_read, edit]))
}

fn about_first_count(numbers: &Numbers) -> Question {
    let is_twofold = best_counted(numbers).iter().all(Result::is_ok);
    let from = |row: usize| Lines(numbers.lines[row], OPEN_END);
    is_twofold.then(|| (Doubt::FirstCount, [from(1), from(0)]))
}

fn about_layout(numbers: &Numbers) -> Question {
    match numbers.lines.len() {
        _ if looks_counted(numbers) => rows_or(Layout::Counted, Doubt::Counted),
        3.. if looks_long(numbers) => rows_or(Layout::Long, Doubt::Long),
        2.. if numbers.width == 1 => rows_or(Layout::Columns, Doubt::OneSliceEach),
        _ => None,
    }
}

/// Many files fit by chance, so the counts must also stand where people write them.
fn looks_counted(numbers: &Numbers) -> bool {
    let is_spaced = numbers.frame.separator == ' ';
    let may_wrap = is_spaced && numbers.rows().any(|row| row.len() < numbers.width);
    let is_tidy = |index: usize| {
        let (row, offset) = numbers.place(index);
        let beside = numbers.row(row).len() as i64 - 1;
        offset == 0 && (may_wrap || beside == 0 || beside == numbers.values[index])
    };
    let mut readings = counted(numbers, is_tidy).into_iter().flatten();
    let may_be = numbers.frame.is_bare() && (is_spaced || numbers.lines.len() > 1);
    may_be && readings.any(|cakes| cakes.iter().any(|cake| cake.len() > 1))
}

fn looks_long(numbers: &Numbers) -> bool {
    let is_named = !numbers.names.is_empty();
    // This saves gathering the rows of most files.
    let may_be = is_named || matches!(numbers.row(0), [0 | 1, _] | [_, 0 | 1, _]);
    let Some(Ok(groups)) = (may_be && numbers.width <= 3).then(|| groups(numbers)) else {
        return false;
    };
    let is_in_order = |group: &Group| counts_up(group.slices.iter().map(|slice| slice.0));
    let is_evenly_spread = |group: &Group| {
        let steps = Vec::from_iter(group.slices.windows(2).map(|pair| pair[1].0 - pair[0].0));
        !steps.is_empty() && steps.iter().all(|&step| step == steps[0])
    };
    let cakes = groups.iter().map(|group| numbers.row(group.slices[0].1)[0]);
    let is_orderly = match numbers.width {
        3 => groups.iter().all(is_in_order),
        _ if is_named => true,
        _ => groups.len() > 1 && counts_up(cakes) && groups.iter().all(is_evenly_spread),
    };
    is_orderly && numbers.lines.len() >= 2 * groups.len()
}

fn about_headings(numbers: &Numbers) -> Question {
    let frame = &numbers.frame;
    let Range { start, end } = frame.slices;
    let headed_end = frame.headings.len().min(start + numbers.width);
    let headings = frame.headings.get(start..headed_end)?;
    if headings.len() < 2 || frame.options.layout == Some(Layout::Columns) {
        return None;
    }
    let series = longest_series(headings);
    let names_cakes = headings[series.start].to_lowercase().starts_with("cake");
    let part = match series.len() {
        // The last heading, such as `slices`, stands for all the columns from there on.
        1 if headings.len() < numbers.width => headed_end - 1..end,
        2.. if !names_cakes && series.end == headings.len() => start + series.start..end,
        2.. if !names_cakes => start + series.start..start + series.end,
        _ if frame.options.layout.is_none() => return rows_or(Layout::Columns, Doubt::Headings),
        _ => return None,
    };
    let is_open = frame.options.columns.is_none() && part != frame.slices;
    is_open.then_some((Doubt::Headings, [Columns(part), Columns(start..end)]))
}

/// The sum and the count of the values in one row or one column.
#[derive(Clone, Copy, Default)]
struct Tally {
    sum: i64,
    count: i64,
}

impl Tally {
    fn of(values: &[i64]) -> Tally {
        values.iter().fold(Tally::default(), Tally::with)
    }

    fn with(self, &value: &i64) -> Tally {
        let sum = self.sum.saturating_add(value);
        let count = self.count + 1;
        if value == GAP {
            self
        } else {
            Tally { sum, count }
        }
    }
}

/// Finds how the figures of a row or a column follow from the rest of the table. Each comes with the
/// tally of the column or the row that crosses it, and is a part of that tally.
fn relation(
    figures: impl Iterator<Item = (i64, Tally)> + Clone,
    candidates: &[(Relation, bool)],
) -> Option<Relation> {
    let all = || figures.clone();
    let is_sum = |(figure, tally): (i64, Tally)| figure.saturating_mul(2) == tally.sum;
    let holds = |relation| match relation {
        Sum => all().all(is_sum) && all().any(|(figure, _)| figure != 0),
        Mean => all().all(|(figure, tally)| figure.saturating_mul(tally.count) == tally.sum),
        Count => all().all(|(figure, tally)| figure == tally.count - 1),
        Number => counts_up(all().map(|(figure, _)| figure)),
    };
    let likely = candidates.iter().filter(|(_, is_likely)| *is_likely);
    likely.map(|candidate| candidate.0).find(|&it| holds(it))
}

fn about_rows(numbers: &Numbers) -> Question {
    let width = numbers.width;
    let last = numbers.lines.len().checked_sub(1).filter(|&it| it > 0)?;
    let is_named = !numbers.names.is_empty();
    let ask = |row: usize, relation| {
        let lines = |first: usize, last: usize| Lines(numbers.lines[first], numbers.lines[last]);
        let without = if row == 0 {
            lines(1, last)
        } else {
            lines(0, row - 1)
        };
        let doubt = Doubt::Row(numbers.lines[row], relation);
        Some((doubt, [without, lines(0, last)]))
    };
    let across = |row: usize, columns: &[Tally], candidates: &[(Relation, bool)]| {
        let figures = numbers
            .row(row)
            .iter()
            .copied()
            .zip(columns.iter().copied());
        relation(figures, candidates).filter(|_| numbers.row(row).len() == width)
    };
    let mut columns = vec![Tally::default(); width];
    for (row, values) in numbers.rows().enumerate() {
        for (tally, value) in columns.iter_mut().zip(values) {
            *tally = tally.with(value);
        }
        // A named row anywhere may be a subtotal.
        if is_named && row > 1 && width > 1 && across(row, &columns, &[(Sum, true)]).is_some() {
            return ask(row, Sum);
        }
    }
    // In `1,2,3` above `4,5,6` the count goes on, so those are no headings.
    let two_rows = &numbers.values[..numbers.starts[2]];
    let goes_on = two_rows[0] == 1 && counts_up(two_rows.iter().copied());
    let may_be_header = width > 1 && !goes_on && numbers.row(0) != numbers.row(1);
    [last, 0].into_iter().find_map(|row| {
        // Only a name makes a mean, or the sum of one row, likelier than chance.
        let is_named_last = is_named && row == last;
        let candidates = [
            (Sum, last > 1 || is_named_last),
            (Count, last > 1),
            (Mean, is_named_last && width > 1),
            (Number, row == 0 && may_be_header),
        ];
        let found = across(row, &columns, &candidates);
        ask(row, found.or_else(|| short_row_relation(numbers, row))?)
    })
}

/// One or two numbers beside longer rows may give the table's size, or its grand total.
fn short_row_relation(numbers: &Numbers, row: usize) -> Option<Relation> {
    let figures = numbers.row(row);
    let others = numbers.lines.len() - 1;
    let is_full = numbers.values.len() == figures.len() + others * numbers.width;
    let is_size = |&size: &i64| size == others as i64 || (is_full && size == numbers.width as i64);
    match figures {
        _ if figures.len() >= numbers.width.min(3) || others < 2 => None,
        _ if figures.iter().all(is_size) => Some(Count),
        [figure] => (2 * figure == Tally::of(&numbers.values).sum).then_some(Sum),
        _ => None,
    }
}

fn about_columns(numbers: &Numbers) -> Question {
    let width = numbers.width;
    let narrowest = numbers.rows().map(<[i64]>::len).min()?;
    if numbers.lines.len() < 2 || narrowest < 2 {
        return None;
    }
    let down = |place: fn(&[i64]) -> usize, may_count: bool| {
        let figures = numbers.rows().map(|row| (row[place(row)], Tally::of(row)));
        relation(
            figures,
            &[
                (Number, true),
                (Sum, width > 2),
                (Count, width > 2 && may_count),
            ],
        )
    };
    let Range { start, end } = numbers.frame.slices;
    let whole = Columns(start..end);
    // A count before each bare row is the counted layout, which `layout` has ruled out.
    let is_ruled_out = numbers.frame.options.layout.is_some() && numbers.frame.is_bare();
    if let Some(relation) = down(|_| 0, !is_ruled_out) {
        let doubt = Doubt::Column(start, relation);
        return Some((doubt, [Columns(start + 1..end), whole]));
    }
    let relation = down(|row| row.len() - 1, true)?;
    let last = start + width - 1;
    if narrowest == width {
        return Some((Doubt::Column(last, relation), [Columns(start..last), whole]));
    }
    let edit = Edit("If those numbers are no slices, remove them from the file");
    Some((Doubt::RowEnds(relation), [whole, edit]))
}
