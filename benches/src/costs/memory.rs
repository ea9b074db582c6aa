//! How the reported memory of one quadratic algorithm grows, in each form that it can be given in.

use super::{Bench, Given};
use crate::{Result, table};
use cake_tests::repo_root;

const SLICES: [f64; 5] = [16.0, 32.0, 64.0, 128.0, 256.0];

const ROWS: [(&str, Given); 4] = [
    ("built in", Given::Named("minimax")),
    ("WebAssembly", Given::Named("table.wasm")),
    ("Python entry", Given::Named("table.py")),
    ("Python function", Given::Function("table.py")),
];

pub fn run(bench: &Bench) -> Result<()> {
    let module = std::fs::read(repo_root().join("examples/bots/minimax.wasm"))?;
    bench.sandbox.write("table.wasm", module);
    bench.sandbox.write("table.py", include_str!("minimax.py"));
    table::heading(
        "The memory of minimax in the first seat, on 16 to 256 slices",
        &["form", "bytes at 16", "bytes at 256", "exponent"],
    );
    let slices = SLICES.map(|size| size.to_string()).join(",");
    for (title, given) in ROWS {
        let bytes = bench.reported(given, &slices, 16, "peak_bytes")?;
        table::row(&[
            title.to_owned(),
            format!("{:.0}", bytes[0]),
            format!("{:.0}", bytes[SLICES.len() - 1]),
            format!("{:.2}", exponent(&bytes)),
        ]);
    }
    Ok(())
}

/// The slope of the least-squares line through the logarithms.
fn exponent(bytes: &[f64]) -> f64 {
    let logs = SLICES.map(f64::ln);
    let mean = logs.iter().sum::<f64>() / logs.len() as f64;
    let offsets = logs.map(|log| log - mean);
    let products = offsets.iter().zip(bytes).map(|(x, bytes)| x * bytes.ln());
    products.sum::<f64>() / offsets.iter().map(|x| x * x).sum::<f64>()
}
