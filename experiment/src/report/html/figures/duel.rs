//! The charts of a duel.

use super::Figure;
use super::setting::dots;
use crate::report::duel::{DuelResult, model_name};
use crate::report::html::charts::{Axis, Row, clipped};
use crate::report::units::{number, percent, whole};
use crate::stats::{Estimate, sprt};

pub fn figures(duel: &DuelResult) -> Vec<Figure> {
    let a = clipped(&duel.names[0]);
    let row = |name: &str, dot| Row {
        name: name.to_owned(),
        dots: vec![dot],
    };
    let stem = |value: f64| {
        Some(Estimate {
            value,
            low: value.min(0.0),
            high: value.max(0.0),
        })
    };
    let outcomes = [
        "lost both",
        "a loss and a draw",
        "level",
        "a win and a draw",
        "won both",
    ];
    let cakes = outcomes
        .iter()
        .zip(duel.pentanomial)
        .rev()
        .map(|(name, cakes)| row(name, stem(cakes as f64)));
    let score = row(&a, duel.outcome.map(|outcome| outcome.score));
    let [elo0, elo1] = [duel.test.elo0, duel.test.elo1];
    let test = format!(
        "of {elo1} against {elo0} Elo, {} model. The test ends at either dashed line.",
        model_name(duel.test.model)
    );
    [
        (
            "Score",
            "with its 95% interval. The dashed line is an even match.",
            dots(&[], vec![score], &[0.5], &|values| {
                Axis::linear("score", percent, values)
            }),
        ),
        (
            "Log-likelihood ratio",
            &test,
            dots(
                &[],
                vec![row("LLR", stem(duel.llr))],
                &sprt::thresholds(&duel.test),
                &|values| Axis::linear("towards “not stronger” or “stronger”", number, values),
            ),
        ),
        (
            "Cakes by outcome",
            &format!("for {a}, over both seats."),
            dots(&[], cakes.collect(), &[], &|values| {
                Axis::linear("cakes", whole, values.into_iter().chain([5.0]))
            }),
        ),
    ]
    .into_iter()
    .filter_map(|(title, caption, dots)| Some(Figure::new(title, caption, dots?.draw())))
    .collect()
}
