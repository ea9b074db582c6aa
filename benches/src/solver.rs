//! How the solver's time and memory grow.

use crate::Result;
use crate::table::{heading, row};
use cake_game::{CakeKind, Shape, Values, solve};
use cake_runner::measure::{Stopwatch, peak_bytes};
use std::hint::black_box;

/// Nearly every value is distinct, which is the solver's worst case.
const VALUES: Values = Values::Uniform {
    low: 1,
    high: 1_000_000_000,
};

pub fn run() -> Result<()> {
    heading(
        &format!("The value of every opening, {VALUES}"),
        &[
            "shape",
            "slices",
            "seconds",
            "peak MB",
            "ns / n",
            "ns / (n log₂ n)",
        ],
    );
    for (shape, powers) in [(Shape::Ring, 4..=6), (Shape::Row, 5..=7)] {
        for slices in powers.map(|power| 10usize.pow(power)) {
            let cake = CakeKind::new(shape, slices, VALUES)?.cake(1, 0);
            let (mut nanos, mut bytes) = (f64::MAX, 0);
            for _ in 0..3 {
                let mut stopwatch = Stopwatch::start();
                (_, bytes) = peak_bytes(|| black_box(solve(&cake, shape)));
                nanos = nanos.min(stopwatch.lap() as f64);
            }
            let n = slices as f64;
            row(&[
                shape.to_string(),
                slices.to_string(),
                format!("{:.3}", nanos / 1e9),
                format!("{:.1}", (bytes as f64 + 8.0 * n) / 1e6),
                format!("{:.1}", nanos / n),
                format!("{:.2}", nanos / (n * n.log2())),
            ]);
        }
    }
    Ok(())
}
