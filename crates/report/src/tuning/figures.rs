//! The charts of a tuning.

use super::{Trial, TuningReport};
use crate::charts::{Axis, Curve, Figure, Pen, Plane};
use cake_plan::plan::{Objective, StageKind};
use cake_plan::stats::Estimate;
use cake_plan::text::units::{number, percent, whole};

pub fn figures(report: &TuningReport) -> Vec<Figure> {
    if report.targets.is_empty() {
        generations(report)
    } else {
        scan(report).into_iter().collect()
    }
}

fn generations(report: &TuningReport) -> Vec<Figure> {
    let stages = report.path.chunk_by(|a, b| a.stage == b.stage);
    let stages = Vec::from_iter(stages.filter(|stage| stage[0].kind == StageKind::Generation));
    // The line is the best candidate, and the band spans all.
    let draw = |title: &str, show, figure: &dyn Fn(&Trial) -> f64| {
        let point = |stage: &&[Trial]| {
            let all = || stage.iter().map(figure);
            let low = all().fold(f64::MAX, f64::min);
            let high = all().fold(f64::MIN, f64::max);
            (
                stage[0].stage as f64,
                Estimate {
                    value: figure(&stage[0]),
                    low,
                    high,
                },
            )
        };
        let caption = "The best candidate of each generation. The band spans all its candidates.";
        curve(
            ["generation", title],
            [whole, show],
            caption,
            stages.iter().map(point).collect(),
        )
    };
    let mut figures = vec![match report.by {
        Objective::Score => draw("score", percent, &|trial| trial.score),
        Objective::Margin => draw("margin", number, &|trial| trial.margin),
    }];
    for (at, range) in report.ranges.iter().enumerate() {
        let name = range
            .name
            .clone()
            .unwrap_or_else(|| format!("parameter {}", at + 1));
        figures.push(draw(&name, number, &|trial| trial.values[at]));
    }
    figures.into_iter().flatten().collect()
}

fn scan(report: &TuningReport) -> Option<Figure> {
    let scanned = report
        .path
        .iter()
        .filter(|trial| trial.kind == StageKind::Scan);
    let point = |(step, trial): (u32, &Trial)| {
        let [low, high] = trial.score_ci;
        let value = trial.score;
        let place = if let [only] = trial.values[..] {
            only
        } else {
            f64::from(step)
        };
        (place, Estimate { value, low, high })
    };
    let across = match &report.ranges[..] {
        [range] => range.name.as_deref().unwrap_or("parameter"),
        _ => "step from the weakest setting to the strongest",
    };
    let caption = "The scan that the search began with, and its 95% intervals.";
    curve(
        [across, "score"],
        [number, percent],
        caption,
        (0..).zip(scanned).map(point).collect(),
    )
}

fn curve(
    titles: [&str; 2],
    shows: [fn(f64) -> String; 2],
    caption: &str,
    points: Vec<(f64, Estimate)>,
) -> Option<Figure> {
    points.first()?;
    let plane = Plane {
        x: Axis::linear(titles[0], shows[0], points.iter().map(|point| point.0)),
        y: Axis::linear(
            titles[1],
            shows[1],
            points.iter().flat_map(|point| point.1.interval()),
        ),
    };
    let name = titles[1].to_owned();
    let pen = Pen::PLAIN;
    let title = format!("The {} by {}", titles[1], titles[0]);
    Some(Figure::new(
        title,
        caption,
        plane.curves(&[Curve { name, pen, points }]),
    ))
}
