//! Users' bots, as real processes and real modules.

mod abandon;
mod batches;
mod building;
mod check_bot;
mod cluster;
mod fairness;
mod misbehaviour;
mod runs;
mod support;
mod versions;
mod warden;
mod wasm;
mod worst_games;
