//! Users' bots, as real processes and real modules.

mod check_bot;
mod cluster;
mod misbehaviour;
mod runs;
mod support;
mod wasm;
