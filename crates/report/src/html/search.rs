//! The page of a search or a tuning.

use super::charts::{Axis, Curve, Pen, Plane};
use super::figures::Figure;
use super::{Card, blocks, gallery, stepper};
use crate::document::{Section, Topic};
use crate::games::found_games;
use crate::search::{SearchReport, Trial, TuningReport};
use cake_game::move_losses;
use cake_plan::plan::{Objective, StageKind};
use cake_plan::stats::Estimate;
use cake_plan::text::escape::printable;
use cake_plan::text::units::{number, percent, whole};
use cake_store::record::RunRecord;
use maud::html;
use serde_json::json;

pub fn title(report: &SearchReport) -> String {
    match report {
        SearchReport::Worst(report) => format!("The worst cakes for {}", report.strategy),
        SearchReport::Tuning(report) => format!("Tuning {}", report.strategy),
    }
}

pub fn findings(report: &SearchReport) -> Card {
    Card::findings(report.conclusion())
}

/// All that follows the findings.
pub fn cards(report: &SearchReport, run: &RunRecord, has_script: bool) -> Vec<Card> {
    let card = |section: Section| {
        let figures = if section.topic == Topic::Sweep {
            figures(report)
        } else {
            Vec::new()
        };
        let body = html! { @if !figures.is_empty() { (gallery(&figures)) } (blocks(&section.blocks, !figures.is_empty())) };
        Card::new(section.title, body)
    };
    let games = stepping(run).filter(|_| has_script);
    games
        .into_iter()
        .chain(report.sections(run).into_iter().skip(1).map(card))
        .collect()
}

fn stepping(run: &RunRecord) -> Option<Card> {
    let games = found_games(run).into_iter().map(|played| {
        let (cake, moves) = (played.cake, &played.game.moves);
        let forfeit = (played.forfeit.as_ref())
            .map(|it| json!({"seat": crate::transcripts::seat_name(it.seat), "reason": it.reason.name()}));
        let losses = move_losses(cake, played.shape, moves);
        let is_drawn = cake.len() <= stepper::MOST_SLICES;
        json!({
            "cake": played.index.to_string(),
            "first": printable(played.players[0]),
            "second": printable(played.players[1]),
            "game": played.index,
            "replay": "",
            "played": is_drawn.then(|| json!({"shape": played.shape.name(), "cake": cake, "moves": moves, "losses": losses, "forfeit": forfeit})),
        })
    });
    let body = stepper::with_games(games.collect())?;
    Some(Card::new("Step through a game", body))
}

pub fn figures(report: &SearchReport) -> Vec<Figure> {
    match report {
        SearchReport::Tuning(report) if report.targets.is_empty() => generations(report),
        SearchReport::Tuning(report) => scan(report).into_iter().collect(),
        SearchReport::Worst(_) => Vec::new(),
    }
}

fn generations(report: &TuningReport) -> Vec<Figure> {
    let stages = report.path.chunk_by(|a, b| a.stage == b.stage);
    let stages = Vec::from_iter(stages.filter(|stage| stage[0].kind == StageKind::Generation));
    // The line is the best candidate, and the band spans all.
    let draw = |title: &str, show, figure: &dyn Fn(&Trial) -> f64| {
        let point = |stage: &&[Trial]| {
            let all = || stage.iter().map(figure);
            let (low, high) = (
                all().fold(f64::MAX, f64::min),
                all().fold(f64::MIN, f64::max),
            );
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
        let ([low, high], value) = (trial.score_ci, trial.score);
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
    let (name, pen) = (titles[1].to_owned(), Pen::PLAIN);
    let title = format!("The {} by {}", titles[1], titles[0]);
    Some(Figure::new(
        title,
        caption,
        plane.curves(&[Curve { name, pen, points }]),
    ))
}
