//! The commands. Each file has a command's flags, and a function that carries it out.

pub mod backup;
pub mod check_bot;
pub mod duel;
pub mod export;
mod following;
pub mod league;
pub mod manage;
pub mod new_bot;
pub mod play;
pub mod replay;
pub mod report;
pub mod resume;
pub mod serve;
pub mod solve;
mod starting;
pub mod strategies;
pub mod submit;
pub mod token;
pub mod tune;
pub mod verify;
pub mod worst;
