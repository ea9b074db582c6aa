//! What a league finds out about one entry.

use crate::cake_sets::Stage;
use cake_plan::stats::Estimate;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// One entry on the cakes of one stage. It depends on no other entry.
///
/// The store has this as JSON for a live league, so no field of it or within it may be renamed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    pub stage: Stage,
    pub status: Status,
    /// Why it did not play, or else what it did in its first forfeit.
    pub cause: Option<String>,
    /// This is a [`Language::name`](cake_proto::Language::name), or `wasm`.
    pub language: Option<String>,
    /// The file of the hand-in that plays.
    pub main: Option<String>,
    /// Only a bot that was tried has points.
    pub points: Option<Points>,
    /// Only an entry that played has results.
    pub results: Option<Results>,
    pub(crate) contents_hash: Option<String>,
    pub(crate) path_at_home: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = MarkStatus))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    /// It played, with or without forfeits.
    Ok,
    /// The hand-in holds no bot, and has a mark of 0. Only a league that was closed in store format 3 has this.
    Unreadable,
    /// It does not build or start.
    Broken,
    /// It has no mark yet. The machine lacks something or has a fault, or a person must look at it.
    Unmarked,
    /// Nothing was handed in.
    Missing,
    /// The teacher has set the mark. Only an [`Outcome`](crate::Outcome) has this.
    Adjusted,
}

/// What each part of the rubric gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Points {
    pub regret: f64,
    pub baselines: f64,
    pub tiers: f64,
}

/// The figures are of the games against the baselines, unless they name the tiers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// The interpreter or compiler that played, with the packages that the bot imports.
    pub toolchain: Option<String>,
    pub games: u64,
    pub score: Score,
    pub baselines: Vec<BaselineScore>,
    /// A forfeit counts as its cake's worst outcome.
    pub regret_per_game: f64,
    /// The regret of the rubric's reference strategy in the same games.
    pub reference_regret_per_game: f64,
    /// The count of forfeits for each reason.
    pub forfeits: BTreeMap<String, u64>,
    pub cpu_seconds_per_game: Option<f64>,
    /// The time that both seats take, waiting included.
    pub(crate) wall_seconds_per_game: f64,
    /// The most slices on which it forfeited no game, tiers included.
    pub largest_cake: Option<usize>,
    /// The tiers end with the first in which it forfeited.
    pub tiers: Vec<Tier>,
    /// The costliest comes first. Those of the final show its secret cakes.
    pub mistakes: Vec<Mistake>,
    /// Some of its forfeits, tiers included.
    pub forfeited_games: Vec<Forfeit>,
    /// Checksums of the mistakes that no textbook strategy explains.
    pub(crate) unusual_mistakes: BTreeSet<u32>,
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
    /// The score over both seats.
    pub score: Score,
    /// The score when moving first, and when moving second.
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
    /// The moves that have been made so far.
    pub moves: Vec<usize>,
    /// A shell command that plays the whole game again. It holds the cake, and no seed.
    pub command: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mistake {
    pub situation: Situation,
    pub taken: usize,
    pub better: usize,
    /// The points of margin that the move gave away.
    pub loss: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forfeit {
    pub situation: Situation,
    pub reason: String,
    /// What the bot did, worded to follow its name. This is `None` if it was not recorded, and did
    /// not happen again.
    pub detail: Option<String>,
    pub stderr_tail: String,
}

impl Assessment {
    /// An entry that did not play has 0 points if that is its own fault, and else none at all.
    pub(crate) fn without_games(stage: Stage, status: Status, cause: String) -> Self {
        Assessment {
            stage,
            status,
            cause: Some(cause),
            language: None,
            main: None,
            points: matches!(status, Status::Broken | Status::Unreadable).then(Points::default),
            results: None,
            contents_hash: None,
            path_at_home: String::new(),
        }
    }

    pub fn missing() -> Self {
        Self::without_games(
            Stage::Final,
            Status::Missing,
            "nothing was handed in".to_owned(),
        )
    }

    /// The CPU time that the bot's own process took for a game against the baselines.
    pub fn cpu_seconds_per_game(&self) -> Option<f64> {
        self.results.as_ref()?.cpu_seconds_per_game
    }

    pub(crate) fn toolchain(&self) -> Option<&str> {
        self.results.as_ref()?.toolchain.as_deref()
    }

    /// The mark is rounded to one decimal.
    pub fn mark(&self) -> Option<f64> {
        let total = |points: Points| points.regret + points.baselines + points.tiers;
        (self.points).map(|points| to_one_decimal(total(points)))
    }
}

pub(crate) fn to_one_decimal(mark: f64) -> f64 {
    (10.0 * mark).round() / 10.0
}

impl Status {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Results {
    pub fn forfeit_count(&self) -> u64 {
        self.forfeits.values().sum()
    }
}

impl Score {
    pub(crate) fn of(Estimate { value, low, high }: Estimate) -> Self {
        Score { value, low, high }
    }
}
