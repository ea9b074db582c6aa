//! Our figures beside the published ones.

use super::setting::{Scale, dots, shares};
use super::{Figure, exact};
use crate::report::analysis::Analysis;
use crate::report::html::charts::{Axis, Row};
use crate::report::paper::{self, ComparedCell, Comparison};
use crate::report::units::duration;
use crate::stats::Estimate;

pub fn figures(analysis: &Analysis) -> Vec<Figure> {
    let Some(paper) = Comparison::new(analysis) else {
        return Vec::new();
    };
    let draw = |scale: Scale, figures: fn(&ComparedCell) -> [Option<Estimate>; 2], marks: bool| {
        let row = |cell: &ComparedCell| {
            let [first, second] = cell.pair.map(|player| analysis.name(player));
            let mark = if marks && cell.agrees == Some(true) {
                "✓ "
            } else {
                ""
            };
            Row {
                name: format!("{mark}{first} v {second}"),
                dots: figures(cell).to_vec(),
            }
        };
        dots(
            &["this run", "the paper"],
            paper.cells.iter().map(row).collect(),
            &[],
            scale,
        )
        .map(|dots| dots.draw())
    };
    let wins = draw(
        &|_| shares("first player's win rate"),
        |cell| {
            [
                cell.ours,
                Some(Estimate::of_rate(cell.win_rate, paper::GAMES)),
            ]
        },
        true,
    );
    let times = draw(
        &|values| Axis::log("running time (log scale)", duration, 10.0, values),
        |cell| {
            [
                cell.our_seconds
                    .map(|seconds| exact(seconds * paper::GAMES as f64)),
                Some(exact(cell.seconds)),
            ]
        },
        false,
    );
    let wins = wins.map(|chart| {
        Figure::new(
            "Table 1.",
            "A tick marks agreement within sampling error.",
            chart,
        )
    });
    let times = times.map(|chart| {
        Figure::new(
            "Table 2.",
            "Ours are for 500 games on the plain engine.",
            chart,
        )
    });
    wins.into_iter().chain(times).collect()
}
