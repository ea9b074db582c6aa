//! A duel's test, and the difference that it found.

use crate::grid::analysis::duel::DuelResult;
use cake_plan::plan::EloModel;
use cake_plan::stats::sprt;
use serde::Serialize;

/// Every figure is said of `a`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Duel {
    pub a: String,
    pub b: String,
    pub verdict: Verdict,
    /// The count of cakes, each of which was played from both seats.
    pub cakes: u64,
    /// The cakes on which `a` took 0, ½, 1, 1½ and 2 points.
    pub pentanomial: [u64; 5],
    /// The log-likelihood ratio of `elo1` against `elo0`.
    pub llr: f64,
    /// The ratios at which the test ends.
    pub llr_bounds: [f64; 2],
    pub model: EloModel,
    pub elo0: f64,
    pub elo1: f64,
    pub alpha: f64,
    pub beta: f64,
    pub elo: Option<f64>,
    pub elo_ci: [Option<f64>; 2],
    pub normalized_elo: Option<f64>,
    pub score: Option<f64>,
    pub score_ci: Option<[f64; 2]>,
    /// Its advantage in the mean game. A forfeit counts as the cake's worst margin.
    pub margin: Option<f64>,
    pub margin_ci: Option<[f64; 2]>,
    /// The likelihood of superiority.
    pub los: Option<f64>,
    /// The count of cakes and the ratio, each time that the test was asked.
    pub llr_path: Vec<(u64, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Stronger,
    /// Weaker, equal, or stronger by less than `elo1`.
    NotStronger,
    /// The cakes ran out, or the run is not complete.
    Inconclusive,
}

impl Duel {
    pub(super) fn new(duel: &DuelResult) -> Self {
        let [a, b] = duel.names.clone();
        let [elo, low, high] = duel.elo();
        Duel {
            a,
            b,
            verdict: match duel.verdict {
                Some(sprt::Verdict::Stronger) => Verdict::Stronger,
                Some(sprt::Verdict::NotStronger) => Verdict::NotStronger,
                None => Verdict::Inconclusive,
            },
            cakes: duel.cakes(),
            pentanomial: duel.pentanomial,
            llr: duel.llr,
            llr_bounds: sprt::thresholds(&duel.test),
            model: duel.test.model,
            elo0: duel.test.elo0,
            elo1: duel.test.elo1,
            alpha: duel.test.alpha,
            beta: duel.test.beta,
            elo,
            elo_ci: [low, high],
            normalized_elo: duel.outcome.and_then(|outcome| outcome.normalized_elo),
            score: duel.outcome.map(|outcome| outcome.score.value),
            score_ci: duel.outcome.map(|outcome| outcome.score.interval()),
            margin: duel.mean_margin.map(|margin| margin.value),
            margin_ci: duel.mean_margin.map(|margin| margin.interval()),
            los: duel.outcome.map(|outcome| outcome.los),
            llr_path: duel.path.clone(),
        }
    }
}
