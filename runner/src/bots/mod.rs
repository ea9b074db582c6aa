//! Users' own players: programs from this process's bots file, and WebAssembly modules from jobs.

mod arena;
mod contestant;
mod file;
mod identity;
mod limits;
mod players;
mod process;
mod recorder;
mod registry;
mod skipping;
mod streaks;
mod wasm;

pub use arena::Arena;
pub use contestant::{BotError, Contestant, Fault, Forfeit, play_game};
pub use players::{contestant, try_start};
pub use registry::{BotRegistry, RegistryError, wasm_player};
