//! One cell of the report for programs.

use crate::plan::Cell;
use crate::record::CellRecord;
use crate::report::analysis::{Analysis, mean_margin, win_rate, worst_game};
use crate::report::commands::Command;
use crate::report::paper::{ComparedCell, Comparison};
use crate::report::units::seconds;
use crate::report::usage::{Usage, per_game};
use crate::stats::Estimate;
use cake_proto::{FirstForfeit, MarginHistogram};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Serialize)]
pub struct CellData<'a> {
    pub first: &'a str,
    pub second: &'a str,
    pub shape: String,
    pub slices: Option<usize>,
    pub values: Option<String>,
    pub games: u64,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub win_rate: Option<f64>,
    pub win_rate_ci: Option<[f64; 2]>,
    pub mean_margin: Option<f64>,
    pub digest: String,
    pub engines: &'a BTreeSet<String>,
    pub cpu_seconds: f64,
    pub reused_from: Option<&'a str>,
    pub margins: Option<Margins>,
    pub worst_game: Option<WorstGame>,
    pub paper: Option<&'a ComparedCell>,
    pub seats: [SeatData<'a>; 2],
}

#[derive(Serialize)]
pub struct Margins {
    lowest: i64,
    highest: i64,
    /// The lowest margin that the first bin could hold.
    from: i64,
    bin_width: u64,
    counts: Vec<u64>,
}

#[derive(Serialize)]
pub struct WorstGame {
    pub game: u64,
    by: &'static str,
    pub points: i64,
    pub replay: String,
}

#[derive(Serialize)]
pub struct SeatData<'a> {
    pub strategy: &'a str,
    cpu_seconds_by_engine: BTreeMap<&'a str, f64>,
    games_by_engine: BTreeMap<&'a str, u64>,
    pub plain: Option<Plain>,
    pub forfeits: u64,
    pub forfeits_by_reason: &'a BTreeMap<String, u64>,
    first_forfeit: Option<&'a FirstForfeit>,
    pub bot_hash: Option<&'a str>,
    pub regret_per_game: Option<f64>,
    pub opening_regret_per_game: Option<f64>,
    pub later_regret_per_game: Option<f64>,
    pub optimal_move_share: Option<f64>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Plain {
    pub games: u64,
    pub cpu_seconds_per_game: Option<f64>,
    pub peak_bytes: u64,
    pub positions_per_game: Option<f64>,
}

/// In the plan's order.
pub fn cells<'a>(
    analysis: &'a Analysis,
    paper: Option<&'a Comparison>,
) -> impl Iterator<Item = CellData<'a>> {
    let pairs = analysis.run.plan.pairs.iter().cycle();
    analysis
        .cells()
        .zip(pairs)
        .map(move |((cell, record), &pair)| {
            let tally = &record.tally;
            CellData {
                first: cell.players[0].name(),
                second: cell.players[1].name(),
                shape: cell.setting.shape.to_string(),
                slices: cell.setting.slices(),
                values: cell.setting.values().map(ToString::to_string),
                games: tally.games,
                wins: tally.wins,
                draws: tally.draws,
                losses: tally.losses,
                win_rate: win_rate(tally).map(|rate| rate.value),
                win_rate_ci: win_rate(tally).map(Estimate::interval),
                mean_margin: mean_margin(tally),
                digest: record.digest(),
                engines: &record.engines,
                cpu_seconds: seconds(record.play_nanos),
                reused_from: record.reused_from.as_deref(),
                margins: Margins::new(&tally.margins),
                worst_game: worst_game(tally).map(|worst| WorstGame {
                    game: worst.game,
                    by: if tally.regret.is_some() {
                        "regret"
                    } else {
                        "margin"
                    },
                    points: worst.points,
                    replay: Command::replay(analysis, cell, worst.game).to_string(),
                }),
                paper: paper.and_then(|paper| paper.cell(pair)),
                seats: [0, 1].map(|seat| SeatData::new(cell, record, seat)),
            }
        })
}

impl Margins {
    pub fn new(histogram: &MarginHistogram) -> Option<Self> {
        let (lowest, highest) = histogram.span()?;
        let (from, _) = histogram.bins().next()?;
        let counts = histogram.bins().map(|(_, count)| count).collect();
        Some(Margins {
            lowest,
            highest,
            from,
            bin_width: histogram.bin_width(),
            counts,
        })
    }
}

impl<'a> SeatData<'a> {
    fn new(cell: Cell<'a>, record: &'a CellRecord, seat: usize) -> Self {
        let (player, forfeits) = (cell.players[seat], &record.tally.forfeits[seat]);
        let usage = Usage::new(record, seat);
        let engines = || {
            record.seats[seat]
                .engines
                .iter()
                .map(|(engine, timed)| (engine.as_str(), timed))
        };
        let [opening_regret_per_game, later_regret_per_game] = usage.regret_split();
        SeatData {
            strategy: player.name(),
            cpu_seconds_by_engine: engines()
                .map(|(engine, timed)| (engine, seconds(timed.cpu_nanos)))
                .collect(),
            games_by_engine: engines()
                .map(|(engine, timed)| (engine, timed.games))
                .collect(),
            plain: usage.cost.plain().map(|timed| Plain {
                games: timed.games,
                cpu_seconds_per_game: per_game(timed),
                peak_bytes: usage.cost.peak_bytes,
                positions_per_game: usage.positions_per_game().filter(|_| !player.is_bot()),
            }),
            forfeits: forfeits.count(),
            forfeits_by_reason: &forfeits.by_reason,
            first_forfeit: forfeits.first.as_ref(),
            bot_hash: player.bot_hash(),
            regret_per_game: usage.regret_per_game(),
            opening_regret_per_game,
            later_regret_per_game,
            optimal_move_share: usage.optimal_share(),
        }
    }
}
