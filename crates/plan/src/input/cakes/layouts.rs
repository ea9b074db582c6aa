//! Makes cakes of a table's numbers, in each layout.

use super::found::{Found, Limits};
use super::numbers::{GAP, Numbers};
use crate::input::{CakeList, InputError, Layout, Problem, Result};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// Each way to cut a counted file gives the places of its cakes among the values.
type Readings = [Result<Vec<Range<usize>>>; 2];

pub fn cakes(numbers: &Numbers, limits: Limits) -> Result<CakeList> {
    let frame = &numbers.frame;
    let Numbers { values, starts, .. } = numbers;
    let layout = frame.options.layout.unwrap_or(Layout::Rows);
    let gap = values.iter().position(|&value| value == GAP);
    if let Some(index) = gap.filter(|_| layout != Layout::Columns) {
        return Err(numbers.error(index, Problem::Gap));
    }
    let mut found = Found::new(limits);
    // A cake takes the shape of the row in which it begins.
    let mut add = |row: usize, cake: Vec<i64>, name: &str| {
        let added = found.add(cake, name, numbers.shapes.get(row).copied().flatten());
        added.map_err(|problem| numbers.error(starts[row], problem))
    };
    match layout {
        Layout::Rows => {
            for (row, cake) in numbers.rows().enumerate() {
                add(row, cake.to_vec(), numbers.name(row))?;
            }
        }
        Layout::Columns => {
            for (column, cake) in (frame.slices.start..).zip(transposed(numbers)?) {
                add(0, cake, frame.heading(column))?;
            }
        }
        Layout::Counted => {
            let [plain, opened] = best_counted(numbers);
            for cake in plain.or_else(|error| opened.or(Err(error)))? {
                let (row, _) = numbers.place(cake.start - 1);
                add(row, values[cake].to_vec(), numbers.name(row))?;
            }
        }
        Layout::Long => {
            for Group { name, mut slices } in groups(numbers)? {
                slices.sort_unstable();
                if let Some(pair) = slices.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                    let position = starts[pair[1].1 + 1] - 2;
                    return Err(numbers.error(position, Problem::RepeatedPosition));
                }
                let cake = slices.iter().map(|&(_, row)| values[starts[row + 1] - 1]);
                add(slices[0].1, cake.collect(), &name)?;
            }
        }
    }
    found.finish()
}

fn transposed(numbers: &Numbers) -> Result<Vec<Vec<i64>>> {
    let mut cakes = vec![Vec::new(); numbers.width];
    for (row, values) in numbers.rows().enumerate() {
        for (offset, &value) in values.iter().enumerate().filter(|cell| *cell.1 != GAP) {
            if cakes[offset].len() < row {
                return Err(numbers.error(numbers.starts[row] + offset, Problem::Gap));
            }
            cakes[offset].push(value);
        }
    }
    match cakes.iter().position(Vec::is_empty) {
        Some(offset) => Err(numbers.error(offset, Problem::NoSlices)),
        None => Ok(cakes),
    }
}

/// A reading in which every count begins a line is better than one in which some count does not.
pub fn best_counted(numbers: &Numbers) -> Readings {
    match counted(numbers, |index| numbers.place(index).1 == 0) {
        [Err(_), Err(_)] => counted(numbers, |_| true),
        tidy => tidy,
    }
}

/// Cuts the values into counted cakes in two ways: from the first number on, and with that number
/// as the count of the cakes. `may_count` says at which indexes a count may stand.
pub fn counted(numbers: &Numbers, may_count: impl Fn(usize) -> bool) -> Readings {
    let cut_from = |mut start: usize| {
        let mut cakes = Vec::new();
        // A 0 may close the file.
        while !matches!(numbers.values[start..], [] | [0]) {
            let count = numbers.values[start];
            let left = numbers.values.len() - start - 1;
            if !may_count(start) || !(1..=left as i64).contains(&count) {
                return Err(numbers.error(start, Problem::WrongCount { count, left }));
            }
            cakes.push(start + 1..start + 1 + count as usize);
            start += 1 + count as usize;
        }
        Ok(cakes)
    };
    let opened = match numbers.rows().next() {
        Some(&[count]) if count > 0 => cut_from(1).ok().filter(|cakes| cakes.len() as i64 == count),
        _ => None,
    };
    [cut_from(0), opened.ok_or(InputError::NoCake)]
}

/// A cake in long form.
pub struct Group {
    name: String,
    /// The position and the row of each slice. In a table with no positions, the row is both.
    pub slices: Vec<(i64, usize)>,
}

/// Gathers the rows of each cake, by the name or the number that they share.
pub fn groups(numbers: &Numbers) -> Result<Vec<Group>> {
    let Numbers { names, width, .. } = numbers;
    // Names that all differ are only an index of the rows.
    let are_named = match width {
        1 => !names.is_empty(),
        2 => HashSet::<_>::from_iter(names).len() < names.len(),
        _ => false,
    };
    let mut groups = Vec::new();
    let mut indexes = HashMap::new();
    for (row, values) in numbers.rows().enumerate() {
        let (name, position) = match (are_named, values, width) {
            (true, [_], 1) => (names[row].clone(), row as i64),
            (true, &[position, _], 2) => (names[row].clone(), position),
            (false, [cake, _], 2) => (cake.to_string(), row as i64),
            (false, &[cake, position, _], 3) => (cake.to_string(), position),
            _ => return Err(numbers.error(numbers.starts[row], Problem::NotLong)),
        };
        let index = *indexes.entry(name.clone()).or_insert(groups.len());
        if index == groups.len() {
            let slices = Vec::new();
            groups.push(Group { name, slices });
        }
        groups[index].slices.push((position, row));
    }
    Ok(groups)
}
