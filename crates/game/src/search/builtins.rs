//! Evaluates cakes for two built-in strategies.

use super::{Evaluate, Measure, SEEDS, Search};
use crate::vector::Batch;
use crate::{
    Engine, GameRegret, InputError, Seat, Spec, Strategy, VectorEngine, has_vector_form, play,
    seat_seed,
};

/// Of the cakes of one call, cake `i` is played as the games from `i` times the count of seeds.
pub struct Builtins<'a> {
    search: Search,
    run_seed: u64,
    seeds: usize,
    vector: Option<VectorEngine>,
    plain: [Box<dyn Strategy>; 2],
    should_stop: &'a dyn Fn() -> bool,
}

impl<'a> Builtins<'a> {
    /// `players` are the first and the second. `build` makes one for the plain engine.
    pub fn new(
        search: Search,
        players: [&Spec; 2],
        engine: Engine,
        run_seed: u64,
        build: impl Fn(&Spec) -> Box<dyn Strategy>,
        should_stop: &'a dyn Fn() -> bool,
    ) -> Result<Self, InputError> {
        let (slices, regret) = (search.slices, search.by == Measure::Regret);
        let [first, second] = players.map(|spec| spec.checked(search.rules, slices));
        let players = [&first?, &second?];
        let is_vector = engine != Engine::Plain && has_vector_form(players[0], players[1], slices);
        let is_random = players.iter().any(|spec| !spec.is_deterministic());
        let vector = is_vector.then(|| VectorEngine::new(engine, players, run_seed, regret));
        Ok(Builtins {
            search,
            run_seed,
            seeds: if is_random { SEEDS } else { 1 },
            vector: vector.transpose()?,
            plain: players.map(build),
            should_stop,
        })
    }

    pub fn engine(&self) -> Engine {
        (self.vector.as_ref()).map_or(Engine::Plain, VectorEngine::engine)
    }

    pub fn is_random(&self) -> bool {
        self.seeds > 1
    }

    fn play_plain(&mut self, game: u64, cake: &[i64]) -> [i64; 2] {
        let Search {
            rules, seat, by, ..
        } = self.search;
        let [first, second] = &mut self.plain;
        let seeds = Seat::BOTH.map(|seat| seat_seed(self.run_seed, game, seat));
        let Ok(played) = play(cake, rules, [first.as_mut(), second.as_mut()], seeds) else {
            return [0, 0];
        };
        let regret = (by == Measure::Regret).then(|| GameRegret::of(cake, rules, &played.moves));
        let lost = regret.map_or(0, |regret| regret.lost[seat.index()]);
        by.fraction(seat, played.rules, played.totals, lost)
    }
}

impl Evaluate for Builtins<'_> {
    fn evaluate(&mut self, cakes: &[i64], values: &mut [f64]) {
        let (search, seeds) = (self.search, self.seeds);
        let cakes = cakes.chunks_exact(search.slices);
        let games: Vec<(u64, &[i64])> = match seeds {
            1 => (0..).zip(cakes).collect(),
            _ => (0..).zip(cakes.flat_map(|cake| [cake; SEEDS])).collect(),
        };
        let weight = search.range[0].abs().max(search.range[1].abs()) * search.slices as i64;
        let batch = Batch::Listed(search.rules, &games);
        let outcomes = (self.vector.as_mut())
            .and_then(|engine| engine.play_within(&batch, weight, &mut |_| ()).ok());
        let Some(outcomes) = outcomes else {
            let play = |at: usize| self.play_plain(games[at].0, games[at].1);
            return average(values, seeds, play);
        };
        average(values, seeds, |at| {
            let regret = outcomes.regrets.get(at);
            let lost = regret.map_or(0, |regret| regret.lost[search.seat.index()]);
            let rules = outcomes.rules_of(at, search.rules);
            search
                .by
                .fraction(search.seat, rules, outcomes.totals[at], lost)
        });
    }

    fn can_go_on(&self) -> bool {
        !(self.should_stop)()
    }
}

#[inline]
fn average(values: &mut [f64], seeds: usize, mut fraction: impl FnMut(usize) -> [i64; 2]) {
    for (cake, value) in values.iter_mut().enumerate() {
        let first = fraction(cake * seeds);
        let others = (cake * seeds + 1..(cake + 1) * seeds).map(&mut fraction);
        *value = Measure::value(others.fold(first, Measure::add));
    }
}
