//! The bare loop of a WebAssembly module, on the interpreter that plays modules.

use super::time::Game;
use crate::Result;
use cake_runner::measure::Stopwatch;
use wasmi::{Config, Engine, Instance, Module, Store};

const SECONDS: f64 = 0.25;

/// Gives the CPU seconds of each pass over the games. One instance plays them all.
pub fn passes(bytes: &[u8], games: &[Game]) -> Result<Vec<f64>> {
    let engine = Engine::new(Config::default().consume_fuel(true));
    let mut store = Store::new(&engine, ());
    store.set_fuel(u64::MAX)?;
    let instance = Instance::new(&mut store, &Module::new(&engine, bytes)?, &[])?;
    let memory = (instance.get_memory(&store, "memory")).ok_or("the module has no memory")?;
    let begin = instance.get_typed_func::<(i32, i32, i64), i32>(&store, "begin")?;
    let choose = instance.get_typed_func::<(i32, i32), i32>(&store, "choose")?;
    let bytes_of = |game: &Game| Vec::from_iter(game.cake.iter().flat_map(|it| it.to_le_bytes()));
    let cakes = Vec::from_iter(games.iter().map(bytes_of));
    let mut passes = Vec::new();
    while passes.iter().sum::<f64>() < SECONDS {
        let mut stopwatch = Stopwatch::start();
        for (game, cake) in games.iter().zip(&cakes) {
            let slices = game.cake.len() as i32;
            let address = begin.call(&mut store, (slices, 1, 0))?;
            memory.write(&mut store, address as usize, cake)?;
            for (turn, [left, _]) in (0..).zip(&game.ends) {
                choose.call(&mut store, (*left as i32, slices - 2 * turn))?;
            }
        }
        passes.push(stopwatch.lap() as f64 / 1e9);
    }
    Ok(passes)
}
