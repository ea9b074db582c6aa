//! The cakes read so far. The first slice or cake that is past a limit is refused.

use super::Reading;
use crate::input::CakeList;
use crate::input::number::{self, Marks, NotWhole};
use crate::input::{InputError, Result};
use cake_game::limits::{MAX_SLICES, MAX_VALUE};
use cake_game::wording::{grouped, quoted};

pub const MOST_CAKES: usize = 1_000_000;
const LONGEST_NAME: usize = 200;

/// How many slices a file may have.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub(super) in_cake: usize,
    pub(super) in_file: usize,
}

impl Limits {
    /// A run's cakes must each fit a message, and all fit its plan.
    pub const RUN: Limits = Limits {
        in_cake: 500_000,
        in_file: 10_000_000,
    };
    /// For cakes that are played or solved one by one.
    pub const SINGLE_GAMES: Limits = Limits {
        in_cake: MAX_SLICES,
        in_file: 50_000_000,
    };

    /// Holds cakes that came from no file to what a file may have.
    pub(crate) fn check(self, list: &CakeList) -> Result<()> {
        let mut found = Found::new(self);
        for (index, cake) in list.cakes.iter().enumerate() {
            let name = list.name(index as u64).unwrap_or_default();
            (cake.iter().try_for_each(|&value| found.add(value.into())))
                .and_then(|()| found.end_cake(name))
                .map_err(|message| InputError::InvalidCake { index, message })?;
        }
        found.finish().map(drop)
    }
}

pub struct Found {
    pub limits: Limits,
    pub read: Reading,
    /// The cake being read.
    pub open: Vec<i64>,
    slices: usize,
}

pub fn past(limit: usize, what: &str) -> String {
    format!("this is past the limit of {} {what}", grouped(limit as u64))
}

impl Found {
    pub fn new(limits: Limits) -> Self {
        Found {
            limits,
            read: Reading::default(),
            open: Vec::new(),
            slices: 0,
        }
    }

    pub fn add_slice(&mut self, text: &str, marks: Marks) -> Result<(), String> {
        let problem = match number::whole(text, marks) {
            Ok(value) => return self.add(value),
            Err(NotWhole::Huge) => return self.add(i128::MAX),
            Err(NotWhole::Fraction) => {
                "is a fraction, and slices are whole numbers; round it, or scale all values up"
            }
            Err(NotWhole::Ambiguous) => {
                "can be read in two ways; write it with no decimals and no thousands separator"
            }
            Err(NotWhole::Text) => "is not a number; correct it, or remove it",
        };
        Err(format!("{} {problem}", quoted(text)))
    }

    fn add(&mut self, value: i128) -> Result<(), String> {
        if value.abs() > MAX_VALUE.into() {
            let what = "either side of 0 for a slice; scale the values down";
            return Err(past(MAX_VALUE as usize, what));
        } else if self.open.len() == self.limits.in_cake {
            return Err(past(self.limits.in_cake, "slices in one cake"));
        } else if self.slices == self.limits.in_file {
            return Err(past(self.limits.in_file, "slices in all; split the file"));
        }
        self.slices += 1;
        self.open.push(value as i64);
        Ok(())
    }

    pub fn end_cake(&mut self, name: &str) -> Result<(), String> {
        let CakeList { cakes, names, .. } = &mut self.read.list;
        if self.open.is_empty() {
            return Err("a cake needs at least one slice; add its values, or remove it".to_owned());
        } else if cakes.len() == MOST_CAKES {
            return Err(past(MOST_CAKES, "cakes in a file; split it"));
        }
        cakes.push(self.open.drain(..).collect());
        names.push(String::new());
        self.name_last_cake(name)
    }

    pub fn name_last_cake(&mut self, name: &str) -> Result<(), String> {
        if name.chars().nth(LONGEST_NAME).is_some() {
            return Err(past(LONGEST_NAME, "characters in a name"));
        }
        let last = self.read.list.names.last_mut();
        last.into_iter().for_each(|last| name.clone_into(last));
        Ok(())
    }

    pub fn finish(mut self) -> Result<Reading> {
        let CakeList { cakes, names, .. } = &mut self.read.list;
        if names.iter().all(String::is_empty) {
            *names = Vec::new();
        }
        if cakes.is_empty() {
            return Err(InputError::NoCake);
        }
        Ok(self.read)
    }
}
