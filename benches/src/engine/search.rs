//! What a cake of a search costs, beside a game of the same pair.

use super::trial::{Trial, best_of_each};
use crate::Result;
use crate::table::{heading, row};
use cake_game::search::{Measure, Search};
use cake_game::{CakeKind, Seat, Shape};
use cake_proto::{JobKind, Outcome};
use cake_runner::Interrupt;
use cake_runner::identity::Identity;
use cake_runner::runner::{Play, Runner};
use cake_runner::search::describe;
use std::sync::Arc;

const CASES: [([&str; 2], u32, &str); 6] = [
    (["minimax", "minimax"], 15, "uniform:0..2"),
    (["minimax", "minimax"], 21, "uniform:0..1"),
    (["minimax", "minimax"], 15, "uniform:0..100"),
    (["minimax", "minimax"], 32, "uniform:1..100"),
    (["greedy", "minimax"], 32, "uniform:1..100"),
    (["dp", "minimax"], 8, "uniform:1..100"),
];

pub fn run() -> Result<()> {
    let columns = [
        "pair",
        "slices",
        "values",
        "ns a game",
        "ns a cake",
        "ratio",
    ];
    heading("A cake of `worst`, by share, and a game", &columns);
    for (players, slices, values) in CASES {
        let trial = Trial {
            slices,
            values,
            ..Trial::paper(players)
        };
        let nanos = best_of_each(2, |at| {
            if at == 0 {
                trial.nanos()
            } else {
                cake_nanos(&trial)
            }
        })?;
        row(&[
            players.join(" against "),
            slices.to_string(),
            values.to_owned(),
            format!("{:.1}", nanos[0]),
            format!("{:.1}", nanos[1]),
            format!("{:.2}", nanos[1] / nanos[0]),
        ]);
    }
    Ok(())
}

/// Measures a whole chain, from its job to its reply.
fn cake_nanos(trial: &Trial) -> Result<f64> {
    let kind = CakeKind::new(Shape::Ring, trial.slices as usize, trial.values.parse()?)?;
    let search = Search::new(kind, Seat::First, Measure::Share)?;
    let mut job = trial.job(1, 0);
    job.kind = JobKind::Chains(describe(&search));
    let mut runner = Runner::new(Identity::new(1), Arc::default());
    let reply = runner.play(&job, &Interrupt::never());
    let Outcome::Played(played) = &reply.outcome else {
        return Err("the chain was not played".into());
    };
    Ok(reply.sample.cpu_nanos as f64 / played.sides[0].findings.evaluated as f64)
}
