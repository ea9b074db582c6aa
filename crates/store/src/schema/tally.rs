//! The stored form of a tally.

use super::Malformed;
use cake_proto::{FirstForfeit, Forfeits, MarginHistogram, NotableGame, Regret, SeatRegret, Tally};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize)]
pub struct StoredTally {
    games: u64,
    wins: u64,
    draws: u64,
    losses: u64,
    checksum: u64,
    margin_sum: i128,
    margins: StoredHistogram,
    lowest: Option<StoredGame>,
    fold_games: [u64; 32],
    fold_half_points: [u64; 32],
    forfeits: [StoredForfeits; 2],
    regret: Option<StoredRegret>,
}

#[derive(Serialize, Deserialize)]
struct StoredHistogram {
    lowest: i64,
    highest: i64,
    counts: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredGame {
    game: u64,
    points: i64,
}

convert_fields!(StoredGame for NotableGame { game, points });

#[derive(Serialize, Deserialize)]
struct StoredForfeits {
    by_reason: BTreeMap<String, u64>,
    first: Option<StoredForfeit>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct StoredForfeit {
    game: u64,
    reason: String,
    detail: String,
    stderr_tail: String,
}

convert_fields!(StoredForfeit for FirstForfeit { game, reason, detail, stderr_tail });

#[derive(Serialize, Deserialize)]
struct StoredRegret {
    games: u64,
    seats: [StoredSeatRegret; 2],
    worst: Option<StoredGame>,
}

#[derive(Serialize, Deserialize)]
struct StoredSeatRegret {
    lost: u128,
    lost_in_opening: u128,
    moves: u128,
    optimal_moves: u128,
}

convert_fields!(StoredSeatRegret for SeatRegret { lost, lost_in_opening, moves, optimal_moves });

impl From<Tally> for StoredTally {
    fn from(tally: Tally) -> Self {
        let (lowest, highest) = tally.margins.span().unwrap_or_default();
        StoredTally {
            games: tally.games,
            wins: tally.wins,
            draws: tally.draws,
            losses: tally.losses,
            checksum: tally.checksum,
            margin_sum: tally.margin_sum,
            margins: StoredHistogram {
                lowest,
                highest,
                counts: tally.margins.counts().to_vec(),
            },
            lowest: tally.lowest.map(Into::into),
            fold_games: tally.fold_games,
            fold_half_points: tally.fold_half_points,
            forfeits: tally.forfeits.map(|seat| StoredForfeits {
                by_reason: seat.by_reason,
                first: seat.first.map(Into::into),
            }),
            regret: tally.regret.map(|regret| StoredRegret {
                games: regret.games,
                seats: regret.seats.map(Into::into),
                worst: regret.worst.map(Into::into),
            }),
        }
    }
}

impl TryFrom<StoredTally> for Tally {
    type Error = Malformed;

    fn try_from(stored: StoredTally) -> Result<Self, Malformed> {
        let StoredHistogram {
            lowest,
            highest,
            counts,
        } = stored.margins;
        Ok(Tally {
            games: stored.games,
            wins: stored.wins,
            draws: stored.draws,
            losses: stored.losses,
            checksum: stored.checksum,
            margin_sum: stored.margin_sum,
            margins: MarginHistogram::from_parts(lowest, highest, counts)
                .ok_or(Malformed::Histogram)?,
            lowest: stored.lowest.map(Into::into),
            fold_games: stored.fold_games,
            fold_half_points: stored.fold_half_points,
            forfeits: stored.forfeits.map(|seat| Forfeits {
                by_reason: seat.by_reason,
                first: seat.first.map(Into::into),
            }),
            regret: stored.regret.map(|regret| Regret {
                games: regret.games,
                seats: regret.seats.map(Into::into),
                worst: regret.worst.map(Into::into),
            }),
        })
    }
}
