//! The report for programs. Every key here is a contract.

mod cell;

pub use cell::{CellData, Margins, SeatData, cells};

use super::analysis::{Analysis, SEATS, SettingResult, distinct};
use super::commands::Command;
use super::duel::{DuelResult, model_name};
use super::paper::{self, Comparison};
use super::sections::conclusion;
use super::units::seconds;
use crate::plan::{CakeSource, Setting, StopRule};
use crate::record::{RunSummary, WorkerRecord};
use crate::report::SCHEMA;
use crate::stats::{Estimate, ratio, sprt};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

/// One object on one line.
pub fn json(object: &impl Serialize) -> String {
    // Only a map whose keys are not text could fail, and there is none.
    serde_json::to_string(object).unwrap_or_default() + "\n"
}

/// A list whose items are made as they are written, since a grid may have 100,000 cells.
struct Lazy<F>(F);

impl<F: Fn() -> I, I: IntoIterator<Item: Serialize>> Serialize for Lazy<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

#[derive(Serialize)]
struct Report<C, R, S, G> {
    #[serde(flatten)]
    head: Map<String, Value>,
    cells: C,
    ranking: R,
    settings: S,
    growth: G,
    workers: Vec<Value>,
}

pub fn report(analysis: &Analysis) -> String {
    let paper = Comparison::new(analysis);
    let series = analysis.series();
    let growth = || {
        let seats = move |series| {
            analysis
                .players()
                .flat_map(move |player| [0, 1].map(|seat| (series, player, seat)))
        };
        series.iter().flat_map(seats).filter_map(
            |(series, player, seat): (&super::analysis::Series, _, _)| {
                let [time, memory, positions] = series.growth(player, seat);
                let setting = series.settings[0].setting;
                time.is_some().then(|| {
                    json!({
                        "shape": setting.shape.to_string(),
                        "values": setting.values().map(ToString::to_string),
                        "strategy": analysis.name(player),
                        "seat": SEATS[seat],
                        "cpu_exponent": time,
                        "memory_exponent": memory,
                        "positions_exponent": positions,
                    })
                })
            },
        )
    };
    json(&Report {
        head: head(analysis, paper.as_ref()),
        cells: Lazy(|| cells(analysis, paper.as_ref())),
        ranking: Lazy(|| {
            analysis
                .settings
                .iter()
                .flat_map(|result| ranking(analysis, result))
        }),
        settings: Lazy(|| analysis.settings.iter().map(setting)),
        growth: Lazy(growth),
        workers: analysis.run.workers.iter().map(worker).collect(),
    })
}

/// The keys of several objects in one.
pub fn merged(objects: impl IntoIterator<Item = Value>) -> Map<String, Value> {
    let fields = |object| {
        if let Value::Object(fields) = object {
            fields
        } else {
            Map::new()
        }
    };
    objects.into_iter().flat_map(fields).collect()
}

fn head(analysis: &Analysis, paper: Option<&Comparison>) -> Map<String, Value> {
    let run = analysis.run;
    let everyone = total(&run.workers);
    merged([
        json!({"schema": SCHEMA}),
        summary(&run.summary),
        analysis.duel.as_ref().map_or(Value::Null, duel),
        json!({
            "games": analysis.games(),
            "digest": run.digest(),
            "cpu_seconds": seconds(everyone.cpu_nanos),
            "cpu_occupation": occupation(&everyone),
            "peak_resident_bytes": everyone.peak_resident_bytes,
            "conclusion": conclusion::sentences(analysis),
            "command": Command::reproduce(analysis).to_string(),
            "grid": grid(analysis),
            "paper": paper.map(|paper| json!({
                "ranking": paper::RANKING,
                "same_ranking": paper.same_ranking,
                "cells_agreeing": paper.count(true),
            })),
        }),
    ])
}

pub fn summary(run: &RunSummary) -> Value {
    json!({
        "run": run.id,
        "status": run.status.name(),
        "games": run.games_done,
        "games_planned": run.games_planned,
        "label": run.label,
        "owner": run.owner,
        "created": run.created,
        "version": run.version,
        "wall_seconds": run.wall_seconds,
        "cause": run.cause,
    })
}

fn duel(duel: &DuelResult) -> Value {
    let [elo, low, high] = duel.elo();
    json!({
        "a": duel.names[0],
        "b": duel.names[1],
        "verdict": duel.verdict_name(),
        "cakes": duel.cakes(),
        "pentanomial": duel.pentanomial,
        "llr": duel.llr,
        "llr_bounds": sprt::thresholds(&duel.test),
        "model": model_name(duel.test.model),
        "elo0": duel.test.elo0,
        "elo1": duel.test.elo1,
        "alpha": duel.test.alpha,
        "beta": duel.test.beta,
        "elo": elo,
        "elo_ci": [low, high],
        "normalized_elo": duel.outcome.and_then(|outcome| outcome.normalized_elo),
        "score": duel.outcome.map(|outcome| outcome.score.value),
        "score_ci": duel.outcome.map(|outcome| outcome.score.interval()),
        "los": duel.outcome.map(|outcome| outcome.los),
    })
}

fn grid(analysis: &Analysis) -> Value {
    let plan = &analysis.run.plan;
    let settings = || plan.settings.iter();
    let names = |players: &[usize]| {
        players
            .iter()
            .map(|&player| analysis.name(player))
            .collect::<Vec<_>>()
    };
    let list = settings().find_map(|setting| match &setting.cakes {
        CakeSource::Listed(list) => Some(list),
        CakeSource::Generated { .. } => None,
    });
    json!({
        "seed": plan.seed,
        "games": list.map_or(plan.games, |list| list.cakes.len() as u64),
        "strategies": names(&analysis.players().collect::<Vec<_>>()),
        "first": names(&analysis.seated[0]),
        "second": names(&analysis.seated[1]),
        "shape": distinct(settings().map(|setting| setting.shape.to_string())),
        "slices": distinct(settings().filter_map(Setting::slices)),
        "values": distinct(settings().filter_map(Setting::values).map(ToString::to_string)),
        "cakes": list.map(|list| &list.file),
        "regret": plan.regret,
        "precision": if let StopRule::Precision(points) = plan.stop { Some(points) } else { None },
        "engine": plan.engine.to_string(),
        "cost_games": plan.cost_games,
    })
}

fn kind(setting: &Setting) -> Value {
    let values = setting.values().map(ToString::to_string);
    json!({"shape": setting.shape.to_string(), "slices": setting.slices(), "values": values})
}

fn ranking(analysis: &Analysis, result: &SettingResult) -> Vec<Map<String, Value>> {
    let tradeoff = result.tradeoff();
    let front: std::collections::HashSet<usize> = tradeoff
        .front
        .iter()
        .map(|&index| tradeoff.points[index].0.player)
        .collect();
    let entries = result.ranking.standings.iter().map(|standing| {
        let cost = result.seconds_per_game(standing.player);
        let figures = json!({
            "strategy": analysis.name(standing.player),
            "rank": standing.rank,
            "score": standing.score.value,
            "score_ci": standing.score.interval(),
            "rating": standing.rating.value,
            "rating_ci": standing.rating.interval(),
            "cpu_seconds_per_game": cost,
            "pareto": cost.map(|_| front.contains(&standing.player)),
            "regret_per_game": result.both_seats(standing.player).regret_per_game(),
        });
        merged([kind(result.setting), figures])
    });
    entries.collect()
}

fn setting(result: &SettingResult) -> Map<String, Value> {
    let first_move = result.ranking.first_move;
    let figures = json!({
        "first_win_rate": result.first_wins(),
        "first_move_rating": first_move.map(|rating| rating.value),
        "first_move_rating_ci": first_move.map(Estimate::interval),
        "clear_leader": result.ranking.has_clear_leader,
    });
    merged([kind(result.setting), figures])
}

pub fn worker(worker: &WorkerRecord) -> Value {
    json!({
        "id": worker.id,
        "host": worker.host,
        "version": worker.version,
        "engines": worker.engines,
        "threads": worker.threads,
        "batches": worker.batches,
        "games": worker.games,
        "cpu_seconds": seconds(worker.cpu_nanos),
        "wall_seconds": seconds(worker.wall_nanos),
        "cpu_occupation": occupation(worker),
        "peak_resident_bytes": worker.peak_resident_bytes,
    })
}

/// The share of its playing threads' time in which a worker had a CPU.
pub fn occupation(worker: &WorkerRecord) -> Option<f64> {
    ratio(worker.cpu_nanos as f64, worker.wall_nanos as f64)
}

/// Several workers as one. Its memory is the largest worker's.
pub fn total<'a>(workers: impl IntoIterator<Item = &'a WorkerRecord>) -> WorkerRecord {
    workers
        .into_iter()
        .fold(WorkerRecord::default(), |mut sum, worker| {
            sum.threads = sum.threads.saturating_add(worker.threads);
            sum.batches += worker.batches;
            sum.games += worker.games;
            sum.wall_nanos = sum.wall_nanos.saturating_add(worker.wall_nanos);
            sum.cpu_nanos = sum.cpu_nanos.saturating_add(worker.cpu_nanos);
            sum.peak_resident_bytes = sum.peak_resident_bytes.max(worker.peak_resident_bytes);
            sum.engines.extend(worker.engines.iter().cloned());
            sum
        })
}
