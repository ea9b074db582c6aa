//! The four kinds of run, and what follows from a plan's kind.

use super::{Duel, EloModel, Plan, StopRule, Tuning, builtin_spec};
use cake_game::search::{SEEDS, Search};
use cake_proto::Player;

/// A plan with more players than this is described by their number.
const MOST_NAMED_PLAYERS: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum PlanKind {
    /// Each cell plays all its games, or stops once its win rate is within `precision` points.
    Grid { precision: Option<f64> },
    /// Two players play each cake from both seats until a test decides.
    Duel(Duel),
    /// A search for the cakes on which the plan's first player does worst.
    Worst(Worst),
    /// A search for the best parameters of the plan's first player.
    Tuning(Tuning),
}

/// A search for the worst cakes. Its plan has one cell, each of whose games is a chain.
#[derive(Clone, Debug, PartialEq)]
pub struct Worst {
    /// What each chain does.
    pub search: Search,
    /// The most cakes that all chains together may evaluate.
    pub budget: u64,
}

impl Plan {
    pub fn duel(&self) -> Option<&Duel> {
        match &self.kind {
            PlanKind::Duel(duel) => Some(duel),
            _ => None,
        }
    }

    pub fn worst(&self) -> Option<&Worst> {
        match &self.kind {
            PlanKind::Worst(worst) => Some(worst),
            _ => None,
        }
    }

    pub fn tuning(&self) -> Option<&Tuning> {
        match &self.kind {
            PlanKind::Tuning(tuning) => Some(tuning),
            _ => None,
        }
    }

    /// What each chain does, if this is a search for the worst cakes.
    pub fn chains(&self) -> Option<Search> {
        self.worst().map(|worst| worst.search)
    }

    /// Whether the run chooses its own games, as `worst` and `tune` do.
    pub fn is_search(&self) -> bool {
        matches!(self.kind, PlanKind::Worst(_) | PlanKind::Tuning(_))
    }

    /// The rule that says when a cell has been played enough.
    pub fn stop(&self) -> StopRule {
        match self.kind {
            PlanKind::Grid { precision } => {
                precision.map_or(StopRule::AllGames, StopRule::Precision)
            }
            PlanKind::Duel(duel) => StopRule::Duel(duel),
            PlanKind::Worst(_) | PlanKind::Tuning(_) => StopRule::AllGames,
        }
    }

    /// Whether each even cell is played together with the next, which has the seats swapped.
    pub fn is_mirrored(&self) -> bool {
        self.duel().is_some() || self.tuning().is_some_and(|tuning| tuning.seat.is_none())
    }

    /// The cells before this one only test a tuning's parameters, and its digest leaves them out.
    pub fn first_digested_cell(&self) -> usize {
        let cells =
            |tuning: &Tuning| Some(tuning.probe()?.candidates * tuning.cells_of_a_candidate());
        self.tuning().and_then(cells).unwrap_or(0)
    }

    /// Whether the results must hold the margins of each cake's two games.
    pub fn needs_margins(&self) -> bool {
        match &self.kind {
            PlanKind::Tuning(_) => true,
            PlanKind::Duel(duel) => duel.model == EloModel::Margin,
            PlanKind::Grid { .. } | PlanKind::Worst(_) => false,
        }
    }

    /// The command that begins such a run.
    pub fn command_name(&self) -> &'static str {
        match self.kind {
            PlanKind::Grid { .. } => "submit",
            PlanKind::Duel(_) => "duel",
            PlanKind::Worst(_) => "worst",
            PlanKind::Tuning(_) => "tune",
        }
    }

    /// Says who plays, in a few words.
    pub fn subject(&self) -> String {
        let names: Vec<String> = self.players.iter().map(Player::to_string).collect();
        match &self.kind {
            PlanKind::Tuning(tuning) => format!("tune {}", tuning.strategy),
            PlanKind::Worst(_) => format!("worst {}", names.first().map_or("", String::as_str)),
            PlanKind::Duel(_) => format!("duel {}", names.join(" ")),
            PlanKind::Grid { .. } if names.len() > MOST_NAMED_PLAYERS => {
                format!("{} players", names.len())
            }
            PlanKind::Grid { .. } => names.join(", "),
        }
    }

    /// About how many games are played for each one that a cell counts. A chain counts as one.
    pub(crate) fn games_in_one(&self) -> f64 {
        let Some(worst) = self.worst() else {
            return 1.0;
        };
        let mut builtins = self.players.iter().filter_map(builtin_spec);
        let is_random = builtins.any(|spec| !spec.is_deterministic());
        let games_of_a_cake = if is_random { SEEDS } else { 1 };
        worst.search.chain_cakes as f64 * games_of_a_cake as f64
    }
}
