//! A built-in strategy's name, parsed.

use super::{Arguments, Family, Form, Recipe, Strategy, arc_table, registry};
use crate::error::{InputError, find_name};
use crate::limits::{MAX_NESTING, MAX_SLICES};
use crate::wording::{grouped, quoted};
use crate::{Rules, Seat, Turns};
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

/// A strategy is refused a cake on which one game is estimated to take it longer than this.
const MAX_GAME_NANOS: f64 = 60e9;

/// Names a built-in strategy, such as `greedy` or `noisy:0.1:lookahead:4`, and builds it.
#[derive(Clone)]
pub struct Spec {
    family: &'static Family,
    name: Arc<str>,
    /// Its costs and limits are those of this order of turns.
    turns: Turns,
    pub(crate) recipe: Arc<Recipe>,
}

impl Spec {
    /// `depth` counts this strategy and those around it.
    pub(crate) fn parse(text: &str, depth: usize, turns: Turns) -> Result<Spec, InputError> {
        if depth > MAX_NESTING {
            return Err(InputError(format!(
                "a name may nest at most {MAX_NESTING} strategies"
            )));
        }
        let mut parts = text.splitn(2, ':');
        let names: Vec<_> = registry().iter().map(|family| family.name).collect();
        let family = &registry()[find_name("strategy", parts.next().unwrap_or_default(), &names)?];
        let mut arguments = Arguments::new(family, text, parts.next(), depth, turns);
        let recipe = (family.recipe)(&mut arguments)?;
        Ok(Spec {
            family,
            name: arguments.finish()?.into(),
            turns,
            recipe: Arc::new(recipe),
        })
    }

    /// The same strategy, with the costs and the limits that it has under these rules. It is an
    /// error if the strategy has no meaning under them.
    pub fn under(&self, rules: impl Into<Rules>) -> Result<Spec, InputError> {
        match rules.into().turns {
            turns if turns == self.turns => Ok(self.clone()),
            turns => Spec::parse(&self.name, 1, turns),
        }
    }

    /// Gives the strategy [`under`](Self::under) these rules, if it can play so many slices by them.
    pub fn checked(&self, rules: impl Into<Rules>, slices: usize) -> Result<Spec, InputError> {
        let spec = self.under(rules)?;
        spec.check_size(slices)?;
        Ok(spec)
    }

    /// The name without its arguments.
    pub fn family(&self) -> &'static str {
        self.family.name
    }

    /// Whether it ignores its seed.
    pub fn is_deterministic(&self) -> bool {
        self.recipe.deterministic
    }

    pub fn build(&self) -> Box<dyn Strategy> {
        (self.recipe.build)()
    }

    /// Roughly what one seat of one game costs on the plain engine. A formula, not a measurement.
    pub fn estimated_nanos(&self, slices: usize) -> f64 {
        (self.recipe.nanos)(slices as f64)
    }

    /// Whether it keeps only a part of its table on such a cake. Its costs then no longer grow as
    /// those of its algorithm do.
    pub fn caps_its_table(&self, slices: usize, rules: Rules, seat: Seat) -> bool {
        self.recipe.has_table && arc_table::is_capped(slices, rules, seat)
    }

    /// Refuses a size at which this strategy would take too much time or memory.
    pub fn check_size(&self, slices: usize) -> Result<(), InputError> {
        if self.copes_with(slices) {
            return Ok(());
        }
        let (mut most, mut too_many) = (0, slices.min(MAX_SLICES + 1));
        while too_many - most > 1 {
            let middle = most.midpoint(too_many);
            *(if self.copes_with(middle) {
                &mut most
            } else {
                &mut too_many
            }) = middle;
        }
        let advice = match self.turns {
            _ if slices > MAX_SLICES => String::new(),
            turns if turns.alternate() => "; 'perfect' and 'greedy' play any size".to_owned(),
            turns => format!(" with the turns {turns}"),
        };
        Err(InputError(format!(
            "{} is too costly for {} slices: its limit is {}{advice}",
            quoted(&self.name),
            grouped(slices as u64),
            grouped(most as u64),
        )))
    }

    fn copes_with(&self, slices: usize) -> bool {
        slices <= self.recipe.max_slices && self.estimated_nanos(slices) <= MAX_GAME_NANOS
    }

    pub(crate) fn form(&self) -> Option<Form> {
        self.recipe.form
    }
}

impl FromStr for Spec {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        Spec::parse(text, 1, Turns::ALTERNATE)
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

impl fmt::Debug for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Spec({self})")
    }
}

impl PartialEq for Spec {
    fn eq(&self, other: &Spec) -> bool {
        self.name == other.name
    }
}

impl Eq for Spec {}
