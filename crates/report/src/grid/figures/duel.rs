//! The charts of a duel.

use crate::charts::{Axis, Dots, Figure, Pen, Plane, Row};
use crate::grid::analysis::duel::DuelResult;
use cake_plan::stats::{Estimate, sprt};
use cake_plan::text::units::{number, percent, whole};

pub fn figures(duel: &DuelResult) -> Vec<Figure> {
    [path(duel), outcomes(duel), score(duel)]
        .into_iter()
        .flatten()
        .collect()
}

fn path(duel: &DuelResult) -> Option<Figure> {
    duel.path.first()?;
    let steps = duel.path.iter().map(|&(cakes, llr)| (cakes as f64, llr));
    let points: Vec<(f64, f64)> = [(0.0, 0.0)].into_iter().chain(steps).collect();
    let [lower, upper] = sprt::thresholds(&duel.test);
    let plane = Plane {
        x: Axis::linear(
            "cakes played",
            whole,
            points.iter().map(|point| point.0).chain([5.0]),
        ),
        y: Axis::linear(
            "evidence (log-likelihood ratio)",
            number,
            points.iter().map(|point| point.1).chain([lower, upper]),
        ),
    };
    let caption = format!(
        "The evidence that {} is the stronger, as the cakes were played. The test ends when it reaches a dashed line.",
        duel.names[0]
    );
    Some(Figure::new(
        "The path of the test",
        caption,
        plane.walk(&points, [(lower, "not stronger"), (upper, "stronger")]),
    ))
}

fn row(name: &str, dot: Estimate) -> Row {
    Row {
        name: name.to_owned(),
        dots: vec![Some((dot, Pen::PLAIN))],
    }
}

fn outcomes(duel: &DuelResult) -> Option<Figure> {
    let names = [
        "lost both",
        "a loss and a draw",
        "level",
        "a win and a draw",
        "won both",
    ];
    let stem = |(name, cakes): (&str, u64)| {
        row(
            name,
            Estimate {
                low: 0.0,
                ..Estimate::exact(cakes as f64)
            },
        )
    };
    let rows = names
        .into_iter()
        .zip(duel.pentanomial)
        .rev()
        .map(stem)
        .collect();
    let dots = Dots::new(rows, &[], |values| {
        Axis::linear("cakes", whole, values.into_iter().chain([5.0]))
    })?;
    let caption = format!(
        "How {} did in the two games of each cake, one from either seat.",
        duel.names[0]
    );
    Some(Figure::new("Cakes by outcome", caption, dots.draw(&[])))
}

fn score(duel: &DuelResult) -> Option<Figure> {
    let rows = vec![row(&duel.names[0], duel.outcome?.score)];
    let dots = Dots::new(rows, &[0.5], |values| {
        Axis::linear("score", percent, values)
    })?;
    Some(Figure::new(
        "Score",
        "The share of the points, with its 95% interval. The dashed line is an even match.",
        dots.draw(&[]),
    ))
}
