//! Stops waiting for a bot that times out game after game.

use super::contestant::{BotError, Contestant, Fault, play_game};
use super::players::Builtin;
use super::process::ProcessBot;
use super::registry::BotRegistry;
use super::streaks::{STREAK, StreakKey};
use super::wasm::WasmBot;
use crate::matchup::CakeSource;
use cake_game::{CakeKind, GameRules, Position, Seat};
use cake_proto::records::Reason;
use std::collections::HashMap;
use std::sync::Arc;

/// The fuel of a WebAssembly bot that timed out in all its trial games is divided by this.
const FUEL_DIVISOR: u64 = 1_000;

/// Whether a WebAssembly bot timed out in all its trial games, by run, bot, seat and kind of cake.
pub type TrialResults = HashMap<String, bool>;

/// Skips games by the bot's streak of timeouts on this worker.
pub struct SkippingProcess {
    pub bot: ProcessBot,
    registry: Arc<BotRegistry>,
    streak: StreakKey,
    game: u64,
    /// The last game in which the bot was killed.
    killed_in: Option<u64>,
}

impl SkippingProcess {
    pub fn new(bot: ProcessBot, registry: Arc<BotRegistry>, streak: StreakKey) -> Self {
        SkippingProcess {
            bot,
            registry,
            streak,
            game: 0,
            killed_in: None,
        }
    }

    /// Whether one of its last games on such cakes timed out.
    pub fn is_on_a_streak(&mut self, slices: usize) -> bool {
        self.streak.size = slices.ilog2();
        self.registry.streaks.lock().contains(&self.streak)
    }
}

impl Contestant for SkippingProcess {
    fn begin(&mut self, cake: &[i64], rules: GameRules, game: u64, seat: Seat) {
        self.streak.size = cake.len().ilog2();
        self.game = game;
        self.bot.begin(cake, rules, game, seat);
    }

    fn choose(&mut self, position: &Position) -> Result<usize, Fault> {
        if position.is_first_turn() && self.registry.streaks.lock().skips(&self.streak) {
            return Err(Fault::forfeit(
                Reason::Skipped,
                format!("had timed out or failed to start in {STREAK} games in a row"),
            ));
        }
        let chosen = self.bot.choose(position);
        let chosen = chosen.map_err(|fault| self.bot.unless_package_is_missing(fault));
        let has_ended = match &chosen {
            Ok(_) => position.is_last_turn(),
            Err(Fault::Forfeit(_)) => true,
            Err(Fault::Killed(_)) => self.killed_in.replace(self.game) == Some(self.game),
            // A game without a result says nothing about the bot.
            Err(Fault::Error(_)) => false,
        };
        if has_ended {
            self.registry.streaks.lock().record(
                &self.streak,
                chosen.as_ref().is_err_and(Fault::is_timeout) || self.bot.has_failed_to_start,
            );
        }
        chosen
    }
}

/// A streak would depend on how games fall into batches. So the bot is tried on trial games that
/// every worker plays alike: the run's first cakes, against `greedy`. If it runs out of fuel in
/// all of them, it gets less fuel in each game but the first, and is skipped where that runs out.
pub struct SkippingWasm {
    pub bot: WasmBot,
    move_fuel: u64,
    seat: Seat,
    run_seed: u64,
    identity: String,
    /// A number of slices, and whether the bot failed all its trials on cakes of that size.
    failed_trials: Option<(usize, bool)>,
    has_reduced_fuel: bool,
}

impl SkippingWasm {
    pub fn new(bot: WasmBot, move_fuel: u64, seat: Seat, run_seed: u64, identity: String) -> Self {
        SkippingWasm {
            bot,
            move_fuel,
            seat,
            run_seed,
            identity,
            failed_trials: None,
            has_reduced_fuel: false,
        }
    }

    /// Call this before each game.
    pub fn run_trials(
        &mut self,
        cakes: &CakeSource,
        slices: usize,
        results: &mut TrialResults,
    ) -> Result<(), BotError> {
        if self.failed_trials.is_some_and(|(tried, _)| tried == slices) {
            return Ok(());
        }
        let kind = match cakes {
            CakeSource::Generated { kind, .. } => *kind,
            // A job holds only its own part of a user's cakes.
            CakeSource::Listed { rules, .. } => "uniform:1..100"
                .parse()
                .and_then(|values| CakeKind::new(*rules, slices, values))
                .map_err(BotError::unplayable)?,
        };
        let key = format!(
            "{} {} {:?} {kind:?}",
            self.identity, self.run_seed, self.seat
        );
        let has_failed = results
            .get(&key)
            .copied()
            .map_or_else(|| self.fails_all_trials(&kind), Ok)?;
        results.insert(key, has_failed);
        self.failed_trials = Some((slices, has_failed));
        Ok(())
    }

    fn fails_all_trials(&self, kind: &CakeKind) -> Result<bool, BotError> {
        let mut bot = self.bot.fresh_copy(self.move_fuel);
        let mut greedy = Builtin::named("greedy", self.run_seed)?;
        for game in 0..u64::from(STREAK) {
            let mut players: [&mut dyn Contestant; 2] = [&mut bot, &mut greedy];
            players.rotate_left(self.seat.index());
            let (_, forfeit) =
                play_game(&kind.cake(self.run_seed, game), kind.rules(), game, players)?;
            if forfeit.is_none_or(|forfeit| forfeit.reason != Reason::Timeout) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Contestant for SkippingWasm {
    fn begin(&mut self, cake: &[i64], rules: GameRules, game: u64, seat: Seat) {
        self.has_reduced_fuel =
            game > 0 && self.failed_trials.is_some_and(|(_, has_failed)| has_failed);
        self.bot.set_move_fuel(if self.has_reduced_fuel {
            self.move_fuel / FUEL_DIVISOR
        } else {
            self.move_fuel
        });
        self.bot.begin(cake, rules, game, seat);
    }

    fn choose(&mut self, position: &Position) -> Result<usize, Fault> {
        match self.bot.choose(position) {
            Err(fault) if self.has_reduced_fuel && fault.is_timeout() => Err(Fault::forfeit(
                Reason::Skipped,
                format!("had run out of fuel in all {STREAK} trial games"),
            )),
            chosen => chosen,
        }
    }
}
