//! The stored form of the results of some games.

use super::tally::{StoredForfeit, StoredGame, StoredTally};
use super::{Malformed, is_default};
use crate::record::CellRecord;
use cake_proto::{
    Findings, FoundCake, OwnCost, PairedMargins, Round, SeatCost, Timed, WorstRegrets,
};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The JSON of the table `batch`.
#[derive(Serialize, Deserialize)]
pub struct StoredSums {
    pub sides: Vec<StoredSide>,
    pub pentanomial: [u64; 5],
    pub workers: BTreeMap<String, Share>,
}

/// What a worker's totals lose if a row is discarded: batches, games, wall and CPU nanoseconds.
pub type Share = [u64; 4];

#[derive(Serialize, Deserialize)]
pub struct StoredSide {
    tally: StoredTally,
    details: StoredDetails,
    seats: [StoredSeatCost; 2],
    engines: BTreeSet<String>,
    play_nanos: u64,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredDetails {
    regret_games: u64,
    worst_regret: [Option<StoredGame>; 2],
    #[serde(skip_serializing_if = "is_default")]
    paired: StoredPairedMargins,
    #[serde(skip_serializing_if = "is_default")]
    findings: StoredFindings,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct StoredPairedMargins {
    cakes: u64,
    sum: i128,
    squares: u128,
}

convert_fields!(StoredPairedMargins for PairedMargins { cakes, sum, squares });

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct StoredFindings {
    evaluated: u64,
    is_random: bool,
    cakes: Vec<StoredFoundCake>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct StoredFoundCake {
    cake: Vec<i64>,
    class: u64,
    games: u64,
    fraction: [i64; 2],
    moves: Vec<usize>,
    forfeit: Option<StoredForfeit>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredSeatCost {
    engines: BTreeMap<String, StoredTimed>,
    peak_bytes: u64,
    positions: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    own: StoredOwnCost,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct StoredOwnCost {
    /// Each round has its number, its games, its CPU nanoseconds and those of its yardstick.
    rounds: Vec<(u8, u64, u64, u64)>,
    peak_bytes: Option<u64>,
    slowest_move_nanos: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct StoredTimed {
    games: u64,
    cpu_nanos: u64,
}

convert_fields!(StoredTimed for Timed { games, cpu_nanos });

impl From<CellRecord> for StoredSide {
    fn from(side: CellRecord) -> Self {
        StoredSide {
            tally: side.tally.into(),
            details: StoredDetails {
                regret_games: side.worst_regrets.games,
                worst_regret: side.worst_regrets.seats.map(|game| game.map(Into::into)),
                paired: side.paired.into(),
                findings: side.findings.into(),
            },
            seats: side.seats.map(Into::into),
            engines: side.engines,
            play_nanos: side.play_nanos,
        }
    }
}

impl TryFrom<StoredSide> for CellRecord {
    type Error = Malformed;

    fn try_from(stored: StoredSide) -> Result<Self, Malformed> {
        let details = stored.details;
        Ok(CellRecord {
            tally: stored.tally.try_into()?,
            worst_regrets: WorstRegrets {
                games: details.regret_games,
                seats: details.worst_regret.map(|game| game.map(Into::into)),
            },
            findings: details.findings.into(),
            paired: details.paired.into(),
            seats: stored.seats.map(Into::into),
            engines: stored.engines,
            play_nanos: stored.play_nanos,
            reused_from: None,
        })
    }
}

impl From<Findings> for StoredFindings {
    fn from(findings: Findings) -> Self {
        let cakes = findings.cakes.into_iter().map(|found| StoredFoundCake {
            cake: found.cake,
            class: found.class,
            games: found.games,
            fraction: found.fraction,
            moves: found.moves,
            forfeit: found.forfeit.map(Into::into),
        });
        StoredFindings {
            evaluated: findings.evaluated,
            is_random: findings.is_random,
            cakes: cakes.collect(),
        }
    }
}

impl From<StoredFindings> for Findings {
    fn from(stored: StoredFindings) -> Self {
        let cakes = stored.cakes.into_iter().map(|found| FoundCake {
            cake: found.cake,
            class: found.class,
            games: found.games,
            fraction: found.fraction,
            moves: found.moves,
            forfeit: found.forfeit.map(Into::into),
        });
        Findings {
            evaluated: stored.evaluated,
            is_random: stored.is_random,
            cakes: cakes.collect(),
        }
    }
}

impl From<SeatCost> for StoredSeatCost {
    fn from(cost: SeatCost) -> Self {
        let engines = cost.engines.into_iter();
        StoredSeatCost {
            engines: engines.map(|(name, timed)| (name, timed.into())).collect(),
            peak_bytes: cost.peak_bytes,
            positions: cost.positions,
            own: cost.own.into(),
        }
    }
}

impl From<StoredSeatCost> for SeatCost {
    fn from(stored: StoredSeatCost) -> Self {
        let engines = stored.engines.into_iter();
        SeatCost {
            engines: engines.map(|(name, timed)| (name, timed.into())).collect(),
            peak_bytes: stored.peak_bytes,
            positions: stored.positions,
            own: stored.own.into(),
        }
    }
}

impl From<OwnCost> for StoredOwnCost {
    fn from(cost: OwnCost) -> Self {
        let rounds = cost
            .rounds
            .into_iter()
            .map(|(number, round)| (number, round.games, round.cpu_nanos, round.yardstick_nanos));
        StoredOwnCost {
            rounds: rounds.collect(),
            peak_bytes: cost.peak_bytes,
            slowest_move_nanos: cost.slowest_move_nanos,
        }
    }
}

impl From<StoredOwnCost> for OwnCost {
    fn from(stored: StoredOwnCost) -> Self {
        let rounds = stored.rounds.into_iter();
        let rounds = rounds.map(|(number, games, cpu_nanos, yardstick_nanos)| {
            let round = Round {
                games,
                cpu_nanos,
                yardstick_nanos,
            };
            (number, round)
        });
        OwnCost {
            rounds: rounds.collect(),
            peak_bytes: stored.peak_bytes,
            slowest_move_nanos: stored.slowest_move_nanos,
        }
    }
}
