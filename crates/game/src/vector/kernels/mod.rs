//! The strategies' vector forms. Each can `open` a ring, and `plan` its moves in a row.

mod alternating;
mod any_order;
mod greedy;
mod lookahead;
mod pass;
mod random;
mod table;

pub(super) use lookahead::options;
pub(super) use random::{add_noise, add_noise_to_opening};
pub(super) use table::{opening_loss, opening_margins, perfect_margin, plan_both_minimax};

use super::block::Block;
use super::lanes::{LaneBits, Lanes, Line};
use crate::strategies::{Expects, Form};
use crate::{Seat, Turns};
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
    seat: Seat,
    turns: Turns,
    /// The moves of the game that go before the row's step 0.
    opened: usize,
    /// The seat's first step. With alternate turns, it is 0 or 1.
    first_step: usize,
    choices: &'a mut [LaneBits],
    scratch: &'a mut [Line],
}

impl<'a> Plan<'a> {
    #[inline(always)]
    fn new(block: Block<'a>, seat: Seat) -> Plan<'a> {
        Plan {
            row: &block.cake[block.opened..],
            seat,
            turns: block.turns,
            opened: block.opened,
            first_step: block.turns.next(seat, block.opened) - block.opened,
            choices: block.choices,
            scratch: block.scratch,
        }
    }

    /// The seat's steps, but for the game's last, in which either choice takes the same slice.
    #[inline(always)]
    fn steps(&self) -> impl Iterator<Item = usize> + use<> {
        let Plan {
            seat,
            turns,
            opened,
            ..
        } = *self;
        let last = self.row.len().saturating_sub(1);
        let next = move |step: &usize| {
            Some(match turns.alternate() {
                true => step + 2,
                false => turns.next(seat, opened + step + 1) - opened,
            })
        };
        std::iter::successors(Some(self.first_step), next).take_while(move |&step| step < last)
    }

    /// The same as [`Self::steps`] and quicker, for a kernel that needs alternate turns.
    #[inline(always)]
    fn alternate_steps(&self) -> std::iter::StepBy<std::ops::Range<usize>> {
        (self.first_step..self.row.len().saturating_sub(1)).step_by(2)
    }

    #[inline(always)]
    fn moves_at(&self, step: usize) -> bool {
        self.turns.seat(self.opened + step) == self.seat
    }

    #[inline(always)]
    fn faces_even_arcs(&self) -> bool {
        (self.row.len() + self.first_step).is_multiple_of(2)
    }
}

impl Player {
    #[inline(always)]
    pub fn open<S: Simd, V: Lanes<S>>(self, simd: S, block: Block) {
        let Block {
            cake,
            turns,
            scratch,
            ..
        } = block;
        let scores = match self.form {
            _ if cake.len() == 1 => cake,
            Form::Random => {
                return random::open::<S, V>(simd, self, block.games, cake.len(), block.opening);
            }
            Form::Dfs => {
                return block.opening.set(match turns.alternate() {
                    true => alternating::dfs_opening::<S, V>(simd, cake),
                    false => any_order::dfs_opening::<S, V>(simd, cake, turns, scratch),
                });
            }
            Form::Greedy => cake,
            Form::Parity => alternating::parity_scores::<S, V>(simd, cake, scratch),
            Form::Lookahead(horizon) => turns.specialised(
                #[inline(always)]
                |turns| lookahead::scores::<S, V>(simd, horizon, cake, turns, scratch),
            ),
            Form::Table(Expects::Helper) => {
                table::scores::<S, V, table::Helper>(simd, cake, turns, scratch)
            }
            Form::Table(Expects::Adversary) => {
                table::scores::<S, V, table::Adversary>(simd, cake, turns, scratch)
            }
            Form::Table(Expects::Greedy) => {
                table::scores::<S, V, table::Greedy>(simd, cake, turns, scratch)
            }
        };
        block.opening.set(first_best::<S, V>(simd, scores).0);
    }

    #[inline(always)]
    pub fn plan<S: Simd, V: Lanes<S>>(self, simd: S, block: Block) {
        let (games, opened) = (block.games, block.opened);
        let plan = Plan::new(block, self.seat);
        match self.form {
            Form::Greedy if plan.turns.alternate() => greedy::plan::<S, V>(simd, plan),
            Form::Greedy => any_order::plan_greedy::<S, V>(simd, plan),
            Form::Dfs if plan.turns.alternate() => alternating::plan_dfs::<S, V>(simd, plan),
            Form::Dfs => any_order::plan_dfs::<S, V>(simd, plan),
            Form::Parity => alternating::plan_parity::<S, V>(simd, plan),
            Form::Random => random::plan::<S, V>(simd, self, games, opened, plan),
            Form::Lookahead(horizon) => plan.turns.specialised(
                #[inline(always)]
                |turns| lookahead::plan::<S, V>(simd, horizon, Plan { turns, ..plan }),
            ),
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
