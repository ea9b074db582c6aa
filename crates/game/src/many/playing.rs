//! Games between two built-in strategies.

use super::Cakes;
use crate::vector::Batch;
use crate::{
    Engine, InputError, Rules, Seat, Spec, VectorEngine, estimated_vector_nanos, play, seat_seed,
};

/// Two strategies, with what they keep from one array of cakes to the next.
pub struct Pair {
    players: [Spec; 2],
    seed: u64,
    vector: Option<VectorEngine>,
    game_nanos: f64,
}

impl Pair {
    /// The games are those of a run with this seed.
    pub fn new(
        players: [Spec; 2],
        rules: Rules,
        slices: usize,
        seed: u64,
        with_moves: bool,
    ) -> Result<Self, InputError> {
        let [first, second] = players.map(|spec| spec.checked(rules, slices));
        let players = [first?, second?];
        let [first, second] = &players;
        let in_vectors = estimated_vector_nanos(first, second, slices);
        let engine = |_| {
            let engine = VectorEngine::new(Engine::Auto, [first, second], seed, false)?;
            Ok(if with_moves {
                engine.with_moves()
            } else {
                engine
            })
        };
        let plain = first.estimated_nanos(slices) + second.estimated_nanos(slices);
        Ok(Pair {
            vector: in_vectors.map(engine).transpose()?,
            game_nanos: in_vectors.unwrap_or(plain + rules.head_start_nanos(slices)),
            players,
            seed,
        })
    }

    /// The time of one game, by the strategies' cost formulas.
    pub fn game_nanos(&self) -> f64 {
        self.game_nanos
    }

    /// Writes both totals and the margin of each game, and its moves if they were asked for.
    pub fn play(
        &mut self,
        cakes: Cakes,
        totals: &mut [[i64; 2]],
        margins: &mut [i64],
        moves: &mut [i64],
    ) -> Result<(), InputError> {
        if let Some(engine) = &mut self.vector {
            let games = Vec::from_iter(cakes.numbered());
            let batch = Batch::Listed(cakes.rules, &games);
            let outcomes = engine.play_within(&batch, cakes.weight, &mut |_| ())?;
            totals.copy_from_slice(&outcomes.totals);
            for (margin, [first, second]) in margins.iter_mut().zip(&*outcomes.points(cakes.rules))
            {
                *margin = first - second;
            }
            for (place, &slice) in moves.iter_mut().zip(engine.moves()) {
                *place = slice as i64;
            }
            return Ok(());
        }
        let (mut rows, [mut first, mut second]) = (
            moves.chunks_mut(cakes.slices),
            self.players.each_ref().map(Spec::build),
        );
        for (((number, cake), totals), margin) in cakes.numbered().zip(totals).zip(margins) {
            let seeds = Seat::BOTH.map(|seat| seat_seed(self.seed, number, seat));
            let game = play(cake, cakes.rules, [first.as_mut(), second.as_mut()], seeds);
            let game = game.map_err(|illegal| InputError(illegal.to_string()))?;
            *totals = game.totals;
            *margin = game.margin();
            for (place, slice) in rows.next().into_iter().flatten().zip(game.moves) {
                *place = slice as i64;
            }
        }
        Ok(())
    }
}
