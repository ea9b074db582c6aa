//! The games in which a bot is tried.

use super::Situation;
use crate::plan::{CakeSource, Plan, Setting};
use cake_game::limits::MAX_VALUE;
use cake_game::{Referee, Seat, Shape};

/// This many of a grid's generated cakes are tried, over all its settings.
const GENERATED_CAKES: u64 = 20;
/// This many of a user's own cakes are tried, in each shape.
const LISTED_CAKES: u64 = 200;

/// Cakes, each of which a bot plays from both seats against `random`.
pub struct Trials {
    pub(super) seed: u64,
    /// Each setting comes with its number of cakes. `None` stands for the built-in cakes.
    settings: Option<Vec<(Setting, u64)>>,
}

#[derive(Clone)]
pub(super) struct Trial {
    pub index: u64,
    pub cake: Vec<i64>,
    pub shape: Shape,
    pub seat: Seat,
}

impl Trials {
    /// Rings and rows of 1 to 32 slices, with ties, zeros, and negative and huge values.
    pub fn small_and_odd() -> Trials {
        Trials {
            seed: 1,
            settings: None,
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
            settings: Some(
                settings
                    .map(|setting| (setting.clone(), count(setting)))
                    .collect(),
            ),
        }
    }

    pub(super) fn iter(&self) -> Box<dyn DoubleEndedIterator<Item = Trial> + '_> {
        let Some(settings) = &self.settings else {
            return Box::new(small_and_odd().into_iter());
        };
        Box::new(settings.iter().flat_map(move |(setting, cakes)| {
            (0..*cakes).flat_map(move |index| {
                let cake = setting.cake(self.seed, index).unwrap_or_default();
                Seat::BOTH.map(|seat| Trial {
                    index,
                    cake: cake.clone(),
                    shape: setting.shape,
                    seat,
                })
            })
        }))
    }
}

/// No value in the first cakes is also an index, so that the one cannot pass for the other.
fn small_and_odd() -> Vec<Trial> {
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
                    shape,
                    seat,
                });
            }
        }
    }
    trials
}

impl Trial {
    pub fn after(&self, moves: &[usize]) -> Situation {
        let mut referee = Referee::new(&self.cake, self.shape);
        let moves = moves
            .iter()
            .copied()
            .take_while(|&slice| referee.take(slice).is_ok())
            .collect();
        Situation {
            cake: self.cake.clone(),
            shape: self.shape.name(),
            moves,
            legal: referee.position().legal().collect(),
        }
    }

    /// Where two playings of this game part, if they do.
    pub fn first_difference(&self, one: &[usize], other: &[usize]) -> Option<Situation> {
        let shared = one.iter().zip(other).take_while(|(a, b)| a == b).count();
        (one != other).then(|| self.after(&one[..shared]))
    }
}
