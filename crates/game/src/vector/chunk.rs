//! Plays a chunk: as many blocks as fit in the cache. All finish one phase before the next begins.

use super::batch::{Batch, Outcomes, Phase};
use super::block::Block;
use super::kernels::{self, Player};
use super::lanes::{LaneBits, Lanes, Line, triangle};
use super::path::Path;
use super::{load, regret, walk};
use crate::strategies::Form;
use crate::{InputError, Rules, Seat, Shape, Turns};
use fearless_simd::Simd;
use std::ops::Range;

/// Stays in a second-level cache, yet makes a phase far longer than a clock read.
const CHUNK_BYTES: usize = 512 << 10;
const MAX_BLOCKS: usize = 256;

fn choices_per_block(slices: usize) -> usize {
    triangle(slices) + walk::OVERREAD
}

pub(super) fn blocks_at_once(slices: usize) -> usize {
    let bytes = slices * size_of::<Line>() + choices_per_block(slices) * size_of::<LaneBits>();
    (CHUNK_BYTES / bytes).clamp(1, MAX_BLOCKS)
}

#[derive(Default)]
struct Buffers {
    slices: usize,
    rules: Rules,
    opened: usize,
    games: Vec<u64>,
    cakes: Vec<Line>,
    openings: Vec<Line>,
    choices: Vec<LaneBits>,
    scratch: Vec<Line>,
}

impl Buffers {
    fn prepare(&mut self, batch: &Batch, part: Range<usize>, lanes: usize) {
        let (blocks, slices) = (part.len().div_ceil(lanes), batch.slices());
        self.slices = slices;
        self.rules = batch.rules();
        self.opened = usize::from(self.rules.shape == Shape::Ring);
        self.games.clear();
        match batch {
            Batch::Generated(_, games) => self.games.extend(part.map(|at| games.start + at as u64)),
            Batch::Listed(_, games) => self.games.extend(games[part].iter().map(|(game, _)| game)),
        }
        self.games.resize(blocks * lanes, 0);
        self.cakes.resize(blocks * slices, Line::ZERO);
        self.openings.resize(blocks, Line::ZERO);
        self.choices.resize(blocks * choices_per_block(slices), 0);
        self.scratch.resize(4 * slices + 4, Line::ZERO);
    }

    /// Runs `kernel`, compiled for `simd`, on each block and its index.
    #[inline(always)]
    fn each_block<S: Simd>(&mut self, simd: S, mut kernel: impl FnMut(usize, Block)) {
        let (slices, choices) = (self.slices, choices_per_block(self.slices));
        let lanes = self.games.len() / self.openings.len();
        simd.vectorize(
            #[inline(always)]
            || {
                for (index, opening) in self.openings.iter_mut().enumerate() {
                    let block = Block {
                        games: &self.games[index * lanes..][..lanes],
                        cake: &mut self.cakes[index * slices..][..slices],
                        opened: self.opened,
                        turns: self.rules.turns,
                        opening,
                        choices: &mut self.choices[index * choices..][..choices],
                        scratch: &mut self.scratch,
                    };
                    kernel(index, block);
                }
            },
        );
    }
}

pub(super) struct Chunk {
    players: [Player; 2],
    seed: u64,
    pub regret: bool,
    buffers: Buffers,
    pub outcomes: Outcomes,
    /// Each game's moves in turn, if they are wanted.
    pub moves: Option<Vec<usize>>,
}

impl Chunk {
    pub fn new(players: [Player; 2], seed: u64, regret: bool) -> Chunk {
        Chunk {
            players,
            moves: None,
            seed,
            regret,
            buffers: Buffers::default(),
            outcomes: Outcomes::default(),
        }
    }

    pub fn check_turns(&self, turns: Turns) -> Result<(), InputError> {
        if !turns.alternate()
            && self
                .players
                .iter()
                .any(|player| player.form == Form::Parity)
        {
            return Err(InputError(format!(
                "`parity` cannot play with the turns {turns}"
            )));
        }
        Ok(())
    }

    pub fn play<S: Simd, V: Lanes<S>>(
        &mut self,
        simd: S,
        batch: &Batch,
        on_phase: &mut dyn FnMut(Phase),
    ) {
        let (games, at_once) = (batch.games(), blocks_at_once(batch.slices()) * V::LEN);
        self.outcomes
            .totals
            .resize(games.next_multiple_of(V::LEN), [0; 2]);
        self.outcomes.head_starts.clear();
        self.outcomes.regrets.clear();
        self.moves.iter_mut().for_each(Vec::clear);
        for first in (0..games).step_by(at_once) {
            self.buffers
                .prepare(batch, first..games.min(first + at_once), V::LEN);
            self.load::<S, V>(simd, batch, first);
            on_phase(Phase::Referee);
            self.decide::<S, V>(simd, on_phase);
            self.score::<S, V>(simd, first, on_phase);
        }
        self.outcomes.totals.truncate(games);
        self.outcomes.head_starts.truncate(games);
        self.outcomes.regrets.truncate(games);
        if let Some(moves) = &mut self.moves {
            moves.truncate(games * batch.slices());
        }
    }

    fn load<S: Simd, V: Lanes<S>>(&mut self, simd: S, batch: &Batch, first: usize) {
        let mut loader = load::CakeLoader::new(batch, self.seed);
        self.buffers.each_block(
            simd,
            #[inline(always)]
            |index, block| {
                loader.load::<S, V>(simd, first + index * V::LEN, block.games, block.cake)
            },
        );
        let rules = batch.rules();
        if rules.is_fair() {
            let head_starts = &mut self.outcomes.head_starts;
            self.buffers.each_block(
                simd,
                #[inline(always)]
                |_, block| {
                    let margins: V =
                        kernels::perfect_margin(simd, block.cake, rules, block.scratch);
                    head_starts.extend((0..V::LEN).map(|lane| margins.lane(lane)));
                },
            );
        }
    }

    fn decide<S: Simd, V: Lanes<S>>(&mut self, simd: S, on_phase: &mut dyn FnMut(Phase)) {
        let buffers = &mut self.buffers;
        let players = self.players.map(|player| Player {
            form: player.form.for_size(buffers.slices),
            ..player
        });
        if buffers.opened == 1 {
            buffers.each_block(
                simd,
                #[inline(always)]
                |_, block| players[0].open::<S, V>(simd, block),
            );
            if players[0].noise > 0.0 {
                buffers.each_block(
                    simd,
                    #[inline(always)]
                    |_, block| kernels::add_noise_to_opening::<S, V>(simd, players[0], block),
                );
            }
            on_phase(Phase::Seat(Seat::First));
            buffers.each_block(
                simd,
                #[inline(always)]
                |_, block| walk::rotate_to_opening::<S, V>(simd, block),
            );
            on_phase(Phase::Referee);
        }
        let share_a_table = players.iter().all(|player| player.form == Form::MINIMAX);
        if share_a_table {
            buffers.each_block(
                simd,
                #[inline(always)]
                |_, block| kernels::plan_both_minimax::<S, V>(simd, block),
            );
            on_phase(Phase::BothSeats);
        }
        for player in players {
            if !share_a_table {
                buffers.each_block(
                    simd,
                    #[inline(always)]
                    |_, block| player.plan::<S, V>(simd, block),
                );
            }
            if player.noise > 0.0 {
                buffers.each_block(
                    simd,
                    #[inline(always)]
                    |_, block| kernels::add_noise::<S, V>(simd, player, block),
                );
            }
            if !share_a_table || player.noise > 0.0 {
                on_phase(Phase::Seat(player.seat));
            }
        }
    }

    fn score<S: Simd, V: Lanes<S>>(
        &mut self,
        simd: S,
        first: usize,
        on_phase: &mut dyn FnMut(Phase),
    ) {
        let Outcomes {
            totals, regrets, ..
        } = &mut self.outcomes;
        let goal = self.buffers.rules.goal;
        let mut owned = Vec::new();
        self.buffers.each_block(
            simd,
            #[inline(always)]
            |index, block| {
                walk::score::<S, V>(
                    simd,
                    block,
                    goal,
                    &mut owned,
                    &mut totals[first + index * V::LEN..],
                )
            },
        );
        let mut path = Path::default();
        if let Some(moves) = &mut self.moves {
            self.buffers.each_block(
                simd,
                #[inline(always)]
                |_, block| path.list_moves(block, moves),
            );
        }
        on_phase(Phase::Referee);
        if self.regret {
            self.buffers.each_block(
                simd,
                #[inline(always)]
                |_, block| {
                    block.turns.specialised(
                        #[inline(always)]
                        |turns| regret::measure::<S, V>(simd, block, turns, &mut path, regrets),
                    )
                },
            );
            on_phase(Phase::Regret);
        }
    }
}
