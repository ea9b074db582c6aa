//! The results of a set of games, in whole numbers that merge in any order.

use crate::MarginHistogram;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Range;

/// Scores are also kept by game index modulo this, for jackknife intervals across cells.
pub const FOLDS: usize = 32;

/// Wins, losses and margins are the first player's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub games: u64,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    /// The wrapping sum of a hash of each game's index and points.
    pub checksum: u64,
    /// Forfeited games have no margin.
    pub margin_sum: i128,
    pub margins: MarginHistogram,
    /// The game with the lowest margin; `points` is that margin.
    pub lowest: Option<NotableGame>,
    pub fold_games: [u64; FOLDS],
    /// A win is 2 and a draw 1.
    pub fold_half_points: [u64; FOLDS],
    pub forfeits: [Forfeits; 2],
    pub regret: Option<Regret>,
}

/// Among games of equal points, the one with the lowest index is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NotableGame {
    pub game: u64,
    pub points: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Forfeits {
    pub by_reason: BTreeMap<String, u64>,
    pub first: Option<FirstForfeit>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FirstForfeit {
    pub game: u64,
    pub reason: String,
    pub detail: String,
    pub stderr_tail: String,
}

/// Points of margin lost against perfect play, over the games that nobody forfeited.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Regret {
    pub games: u64,
    pub seats: [SeatRegret; 2],
    /// The game in which both seats together lost most; `points` is that loss.
    pub worst: Option<NotableGame>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeatRegret {
    pub lost: u128,
    /// The part of `lost` that fell on the game's first move; always 0 for the second seat.
    pub lost_in_opening: u128,
    pub moves: u128,
    pub optimal_moves: u128,
}

fn game_hash(game: u64, first: u64, second: u64) -> u64 {
    let mut hash = (game + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ first;
    hash = (hash ^ hash >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9) ^ second;
    hash = (hash ^ hash >> 29).wrapping_mul(0x94d0_49bb_1331_11eb);
    hash ^ hash >> 32
}

impl Tally {
    /// The margin is the difference of the `points`. Under the standard rules, they are the sums.
    pub fn add_game(&mut self, game: u64, points: [i64; 2]) {
        self.add_games(game, &[points]);
    }

    /// Adds the consecutive games from `first_game` on. Long runs cost far less a game than single ones.
    pub fn add_games(&mut self, first_game: u64, points: &[[i64; 2]]) {
        let margins = points.iter().map(|[first, second]| first - second);
        let mut lowest = i64::MAX;
        let mut highest = i64::MIN;
        let mut sum = 0;
        for (game, &[first, second]) in (first_game..u64::MAX).zip(points) {
            let margin = first - second;
            (lowest, highest) = (lowest.min(margin), highest.max(margin));
            sum += i128::from(margin);
            let hash = game_hash(game, first as u64, second as u64);
            self.checksum = self.checksum.wrapping_add(hash);
        }
        self.margin_sum += sum;
        // Of two games with the same margin, the earlier one is kept.
        if self
            .lowest
            .is_none_or(|known| (lowest, first_game) <= (known.points, known.game))
            && let Some(at) = margins.clone().position(|margin| margin == lowest)
        {
            let game = first_game + at as u64;
            let notable = NotableGame {
                game,
                points: lowest,
            };
            self.lowest = NotableGame::lower(self.lowest, Some(notable));
        }
        if !points.is_empty() {
            self.margins.add_spanning(lowest, highest, margins);
        }
        let [mut losses, mut wins] = [[0; FOLDS]; 2];
        for round in points.chunks(FOLDS) {
            for (([first, second], losses), wins) in round.iter().zip(&mut losses).zip(&mut wins) {
                // By their signs, which the baseline's vectors can do.
                *losses += (first - second) as u64 >> 63;
                *wins += (second - first) as u64 >> 63;
            }
        }
        for start in 0..points.len().min(FOLDS) {
            let games = (points.len() - start).div_ceil(FOLDS) as u64;
            let scores = [
                losses[start],
                games - losses[start] - wins[start],
                wins[start],
            ];
            self.add_scores(first_game + start as u64, scores);
        }
    }

    /// `seat` is 0 for the first player.
    pub fn add_forfeit(&mut self, seat: usize, forfeit: FirstForfeit) {
        self.add_scores(forfeit.game, [1 - seat as u64, 0, seat as u64]);
        // No points can be i64::MIN, so a forfeit never hashes as a finished game does.
        self.checksum =
            self.checksum
                .wrapping_add(game_hash(forfeit.game, i64::MIN as u64, seat as u64));
        let by_reason = BTreeMap::from([(forfeit.reason.clone(), 1)]);
        self.forfeits[seat].merge(&Forfeits {
            by_reason,
            first: Some(forfeit),
        });
    }

    /// Adds results that all belong to `game`'s fold.
    fn add_scores(&mut self, game: u64, [losses, draws, wins]: [u64; 3]) {
        let fold = game as usize % FOLDS;
        let games = losses + draws + wins;
        self.games += games;
        self.wins += wins;
        self.draws += draws;
        self.losses += losses;
        self.fold_games[fold] += games;
        self.fold_half_points[fold] += 2 * wins + draws;
    }

    /// Adds games that this tally does not hold yet. Check a worker's tally with [`Tally::fits`].
    pub fn merge(&mut self, other: &Tally) {
        self.games += other.games;
        self.wins += other.wins;
        self.draws += other.draws;
        self.losses += other.losses;
        self.checksum = self.checksum.wrapping_add(other.checksum);
        self.margin_sum = self.margin_sum.saturating_add(other.margin_sum);
        self.margins.merge(&other.margins);
        self.lowest = NotableGame::lower(self.lowest, other.lowest);
        for fold in 0..FOLDS {
            self.fold_games[fold] += other.fold_games[fold];
            self.fold_half_points[fold] += other.fold_half_points[fold];
        }
        for (ours, theirs) in self.forfeits.iter_mut().zip(&other.forfeits) {
            ours.merge(theirs);
        }
        if let Some(regret) = &other.regret {
            self.regret.get_or_insert_default().merge(regret);
        }
    }

    /// Games that were played to the end, and so have a margin.
    pub fn finished_games(&self) -> u64 {
        self.forfeits
            .iter()
            .fold(self.games, |games, seat| games.saturating_sub(seat.count()))
    }

    /// Whether these counts could be those of exactly the games in `range`.
    pub fn fits(&self, range: Range<u64>) -> bool {
        let [wins, draws, losses] = [self.wins, self.draws, self.losses].map(u128::from);
        let below = |end: u64, fold: usize| {
            end / FOLDS as u64 + u64::from(end % FOLDS as u64 > fold as u64)
        };
        let fold_fits = |fold: usize| {
            self.fold_games[fold] == below(range.end, fold) - below(range.start, fold)
                && self.fold_half_points[fold].div_ceil(2) <= self.fold_games[fold]
        };
        let worst = self.regret.as_ref().and_then(|regret| regret.worst);
        range.end.checked_sub(range.start) == Some(self.games)
            && wins + draws + losses == u128::from(self.games)
            && (0..FOLDS).all(fold_fits)
            && self
                .fold_half_points
                .iter()
                .map(|&half| u128::from(half))
                .sum::<u128>()
                == 2 * wins + draws
            && self.forfeits[0].count() <= self.losses
            && self.forfeits[1].count() <= self.wins
            && self.margins.is_well_formed()
            && self.margins.total() == u128::from(self.finished_games())
            && self
                .regret
                .as_ref()
                .is_none_or(|regret| regret.games == self.finished_games())
            && self
                .lowest
                .iter()
                .chain(&worst)
                .all(|notable| range.contains(&notable.game))
    }
}

impl NotableGame {
    pub fn lower(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.into_iter()
            .chain(b)
            .min_by_key(|notable| (notable.points, notable.game))
    }

    pub fn higher(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.into_iter()
            .chain(b)
            .min_by_key(|notable| (std::cmp::Reverse(notable.points), notable.game))
    }
}

impl Forfeits {
    pub fn count(&self) -> u64 {
        self.by_reason
            .values()
            .fold(0, |sum, &count| sum.saturating_add(count))
    }

    pub fn merge(&mut self, other: &Forfeits) {
        for (reason, count) in &other.by_reason {
            *self.by_reason.entry(reason.clone()).or_default() += count;
        }
        if let Some(theirs) = &other.first
            && self
                .first
                .as_ref()
                .is_none_or(|ours| theirs.game < ours.game)
        {
            self.first = Some(theirs.clone());
        }
    }
}

impl Regret {
    pub fn merge(&mut self, other: &Regret) {
        self.games += other.games;
        self.worst = NotableGame::higher(self.worst, other.worst);
        for (ours, theirs) in self.seats.iter_mut().zip(&other.seats) {
            ours.lost = ours.lost.saturating_add(theirs.lost);
            ours.lost_in_opening = ours.lost_in_opening.saturating_add(theirs.lost_in_opening);
            ours.moves = ours.moves.saturating_add(theirs.moves);
            ours.optimal_moves = ours.optimal_moves.saturating_add(theirs.optimal_moves);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_tally_is_as_counted_by_hand() {
        let mut tally = Tally::default();
        tally.add_games(31, &[[5, 3], [4, 4], [1, 7], [0, 6]]);
        assert_eq!(
            (tally.wins, tally.draws, tally.losses, tally.margin_sum),
            (1, 1, 2, -10)
        );
        assert_eq!(
            tally.lowest,
            Some(NotableGame {
                game: 33,
                points: -6
            })
        );
        assert_eq!(
            (tally.fold_half_points[31], tally.fold_half_points[0]),
            (2, 1)
        );
        assert!(tally.fits(31..35) && !tally.fits(30..34));
        assert_eq!(
            tally.checksum, 1995967903782957277,
            "stored digests depend on this"
        );
    }

    #[test]
    fn any_cut_into_runs_gives_the_same_tally() {
        let totals: Vec<_> = (0..200)
            .map(|game| [game * game % 97 - 20, game * 7 % 61])
            .collect();
        let mut whole = Tally::default();
        whole.add_games(5, &totals);
        for size in [1, 7, 32, 33, 199] {
            let mut merged = Tally::default();
            for (index, run) in totals.chunks(size).enumerate().rev() {
                let mut part = Tally::default();
                part.add_games(5 + (index * size) as u64, run);
                merged.merge(&part);
            }
            assert_eq!(merged, whole);
        }
    }
}
