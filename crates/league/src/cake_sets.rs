//! The cakes of a league, drawn from its secret.

use super::rules::builtin;
use super::{Rules, Secret};
use cake_game::{CakeKind, Shape, Spec};
use cake_plan::plan::CakeList;
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;

/// Plays any size at once.
const TIER_OPPONENT: &str = "perfect";

/// Which cakes are played. Those of one stage tell nothing of the other's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// Students see these.
    Practice,
    /// The marks rest on these.
    Final,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Stage::Practice => "practice",
            Stage::Final => "final",
        }
    }
}

pub(super) struct CakeSets {
    pub baselines: CakeSet,
    /// Rising in size.
    pub tiers: Vec<CakeSet>,
    pub standings: CakeSet,
}

/// Cakes, and the built-ins that an entry meets on each of them from both seats.
pub(super) struct CakeSet {
    /// Such as `final tier 64`.
    pub name: String,
    /// With the secret, all that decides its cakes and its seed.
    pub key: String,
    pub shape: Shape,
    /// The cakes are not drawn from it, as a bot can work it out from its own.
    pub seed: u64,
    pub list: CakeList,
    pub opponents: Vec<Spec>,
    /// The regret a game of the rubric's reference, once it has been worked out.
    pub reference_regret: OnceLock<f64>,
}

impl CakeSets {
    /// `rules` have been checked.
    pub fn draw(rules: &Rules, secret: &Secret, stage: Stage) -> Self {
        let (shape, values) = (rules.cakes.shape, rules.cakes.values);
        let draw = |part: &str, sizes: &[usize], count: u64, opponents: &[Spec]| {
            let name = format!("{} {part}", stage.name());
            let mut generator = secret.generator(&format!("cakes {name}"));
            let kinds = sizes.iter().cycle().take(count as usize);
            let kinds = kinds.flat_map(|&slices| CakeKind::new(shape, slices, values));
            CakeSet {
                key: format!("{name} {shape} {values} {sizes:?} {count}"),
                shape,
                seed: secret.number(&format!("seed {name}")),
                list: Vec::from_iter(kinds.map(|kind| kind.draw(&mut generator))).into(),
                opponents: opponents.to_vec(),
                reference_regret: OnceLock::new(),
                name,
            }
        };
        let tier = |slices: usize| {
            let (part, opponents) = (format!("tier {slices}"), [builtin(TIER_OPPONENT)]);
            draw(&part, &[slices], rules.tiers.cakes, &opponents)
        };
        let count = match stage {
            Stage::Practice => rules.cakes.practice,
            Stage::Final => rules.cakes.r#final,
        };
        let (sizes, baselines) = (&rules.cakes.slices, &rules.baselines);
        CakeSets {
            baselines: draw("baselines", sizes, count, baselines),
            tiers: rules.tiers.sizes().into_iter().map(tier).collect(),
            standings: draw("standings", sizes, rules.cakes.standings, baselines),
        }
    }

    /// Of an entry that reaches the last tier.
    pub fn games_of_an_entry(&self) -> u64 {
        let sets = self.tiers.iter().chain([&self.baselines]);
        sets.map(CakeSet::games_of_an_entry).sum()
    }
}

impl CakeSet {
    pub fn games_of_an_entry(&self) -> u64 {
        (2 * self.opponents.len() * self.list.cakes.len()) as u64
    }

    pub fn most_slices(&self) -> usize {
        self.list.cakes.iter().map(Vec::len).max().unwrap_or(0)
    }
}
