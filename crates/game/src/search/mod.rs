//! The search for the cakes on which a strategy does worst.
//!
//! Its unit is the *chain*, a pure function of the search, the seed and the chain's number. A chain
//! either tries its share of all cakes, or anneals from a start of its own and shrinks what it finds.

mod anneal;
mod builtins;
mod enumerate;
mod measure;
mod shrink;
mod symmetry;

pub use builtins::Builtins;
pub use measure::Measure;
pub use symmetry::class_of;

use crate::seeds::{CHAIN_DOMAIN, STAGE_DOMAIN, Stream, derive};
use crate::wording::{grouped, quoted};
use crate::{CakeKind, Goal, InputError, Rules, Seat, Values};

/// Past this, a search would hardly leave the cake that it began with.
pub const MAX_SLICES: usize = 1000;
/// The most cakes that one chain may evaluate.
pub const MAX_CHAIN_CAKES: u64 = 1 << 18;
/// The games of a cake, during a search, if a player is random.
pub const SEEDS: usize = 16;
/// The most cakes that a chain which enumerates returns, and that a report shows.
pub const KEPT: usize = 10;

/// The value of a cake on which the strategy forfeits.
pub const FORFEIT: f64 = f64::NEG_INFINITY;
/// The value of a cake that says nothing of the strategy.
pub const NO_VALUE: f64 = f64::INFINITY;

/// Plays cakes for a search.
pub trait Evaluate {
    /// `cakes` holds one cake after another. The lower a value, the worse for the strategy.
    fn evaluate(&mut self, cakes: &[i64], values: &mut [f64]);

    /// Once it cannot, the chain ends with what it has.
    fn can_go_on(&self) -> bool;
}

/// What every chain of a search does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Search {
    pub rules: Rules,
    pub slices: usize,
    /// The lowest and the highest value of a slice.
    pub range: [i64; 2],
    /// The seat of the strategy under test.
    pub seat: Seat,
    pub by: Measure,
    /// Whether a chain tries its share of all cakes. Otherwise it anneals.
    pub enumerates: bool,
    /// The most cakes that one chain evaluates.
    pub chain_cakes: u64,
}

/// What a chain found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chain {
    pub evaluated: u64,
    /// An enumeration gives its worst cakes. Annealing gives its worst as it was shrunk, and as it
    /// was found.
    pub cakes: Vec<Vec<i64>>,
}

impl Search {
    /// A search that anneals, in chains of the greatest length.
    pub fn new(kind: CakeKind, seat: Seat, by: Measure) -> Result<Search, InputError> {
        let (slices, values) = (kind.slices(), kind.values());
        let refuse = |why: String| Err(InputError(why));
        let Values::Uniform { low, high } = values else {
            return refuse(format!(
                "a search needs a range of values, such as uniform:0..9, and {} is none",
                quoted(&values.to_string())
            ));
        };
        if slices > MAX_SLICES {
            let (most, given) = (grouped(MAX_SLICES as u64), grouped(slices as u64));
            return refuse(format!(
                "a search takes cakes of up to {most} slices, not {given}"
            ));
        } else if by == Measure::Share && kind.rules().goal == Goal::Least {
            return refuse(
                "a small share is no failure when the smaller sum wins; search by margin or regret"
                    .to_owned(),
            );
        } else if by == Measure::Share && low < 0 {
            return refuse(format!(
                "{values} has negative values, of which a share means nothing; search by margin or regret"
            ));
        } else if by == Measure::Share && high == 0 {
            return refuse(format!(
                "{values} gives only the cake of zeros, which has no shares"
            ));
        }
        Ok(Search {
            rules: kind.rules(),
            slices,
            range: [low, high],
            seat,
            by,
            enumerates: false,
            chain_cakes: MAX_CHAIN_CAKES,
        })
    }

    /// How many cakes there are, if that can be counted.
    pub fn space(&self) -> Option<u64> {
        self.values().checked_pow(self.slices as u32)
    }

    /// Whether the cake is one of those.
    pub fn holds(&self, cake: &[i64]) -> bool {
        cake.len() == self.slices && cake.iter().all(|&value| self.clamp(value) == value)
    }

    /// Given a cake that the strategy has `forfeited` on, an annealing chain only shrinks that.
    pub fn chain(
        &self,
        seed: u64,
        chain: u64,
        forfeited: Option<Vec<i64>>,
        players: &mut dyn Evaluate,
    ) -> Chain {
        let mut budget = Budget {
            players,
            slices: self.slices,
            left: self.chain_cakes,
        };
        let cakes = if self.enumerates {
            let worst = enumerate::worst(self, chain, &mut budget);
            worst.into_iter().chain(forfeited).collect()
        } else {
            let mut stream = Stream::new(derive(seed, &[CHAIN_DOMAIN, chain]));
            let found = (forfeited.map(|cake| (cake, FORFEIT)))
                .or_else(|| anneal::worst(self, chain, &mut stream, &mut budget));
            let with_shrunk = |(cake, value): (Vec<i64>, f64)| {
                vec![shrink::shrunk(self, cake.clone(), value, &mut budget), cake]
            };
            found.map(with_shrunk).unwrap_or_default()
        };
        let evaluated = self.chain_cakes - budget.left;
        Chain { evaluated, cakes }
    }

    fn values(&self) -> u64 {
        self.range[1].abs_diff(self.range[0]) + 1
    }

    fn clamp(&self, value: i64) -> i64 {
        value.clamp(self.range[0], self.range[1])
    }
}

/// The seed of the cakes of one stage of a tuning, against one opponent.
pub fn stage_seed(run_seed: u64, stage: u64, opponent: u64) -> u64 {
    derive(run_seed, &[STAGE_DOMAIN, stage, opponent])
}

/// The players, and how many cakes they may still be given.
struct Budget<'a> {
    players: &'a mut dyn Evaluate,
    slices: usize,
    left: u64,
}

impl Budget<'_> {
    /// Returns `false`, and plays nothing, if the chain must end.
    fn evaluate(&mut self, cakes: &[i64], values: &mut Vec<f64>) -> bool {
        let count = cakes.len() / self.slices;
        if count as u64 > self.left || !self.players.can_go_on() {
            return false;
        }
        self.left -= count as u64;
        values.resize(count, NO_VALUE);
        self.players.evaluate(cakes, values);
        true
    }
}
