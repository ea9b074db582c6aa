//! Makes cakes of a table's numbers, in each layout.

use super::found::{Found, Limits};
use super::frame::Frame;
use super::numbers::{GAP, Numbers};
use crate::input::{CakeList, InputError, Layout, Problem, Result};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// A problem, with its index in [`Numbers::values`].
type Placed = (usize, Problem);

pub fn cakes(
    frame: &Frame,
    numbers: &Numbers,
    layout: Option<Layout>,
    limits: Limits,
) -> Result<CakeList> {
    let mut found = Found::new(limits);
    let added = match layout.unwrap_or(Layout::Rows) {
        Layout::Rows => add_rows(numbers, &mut found),
        Layout::Columns => add_columns(frame, numbers, &mut found),
        Layout::Counted => add_counted(numbers, &mut found),
        Layout::Long => add_long(numbers, &mut found),
    };
    added.map_err(|(index, problem)| {
        let (row, offset) = numbers.place(index);
        InputError::Cell {
            line: numbers.lines[row],
            column: frame.slices.start + if frame.has_lists { 0 } else { offset },
            problem,
        }
    })?;
    found.finish()
}

/// Adds these values as a cake, with the name and the shape of `row`.
fn add(
    numbers: &Numbers,
    row: usize,
    values: Range<usize>,
    found: &mut Found,
) -> Result<(), Placed> {
    let cake = &numbers.values[values.clone()];
    if let Some(offset) = cake.iter().position(|&value| value == GAP) {
        return Err((values.start + offset, Problem::Gap));
    }
    let name = numbers.names.get(row).map_or("", String::as_str);
    let shape = numbers.shapes.get(row).copied().flatten();
    found
        .add(cake.to_vec(), name, shape)
        .map_err(|problem| (values.start, problem))
}

fn add_rows(numbers: &Numbers, found: &mut Found) -> Result<(), Placed> {
    let mut start = 0;
    for (row, &end) in numbers.ends.iter().enumerate() {
        add(numbers, row, start..end, found)?;
        start = end;
    }
    Ok(())
}

fn add_columns(frame: &Frame, numbers: &Numbers, found: &mut Found) -> Result<(), Placed> {
    let mut cakes: Vec<Vec<i64>> = Vec::new();
    for (height, row) in numbers.rows().enumerate() {
        let start = numbers.ends[height] - row.len();
        cakes.resize(cakes.len().max(row.len()), Vec::new());
        for (offset, &value) in row.iter().enumerate().filter(|(_, value)| **value != GAP) {
            if cakes[offset].len() < height {
                return Err((start + offset, Problem::Gap));
            }
            cakes[offset].push(value);
        }
    }
    for (offset, cake) in cakes.into_iter().enumerate() {
        let name = frame.heading(frame.slices.start + offset);
        found
            .add(cake, name, None)
            .map_err(|problem| (offset, problem))?;
    }
    Ok(())
}

/// Cuts the values from `start` on into counted cakes.
fn counted_from(values: &[i64], mut start: usize) -> Result<Vec<Range<usize>>, Placed> {
    let mut cakes = Vec::new();
    while let [count, rest @ ..] = &values[start..]
        && (*count != 0 || !rest.is_empty())
    {
        let left = rest.len();
        let Some(size) = usize::try_from(*count)
            .ok()
            .filter(|size| (1..=left).contains(size))
        else {
            let count = *count;
            return Err((
                start,
                if count == GAP {
                    Problem::Gap
                } else {
                    Problem::WrongCount { count, left }
                },
            ));
        };
        cakes.push(start + 1..start + 1 + size);
        start += 1 + size;
    }
    Ok(cakes)
}

/// Gives the best readings of a counted file, of which there are one or two. The first number may
/// count the cakes. A reading in which every count begins a line is better than one where it does not.
pub fn counted(numbers: &Numbers) -> Result<Vec<Vec<Range<usize>>>, Placed> {
    let plain = counted_from(&numbers.values, 0);
    let after_count = match numbers.rows().next() {
        Some(&[count]) if count > 0 => counted_from(&numbers.values, 1)
            .ok()
            .filter(|cakes| cakes.len() as i64 == count),
        _ => None,
    };
    let is_tidy = |cakes: &[Range<usize>]| {
        cakes
            .iter()
            .all(|cake| numbers.place(cake.start - 1).1 == 0)
    };
    match (plain, after_count) {
        (plain, None) => Ok(vec![plain?]),
        (Ok(plain), Some(other)) if is_tidy(&plain) == is_tidy(&other) => Ok(vec![plain, other]),
        (Ok(plain), Some(_)) if is_tidy(&plain) => Ok(vec![plain]),
        (_, Some(other)) => Ok(vec![other]),
    }
}

fn add_counted(numbers: &Numbers, found: &mut Found) -> Result<(), Placed> {
    let cakes = counted(numbers)?.swap_remove(0);
    cakes
        .into_iter()
        .try_for_each(|cake| add(numbers, numbers.place(cake.start - 1).0, cake, found))
}

/// A cake in long form.
pub struct Group {
    name: String,
    /// The position and the row of each slice, in the file's order. A table may have no positions.
    pub slices: Vec<(Option<i64>, usize)>,
}

/// Gathers the rows of each cake, by the name or the number that they share.
pub fn groups(numbers: &Numbers) -> Result<Vec<Group>, Placed> {
    let width = numbers.rows().next().map_or(0, <[i64]>::len);
    // Names that all differ are only an index of the rows.
    let names = &numbers.names;
    let are_named = match width {
        1 => !names.is_empty(),
        2 => HashSet::<_>::from_iter(names).len() < names.len(),
        _ => false,
    };
    let mut groups = Vec::new();
    let mut indexes = HashMap::new();
    for (row, values) in numbers.rows().enumerate() {
        let (name, position) = match (are_named, values) {
            _ if values.len() != width || values.contains(&GAP) => None,
            (true, [_]) => Some((names[row].clone(), None)),
            (true, &[position, _]) => Some((names[row].clone(), Some(position))),
            (false, [cake, _]) => Some((cake.to_string(), None)),
            (false, &[cake, position, _]) => Some((cake.to_string(), Some(position))),
            _ => None,
        }
        .ok_or((numbers.ends[row] - values.len(), Problem::NotLong))?;
        let index = *indexes.entry(name.clone()).or_insert(groups.len());
        if index == groups.len() {
            let slices = Vec::new();
            groups.push(Group { name, slices });
        }
        groups[index].slices.push((position, row));
    }
    Ok(groups)
}

fn add_long(numbers: &Numbers, found: &mut Found) -> Result<(), Placed> {
    let last_of = |row: usize| numbers.ends[row] - 1;
    for Group { name, mut slices } in groups(numbers)? {
        slices.sort_unstable();
        let is_repeat =
            |pair: &&[(Option<i64>, usize)]| pair[0].0.is_some() && pair[0].0 == pair[1].0;
        if let Some(pair) = slices.windows(2).find(is_repeat) {
            return Err((last_of(pair[1].1) - 1, Problem::RepeatedPosition));
        }
        let first_row = slices[0].1;
        let cake = slices.iter().map(|&(_, row)| numbers.values[last_of(row)]);
        let shape = numbers.shapes.get(first_row).copied().flatten();
        found
            .add(cake.collect(), &name, shape)
            .map_err(|problem| (last_of(first_row), problem))?;
    }
    Ok(())
}
