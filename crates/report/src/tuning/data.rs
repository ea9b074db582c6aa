//! A tuning's results, for programs. The fields' names are the JSON's keys, and a contract.

use crate::common::data::{BotToolchain, Machine, Summary, Worker};
use crate::common::{commands, workers};
use crate::csv;
use crate::format::SCHEMA;
use crate::transcripts::seat_name;
use cake_game::Seat;
use cake_plan::plan::{Objective, ParamRange, StageKind, Tuning};
use cake_plan::rules::RuleFields;
use cake_plan::stats::{Estimate, ratio};
use cake_plan::tuner::{Candidate, Tuner};
use cake_store::record::{CellRecord, RunRecord};
use serde::{Serialize, Serializer};
use serde_json::json;
use std::collections::BTreeMap;

/// A target counts as reached within this, or within the score's interval.
const TOLERANCE: f64 = 0.01;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TuningReport {
    pub schema: u32,
    #[serde(flatten)]
    pub summary: Summary,
    /// The best setting, or that of the first target.
    #[serde(flatten)]
    pub tuned: Tuned,
    pub strategy: String,
    pub against: Vec<String>,
    /// `first` or `second`, if the tuning is for one seat.
    pub seat: Option<String>,
    pub by: Objective,
    pub ranges: Vec<ParamRange>,
    pub seed: u64,
    #[serde(flatten)]
    pub rules: RuleFields,
    pub targets: Vec<Target>,
    /// The lowest and the highest score that were found, if the tuning has targets.
    pub reachable: Option<[f64; 2]>,
    /// The games that the candidates forfeited, in all stages.
    pub forfeits: u64,
    /// Every setting that was tried, stage by stage. Without targets, the best of each comes first.
    pub path: Vec<Trial>,
    pub digest: String,
    pub cpu_seconds: f64,
    /// The findings in words. The first is the headline.
    pub conclusion: Vec<String>,
    /// The command that makes the same tuning, if flags can spell it.
    pub command: Option<String>,
    pub workers: Vec<Worker>,
    pub toolchains: Vec<BotToolchain>,
    pub machines: Vec<Machine>,
}

/// A chosen setting. Its figures are from games that the search never saw, and `None` until the run is complete.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Tuned {
    /// What other commands take as a strategy.
    pub best: Option<String>,
    /// The parameters of a bot. A built-in strategy has none.
    #[serde(serialize_with = "with_integers")]
    pub params: BTreeMap<String, f64>,
    pub score: Option<f64>,
    pub score_ci: Option<[f64; 2]>,
    /// Its margin in the mean game. A forfeit counts as the cake's worst margin.
    pub margin: Option<f64>,
    pub margin_ci: Option<[f64; 2]>,
    /// Its score against each opponent.
    pub scores: Vec<f64>,
    /// Its score when it moves first, and when it moves second.
    pub seat_scores: [Option<f64>; 2],
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Target {
    pub target: f64,
    /// Whether the target is within a point of the score, or within its interval.
    /// If not, `tuned` is the nearest setting.
    pub reached: bool,
    #[serde(flatten)]
    pub tuned: Tuned,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Trial {
    /// Stages count from 1.
    pub stage: usize,
    pub kind: StageKind,
    pub strategy: String,
    /// The setting has one value for each range.
    pub values: Vec<f64>,
    /// The count of cakes that it played against each opponent.
    pub cakes: u64,
    pub score: f64,
    pub score_ci: [f64; 2],
    pub margin: f64,
    pub margin_ci: [f64; 2],
}

impl TuningReport {
    /// The conclusion is left for `words` to fill in.
    pub(super) fn new(run: &RunRecord, tuning: &Tuning, tuner: &Tuner) -> Self {
        let plan = &run.plan;
        let trial = |candidate: &Candidate| {
            let stage = tuning.stages[candidate.stage];
            let score = score_of(candidate);
            let margin = candidate.margin().estimate();
            Trial {
                stage: tuning
                    .number_in_search(candidate.stage)
                    .map_or(0, |it| it + 1),
                kind: stage.kind,
                strategy: commands::typed(
                    run,
                    &tuning.player_with(&plan.players[0], &candidate.values),
                ),
                values: candidate.values.clone(),
                cakes: stage.cakes,
                score: score.value,
                score_ci: score.interval(),
                margin: margin.value,
                margin_ci: margin.interval(),
            }
        };
        let mut path = Vec::new();
        for stage in tuner.finished().chunk_by(|a, b| a.stage == b.stage) {
            match tuning.targets.is_empty() {
                true => path.extend(tuner.best_first(stage).iter().map(|&at| trial(&stage[at]))),
                false => path.extend(stage.iter().map(trial)),
            }
        }
        let is_final = |one: &&Candidate| tuning.stages[one.stage].kind == StageKind::Final;
        let finals = tuner.finished().iter().filter(is_final);
        let cells = run.cells.chunks(tuning.cells_of_a_candidate());
        let final_cells = cells.skip(
            tuning
                .stages
                .iter()
                .rev()
                .skip(1)
                .map(|it| it.candidates)
                .sum(),
        );
        let tuned = |(one, cells)| Tuned::new(tuning, one, trial(one), cells);
        let finals = Vec::from_iter(finals.zip(final_cells).map(tuned));
        let scores = || finals.iter().filter_map(|one| one.score);
        let reachable = scores().reduce(f64::min).zip(scores().reduce(f64::max));
        let own_forfeits = (run.cells.iter().enumerate())
            .map(|(cell, it)| it.tally.forfeits[tuning.seat_in(cell).index()].count());
        TuningReport {
            schema: SCHEMA,
            summary: Summary::from(&run.summary),
            tuned: finals.first().cloned().unwrap_or_default(),
            strategy: tuning.strategy.to_string(),
            against: Vec::from_iter(plan.players[1..].iter().map(|one| one.to_string())),
            seat: tuning.seat.map(|seat| seat_name(seat).to_owned()),
            by: tuning.by,
            ranges: tuning.ranges.clone(),
            seed: plan.seed,
            rules: RuleFields::of(
                plan.settings
                    .first()
                    .map(|setting| setting.rules)
                    .unwrap_or_default(),
            ),
            reachable: reachable
                .filter(|_| !tuning.targets.is_empty())
                .map(Into::into),
            targets: tuning
                .targets
                .iter()
                .zip(&finals)
                .map(Target::new)
                .collect(),
            forfeits: own_forfeits.sum(),
            path,
            digest: run.digest(),
            cpu_seconds: workers::cpu_seconds(&run.workers),
            conclusion: Vec::new(),
            command: commands::of_run(run).map(|command| command.to_string()),
            workers: run.workers.iter().map(Worker::from).collect(),
            toolchains: BotToolchain::all(&run.plan),
            machines: Machine::all(run),
        }
    }

    pub(crate) fn to_csv(&self) -> String {
        let finals = self
            .path
            .iter()
            .position(|trial| trial.kind == StageKind::Final);
        let row = |at: usize| {
            let trial = self.path.get(at);
            let target = finals.and_then(|first| self.targets.get(at.checked_sub(first)?));
            let mut row = json!({
                "stage": trial.map(|it| it.stage),
                "kind": trial.map(|it| it.kind),
                "strategy": trial.map(|it| &it.strategy),
                "cakes": trial.map(|it| it.cakes),
                "score": trial.map(|it| it.score),
                "score_low": trial.map(|it| it.score_ci[0]),
                "score_high": trial.map(|it| it.score_ci[1]),
                "margin": trial.map(|it| it.margin),
                "margin_low": trial.map(|it| it.margin_ci[0]),
                "margin_high": trial.map(|it| it.margin_ci[1]),
                "target": target.map(|it| it.target),
                "reached": target.map(|it| it.reached),
                "run": self.summary.run,
            });
            for (place, range) in self.ranges.iter().enumerate() {
                let name = range
                    .name
                    .clone()
                    .unwrap_or_else(|| (place + 1).to_string());
                row[format!("param_{name}")] = json!(trial.map(|it| it.values[place]));
            }
            row
        };
        match self.path.len() {
            0 => csv::header(&row(0)),
            rows => csv::table((0..rows).map(row)),
        }
    }
}

impl Tuned {
    fn new(tuning: &Tuning, candidate: &Candidate, trial: Trial, cells: &[CellRecord]) -> Tuned {
        let score_in = |seat: Seat| {
            let own = (cells.iter().enumerate()).filter(|&(cell, _)| tuning.seat_in(cell) == seat);
            let (mut half_points, mut games) = (0, 0);
            for (_, CellRecord { tally, .. }) in own {
                half_points += 2 * [tally.wins, tally.losses][seat.index()] + tally.draws;
                games += tally.games;
            }
            ratio(half_points as f64 / 2.0, games as f64)
        };
        let params = tuning.params_with(&candidate.values);
        Tuned {
            best: Some(trial.strategy),
            params: params
                .iter()
                .map(|(name, at)| (name.to_owned(), at))
                .collect(),
            score: Some(trial.score),
            score_ci: Some(trial.score_ci),
            margin: Some(trial.margin),
            margin_ci: Some(trial.margin_ci),
            scores: Vec::from_iter(candidate.results().iter().map(|one| one.score().value)),
            seat_scores: Seat::BOTH.map(score_in),
        }
    }
}

impl Target {
    fn new((&target, tuned): (&f64, &Tuned)) -> Target {
        let is_near = tuned
            .score
            .is_some_and(|score| (score - target).abs() <= TOLERANCE);
        let is_within = (tuned.score_ci).is_some_and(|[low, high]| (low..=high).contains(&target));
        Target {
            target,
            reached: is_near || is_within,
            tuned: tuned.clone(),
        }
    }
}

fn score_of(candidate: &Candidate) -> Estimate {
    let cakes = candidate.results().iter().map(|one| one.cakes()).sum();
    candidate.score().estimate().widened(cakes)
}

/// A whole number has no decimals, as in a bot's turn.
fn with_integers<S: Serializer>(params: &BTreeMap<String, f64>, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(
        params
            .iter()
            .map(|(name, &value)| match value.fract() == 0.0 {
                true => (name, json!(value as i64)),
                false => (name, json!(value)),
            }),
    )
}
