//! Scores and ratings on one setting, with intervals that allow for cells sharing their cakes.

use super::bradley_terry::Model;
use super::{Estimate, Z, elo, student_t};
use cake_proto::{FOLDS, Tally};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub player: usize,
    /// From 1. Equal scores share a rank.
    pub rank: usize,
    pub score: Estimate,
    /// The rating is in Elo points, about a mean of zero.
    pub rating: Estimate,
}

#[derive(Clone, Debug, Default)]
pub struct Ranking {
    /// Best first. Whoever has played only itself, or not at all, is left out.
    pub standings: Vec<Standing>,
    /// In Elo points. `None` if the pairs cannot tell it from strength.
    pub first_move: Option<Estimate>,
    /// Whether the best score exceeds the next by more than sampling error.
    pub has_clear_leader: bool,
    /// Whether the first of the standings met every other strategy from both seats.
    pub has_leader_met_all: bool,
    /// The worst first.
    pub upsets: Vec<Upset>,
}

/// A strategy of the best score that took under half the points of its games against one rival.
#[derive(Clone, Copy, Debug)]
pub struct Upset {
    pub leader: usize,
    pub rival: usize,
    /// The leader's, over both seats.
    pub score: Estimate,
}

impl Upset {
    /// Whether it is more than sampling error.
    pub fn is_clear(&self) -> bool {
        self.score.high < 0.5
    }
}

/// A mean of fractions, in fixed point. Sums of floats would depend on their order and break ties;
/// this is so much finer than a float that equal means round to the same one.
#[derive(Clone, Copy, Default)]
struct ExactMean {
    sum: u128,
    count: u128,
}

impl ExactMean {
    /// Half of the bits after the point. The division takes two steps, so as not to overflow.
    const STEP: u32 = 50;

    fn add(&mut self, part: u64, whole: u64) {
        let (part, whole) = (u128::from(part) << Self::STEP, u128::from(whole));
        self.sum += ((part / whole) << Self::STEP) + ((part % whole) << Self::STEP) / whole;
        self.count += 1;
    }

    fn value(self) -> f64 {
        (self.sum / self.count) as f64 / (1u128 << (2 * Self::STEP)) as f64
    }
}

/// The cells in which two different players met, with these numbered from 0.
#[derive(Default)]
struct Meetings<'a> {
    players: Vec<usize>,
    pairs: Vec<[usize; 2]>,
    tallies: Vec<&'a Tally>,
}

/// Figures from all the games, and again with each fold of the cakes left out.
struct Jackknife {
    whole: Vec<f64>,
    partial: Vec<Vec<f64>>,
}

impl Ranking {
    /// Takes each cell's players, first seat then second, and its tally.
    pub fn new<'a>(cells: impl IntoIterator<Item = ([usize; 2], &'a Tally)>) -> Self {
        let meetings = Meetings::new(cells);
        let Some(cakes) = meetings.tallies.iter().map(|tally| tally.games).max() else {
            return Ranking::default();
        };
        let scores = meetings.scores();
        let (ratings, first_move) = meetings.ratings();
        let score = |local: usize| scores.whole[local];
        let mut order: Vec<usize> = (0..meetings.players.len()).collect();
        order.sort_by_key(|&local| meetings.players[local]);
        order.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
        let standing = |&local: &usize| Standing {
            player: meetings.players[local],
            rank: 1 + order.partition_point(|&other| score(other) > score(local)),
            score: widened(scores.estimate(|all| all[local], 0.0), cakes),
            rating: ratings[local],
        };
        let standings: Vec<Standing> = order.iter().map(standing).collect();
        let lead = scores.estimate(|all| (1.0 + all[order[0]] - all[order[1]]) / 2.0, 0.0);
        let mut ranking = Ranking {
            standings,
            first_move,
            has_clear_leader: widened(lead, cakes).low > 0.5,
            ..Ranking::default()
        };
        ranking.compare_head_to_head(&meetings);
        ranking
    }

    /// Those who share the best score.
    pub fn leaders(&self) -> &[Standing] {
        &self.standings[..self
            .standings
            .partition_point(|standing| standing.rank == 1)]
    }

    fn compare_head_to_head(&mut self, meetings: &Meetings) {
        let pairs = meetings
            .pairs
            .iter()
            .map(|pair| pair.map(|local| meetings.players[local]));
        let tallies: BTreeMap<[usize; 2], &Tally> =
            pairs.zip(meetings.tallies.iter().copied()).collect();
        let both_seats = |leader: &Standing, rival: &Standing| {
            let pairs = [[leader.player, rival.player], [rival.player, leader.player]];
            let [first, second] = pairs.map(|pair| Some((pair, *tallies.get(&pair)?)));
            Some([first?, second?])
        };
        let upset = |leader: &Standing, rival: &Standing| {
            let cells = both_seats(leader, rival)?;
            let two = Meetings::new(cells);
            (two.exact_scores()[0] < 0.5).then(|| Upset {
                leader: leader.player,
                rival: rival.player,
                score: widened(
                    two.scores().estimate(|both| both[0], 0.0),
                    cells[0].1.games.max(cells[1].1.games),
                ),
            })
        };
        let rivals = |leader| {
            self.standings
                .iter()
                .filter_map(move |rival| upset(leader, rival))
        };
        let mut upsets: Vec<Upset> = self.leaders().iter().flat_map(rivals).collect();
        upsets.sort_by(|a, b| a.score.value.total_cmp(&b.score.value));
        self.has_leader_met_all = self.standings[1..]
            .iter()
            .all(|rival| both_seats(&self.standings[0], rival).is_some());
        self.upsets = upsets;
    }
}

/// Cakes that all went one way show no variance, yet a kind of cake not seen so far could go the
/// other. So an interval of a share is at least as wide as Wilson's bound on unseen cakes allows.
fn widened(share: Estimate, cakes: u64) -> Estimate {
    let unseen = Estimate::of_rate(0.0, cakes).high;
    Estimate {
        value: share.value,
        low: share.low.min(share.value * (1.0 - unseen)).max(0.0),
        high: share
            .high
            .max(share.value + (1.0 - share.value) * unseen)
            .min(1.0),
    }
}

impl<'a> Meetings<'a> {
    fn new(cells: impl IntoIterator<Item = ([usize; 2], &'a Tally)>) -> Self {
        let mut meetings = Meetings::default();
        let mut numbers = BTreeMap::new();
        for (pair, tally) in cells {
            if pair[0] != pair[1] && tally.games > 0 {
                meetings.pairs.push(pair.map(|player| {
                    *numbers.entry(player).or_insert_with(|| {
                        meetings.players.push(player);
                        meetings.players.len() - 1
                    })
                }));
                meetings.tallies.push(tally);
            }
        }
        meetings
    }

    /// The first player's score in each cell, without one fold and with some drawn games added.
    fn cell_scores(&self, without: Option<usize>, draws: f64) -> impl Iterator<Item = f64> {
        self.tallies.iter().map(move |tally| {
            let (mut games, mut half_points) = (tally.games, 2 * tally.wins + tally.draws);
            if let Some(fold) = without.filter(|&fold| tally.fold_games[fold] < games) {
                games -= tally.fold_games[fold];
                half_points -= tally.fold_half_points[fold];
            }
            (half_points as f64 + draws) / 2.0 / (games as f64 + draws)
        })
    }

    fn scores(&self) -> Jackknife {
        self.jackknife(self.exact_scores(), |fold, _| self.scores_without(fold))
    }

    fn exact_scores(&self) -> Vec<f64> {
        let mut means = vec![ExactMean::default(); self.players.len()];
        for (pair, tally) in self.pairs.iter().zip(&self.tallies) {
            for (&player, wins) in pair.iter().zip([tally.wins, tally.losses]) {
                means[player].add(2 * wins + tally.draws, 2 * tally.games);
            }
        }
        means.into_iter().map(ExactMean::value).collect()
    }

    fn scores_without(&self, without: Option<usize>) -> Vec<f64> {
        let mut sums = vec![(0.0, 0.0); self.players.len()];
        for (pair, score) in self.pairs.iter().zip(self.cell_scores(without, 0.0)) {
            for (&player, score) in pair.iter().zip([score, 1.0 - score]) {
                sums[player].0 += score;
                sums[player].1 += 1.0;
            }
        }
        sums.into_iter().map(|(sum, cells)| sum / cells).collect()
    }

    /// Each cell is given one drawn game, which keeps a rating finite without a loss. Such a
    /// rating rests on those draws alone, so their variance is added to the jackknife's.
    fn ratings(&self) -> (Vec<Estimate>, Option<Estimate>) {
        let model = Model::new(self.players.len(), &self.pairs);
        let fit = |without, start: Option<&[f64]>| {
            model.fit(&self.cell_scores(without, 1.0).collect::<Vec<_>>(), start)
        };
        let fits = self.jackknife(fit(None, None), |fold, whole| fit(fold, Some(whole)));
        let of_draws = self
            .tallies
            .iter()
            .map(|tally| 0.25 / (tally.games as f64 + 1.0).powi(2));
        let mut estimates: Vec<Estimate> =
            (model.variances(&fits.whole, of_draws).iter().enumerate())
                .map(|(index, variance)| {
                    fits.estimate(|fit| elo::SCALE * fit[index], variance * elo::SCALE.powi(2))
                })
                .collect();
        let first_move = estimates.pop().filter(|_| model.has_advantage);
        (estimates, first_move)
    }

    fn jackknife(
        &self,
        whole: Vec<f64>,
        again: impl Fn(Option<usize>, &[f64]) -> Vec<f64>,
    ) -> Jackknife {
        let partial = (0..FOLDS)
            .filter(|&fold| self.tallies.iter().any(|tally| tally.fold_games[fold] > 0))
            .map(|fold| again(Some(fold), &whole))
            .collect();
        Jackknife { whole, partial }
    }
}

impl Jackknife {
    fn estimate(&self, figure: impl Fn(&[f64]) -> f64, added_variance: f64) -> Estimate {
        let folds = self.partial.len() as f64;
        let partial = || self.partial.iter().map(|figures| figure(figures));
        let mean = partial().sum::<f64>() / folds;
        let variance =
            partial().map(|value| (value - mean).powi(2)).sum::<f64>() * (folds - 1.0) / folds;
        let t = student_t(self.partial.len() as u64 - 1);
        let reach = (t * t * variance + Z * Z * added_variance).sqrt();
        let value = figure(&self.whole);
        Estimate {
            value,
            low: value - reach,
            high: value + reach,
        }
    }
}
