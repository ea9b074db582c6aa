//! A large WebAssembly module on a worker that has it already, against local threads.

use super::{Result, submit};
use crate::table;
use crate::timed_run::median_round;
use cake_tests::{Broker, Sandbox, repo_root};

const MODULE_BYTES: usize = 4 << 20;
const FLAGS: &str = "--first large.wasm --second greedy --games 20000";

pub fn on_a_cluster() -> Result<()> {
    table::heading(
        "`minimax.wasm` padded to 4 MiB, against `greedy`: 20,000 games on two threads",
        &["played on", "time", "ratio"],
    );
    let sandbox = Sandbox::new();
    let module = std::fs::read(repo_root().join("examples/bots/minimax.wasm"))?;
    sandbox.write("large.wasm", padded(module));
    let broker = Broker::start();
    let worker = sandbox.worker(&broker.url(), &["--threads", "2"]);
    worker.wait_for_log("ready for jobs");
    let flags = [
        "--threads 2".to_owned(),
        format!("--broker {}", broker.url()),
    ];
    let run = |place: &String| submit(&sandbox, &format!("{FLAGS} {place}"));
    let [local, remote] = flags.each_ref().map(|place| run(place).1["digest"].clone());
    if !local.is_string() || local != remote {
        return Err("the worker played different games".into());
    }
    let times = median_round(
        (0..7)
            .map(|_| flags.each_ref().map(|place| run(place).0))
            .collect(),
    );
    for (place, time) in ["local threads", "a worker with a warm cache"]
        .into_iter()
        .zip(times)
    {
        table::row(&[
            place.to_owned(),
            format!("{time:.2} s"),
            format!("{:.2}×", time / times[0]),
        ]);
    }
    Ok(())
}

/// Adds a custom section with an empty name, whose size takes four bytes of LEB128.
fn padded(mut module: Vec<u8>) -> Vec<u8> {
    let size = MODULE_BYTES - module.len() - 5;
    module.push(0);
    module
        .extend((0..4).map(|place| (size >> (7 * place)) as u8 & 0x7f | u8::from(place < 3) << 7));
    module.resize(MODULE_BYTES, 0);
    module
}
