//! Plays matchups with bots, and keeps the bots ready from one to the next.

use super::contestant::{BotError, Contestant, play_game};
use super::function::FunctionBot;
use super::lockstep::{self, Lockstep};
use super::players::Builtin;
use super::process::{ProcessBot, idle};
use super::recorder::Recorder;
use super::registry::BotRegistry;
use super::skipping::{SkippingProcess, SkippingWasm, TrialResults};
use super::streaks::StreakKey;
use super::wasm::{Compiled, WasmBot};
use crate::abandon::AbandonFlag;
use crate::matchup::{CakeSource, Matchup, MatchupResult, PlayedSide};
use cake_game::Seat;
use cake_proto::Player;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

const MAX_COMPILED_MODULES: usize = 64;
const MAX_TRIAL_RESULTS: usize = 10_000;

/// For one playing thread.
pub struct Arena {
    id: u64,
    registry: Arc<BotRegistry>,
    /// No other machine would play its games, so a bot that no longer starts forfeits them.
    pub(crate) is_last_resort: bool,
    /// By the module's bytes, since a job may claim any hash; the longest unused first.
    compiled: VecDeque<(Arc<[u8]>, Rc<Compiled>)>,
    trial_results: TrialResults,
}

enum AnyPlayer {
    Builtin(Builtin),
    Process(Box<SkippingProcess>),
    Wasm(Box<SkippingWasm>),
    Function(FunctionBot),
}

impl AnyPlayer {
    fn contestant(&mut self) -> &mut dyn Contestant {
        match self {
            AnyPlayer::Builtin(builtin) => builtin,
            AnyPlayer::Process(process) => process.as_mut(),
            AnyPlayer::Wasm(wasm) => wasm.as_mut(),
            AnyPlayer::Function(function) => function,
        }
    }

    /// A module would need its whole memory for each game.
    fn in_lockstep(&mut self, slices: usize) -> Option<&mut dyn Lockstep> {
        match self {
            AnyPlayer::Builtin(builtin) => Some(builtin),
            AnyPlayer::Process(process) => {
                (!process.is_on_a_streak(slices)).then_some(&mut process.bot as _)
            }
            AnyPlayer::Wasm(_) => None,
            AnyPlayer::Function(function) => Some(function),
        }
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        self.rest();
    }
}

impl Arena {
    pub fn new(registry: Arc<BotRegistry>) -> Arena {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Arena {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            registry,
            is_last_resort: false,
            compiled: VecDeque::new(),
            trial_results: TrialResults::new(),
        }
    }

    /// Plays the matchup's games, or the first of them if it is told to stop or the reply is full.
    pub fn play(&mut self, matchup: &Matchup) -> Result<MatchupResult, BotError> {
        self.play_until_abandoned(matchup, &AbandonFlag::default())
            .map(|played| played.result)
    }

    pub(crate) fn play_until_abandoned(
        &mut self,
        matchup: &Matchup,
        abandon: &AbandonFlag,
    ) -> Result<PlayedSide, BotError> {
        let cakes = matchup.cakes().map_err(BotError::Unplayable)?;
        let is_process = |player: &&&Player| matches!(player, Player::Process { .. });
        let _room = idle::reserve(matchup.players.iter().filter(is_process).count());
        let mut seats = [
            self.prepare(matchup, &cakes, Seat::First, abandon)?,
            self.prepare(matchup, &cakes, Seat::Second, abandon)?,
        ];
        idle::trim();
        let specs = seats.each_ref().map(|active| match active {
            AnyPlayer::Builtin(builtin) => Some(builtin.spec.clone()),
            _ => None,
        });
        let mut recorder = Recorder::new(matchup.job, cakes.shape(), specs, abandon);
        if self.trial_results.len() > MAX_TRIAL_RESULTS {
            self.trial_results.clear();
        }
        let (shape, slices) = (cakes.shape(), cakes.most_slices());
        let mut games = matchup.games.clone();
        // After a fault in lockstep, those games are played again one by one.
        let mut one_by_one_until = 0;
        loop {
            if games.start >= one_by_one_until
                && let [Some(first), Some(second)] =
                    seats.each_mut().map(|seat| seat.in_lockstep(slices))
                && let width = first.width(slices).min(second.width(slices))
                && let count @ 2.. =
                    (games.end - games.start).min(width.min(lockstep::MOST_SLICES / slices) as u64)
            {
                let together = games.start..games.start + count;
                let cakes: Vec<_> = together.clone().map(|game| cakes.cake(game)).collect();
                let Some(played) = lockstep::play(&cakes, shape, games.start, [first, second])?
                else {
                    one_by_one_until = together.end;
                    continue;
                };
                games.start = together.end;
                for ((game, cake), played) in together.zip(cakes).zip(played) {
                    recorder.add(game, cake, played, None)?;
                }
            } else if let Some(game) = games.next() {
                let cake = cakes.cake(game);
                for active in &mut seats {
                    if let AnyPlayer::Wasm(wasm) = active {
                        wasm.run_trials(&cakes, cake.len(), &mut self.trial_results)?;
                    }
                }
                let players = seats.each_mut().map(AnyPlayer::contestant);
                let (played, forfeit) = play_game(&cake, shape, game, players)?;
                recorder.add(game, cake, played, forfeit)?;
            }
            if games.is_empty() || recorder.is_full() || (matchup.should_stop)() {
                break;
            }
        }
        for (active, seat) in seats.into_iter().zip(Seat::BOTH) {
            match active {
                AnyPlayer::Process(process) => {
                    let cost = process.bot.finish(self.id);
                    recorder.charge_bot(seat, cost);
                    recorder.charge_children(cost);
                }
                AnyPlayer::Wasm(wasm) => recorder.charge_bot(seat, wasm.bot.cost),
                AnyPlayer::Function(function) => {
                    recorder.charge_bot(seat, function.cost);
                    recorder.charge_children(function.cost);
                }
                AnyPlayer::Builtin(_) => {}
            }
        }
        recorder.finish()
    }

    pub(crate) fn use_bots(&mut self, registry: Arc<BotRegistry>) {
        if !Arc::ptr_eq(&registry, &self.registry) {
            self.registry = registry;
            idle::stop_where(|idle| idle.registry.strong_count() == 0);
        }
    }

    /// Stops the bot processes that it was the last to use. They start again when they are next needed.
    pub fn rest(&mut self) {
        idle::stop_where(|idle| idle.owner == self.id);
    }

    fn prepare(
        &mut self,
        matchup: &Matchup,
        cakes: &CakeSource,
        seat: Seat,
        abandon: &AbandonFlag,
    ) -> Result<AnyPlayer, BotError> {
        let (run, seed) = (&matchup.job.ticket.run, matchup.job.seed);
        let player = matchup.players[seat.index()];
        if let Some(function) = self.registry.function(player) {
            return FunctionBot::new(function, player, seed, abandon).map(AnyPlayer::Function);
        }
        Ok(match player {
            Player::Builtin(name) => {
                let builtin = Builtin::named(name, seed)?;
                builtin
                    .spec
                    .check_size(cakes.most_slices())
                    .map_err(BotError::unplayable)?;
                AnyPlayer::Builtin(builtin.until(abandon, cakes.most_slices()))
            }
            Player::Process {
                name, hash, limits, ..
            } => {
                let bot = ProcessBot::new(&self.registry, name, hash, *limits, seed)?
                    .reusing_idle()
                    .last_resort(self.is_last_resort)
                    .until(abandon);
                let streak = StreakKey {
                    run: run.clone(),
                    bot: name.clone(),
                    seat: seat.index(),
                    size: 0,
                };
                AnyPlayer::Process(Box::new(SkippingProcess::new(
                    bot,
                    self.registry.clone(),
                    streak,
                )))
            }
            Player::Wasm {
                name,
                hash,
                limits,
                module,
            } => {
                let bot = self
                    .compile(module)
                    .and_then(|compiled| WasmBot::new(compiled, *limits, seed));
                let bot = bot.map_err(|cause| BotError::cannot_start(name, &cause))?;
                let identity = format!("{run} {hash} {limits:?}");
                AnyPlayer::Wasm(Box::new(SkippingWasm::new(
                    bot.until(abandon),
                    limits.move_fuel,
                    seat,
                    seed,
                    identity,
                )))
            }
        })
    }

    fn compile(&mut self, module: &Arc<[u8]>) -> Result<Rc<Compiled>, String> {
        let place = self
            .compiled
            .iter()
            .position(|(bytes, _)| Arc::ptr_eq(bytes, module) || bytes == module);
        let compiled = match place.and_then(|place| self.compiled.remove(place)) {
            Some((_, compiled)) => compiled,
            None => Rc::new(Compiled::new(module)?),
        };
        self.compiled.push_back((module.clone(), compiled.clone()));
        if self.compiled.len() > MAX_COMPILED_MODULES {
            self.compiled.pop_front();
        }
        Ok(compiled)
    }
}
