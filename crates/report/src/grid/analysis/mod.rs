//! The figures that every format reports, worked out once.

pub mod duel;
pub mod paper;
pub mod usage;

use crate::common::descriptions::describe;
use crate::common::distinct;
use crate::games::built_in;
use cake_plan::plan::{Cell, Setting};
use cake_plan::stats::cost::{self, Candidate};
use cake_plan::stats::ranking::{Ranking, Standing};
use cake_plan::stats::{Estimate, ratio, trend};
use cake_plan::text::units::counted;
use cake_proto::{NotableGame, Player, Tally};
use cake_store::record::{CellRecord, RunRecord};
use duel::DuelResult;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use usage::{Usage, per_game};

pub const SEATS: [&str; 2] = ["first", "second"];

pub struct Analysis<'a> {
    pub run: &'a RunRecord,
    pub settings: Vec<SettingResult<'a>>,
    /// The players who move first, and those who move second.
    pub seated: [Vec<usize>; 2],
    pub varies: Varies,
    pub duel: Option<DuelResult>,
    /// The run's store, unless a command finds it by default.
    pub store: Option<PathBuf>,
    /// The full name of each player of the plan.
    names: Vec<String>,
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
    /// The cells are in the order of the plan's pairs.
    pub cells: &'a [CellRecord],
    pub ranking: Ranking,
    /// What each player of the plan used, as first and as second.
    pub usage: Vec<[Usage; 2]>,
    /// Each player's CPU seconds a game on the plain engine. The seats count equally, however
    /// many games were timed in each.
    pub costs: Vec<Option<Estimate>>,
    players: &'a [Player],
}

/// Settings that differ in size alone, smallest first.
pub struct Series<'a> {
    /// What tells it from the run's other series.
    pub label: String,
    pub settings: Vec<&'a SettingResult<'a>>,
}

/// The strategies that have both a score and a cost, and which of them are worth their cost.
pub struct Tradeoff<'a> {
    /// Each standing comes with its CPU seconds a game on the plain engine.
    pub points: Vec<(&'a Standing, Estimate)>,
    /// Indexes into `points`, from the weakest and cheapest up.
    pub front: Vec<usize>,
}

impl Tradeoff<'_> {
    pub fn players_on_front(&self) -> HashSet<usize> {
        self.front
            .iter()
            .map(|&index| self.points[index].0.player)
            .collect()
    }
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
            store: None,
            names: plan.players.iter().map(Player::to_string).collect(),
            pair_numbers: plan.pairs.iter().copied().zip(0..).collect(),
        }
    }

    pub fn name(&self, player: usize) -> &str {
        &self.names[player]
    }

    /// Only a player that was handed in has a display name.
    pub fn display_name(&self, player: usize) -> Option<String> {
        let plan = &self.run.plan;
        plan.display_name(&plan.players[player])
    }

    pub fn players(&self) -> std::ops::Range<usize> {
        0..self.run.plan.players.len()
    }

    /// Pairs each player with each seat.
    pub fn players_by_seat(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        self.players().flat_map(|player| [(player, 0), (player, 1)])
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

    /// A run has series only if it sweeps sizes.
    pub fn series(&self) -> Vec<Series<'_>> {
        let mut numbers = BTreeMap::new();
        let mut all: Vec<Series> = Vec::new();
        for result in self.settings.iter().filter(|_| self.varies.slices) {
            let Some(values) = result.setting.values() else {
                continue;
            };
            let parts = [
                self.varies.shape.then(|| result.setting.shape.to_string()),
                self.varies.values.then(|| values.to_string()),
            ];
            let number = *numbers
                .entry(parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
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
        let mut times = vec![<[Vec<f64>; 2]>::default(); usage.len()];
        for (pair, cell) in pairs.iter().zip(cells) {
            for seat in 0..2 {
                usage[pair[seat]][seat].add(&Usage::new(cell, seat));
                times[pair[seat]][seat].extend(cell.seats[seat].plain().and_then(per_game));
            }
        }
        let cost = |(seats, times): (&[Usage; 2], _)| {
            let seats: Vec<f64> = seats.iter().filter_map(Usage::seconds_per_game).collect();
            Some(cost::estimate(
                ratio(seats.iter().sum(), seats.len() as f64)?,
                times,
            ))
        };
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
            costs: usage.iter().zip(&times).map(cost).collect(),
            usage,
            players: &run.plan.players,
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

    pub fn seconds_per_game(&self, player: usize) -> Option<f64> {
        self.costs[player].map(|cost| cost.value)
    }

    /// The most bytes that a player held in a seat.
    pub fn peak(&self, player: usize, seat: usize) -> Option<f64> {
        self.usage[player][seat].peak(&self.players[player])
    }

    /// Positions visited a game, which bots do not count.
    pub fn positions(&self, player: usize, seat: usize) -> Option<f64> {
        self.usage[player][seat]
            .positions_per_game()
            .filter(|_| !self.players[player].is_bot())
    }

    /// Whether it forfeited most of its games, which then ended too early to show what it costs.
    pub fn mostly_forfeits(&self, player: usize) -> bool {
        let [first, second] = &self.usage[player];
        2 * (first.forfeits + second.forfeits) > first.games + second.games
    }

    pub fn tradeoff(&self) -> Tradeoff<'_> {
        let priced = |standing: &Standing| {
            self.costs[standing.player]
                .filter(|cost| cost.value > 0.0 && !self.mostly_forfeits(standing.player))
        };
        let points: Vec<_> = (self.ranking.standings.iter())
            .filter_map(|standing| Some((standing, priced(standing)?)))
            .collect();
        let slices = self.setting.most_slices();
        let candidate = |&(standing, cost): &(&Standing, Estimate)| Candidate {
            score: standing.score.value,
            cost,
            predicted: built_in(&self.players[standing.player])
                .map(|spec| spec.estimated_nanos(slices)),
        };
        Tradeoff {
            front: cost::pareto_front(&points.iter().map(candidate).collect::<Vec<_>>()),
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
            self.points(|result| result.usage[player][seat].seconds_per_game()),
            self.points(|result| result.peak(player, seat)),
            self.points(|result| result.positions(player, seat)),
        ]
        .map(trend::exponent)
    }
}

pub fn win_rate(tally: &Tally) -> Option<Estimate> {
    Estimate::share(tally.wins, tally.games)
}

/// The game of most regret if that was measured, and else the first player's lowest margin.
pub fn worst_game(tally: &Tally) -> Option<NotableGame> {
    tally
        .regret
        .as_ref()
        .map_or(tally.lowest, |regret| regret.worst)
}

/// Finds the game in which a seat gave away most, if all the cell's games were looked at. A store
/// that was migrated from format 1 does not have it.
pub fn worst_game_of_seat(record: &CellRecord, seat: usize) -> Option<NotableGame> {
    let games = record.tally.regret.as_ref()?.games;
    record.worst_regrets.seats[seat].filter(|_| record.worst_regrets.games == games)
}
