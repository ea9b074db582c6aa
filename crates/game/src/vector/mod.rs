//! The vector engine: one game in each SIMD lane, and the same games as the plain engine's.
//!
//! A *block* is the games of one 64-byte vector: 32, 16 or 8, by the width that their sums need.
//! After the opening, each lane's ring is rotated so that what is left is a row. Each seat then
//! writes down, as one bit a lane, what it would do in every arc of that row where it is to move.
//! The referee follows those bits. No step depends on which lane is where, so nothing gathers
//! or branches.
//!
//! When the smaller sum wins, the cakes are negated as they are loaded, so no kernel knows the goal.

mod batch;
mod block;
mod chunk;
mod form;
mod kernels;
mod lanes;
mod load;
mod path;
mod regret;
mod rounded;
pub(crate) mod tables;
mod walk;
mod words;

pub use batch::{Batch, Outcomes, Phase};
pub(crate) use form::MAX_SLICES;
pub use form::{estimated_vector_nanos, has_vector_form};

use crate::{Engine, InputError, Seat, Spec};
use chunk::Chunk;
use fearless_simd::{Level, Simd, i16x32, i32x16, i64x8};
use kernels::Player;

/// Plays one pair of strategies, and keeps its buffers from batch to batch.
pub struct VectorEngine {
    engine: Engine,
    chunk: Chunk,
}

impl VectorEngine {
    /// `seed` is the run's: cakes and seats' seeds derive from it.
    pub fn new(
        engine: Engine,
        players: [&Spec; 2],
        seed: u64,
        regret: bool,
    ) -> Result<Self, InputError> {
        let engine = engine.resolve()?;
        if engine == Engine::Plain {
            return Err(InputError("the plain engine has no vectors".to_owned()));
        }
        let [first, second] = Seat::BOTH.map(|seat| {
            let spec = players[seat.index()];
            let missing = || InputError(format!("'{spec}' has no vector form"));
            Ok(Player {
                form: spec.form().ok_or_else(missing)?,
                noise: spec.recipe.noise,
                seat,
                run_seed: seed,
            })
        });
        Ok(VectorEngine {
            engine,
            chunk: Chunk::new([first?, second?], seed, regret),
        })
    }

    /// Makes it keep the moves of each batch that it plays.
    pub fn with_moves(mut self) -> Self {
        self.chunk.moves = Some(Vec::new());
        self
    }

    /// The last batch's games in its order, with a move for each slice. Empty unless they are
    /// [kept](Self::with_moves).
    pub fn moves(&self) -> &[usize] {
        self.chunk.moves.as_deref().unwrap_or_default()
    }

    /// A size of batch that leaves no lane empty and makes each phase long enough to time.
    pub fn games_at_once(slices: usize) -> usize {
        chunk::blocks_at_once(slices) * lanes::MOST_LANES
    }

    /// Plays a batch, calling `on_phase` as each phase ends.
    pub fn play(
        &mut self,
        batch: &Batch,
        on_phase: &mut dyn FnMut(Phase),
    ) -> Result<&Outcomes, InputError> {
        self.play_within(batch, batch.weight(), on_phase)
    }

    /// No cake's values, taken as positive, add up to more than `weight`.
    pub(crate) fn play_within(
        &mut self,
        batch: &Batch,
        weight: i64,
        on_phase: &mut dyn FnMut(Phase),
    ) -> Result<&Outcomes, InputError> {
        batch.check()?;
        self.chunk.check_turns(batch.rules().turns)?;
        let (chunk, level) = (&mut self.chunk, Level::new());
        #[cfg(target_arch = "x86_64")]
        match (
            self.engine,
            level.as_avx512(),
            level.as_avx2(),
            level.as_sse2(),
        ) {
            (Engine::Avx512, Some(simd), _, _) => {
                play_in_lanes(simd, chunk, batch, weight, on_phase)
            }
            (Engine::Avx2, _, Some(simd), _) => play_in_lanes(simd, chunk, batch, weight, on_phase),
            (_, _, _, Some(simd)) => play_in_lanes(simd, chunk, batch, weight, on_phase),
            _ => return Err(InputError("this CPU has no vectors".to_owned())),
        }
        #[cfg(not(target_arch = "x86_64"))]
        fearless_simd::dispatch!(level, simd => play_in_lanes(simd, chunk, batch, weight, on_phase));
        Ok(&self.chunk.outcomes)
    }

    /// The engine in use, which is never `Auto`.
    pub fn engine(&self) -> Engine {
        self.engine
    }
}

/// Takes the narrowest lanes in which nothing can overflow.
fn play_in_lanes<S: Simd>(
    simd: S,
    chunk: &mut Chunk,
    batch: &Batch,
    weight: i64,
    on_phase: &mut dyn FnMut(Phase),
) {
    // A kernel's numbers are sums of distinct slices, with either sign; a loss is the gap between two.
    let largest = weight * if chunk.regret { 2 } else { 1 };
    if i16::try_from(largest).is_ok() {
        chunk.play::<S, i16x32<S>>(simd, batch, on_phase);
    } else if i32::try_from(largest).is_ok() {
        chunk.play::<S, i32x16<S>>(simd, batch, on_phase);
    } else {
        chunk.play::<S, i64x8<S>>(simd, batch, on_phase);
    }
}
