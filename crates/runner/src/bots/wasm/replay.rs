//! Measures a module on recorded games. Making its instance for a game is not counted.

use super::{Sandbox, WasmBot, fuel};
use crate::bots::contestant::Contestant;
use crate::bots::cost::{Measurable, Question, ReplayRequest};
use crate::bots::limits::GAME_FUEL;
use crate::measure::{RecordedGame, Stopwatch};
use cake_game::Referee;
use std::time::{Duration, Instant};

const WORD_BYTES: usize = 8;

impl WasmBot {
    /// Has a new instance make the seat's moves, and calls `after_move` after each.
    fn replay(
        &self,
        sandbox: &mut Sandbox,
        request: &ReplayRequest,
        game: &RecordedGame,
        mut after_move: impl FnMut(),
    ) -> Option<()> {
        let mut referee = Referee::new(&game.cake, game.game.rules);
        let mut is_new = true;
        for &slice in &game.game.moves {
            let position = referee.position();
            if position.turn() == request.seat {
                (self.ask(sandbox, &position, std::mem::take(&mut is_new))).ok()?;
                after_move();
            }
            referee.take(slice).ok()?;
        }
        Some(())
    }

    fn instance_for(&mut self, request: &ReplayRequest, game: &RecordedGame) -> Option<Sandbox> {
        self.seed = request.seed(game);
        self.instantiate().ok()
    }

    /// Gives the time of each move.
    fn time_moves(&mut self, request: &ReplayRequest, game: &RecordedGame) -> Option<Vec<u64>> {
        let mut sandbox = self.instance_for(request, game)?;
        let mut times = Vec::with_capacity(game.cake.len());
        let mut stopwatch = Stopwatch::start();
        self.replay(&mut sandbox, request, game, || times.push(stopwatch.lap()))?;
        Some(times)
    }

    /// Gives the time of a whole game of quick moves. The referee and the handing out of fuel would
    /// add a third to the quickest, so both are done before the clock starts.
    fn time_game(&mut self, request: &ReplayRequest, game: &RecordedGame) -> Option<u64> {
        let mut sandbox = self.instance_for(request, game)?;
        let mut referee = Referee::new(&game.cake, game.game.rules);
        let opening = referee.clone();
        let mut arcs = Vec::new();
        for &slice in &game.game.moves {
            let position = referee.position();
            if position.turn() == request.seat {
                arcs.push((position.left() as i32, position.remaining() as i32));
            }
            referee.take(slice).ok()?;
        }
        let fuel = fuel::PORTION * (1 + arcs.len() as u64);
        sandbox.store.set_fuel(fuel.min(GAME_FUEL)).ok()?;
        let mut stopwatch = Stopwatch::start();
        self.write_cake(&mut sandbox, &opening.position()).ok()?;
        for &arc in &arcs {
            sandbox.choose.call(&mut sandbox.store, arc).ok()?;
        }
        Some(stopwatch.lap())
    }

    /// Linear memory grows by 64 KiB, and a table is often declared for the largest cake. So only
    /// the words that the game has changed are counted, without those of the cake itself.
    fn changed_bytes(&mut self, request: &ReplayRequest, game: &RecordedGame) -> Option<u64> {
        let mut sandbox = self.instance_for(request, game)?;
        let before = words_of(&sandbox).to_vec();
        self.replay(&mut sandbox, request, game, || {})?;
        // Memory that it adds begins as zeros.
        let before = before.iter().chain(std::iter::repeat(&[0; WORD_BYTES]));
        let pairs = words_of(&sandbox).iter().zip(before);
        let changed = pairs.filter(|(after, before)| after != before).count();
        let of_the_cake = game.cake.iter().filter(|&&value| value != 0).count();
        Some((changed.saturating_sub(of_the_cake) * WORD_BYTES) as u64)
    }
}

fn words_of(sandbox: &Sandbox) -> &[[u8; WORD_BYTES]] {
    sandbox.memory.data(&sandbox.store).as_chunks().0
}

/// A module has no process to stop, so its fuel bounds it in place of a deadline.
impl Measurable for WasmBot {
    fn figures(&mut self, request: &ReplayRequest, _deadline: Instant) -> Option<Vec<u64>> {
        let Question::Time { lead, stretch } = request.question else {
            return Some(vec![self.changed_bytes(request, request.games.first()?)?]);
        };
        let mut times = Vec::new();
        for (place, game) in request.games.iter().enumerate() {
            let stretches = match stretch {
                1 => self.time_moves(request, game)?,
                _ => vec![self.time_game(request, game)?],
            };
            if place >= lead {
                times.extend(stretches);
            }
        }
        let slowest = times.iter().copied().max().unwrap_or(0);
        Some(vec![times.iter().sum(), slowest])
    }

    fn contestant(&mut self) -> Option<&mut dyn Contestant> {
        Some(self)
    }

    fn forget(&mut self) {
        self.sandbox = None;
    }

    fn can_weigh(&self, _game: Duration) -> bool {
        true
    }
}
