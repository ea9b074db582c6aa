//! The strategies' vector forms. Each can `open` a ring, and `plan` its moves in a row.

mod alternating;
mod greedy;
mod lookahead;
mod pass;
mod random;
mod table;

pub(super) use random::{add_noise, add_noise_to_opening};
pub(super) use table::{opening_loss, opening_sums, plan_both_minimax};

use super::block::Block;
use super::lanes::{LaneBits, Lanes, Line};
use crate::Seat;
use crate::strategies::{Expects, Form};
use fearless_simd::prelude::*;

#[derive(Clone, Copy)]
pub(super) struct Player {
    pub form: Form,
    /// The chance that a random move replaces the form's.
    pub noise: f64,
    pub seat: Seat,
    pub run_seed: u64,
}

/// A row, and the place for one seat's choices in it.
struct Plan<'a> {
    row: &'a [Line],
    /// The seat moves at this step, 0 or 1, and at every second one after it.
    first_step: usize,
    choices: &'a mut [LaneBits],
    scratch: &'a mut [Line],
}

impl<'a> Plan<'a> {
    #[inline(always)]
    fn new(block: Block<'a>, first_step: usize) -> Plan<'a> {
        Plan {
            row: &block.cake[block.opened..],
            first_step,
            choices: block.choices,
            scratch: block.scratch,
        }
    }

    /// The seat's steps, but for the game's last, in which either choice takes the same slice.
    #[inline(always)]
    fn steps(&self) -> std::iter::StepBy<std::ops::Range<usize>> {
        (self.first_step..self.row.len().saturating_sub(1)).step_by(2)
    }

    #[inline(always)]
    fn faces_even_arcs(&self) -> bool {
        (self.row.len() + self.first_step).is_multiple_of(2)
    }
}

impl Player {
    #[inline(always)]
    fn plan_in(self, block: Block) -> Plan {
        let first_step = (self.seat.index() + block.opened) % 2;
        Plan::new(block, first_step)
    }

    #[inline(always)]
    pub fn open<S: Simd, V: Lanes<S>>(self, simd: S, block: Block) {
        let Block { cake, scratch, .. } = block;
        let scores = match self.form {
            _ if cake.len() == 1 => cake,
            Form::Random => {
                return random::open::<S, V>(simd, self, block.games, cake.len(), block.opening);
            }
            Form::Dfs => {
                return block
                    .opening
                    .set(alternating::dfs_opening::<S, V>(simd, cake));
            }
            Form::Greedy => cake,
            Form::Parity => alternating::parity_scores::<S, V>(simd, cake, scratch),
            Form::Lookahead(horizon) => lookahead::scores::<S, V>(simd, horizon, cake, scratch),
            Form::Table(Expects::Helper) => {
                table::scores::<S, V, table::Helper>(simd, cake, scratch)
            }
            Form::Table(Expects::Adversary) => {
                table::scores::<S, V, table::Adversary>(simd, cake, scratch)
            }
            Form::Table(Expects::Greedy) => {
                table::scores::<S, V, table::Greedy>(simd, cake, scratch)
            }
        };
        block.opening.set(first_best::<S, V>(simd, scores).0);
    }

    #[inline(always)]
    pub fn plan<S: Simd, V: Lanes<S>>(self, simd: S, block: Block) {
        let (games, opened) = (block.games, block.opened);
        let plan = self.plan_in(block);
        match self.form {
            Form::Greedy => greedy::plan::<S, V>(simd, plan),
            Form::Dfs => alternating::plan_dfs::<S, V>(simd, plan),
            Form::Parity => alternating::plan_parity::<S, V>(simd, plan),
            Form::Random => random::plan::<S, V>(simd, self, games, opened, plan),
            Form::Lookahead(horizon) => lookahead::plan::<S, V>(simd, horizon, plan),
            Form::Table(Expects::Helper) => table::plan::<S, V, table::Helper, false>(simd, plan),
            Form::Table(Expects::Adversary) => {
                table::plan::<S, V, table::Adversary, false>(simd, plan)
            }
            Form::Table(Expects::Greedy) => table::plan::<S, V, table::Greedy, false>(simd, plan),
        }
    }
}

/// In each lane, the first index of the greatest score, and that score.
#[inline(always)]
fn first_best<S: Simd, V: Lanes<S>>(simd: S, scores: &[Line]) -> (V, V) {
    let (mut index, mut choice, mut best) =
        (V::all(simd, 0), V::all(simd, 0), V::all(simd, V::LOWEST));
    for score in scores {
        let score = V::load(simd, score);
        choice = score.simd_gt(best).select(index, choice);
        best = best.max(score);
        index += V::all(simd, 1);
    }
    (choice, best)
}

/// Lays a ring out twice in `scratch`, so that no arc wraps. The rest of `scratch` comes second.
#[inline(always)]
fn doubled<'a>(cake: &[Line], scratch: &'a mut [Line]) -> (&'a [Line], &'a mut [Line]) {
    let (twice, rest) = scratch.split_at_mut(2 * cake.len());
    twice[..cake.len()].copy_from_slice(cake);
    twice[cake.len()..].copy_from_slice(cake);
    (twice, rest)
}
