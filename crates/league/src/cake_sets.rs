//! The cakes of a league, drawn from its secret.

use crate::rules::{Rules, builtin};
use crate::secret::Secret;
use cake_game::{CakeKind, Spec};
use cake_plan::plan::CakeList;
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};

/// This opponent plays a cake of any size that a league may have.
const TIER_OPPONENT: &str = "perfect";
const CHECK_OPPONENT: &str = "random";

/// Which cakes are played. Those of one stage tell nothing of the other's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    /// Students see these.
    Practice,
    /// The marks rest on these.
    Final,
}

impl Stage {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

pub(crate) struct CakeSets {
    pub baselines: CakeSet,
    /// The tiers rise in size.
    pub tiers: Vec<CakeSet>,
    pub standings: CakeSet,
}

/// Cakes, and the built-ins that an entry meets on each of them from both seats.
pub(crate) struct CakeSet {
    /// A name such as `final tier 64`, from which its cakes and its seed are derived.
    pub name: String,
    /// This and the secret are all that decides its cakes, its rules and its seed.
    pub key: String,
    pub rules: cake_game::Rules,
    /// The cakes are not drawn from it, as a bot can work it out from its own.
    pub seed: u64,
    pub list: Arc<CakeList>,
    pub opponents: Vec<Spec>,
    /// The regret a game of the rubric's reference, once it has been worked out.
    pub reference_regret: OnceLock<f64>,
}

impl CakeSets {
    /// `rules` have been checked.
    pub fn draw(rules: &Rules, secret: &Secret, stage: Stage) -> Self {
        let game = rules.cakes.rules();
        let values = rules.cakes.values;
        let draw = |part: &str, sizes: &[usize], count: u64, opponents: &[Spec]| {
            let name = format!("{} {part}", stage.name());
            let mut generator = secret.generator(&format!("cakes {name}"));
            let kinds = sizes.iter().cycle().take(count as usize);
            let kinds = kinds.flat_map(|&slices| CakeKind::new(game, slices, values));
            let cakes = Vec::from_iter(kinds.map(|kind| kind.draw(&mut generator)));
            CakeSet {
                key: format!("{name} {game} {values} {sizes:?} {count}"),
                rules: game,
                seed: secret.number(&format!("seed {name}")),
                list: Arc::new(cakes.into()),
                opponents: opponents.to_vec(),
                reference_regret: OnceLock::new(),
                name,
            }
        };
        let tier = |slices: usize| {
            let part = format!("tier {slices}");
            let opponents = [builtin(TIER_OPPONENT)];
            draw(&part, &[slices], rules.tiers.cakes, &opponents)
        };
        let count = match stage {
            Stage::Practice => rules.cakes.practice,
            Stage::Final => rules.cakes.r#final,
        };
        let sizes = &rules.cakes.slices;
        let baselines = &rules.baselines;
        CakeSets {
            baselines: draw("baselines", sizes, count, baselines),
            tiers: rules.tiers.sizes().into_iter().map(tier).collect(),
            standings: draw("standings", sizes, rules.cakes.standings, baselines),
        }
    }

    /// The games that an entry plays if it reaches the last tier.
    pub fn games_of_an_entry(&self) -> u64 {
        let sets = self.tiers.iter().chain([&self.baselines]);
        sets.map(CakeSet::games_of_an_entry).sum()
    }
}

impl CakeSet {
    /// The first of these cakes, against the opponent of an upload's check.
    pub fn for_check(&self, count: u64) -> CakeSet {
        let cakes = self.list.cakes.iter().take(count as usize).cloned();
        CakeSet {
            name: "check".to_owned(),
            key: format!("check {count} {}", self.key),
            ..self.with(cakes.collect(), vec![builtin(CHECK_OPPONENT)])
        }
    }

    /// A set like this one, with other cakes and other opponents.
    pub fn with(&self, cakes: Vec<Vec<i64>>, opponents: Vec<Spec>) -> CakeSet {
        CakeSet {
            name: self.name.clone(),
            key: self.key.clone(),
            rules: self.rules,
            seed: self.seed,
            list: Arc::new(cakes.into()),
            opponents,
            reference_regret: OnceLock::new(),
        }
    }

    pub fn games_of_an_entry(&self) -> u64 {
        (2 * self.opponents.len() * self.list.cakes.len()) as u64
    }

    pub fn most_slices(&self) -> usize {
        self.list.cakes.iter().map(Vec::len).max().unwrap_or(0)
    }
}
