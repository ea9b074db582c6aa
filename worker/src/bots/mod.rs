//! Users' own players: programs from this process's bots file, and WebAssembly modules from jobs.

mod arena;
mod contestant;
mod file;
mod identity;
mod limits;
mod process;
mod scorecard;
mod seated;
mod shelf;
mod skipping;
mod wasm;

pub use arena::Arena;
pub use contestant::{BotError, Contestant, Fault, Forfeit, contestant, play_game, try_start};
pub use shelf::{Shelf, ShelfError, wasm_player};
