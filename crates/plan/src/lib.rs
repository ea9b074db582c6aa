//! What a run is to play: requests, grids, plans, users' files, players and statistics.

pub mod check;
mod demand;
pub mod estimate;
#[cfg(test)]
mod fuzz;
pub mod grid;
pub mod input;
pub mod plan;
pub mod players;
pub mod stats;
mod stop;
pub mod text;
pub mod tuner;

pub use demand::Demand;
pub use stop::StopToken;
