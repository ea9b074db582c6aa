//! What a strategy's file tells the rest of the crate, and how it reads its arguments.

use super::Form;
use super::Spec;
use super::{Family, Strategy};
use crate::Turns;
use crate::error::InputError;
use crate::limits::MAX_SLICES;
use crate::wording::{grouped, quoted};
use std::fmt::Display;

pub(crate) struct Recipe {
    pub build: Box<dyn Fn() -> Box<dyn Strategy> + Send + Sync>,
    /// The cost of one seat in one game, by the count of slices. It must never decrease.
    pub nanos: Box<dyn Fn(f64) -> f64 + Send + Sync>,
    pub max_slices: usize,
    pub deterministic: bool,
    /// Whether its cost is that of a set-up, after which any position is answered at once.
    pub looks_up: bool,
    /// Whether it fills a table of which only a part is kept on large cakes.
    pub has_table: bool,
    pub form: Option<Form>,
    /// The chance that a random move replaces that of `form`.
    pub noise: f64,
}

impl Recipe {
    pub fn new<S: Strategy + 'static>(
        build: impl Fn() -> S + Send + Sync + 'static,
        nanos: impl Fn(f64) -> f64 + Send + Sync + 'static,
    ) -> Recipe {
        Recipe {
            build: Box::new(move || Box::new(build())),
            nanos: Box::new(nanos),
            max_slices: MAX_SLICES,
            deterministic: true,
            looks_up: false,
            has_table: false,
            form: None,
            noise: 0.0,
        }
    }
}

/// Reads what follows a family's name, and collects the canonical spelling on the way.
pub(crate) struct Arguments<'a> {
    family: &'static Family,
    whole: &'a str,
    rest: Option<&'a str>,
    depth: usize,
    /// The order of turns that the recipe is for.
    pub turns: Turns,
    canonical: String,
}

impl<'a> Arguments<'a> {
    pub fn new(
        family: &'static Family,
        whole: &'a str,
        rest: Option<&'a str>,
        depth: usize,
        turns: Turns,
    ) -> Self {
        Arguments {
            family,
            whole,
            rest,
            depth,
            turns,
            canonical: family.name.to_owned(),
        }
    }

    pub fn count(&mut self, letter: char, most: usize) -> Result<usize, InputError> {
        let count = self.next().and_then(|text| text.parse().ok());
        let count = count
            .filter(|count| (1..=most).contains(count))
            .ok_or_else(|| {
                self.refuse(&format!(
                    "{letter} must be a whole number from 1 to {}",
                    grouped(most as u64)
                ))
            })?;
        Ok(self.spell(count))
    }

    pub fn probability(&mut self) -> Result<f64, InputError> {
        let chance = self.next().and_then(|text| text.parse::<f64>().ok());
        let chance = chance
            .filter(|chance| (0.0..=1.0).contains(chance))
            .ok_or_else(|| self.refuse("P must be a probability from 0 to 1"))?;
        Ok(self.spell(chance.abs()))
    }

    /// The rest of the name.
    pub fn strategy(&mut self) -> Result<Spec, InputError> {
        let text = self.rest.take().filter(|text| !text.trim().is_empty());
        let text = text.ok_or_else(|| self.refuse("S must name a strategy"))?;
        Ok(self.spell(Spec::parse(text, self.depth + 1, self.turns)?))
    }

    pub fn refuse(&self, why: &str) -> InputError {
        let Family {
            syntax, example, ..
        } = self.family;
        let such_as = if syntax == example {
            String::new()
        } else {
            format!(", such as {example}")
        };
        InputError(format!(
            "strategy {}: {why}; write {syntax}{such_as}",
            quoted(self.whole)
        ))
    }

    pub fn finish(self) -> Result<String, InputError> {
        match self.rest {
            Some(_) => Err(self.refuse("too many arguments")),
            None => Ok(self.canonical),
        }
    }

    fn next(&mut self) -> Option<&'a str> {
        let mut parts = self.rest?.splitn(2, ':');
        let next = parts.next();
        self.rest = parts.next();
        next.map(str::trim)
    }

    fn spell<T: Display>(&mut self, argument: T) -> T {
        self.canonical += &format!(":{argument}");
        argument
    }
}
