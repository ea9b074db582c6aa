//! The figures that every format reports, worked out once.

use super::duel::DuelResult;
use super::units::counted;
use super::usage::Usage;
use crate::plan::{CakeSource, Cell, Setting};
use crate::record::{CellRecord, RunRecord};
use crate::stats::ranking::{Ranking, Standing};
use crate::stats::{Estimate, ratio, trend};
use cake_proto::{NotableGame, Tally};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;

pub const SEATS: [&str; 2] = ["first", "second"];

pub struct Analysis<'a> {
    pub run: &'a RunRecord,
    pub settings: Vec<SettingResult<'a>>,
    /// The players who move first, and those who move second.
    pub seated: [Vec<usize>; 2],
    pub varies: Varies,
    pub duel: Option<DuelResult>,
    pair_numbers: HashMap<[usize; 2], usize>,
}

/// What differs between the settings of a run.
#[derive(Clone, Copy)]
pub struct Varies {
    pub shape: bool,
    pub slices: bool,
    pub values: bool,
}

pub struct SettingResult<'a> {
    pub setting: &'a Setting,
    /// In the order of the plan's pairs.
    pub cells: &'a [CellRecord],
    pub ranking: Ranking,
    /// For each player of the plan, as first and as second.
    pub usage: Vec<[Usage; 2]>,
}

/// Settings that differ in size alone, smallest first.
pub struct Series<'a> {
    pub label: String,
    pub settings: Vec<&'a SettingResult<'a>>,
}

/// The strategies that have both a score and a cost, and which of them are worth their cost.
pub struct Tradeoff<'a> {
    /// With CPU seconds a game on the plain engine.
    pub points: Vec<(&'a Standing, f64)>,
    /// Indexes into `points`, cheapest first.
    pub front: Vec<usize>,
}

impl<'a> Analysis<'a> {
    pub fn new(run: &'a RunRecord) -> Self {
        let plan = &run.plan;
        let differs = |same: fn(&Setting, &Setting) -> bool| {
            plan.settings.windows(2).any(|two| !same(&two[0], &two[1]))
        };
        Analysis {
            run,
            settings: (0..plan.settings.len())
                .map(|index| SettingResult::new(run, index))
                .collect(),
            seated: [0, 1].map(|seat| distinct(plan.pairs.iter().map(|pair| pair[seat]))),
            varies: Varies {
                shape: differs(|a, b| a.shape == b.shape),
                slices: differs(|a, b| a.slices() == b.slices()),
                values: differs(|a, b| a.values() == b.values()),
            },
            duel: DuelResult::new(run),
            pair_numbers: plan.pairs.iter().copied().zip(0..).collect(),
        }
    }

    pub fn name(&self, player: usize) -> &'a str {
        self.run.plan.players[player].name()
    }

    pub fn players(&self) -> std::ops::Range<usize> {
        0..self.run.plan.players.len()
    }

    pub fn has_bots(&self) -> bool {
        self.run.plan.players.iter().any(|player| player.is_bot())
    }

    pub fn is_sweep(&self) -> bool {
        self.settings.len() > 1
    }

    pub fn games(&self) -> u64 {
        self.run.cells.iter().map(|cell| cell.tally.games).sum()
    }

    pub fn cells(&self) -> impl Iterator<Item = (Cell<'a>, &'a CellRecord)> + use<'a> {
        self.run.plan.cells().zip(&self.run.cells)
    }

    pub fn cell(&self, setting: &SettingResult<'a>, pair: [usize; 2]) -> Option<&'a CellRecord> {
        self.pair_numbers
            .get(&pair)
            .map(|&number| &setting.cells[number])
    }

    /// What tells a setting from the run's others.
    pub fn label(&self, setting: &Setting) -> String {
        let parts = [
            self.varies.shape.then(|| setting.shape.to_string()),
            setting
                .slices()
                .filter(|_| self.varies.slices)
                .map(|size| counted(size as u64, "slice")),
            setting
                .values()
                .filter(|_| self.varies.values)
                .map(ToString::to_string),
        ];
        let label = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        if label.is_empty() {
            describe(setting)
        } else {
            label
        }
    }

    /// The first of the settings with the most slices.
    pub fn largest(&self) -> Option<&SettingResult<'a>> {
        self.settings
            .iter()
            .rev()
            .max_by_key(|result| result.setting.most_slices())
    }

    /// Empty unless the run sweeps sizes.
    pub fn series(&self) -> Vec<Series<'_>> {
        let mut numbers = BTreeMap::new();
        let mut all: Vec<Series> = Vec::new();
        for result in self.settings.iter().filter(|_| self.varies.slices) {
            let Some(values) = result.setting.values() else {
                continue;
            };
            let shape = if self.varies.shape {
                format!("{}, ", result.setting.shape)
            } else {
                String::new()
            };
            let number = *numbers
                .entry(format!("{shape}{values}"))
                .or_insert_with_key(|label| {
                    all.push(Series {
                        label: label.clone(),
                        settings: Vec::new(),
                    });
                    all.len() - 1
                });
            all[number].settings.push(result);
        }
        all.iter_mut().for_each(|series| {
            series
                .settings
                .sort_by_key(|result| result.setting.slices())
        });
        all
    }
}

impl<'a> SettingResult<'a> {
    fn new(run: &'a RunRecord, index: usize) -> Self {
        let pairs = &run.plan.pairs;
        let first_cell = index * pairs.len();
        let cells = &run.cells[first_cell..][..pairs.len()];
        let mut usage = vec![<[Usage; 2]>::default(); run.plan.players.len()];
        for (pair, cell) in pairs.iter().zip(cells) {
            for seat in 0..2 {
                usage[pair[seat]][seat].add(&Usage::new(cell, seat));
            }
        }
        let ranking = Ranking::new(
            pairs
                .iter()
                .copied()
                .zip(cells.iter().map(|cell| &cell.tally)),
        );
        SettingResult {
            setting: &run.plan.settings[index],
            cells,
            ranking,
            usage,
        }
    }

    /// The first player's win rate, as a mean over the cells.
    pub fn first_wins(&self) -> Option<f64> {
        let rates: Vec<f64> = self
            .cells
            .iter()
            .filter_map(|cell| Some(win_rate(&cell.tally)?.value))
            .collect();
        ratio(rates.iter().sum(), rates.len() as f64)
    }

    pub fn score(&self, player: usize) -> Option<Estimate> {
        let standing = self
            .ranking
            .standings
            .iter()
            .find(|standing| standing.player == player);
        standing.map(|standing| standing.score)
    }

    pub fn both_seats(&self, player: usize) -> Usage {
        let [mut usage, second] = self.usage[player].clone();
        usage.add(&second);
        usage
    }

    /// The seats count equally, however many games were timed in each.
    pub fn seconds_per_game(&self, player: usize) -> Option<f64> {
        let seats: Vec<f64> = self.usage[player]
            .iter()
            .filter_map(Usage::seconds_per_game)
            .collect();
        ratio(seats.iter().sum(), seats.len() as f64)
    }

    /// Whether it forfeited most of its games, which then ended too early to show what it costs.
    pub fn mostly_forfeits(&self, player: usize) -> bool {
        let [first, second] = &self.usage[player];
        2 * (first.forfeits + second.forfeits) > first.games + second.games
    }

    pub fn tradeoff(&self) -> Tradeoff<'_> {
        let priced = |standing: &Standing| {
            self.seconds_per_game(standing.player)
                .filter(|&cost| cost > 0.0 && !self.mostly_forfeits(standing.player))
        };
        let points: Vec<_> = (self.ranking.standings.iter())
            .filter_map(|standing| Some((standing, priced(standing)?)))
            .collect();
        let plane: Vec<_> = points
            .iter()
            .map(|(standing, cost)| (*cost, standing.score.value))
            .collect();
        Tradeoff {
            front: trend::pareto_front(&plane),
            points,
        }
    }
}

impl Series<'_> {
    /// A figure against the size of the cake, where it was measured.
    pub fn points<T>(&self, figure: impl Fn(&SettingResult) -> Option<T>) -> Vec<(f64, T)> {
        let point =
            |result: &&SettingResult| Some((result.setting.slices()? as f64, figure(result)?));
        self.settings.iter().filter_map(point).collect()
    }

    /// The exponents of time, memory and positions.
    pub fn growth(&self, player: usize, seat: usize) -> [Option<f64>; 3] {
        [
            Usage::seconds_per_game,
            Usage::peak,
            Usage::positions_per_game,
        ]
        .map(|figure| trend::exponent(self.points(|result| figure(&result.usage[player][seat]))))
    }
}

pub fn win_rate(tally: &Tally) -> Option<Estimate> {
    Estimate::share(tally.wins, tally.games)
}

pub fn mean_margin(tally: &Tally) -> Option<f64> {
    ratio(tally.margin_sum as f64, tally.finished_games() as f64)
}

/// The game of most regret if that was measured, and else the first player's lowest margin.
pub fn worst_game(tally: &Tally) -> Option<NotableGame> {
    tally
        .regret
        .as_ref()
        .map_or(tally.lowest, |regret| regret.worst)
}

pub fn describe(setting: &Setting) -> String {
    match &setting.cakes {
        CakeSource::Generated { slices, values } => {
            format!(
                "{} of {}, {values}",
                setting.shape,
                counted(*slices as u64, "slice")
            )
        }
        CakeSource::Listed(list) => {
            let source = if list.file == "-" {
                "standard input"
            } else {
                &list.file
            };
            format!(
                "{}, {} from {source}",
                setting.shape,
                counted(list.cakes.len() as u64, "cake")
            )
        }
    }
}

/// In order of first appearance.
pub fn distinct<T: Clone + Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items
        .into_iter()
        .filter(|item| seen.insert(item.clone()))
        .collect()
}
