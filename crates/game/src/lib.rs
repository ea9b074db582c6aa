//! The cake game: rules, seeded cakes, strategies, plain and vector engines, and an exact solver.
//!
//! Two players take turns at a ring of numbered slices. The first takes any slice; from then on
//! each takes one of the two beside the gap. The larger sum wins. [`Rules`] can change the
//! goal and the order of turns, and give a head start.
//!
//! Start with [`Position`] and [`Referee`] for a game, and with [`Strategy`] for the players.
//!
//! ```
//! use cake_game::{Shape, Spec, play, solve};
//!
//! let cake = [2, 8, 1, 10, 9];
//! let mut first = "minimax".parse::<Spec>()?.build();
//! let mut second = "greedy".parse::<Spec>()?.build();
//! let game = play(&cake, Shape::Ring, [first.as_mut(), second.as_mut()], [0, 0])?;
//! assert!(game.totals[0] >= solve(&cake, Shape::Ring).totals[0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod cakes;
mod engine;
mod error;
pub mod limits;
pub mod many;
mod position;
mod referee;
mod rules;
pub mod search;
mod seeds;
mod solver;
mod strategies;
mod strategy;
mod vector;
pub mod wording;

pub use cakes::{CakeKind, Values, check_cake};
pub use engine::Engine;
pub use error::InputError;
pub use position::Position;
pub use referee::{Game, IllegalMove, Referee, play};
pub use rules::{GameRules, Goal, HeadStart, Rules, Seat, Shape, Turns, weight};
pub use seeds::{seat_seed, shuffle};
pub use solver::{GameRegret, Solution, best_move, move_losses, solve};
pub use strategies::{Family, Spec, registry};
pub use strategy::Strategy;
pub use vector::{Batch, Outcomes, Phase, VectorEngine, estimated_vector_nanos, has_vector_form};

/// The example in the page for designers runs as a test.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/designers.md")]
struct DesignersPage;
