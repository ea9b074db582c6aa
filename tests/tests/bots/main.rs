//! Users' bots, as real processes and real modules.

mod abandon;
mod batches;
mod building;
mod check_bot;
mod choose;
mod cluster;
mod commands;
mod costs;
mod fairness;
mod misbehaviour;
mod naming;
mod rerun;
mod rules;
mod runs;
mod support;
mod warden;
mod wasm;
mod worst_games;
