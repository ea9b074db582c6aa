//! How near the minimax kernels come to what the CPU's vector units can do.

use super::trial::{Trial, best_of_each};
use crate::Result;
use crate::table::{heading, row};
use cake_runner::measure::Stopwatch;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use std::hint::black_box;

const LANES: f64 = 32.0;

/// Arithmetic on whole 512-bit vectors for one block of minimax against minimax, on an even ring.
/// Loads, stores and moves of masks are not counted.
fn operations(slices: usize) -> usize {
    // A pass takes an arc through two moves with a min, two adds and a max.
    let ring_table = slices / 2 * slices * 4;
    // Compare, select, max, and the index's increment.
    let best_opening = slices * 4;
    // As the ring's, with a comparison for each seat's choice.
    let row_table: usize = (3..slices).step_by(2).map(|len| (slices - len) * 6).sum();
    ring_table + best_opening + row_table
}

/// Nanoseconds for one such operation, when nothing waits for memory or for another's result.
/// The vectors are of the CPU's own width, as wider ones would not all stay in registers.
#[inline(always)]
fn nanos_at_peak<S: Simd>(simd: S) -> f64 {
    const ROUNDS: usize = 2_000_000;
    let mut pairs = black_box([[S::i16s::splat(simd, 1); 2]; 6]);
    let mut stopwatch = Stopwatch::start();
    for _ in 0..ROUNDS {
        for [a, b] in &mut pairs {
            *a += *b;
            *b = b.max(*a);
        }
    }
    black_box(pairs);
    let lanes = ROUNDS * pairs.as_flattened().len() * S::i16s::LEN;
    stopwatch.lap() as f64 * LANES / lanes as f64
}

pub fn run() -> Result<()> {
    const GAMES: u64 = 100_000;
    let trial = Trial::paper(["minimax"; 2]);
    let best = best_of_each(2, |index| {
        if index == 0 {
            return Ok(dispatch!(Level::new(), simd => nanos_at_peak(simd)));
        }
        let (side, _) = trial.play(GAMES, 0)?;
        let seats = side.seats.iter().flat_map(|seat| seat.engines.values());
        Ok(seats.map(|timed| timed.cpu_nanos as f64).sum::<f64>() / GAMES as f64)
    })?;
    let (at_peak, kernels) = (best[0], best[1]);
    let operations = operations(trial.slices as usize) as f64 / LANES;
    heading(
        "The minimax kernels against the CPU's measured peak",
        &[
            "512-bit operations a game",
            "peak operations / ns",
            "ns at the peak",
            "ns in the kernels",
            "share of the peak",
        ],
    );
    row(&[
        format!("{operations:.0}"),
        format!("{:.1}", 1.0 / at_peak),
        format!("{:.1}", operations * at_peak),
        format!("{kernels:.1}"),
        format!("{:.0}%", 100.0 * operations * at_peak / kernels),
    ]);
    Ok(())
}
