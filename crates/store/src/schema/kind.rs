//! The stored form of a run's kind: a grid, a duel, a search for the worst cakes, or a tuning.

use super::Malformed;
use super::player::stored_params;
use cake_game::Seat;
use cake_game::search::{Measure, Search};
use cake_plan::plan::{
    Duel, EloModel, Objective, ParamRange, PlanKind, Setting, Stage, StageKind, TunedStrategy,
    Tuning, Worst,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredKind {
    Grid { precision: Option<f64> },
    Duel(StoredDuel),
    Worst(StoredWorst),
    Tuning(StoredTuning),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct StoredDuel {
    elo0: f64,
    elo1: f64,
    alpha: f64,
    beta: f64,
    model: StoredEloModel,
}

convert_fields!(StoredDuel for Duel { elo0, elo1, alpha, beta, model });

stored_enum!(StoredEloModel for EloModel {
    Logistic = "logistic",
    Normalized = "normalized",
    Margin = "margin",
});

/// Its rules and the size of its cakes are those of the plan's one setting.
#[derive(Serialize, Deserialize)]
pub struct StoredWorst {
    pub range: [i64; 2],
    pub seat: StoredSeat,
    pub by: StoredMeasure,
    pub enumerates: bool,
    pub chain_cakes: u64,
    pub budget: u64,
}

stored_enum!(StoredSeat for Seat { First = "first", Second = "second" });
stored_enum!(StoredMeasure for Measure { Share = "share", Margin = "margin", Regret = "regret" });

#[derive(Serialize, Deserialize)]
pub struct StoredTuning {
    pub strategy: StoredTunedStrategy,
    pub ranges: Vec<StoredRange>,
    pub by: StoredObjective,
    pub targets: Vec<f64>,
    pub games: u64,
    pub stages: Vec<StoredStage>,
    pub opponents: usize,
    #[serde(default)]
    pub seat: Option<StoredSeat>,
    #[serde(default)]
    pub repeats_cakes: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredTunedStrategy {
    Builtin(String),
    Bot {
        name: String,
        fixed: BTreeMap<String, f64>,
    },
}

#[derive(Serialize, Deserialize)]
pub struct StoredRange {
    pub name: Option<String>,
    low: f64,
    high: f64,
    step: f64,
}

convert_fields!(StoredRange for ParamRange { name, low, high, step });
stored_enum!(StoredObjective for Objective { Score = "score", Margin = "margin" });

#[derive(Serialize, Deserialize)]
pub struct StoredStage {
    kind: StoredStageKind,
    candidates: usize,
    cakes: u64,
}

convert_fields!(StoredStage for Stage { kind, candidates, cakes });

stored_enum!(StoredStageKind for StageKind {
    Probe = "probe",
    Generation = "generation",
    Selection = "selection",
    Scan = "scan",
    Refinement = "refinement",
    Final = "final",
});

impl From<PlanKind> for StoredKind {
    fn from(kind: PlanKind) -> Self {
        match kind {
            PlanKind::Grid { precision } => Self::Grid { precision },
            PlanKind::Duel(duel) => Self::Duel(duel.into()),
            PlanKind::Worst(Worst { search, budget }) => Self::Worst(StoredWorst {
                range: search.range,
                seat: search.seat.into(),
                by: search.by.into(),
                enumerates: search.enumerates,
                chain_cakes: search.chain_cakes,
                budget,
            }),
            PlanKind::Tuning(tuning) => Self::Tuning(tuning.into()),
        }
    }
}

impl StoredKind {
    pub fn into_kind(self, settings: &[Setting]) -> Result<PlanKind, Malformed> {
        Ok(match self {
            Self::Grid { precision } => PlanKind::Grid { precision },
            Self::Duel(duel) => PlanKind::Duel(duel.into()),
            Self::Worst(worst) => PlanKind::Worst(worst.into_worst(settings)?),
            Self::Tuning(tuning) => PlanKind::Tuning(tuning.try_into()?),
        })
    }
}

impl StoredWorst {
    fn into_worst(self, settings: &[Setting]) -> Result<Worst, Malformed> {
        let setting = settings.first().ok_or(Malformed::Search)?;
        let search = Search {
            rules: setting.rules,
            slices: setting.slices().ok_or(Malformed::Search)?,
            range: self.range,
            seat: self.seat.into(),
            by: self.by.into(),
            enumerates: self.enumerates,
            chain_cakes: self.chain_cakes,
        };
        Ok(Worst {
            search,
            budget: self.budget,
        })
    }
}

impl From<Tuning> for StoredTuning {
    fn from(tuning: Tuning) -> Self {
        let strategy = match tuning.strategy {
            TunedStrategy::Builtin(name) => StoredTunedStrategy::Builtin(name),
            TunedStrategy::Bot { name, fixed } => StoredTunedStrategy::Bot {
                name,
                fixed: stored_params(&fixed),
            },
        };
        StoredTuning {
            strategy,
            ranges: tuning.ranges.into_iter().map(Into::into).collect(),
            by: tuning.by.into(),
            targets: tuning.targets,
            games: tuning.games,
            stages: tuning.stages.into_iter().map(Into::into).collect(),
            opponents: tuning.opponents,
            seat: tuning.seat.map(Into::into),
            repeats_cakes: tuning.repeats_cakes,
        }
    }
}

impl TryFrom<StoredTuning> for Tuning {
    type Error = Malformed;

    fn try_from(stored: StoredTuning) -> Result<Self, Malformed> {
        let strategy = match stored.strategy {
            StoredTunedStrategy::Builtin(name) => TunedStrategy::Builtin(name),
            StoredTunedStrategy::Bot { name, fixed } => TunedStrategy::Bot {
                name,
                fixed: fixed.try_into()?,
            },
        };
        Ok(Tuning {
            strategy,
            ranges: stored.ranges.into_iter().map(Into::into).collect(),
            by: stored.by.into(),
            targets: stored.targets,
            games: stored.games,
            stages: stored.stages.into_iter().map(Into::into).collect(),
            opponents: stored.opponents,
            seat: stored.seat.map(Into::into),
            repeats_cakes: stored.repeats_cakes,
        })
    }
}
