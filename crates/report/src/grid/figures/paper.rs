//! Our figures beside the published ones.

use crate::charts::{Axis, Dots, Figure, Pen, Row};
use crate::grid::analysis::Analysis;
use crate::grid::analysis::paper::{self, ComparedCell, Comparison};
use cake_plan::stats::Estimate;
use cake_plan::text::units::duration;

const LEGEND: [(&str, Pen); 2] = [("this run", Pen::PLAIN), ("the paper", Pen::HOLLOW)];

pub fn figures(analysis: &Analysis, paper: &Comparison) -> Vec<Figure> {
    let row = |cell: &ComparedCell, mark: &str, ours: Option<Estimate>, published: Estimate| {
        let [first, second] = cell.pair.map(|player| analysis.name(player));
        let dots = vec![
            ours.map(|ours| (ours, LEGEND[0].1)),
            Some((published, LEGEND[1].1)),
        ];
        Row {
            name: format!("{mark}{first} v {second}"),
            dots,
        }
    };
    let wins = paper.cells.iter().map(|cell| {
        let mark = if cell.agrees == Some(true) {
            "✓ "
        } else {
            ""
        };
        row(
            cell,
            mark,
            cell.ours,
            Estimate::of_rate(cell.win_rate, paper::GAMES),
        )
    });
    let times = paper.cells.iter().map(|cell| {
        let ours = cell
            .our_seconds
            .map(|seconds| Estimate::exact(seconds * paper::GAMES as f64));
        row(cell, "", ours, Estimate::exact(cell.seconds))
    });
    let charts = [
        (
            "Win rates beside the paper",
            "Its Table 1. The first named moves first; a tick marks agreement within sampling error.",
            Dots::new(wins.collect(), &[], |_| {
                Axis::shares("first player's win rate")
            }),
        ),
        (
            "Times beside the paper",
            "Its Table 2, from Python on unknown hardware. Ours are for 500 games.",
            Dots::new(times.collect(), &[], |values| {
                Axis::log("running time (log scale)", duration, 10.0, values)
            }),
        ),
    ];
    charts
        .into_iter()
        .filter_map(|(title, caption, dots)| Some(Figure::new(title, caption, dots?.draw(&LEGEND))))
        .collect()
}
