//! Looks for a second reading of a table. Each kind of doubt is settled by one option.

use super::cells::counts_up;
use super::frame::Frame;
use super::header::longest_series;
use super::layouts::{Group, counted, groups};
use super::numbers::{GAP, Numbers};
use crate::input::options::{OPEN_END, Span};
use crate::input::{Choice, Doubt, Layout, ReadOptions, Relation};
use std::ops::Range;

/// A doubt with its two answers, whose outcomes are not filled in yet.
pub struct Question {
    pub doubt: Doubt,
    pub choices: [Choice; 2],
}

fn ask(doubt: Doubt, choices: [Choice; 2]) -> Option<Question> {
    Some(Question { doubt, choices })
}

fn choice(set: impl FnOnce(&mut ReadOptions)) -> Choice {
    let mut options = ReadOptions::default();
    set(&mut options);
    let outcome = String::new();
    Choice::Options { options, outcome }
}

fn rows_or(layout: Layout) -> [Choice; 2] {
    [layout, Layout::Rows].map(|layout| choice(|options| options.layout = Some(layout)))
}

fn columns(range: Range<usize>) -> Choice {
    choice(|options| options.columns = Some(Span::new(range)))
}

fn lines(first: usize, last: usize) -> Choice {
    choice(|options| options.rows = Some(Span::new(first - 1..last)))
}

/// Finds the first doubt that `options` leave open.
pub fn first(frame: &Frame, numbers: &Numbers, options: ReadOptions) -> Option<Question> {
    let mut question = about_text(frame, numbers).filter(|_| options.rows.is_none());
    match options.layout {
        Some(Layout::Long) => return question,
        Some(Layout::Counted) if options.rows.is_some() => return question,
        Some(Layout::Counted) => return question.or_else(|| about_count(numbers)),
        _ if frame.has_lists => return question,
        None => question = question.or_else(|| about_layout(frame, numbers)),
        Some(Layout::Rows | Layout::Columns) => {}
    }
    question = question.or_else(|| about_headings(frame, numbers, options));
    if options.rows.is_none() {
        question = question.or_else(|| about_rows(numbers));
    }
    if options.columns.is_none() {
        question = question.or_else(|| about_columns(frame, numbers, options));
    }
    question
}

fn about_text(frame: &Frame, numbers: &Numbers) -> Option<Question> {
    let from = |line| lines(line, OPEN_END);
    if let Some(line) = frame.doubtful_title {
        return ask(Doubt::Title(line), [from(frame.first_line), from(line)]);
    }
    let &line = numbers.hashed_lines.first()?;
    let edit = Choice::Edit("If it is a comment, put a space after the #");
    let is_mixed = numbers.hashed_lines.len() < numbers.lines.len();
    ask(Doubt::Comment(line), [from(frame.first_line), edit]).filter(|_| is_mixed)
}

fn about_layout(frame: &Frame, numbers: &Numbers) -> Option<Question> {
    let is_bare = frame.header.is_none() && frame.name.is_none();
    if is_bare && looks_counted(numbers, frame.separator == ' ') {
        ask(Doubt::Counted, rows_or(Layout::Counted))
    } else if looks_long(numbers) {
        ask(Doubt::Long, rows_or(Layout::Long))
    } else if numbers.lines.len() > 1 && numbers.values.len() == numbers.lines.len() {
        ask(Doubt::OneSliceEach, rows_or(Layout::Columns))
    } else {
        None
    }
}

/// Many files fit by chance, so the counts must also stand where people write them.
fn looks_counted(numbers: &Numbers, is_spaced: bool) -> bool {
    let is_tidy = |cake: &Range<usize>| {
        let (first, offset) = numbers.place(cake.start - 1);
        let (last, _) = numbers.place(cake.end - 1);
        let width = numbers.row(first).len();
        let is_wrapped = is_spaced && numbers.row(last).len() < width;
        offset == 0 && numbers.ends[last] == cake.end && (width == 1 || first == last || is_wrapped)
    };
    let fits = |cakes: &Vec<Range<usize>>| {
        cakes.iter().any(|cake| cake.len() > 1) && cakes.iter().all(is_tidy)
    };
    (is_spaced || numbers.lines.len() > 1) && counted(numbers).is_ok_and(|all| all.iter().any(fits))
}

fn about_count(numbers: &Numbers) -> Option<Question> {
    counted(numbers)
        .ok()
        .filter(|readings| readings.len() > 1)?;
    let choices = [1, 0].map(|row| lines(numbers.lines[row], OPEN_END));
    ask(Doubt::FirstCount, choices)
}

fn looks_long(numbers: &Numbers) -> bool {
    let is_named = !numbers.names.is_empty();
    // This saves gathering the rows of most files.
    let may_be = match numbers.rows().next() {
        Some([_] | [_, _]) if is_named => true,
        Some([0 | 1, _] | [_, 0 | 1, _]) => true,
        _ => false,
    };
    let Some(Ok(groups)) = may_be.then(|| groups(numbers)) else {
        return false;
    };
    let positions = |group: &Group| Vec::from_iter(group.slices.iter().filter_map(|slice| slice.0));
    let is_evenly_spread = |group: &Group| {
        let steps = Vec::from_iter(group.slices.windows(2).map(|pair| pair[1].1 - pair[0].1));
        !steps.is_empty() && steps.iter().all(|&step| step == steps[0])
    };
    let is_orderly = match numbers.row(0).len() {
        3 => groups.iter().all(|group| counts_up(positions(group))),
        _ if is_named => true,
        _ => {
            let cakes = groups.iter().map(|group| numbers.row(group.slices[0].1)[0]);
            groups.len() > 1 && counts_up(cakes) && groups.iter().all(is_evenly_spread)
        }
    };
    is_orderly && numbers.lines.len() > 2 && numbers.lines.len() >= 2 * groups.len()
}

fn about_headings(frame: &Frame, numbers: &Numbers, options: ReadOptions) -> Option<Question> {
    let start = frame.slices.start;
    let width = numbers.rows().map(<[i64]>::len).max()?;
    let headings = frame
        .headings()
        .get(start..frame.headings().len().min(start + width))?;
    if headings.len() < 2 || options.layout == Some(Layout::Columns) {
        return None;
    }
    let series = longest_series(headings);
    let names_cakes = headings[series.start].to_lowercase().starts_with("cake");
    let part = match series.len() {
        // The last heading, such as `slices`, stands for all the columns from there on.
        1 if headings.len() < width => Some(headings.len() - 1..headings.len()),
        2.. if !names_cakes => Some(series),
        _ => None,
    };
    match part {
        Some(part) if options.columns.is_none() && part.len() < headings.len() => {
            let end = if part.end == headings.len() {
                frame.slices.end
            } else {
                start + part.end
            };
            ask(
                Doubt::Headings,
                [
                    columns(start + part.start..end),
                    columns(frame.slices.clone()),
                ],
            )
        }
        None if options.layout.is_none() => ask(Doubt::Headings, rows_or(Layout::Columns)),
        _ => None,
    }
}

fn filled(values: &[i64]) -> impl Iterator<Item = i64> + Clone {
    values.iter().copied().filter(|&value| value != GAP)
}

/// Finds how each figure follows from the values that belong to it, if all do in the same way.
fn relation<Values: Iterator<Item = i64>>(
    figures: impl Iterator<Item = (i64, Values)> + Clone,
    relations: &[Relation],
) -> Option<Relation> {
    let holds = |relation: &Relation| {
        let all = || figures.clone();
        let sum = |values: Values| values.map(i128::from).sum::<i128>();
        match relation {
            Relation::Sum => {
                all().all(|(figure, values)| sum(values) == figure.into())
                    && all().any(|(figure, _)| figure != 0)
            }
            Relation::Mean => all().all(|(figure, values)| {
                values
                    .map(|value| i128::from(value) - i128::from(figure))
                    .sum::<i128>()
                    == 0
            }),
            Relation::Count => all().all(|(figure, values)| values.count() as i64 == figure),
            Relation::Number => counts_up(all().map(|(figure, _)| figure)),
        }
    };
    relations.iter().copied().find(holds)
}

fn about_rows(numbers: &Numbers) -> Option<Question> {
    let height = numbers.lines.len();
    let last = height.checked_sub(1).filter(|&last| last > 0)?;
    let is_named = !numbers.names.is_empty();
    let width = numbers.rows().map(<[i64]>::len).max()?;
    let relation_of = |row: usize, others: Range<usize>| {
        let figures = numbers.row(row);
        let mut relations = Vec::new();
        if others.len() > 1 {
            relations.extend([Relation::Sum, Relation::Count]);
        }
        // Only a name makes these likelier than chance.
        if is_named && row > 0 {
            relations.extend([Relation::Sum, Relation::Mean]);
        }
        // In `1,2,3` above `4,5,6` the count goes on, so those are no headings.
        let goes_on =
            || figures[0] == 1 && counts_up(numbers.values[..numbers.ends[1]].iter().copied());
        if row == 0 && width > 1 && !goes_on() && figures != numbers.row(1) {
            relations.push(Relation::Number);
        }
        if figures.len() < width {
            return short_row_relation(figures, others.map(|row| numbers.row(row)));
        }
        let column = |column: usize| {
            let cells = others
                .clone()
                .filter_map(move |row| numbers.row(row).get(column).copied());
            (figures[column], cells.filter(|&value| value != GAP))
        };
        relation((0..width).map(column), &relations)
            .filter(|&relation| width > 1 || relation != Relation::Mean)
    };
    let line = |row: usize| numbers.lines[row];
    let whole = lines(line(0), line(last));
    let total = (is_named && width > 1)
        .then(|| first_total(numbers, width))
        .flatten();
    let total = total.map(|row| (row, Relation::Sum));
    if let Some((row, relation)) = total.or_else(|| Some((last, relation_of(last, 0..last)?))) {
        let above = lines(line(0), line(row - 1));
        return ask(Doubt::Row(line(row), relation), [above, whole]);
    }
    let relation = relation_of(0, 1..height)?;
    ask(
        Doubt::Row(line(0), relation),
        [lines(line(1), line(last)), whole],
    )
}

/// Finds a row that is the sum of those above it. More totals, or a mean, may follow it.
fn first_total(numbers: &Numbers, width: usize) -> Option<usize> {
    let mut sums = vec![0; width];
    for (index, row) in numbers.rows().enumerate() {
        if index > 1 && row == sums && row.iter().any(|&figure| figure != 0) {
            return Some(index);
        }
        for (sum, &value) in sums.iter_mut().zip(row) {
            *sum = sum.saturating_add(if value == GAP { 0 } else { value });
        }
    }
    None
}

/// One or two numbers beside longer rows may give the table's size, or its grand total.
fn short_row_relation<'a>(
    figures: &[i64],
    others: impl ExactSizeIterator<Item = &'a [i64]> + Clone,
) -> Option<Relation> {
    if figures.len() > 2 || others.len() < 2 {
        return None;
    }
    let is_size = |&figure: &i64| {
        figure == others.len() as i64 || others.clone().all(|row| row.len() as i64 == figure)
    };
    let total: i128 = others.clone().flat_map(filled).map(i128::from).sum();
    match figures {
        _ if figures.iter().all(is_size) => Some(Relation::Count),
        &[figure] if total == figure.into() => Some(Relation::Sum),
        _ => None,
    }
}

fn about_columns(frame: &Frame, numbers: &Numbers, options: ReadOptions) -> Option<Question> {
    let widths = || numbers.rows().map(<[i64]>::len);
    let width = widths().max()?;
    if numbers.lines.len() < 2 || widths().min()? < 2 {
        return None;
    }
    let mut relations = vec![Relation::Number];
    if width > 2 {
        relations.extend([Relation::Sum, Relation::Count]);
    }
    let start = frame.slices.start;
    let whole = columns(frame.slices.clone());
    let firsts = numbers.rows().map(|row| (row[0], filled(&row[1..])));
    // A count before each bare row is the counted layout, which `layout` has ruled out.
    let is_ruled_out = |relation| {
        relation == Relation::Count
            && options.layout.is_some()
            && frame.header.is_none()
            && frame.name.is_none()
    };
    if let Some(relation) = relation(firsts, &relations).filter(|&relation| !is_ruled_out(relation))
    {
        return ask(
            Doubt::Column(start, relation),
            [columns(start + 1..frame.slices.end), whole],
        );
    }
    let lasts = numbers
        .rows()
        .map(|row| (row[row.len() - 1], filled(&row[..row.len() - 1])));
    let relation = relation(lasts, &relations)?;
    let last = start + width - 1;
    if widths().all(|other| other == width) {
        return ask(Doubt::Column(last, relation), [columns(start..last), whole]);
    }
    let edit = Choice::Edit("If those numbers are no slices, remove them from the file");
    ask(Doubt::RowEnds(relation), [whole, edit])
}
