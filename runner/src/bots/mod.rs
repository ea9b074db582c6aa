//! Users' own players: programs from this process's bots file, and WebAssembly modules from jobs.

mod arena;
mod contestant;
mod file;
mod identity;
mod limits;
mod process;
mod registry;
mod scorecard;
mod seated;
mod skipping;
mod wasm;

pub use arena::Arena;
pub use contestant::{BotError, Contestant, Fault, Forfeit, contestant, play_game, try_start};
pub use registry::{BotRegistry, RegistryError, wasm_player};
