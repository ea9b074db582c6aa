//! Runs that look for something: a strategy's worst cakes, or its best parameters.

use super::{EloModel, Plan, Tuning};
use cake_game::Spec;
use cake_game::search::{self as chains, SEEDS};
use cake_proto::Player;
use cake_runner::bots::params;
use serde::{Deserialize, Serialize};

/// The strategy that it is about is the plan's first player.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Search {
    Worst(Worst),
    Tuning(Tuning),
}

/// Its plan has one cell, each of whose games is a chain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Worst {
    /// As jobs name it.
    pub chains: String,
    /// The most cakes that it may evaluate.
    pub budget: u64,
}

impl Plan {
    /// What each chain does, if this is a search for the worst cakes.
    pub fn chains(&self) -> Option<chains::Search> {
        let (Some(Search::Worst(worst)), Some(setting)) = (&self.search, self.settings.first())
        else {
            return None;
        };
        chains::Search::parse(&worst.chains, setting.shape, setting.slices()?).ok()
    }

    pub fn tuning(&self) -> Option<&Tuning> {
        match &self.search {
            Some(Search::Tuning(tuning)) => Some(tuning),
            _ => None,
        }
    }

    /// Whether each even cell is played together with the next, which has the seats swapped.
    pub fn is_mirrored(&self) -> bool {
        self.duel().is_some() || self.tuning().is_some()
    }

    /// The command that begins such a run.
    pub fn command_name(&self) -> &'static str {
        match &self.search {
            Some(Search::Worst(_)) => "worst",
            Some(Search::Tuning(_)) => "tune",
            None if self.duel().is_some() => "duel",
            None => "submit",
        }
    }

    /// Whether its results must hold the margins of each cake's two games.
    pub fn needs_margins(&self) -> bool {
        self.tuning().is_some()
            || self
                .duel()
                .is_some_and(|duel| duel.model == EloModel::Margin)
    }

    /// Whether a worker of the first release could not play this cell.
    pub fn needs_new_worker(&self, cell: usize) -> bool {
        let has_params = |player: &&Player| matches!(player, Player::Process { name, .. } if !params::split(name).1.is_empty());
        self.search.is_some()
            || self.needs_margins()
            || self.cell(cell).players.iter().any(has_params)
    }

    /// About how many games are played for each that a cell counts.
    pub(crate) fn games_in_one(&self) -> f64 {
        let is_random = |player: &Player| {
            (player.name().parse()).is_ok_and(|spec: Spec| !spec.is_deterministic())
        };
        self.chains().map_or(1.0, |chains| {
            let seeds = if self.players.iter().any(is_random) {
                SEEDS
            } else {
                1
            };
            chains.chain_cakes as f64 * seeds as f64
        })
    }
}
