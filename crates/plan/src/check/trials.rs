//! The games in which a bot is tried.

use super::Situation;
use crate::plan::{CakeSource, Plan, Setting};
use cake_game::limits::MAX_VALUE;
use cake_game::{Referee, Rules, Seat, Shape};

/// This many of a grid's generated cakes are tried, over all its settings.
const GENERATED_CAKES: u64 = 20;
/// This many of a user's own cakes are tried, in each shape.
const LISTED_CAKES: u64 = 200;

/// Cakes, each of which a bot plays from both seats against `random`.
pub struct Trials {
    pub(super) seed: u64,
    cakes: TrialCakes,
}

enum TrialCakes {
    /// The built-in cakes are played under each of these rules, in both shapes.
    SmallAndOdd(Vec<Rules>),
    /// Each setting comes with its number of cakes.
    OfSettings(Vec<(Setting, u64)>),
}

#[derive(Clone)]
pub(super) struct Trial {
    pub index: u64,
    pub cake: Vec<i64>,
    pub rules: Rules,
    pub seat: Seat,
}

impl Trials {
    /// Rings and rows of 1 to 32 slices, with ties, zeros, and negative and huge values.
    pub fn small_and_odd() -> Trials {
        Trials {
            seed: 1,
            cakes: TrialCakes::SmallAndOdd(vec![Rules::default()]),
        }
    }

    /// The same cakes, under each of the plan's rules.
    pub fn small_and_odd_by_rules_of(plan: &Plan) -> Trials {
        let rules = plan.settings.iter().map(|setting| setting.rules);
        Trials {
            cakes: TrialCakes::SmallAndOdd(rules.collect()),
            ..Trials::small_and_odd()
        }
    }

    /// The first cakes of each setting, as that run would play them: `cakes` of them, or else a few.
    pub fn of_plan(plan: &Plan, cakes: Option<u64>) -> Trials {
        let share = GENERATED_CAKES.div_ceil(plan.settings.len().max(1) as u64);
        let count = |setting: &Setting| match &setting.cakes {
            CakeSource::Generated { .. } => cakes.unwrap_or(share.min(plan.games)),
            CakeSource::Listed(list) => cakes.unwrap_or(LISTED_CAKES).min(list.cakes.len() as u64),
        };
        let settings = plan.settings.iter();
        Trials {
            seed: plan.seed,
            cakes: TrialCakes::OfSettings(
                settings
                    .map(|setting| (setting.clone(), count(setting)))
                    .collect(),
            ),
        }
    }

    /// Some rules of the trials that are not the standard ones.
    pub(super) fn other_rules(&self) -> Option<Rules> {
        let is_other = |rules: &Rules| !rules.is_standard();
        match &self.cakes {
            TrialCakes::SmallAndOdd(all) => all.iter().copied().find(is_other),
            TrialCakes::OfSettings(all) => {
                all.iter().map(|(setting, _)| setting.rules).find(is_other)
            }
        }
    }

    pub(super) fn iter(&self) -> Box<dyn DoubleEndedIterator<Item = Trial> + '_> {
        let settings = match &self.cakes {
            TrialCakes::SmallAndOdd(all) => {
                return Box::new(all.iter().copied().flat_map(small_and_odd));
            }
            TrialCakes::OfSettings(settings) => settings,
        };
        Box::new(settings.iter().flat_map(move |(setting, cakes)| {
            (0..*cakes).flat_map(move |index| {
                let cake = setting.cake(self.seed, index).unwrap_or_default();
                Seat::BOTH.map(|seat| Trial {
                    index,
                    cake: cake.clone(),
                    rules: setting.rules,
                    seat,
                })
            })
        }))
    }
}

/// No value in the first cakes is also an index, so that the one cannot pass for the other.
fn small_and_odd(rules: Rules) -> Vec<Trial> {
    let mixed = |slices: i64| {
        (0..slices)
            .map(|slice| 100 + (slice * 37 + 11) % 61)
            .collect()
    };
    let cakes = [
        vec![30, 10, 40, 15, 90, 20],
        vec![70],
        vec![20, 50],
        vec![30, 10, 40],
        vec![5; 8],
        vec![0; 5],
        vec![-30, -10, -40, -15, -90],
        vec![MAX_VALUE, -MAX_VALUE, 1, MAX_VALUE, 0, MAX_VALUE - 1],
        mixed(31),
        mixed(32),
    ];
    let mut trials = Vec::new();
    for cake in cakes {
        for shape in [Shape::Ring, Shape::Row] {
            for seat in Seat::BOTH {
                trials.push(Trial {
                    index: trials.len() as u64,
                    cake: cake.clone(),
                    rules: Rules { shape, ..rules },
                    seat,
                });
            }
        }
    }
    trials
}

impl Trial {
    pub fn after(&self, moves: &[usize]) -> Situation {
        Situation::of(&Referee::after(&self.cake, self.rules, moves).position())
    }

    /// Where two playings of this game part, if they do.
    pub fn first_difference(&self, one: &[usize], other: &[usize]) -> Option<Situation> {
        let shared = one.iter().zip(other).take_while(|(a, b)| a == b).count();
        (one != other).then(|| self.after(&one[..shared]))
    }
}
