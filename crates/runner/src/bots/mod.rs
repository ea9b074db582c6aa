//! Users' own players: programs from this process's bots file, and WebAssembly modules from jobs.

mod arena;
mod contestant;
pub mod entry;
mod file;
pub mod function;
mod identity;
mod installed;
mod launch;
mod launchers;
#[doc(hidden)]
pub mod limits;
mod lockstep;
pub mod params;
mod players;
mod process;
mod recorder;
mod registry;
pub mod sandbox;
mod skipping;
mod streaks;
mod toolchain;
mod wasm;

pub use arena::Arena;
pub use contestant::{BotError, Contestant, Fault, Forfeit, play_game};
pub use identity::of_module as content_hash;
pub use installed::{Entries, Trust, usable_languages};
pub use players::{contestant, try_start};
#[doc(hidden)]
pub use process::reply;
pub use registry::{BotRegistry, Likeness, RegistryError, wasm_player};
pub use wasm::module_warning;

/// Begins the name of each entry in a league's runs. No other bot's name has a colon.
pub const LEAGUE_PREFIX: &str = "league:";

/// A bot's name where anyone may see its figures. A league's entries count as one, and so do
/// all settings of a bot's parameters.
pub fn public_name(name: &str) -> &str {
    match name.starts_with(LEAGUE_PREFIX) {
        true => "(league)",
        false => params::split(name).0,
    }
}
