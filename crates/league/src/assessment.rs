//! What a league finds out about one entry.

use super::Stage;
use cake_plan::stats::Estimate;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// One entry on the cakes of one stage. It depends on no other entry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    pub stage: Stage,
    pub status: Status,
    /// Why it did not play, or else what it did in its first forfeit.
    pub cause: Option<String>,
    /// As [`Language::name`](cake_runner::bots::entry::Language::name), or `wasm`.
    pub language: Option<String>,
    /// `None` if it is [`Status::Unmarked`].
    pub points: Option<Points>,
    /// If it played.
    pub results: Option<Results>,
    pub(super) contents_hash: Option<String>,
    pub(super) path_at_home: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It played, with or without forfeits.
    Ok,
    /// The hand-in holds no bot, or is past a limit.
    Unreadable,
    /// It does not build or start.
    Broken,
    /// It has no mark, as its toolchain is missing here or its run failed.
    Unmarked,
    /// Nothing was uploaded to a live league.
    Missing,
}

/// What each part of the rubric gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Points {
    pub regret: f64,
    pub baselines: f64,
    pub tiers: f64,
}

/// The figures are of the games against the baselines, unless they name the tiers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub games: u64,
    pub score: Score,
    pub baselines: Vec<BaselineScore>,
    /// A forfeit counts as its cake's worst outcome.
    pub regret_per_game: f64,
    /// That of the rubric's reference in the same games.
    pub reference_regret_per_game: f64,
    /// By reason.
    pub forfeits: BTreeMap<String, u64>,
    pub cpu_seconds_per_game: Option<f64>,
    /// Of both seats, waiting included.
    pub(super) wall_seconds_per_game: f64,
    /// The most slices on which it forfeited no game, tiers included.
    pub largest_cake: Option<usize>,
    /// Up to the first in which it forfeited.
    pub tiers: Vec<Tier>,
    /// The costliest first. Empty in the final, whose cakes are secret.
    pub mistakes: Vec<Mistake>,
    /// Some of its forfeits, tiers included. Empty in the final.
    pub forfeited_games: Vec<Forfeit>,
    /// Checksums of the mistakes that no textbook strategy explains.
    pub(super) unusual_mistakes: BTreeSet<u32>,
}

/// A share of the points, where a draw is half a win, with its 95% interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Score {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BaselineScore {
    pub baseline: String,
    /// Over both seats.
    pub score: Score,
    /// Moving first, and moving second.
    pub by_seat: [f64; 2],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tier {
    pub slices: usize,
    pub games: u64,
    pub forfeits: u64,
    pub regret_per_game: f64,
    pub reference_regret_per_game: f64,
    pub cpu_seconds_per_game: Option<f64>,
}

/// A game at the entry's turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Situation {
    pub opponent: String,
    pub cake: Vec<i64>,
    /// Those made so far.
    pub moves: Vec<usize>,
    /// A shell command that plays the whole game again. It holds the cake, and no seed.
    pub command: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mistake {
    pub situation: Situation,
    pub taken: usize,
    pub better: usize,
    /// In points of margin.
    pub loss: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forfeit {
    pub situation: Situation,
    pub reason: String,
    /// Worded to follow the bot's name. `None` if it was not recorded, and did not happen again.
    pub detail: Option<String>,
    pub stderr_tail: String,
}

impl Assessment {
    pub(super) fn missing() -> Self {
        Assessment {
            stage: Stage::Final,
            status: Status::Missing,
            cause: Some("nothing was uploaded".to_owned()),
            language: None,
            points: Some(Points::default()),
            results: None,
            contents_hash: None,
            path_at_home: String::new(),
        }
    }

    /// To one decimal.
    pub fn mark(&self) -> Option<f64> {
        let total = |points: Points| points.regret + points.baselines + points.tiers;
        (self.points).map(|points| (10.0 * total(points)).round() / 10.0)
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Status::Ok => "ok",
            Status::Unreadable => "unreadable",
            Status::Broken => "broken",
            Status::Unmarked => "unmarked",
            Status::Missing => "missing",
        }
    }
}

impl Results {
    pub fn forfeit_count(&self) -> u64 {
        self.forfeits.values().sum()
    }
}

impl Score {
    pub(super) fn of(Estimate { value, low, high }: Estimate) -> Self {
        Score { value, low, high }
    }

    pub(super) fn estimate(self) -> Estimate {
        let Score { value, low, high } = self;
        Estimate { value, low, high }
    }
}
