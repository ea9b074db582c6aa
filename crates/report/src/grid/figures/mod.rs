//! The charts of a grid or a duel.

pub mod duel;
pub mod growth;
pub mod margins;
pub mod paper;
pub mod setting;
pub mod sweep;
