//! Plays matchups with bots, and keeps the bots ready from one to the next.

use super::contestant::{BotError, Contestant, play_game};
use super::players::Builtin;
use super::process::{ProcessBot, Running};
use super::recorder::Recorder;
use super::registry::BotRegistry;
use super::skipping::{SkippingProcess, SkippingWasm, TrialResults};
use super::streaks::StreakKey;
use super::wasm::{Compiled, WasmBot};
use crate::abandon::AbandonFlag;
use crate::matchup::{CakeSource, Matchup, MatchupResult};
use cake_game::Seat;
use cake_proto::{BotLimits, Details, Player};
use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::Arc;

/// A grid's cells take turns, so many bots are kept running, as far as memory allows.
const IDLE_PROCESSES: RangeInclusive<usize> = 4..=64;
const IDLE_BYTES: u64 = 512 << 20;
const MAX_COMPILED_MODULES: usize = 64;
const MAX_TRIAL_RESULTS: usize = 10_000;

/// For one playing thread.
pub struct Arena {
    registry: Arc<BotRegistry>,
    /// By hash and limits, the longest idle first. A process is not reused under other limits,
    /// which its peak memory so far might break.
    idle: VecDeque<((String, BotLimits), Running)>,
    /// By the module's bytes, since a job may claim any hash; the longest unused first.
    compiled: VecDeque<(Arc<[u8]>, Rc<Compiled>)>,
    trial_results: TrialResults,
}

enum AnyPlayer {
    Builtin(Builtin),
    Process(Box<SkippingProcess>),
    Wasm(Box<SkippingWasm>),
}

impl AnyPlayer {
    fn contestant(&mut self) -> &mut dyn Contestant {
        match self {
            AnyPlayer::Builtin(builtin) => builtin,
            AnyPlayer::Process(process) => process.as_mut(),
            AnyPlayer::Wasm(wasm) => wasm.as_mut(),
        }
    }
}

impl Arena {
    pub fn new(registry: Arc<BotRegistry>) -> Arena {
        Arena {
            registry,
            idle: VecDeque::new(),
            compiled: VecDeque::new(),
            trial_results: TrialResults::new(),
        }
    }

    /// Plays the matchup's games, or the first of them if it is told to stop or the reply is full.
    pub fn play(&mut self, matchup: &Matchup) -> Result<MatchupResult, BotError> {
        self.play_until_abandoned(matchup, &AbandonFlag::default())
            .map(|(result, _)| result)
    }

    pub(crate) fn play_until_abandoned(
        &mut self,
        matchup: &Matchup,
        abandon: &AbandonFlag,
    ) -> Result<(MatchupResult, Details), BotError> {
        let cakes = matchup.cakes().map_err(BotError::Unplayable)?;
        let mut seats = [
            self.prepare(matchup, &cakes, Seat::First, abandon)?,
            self.prepare(matchup, &cakes, Seat::Second, abandon)?,
        ];
        let specs = seats.each_ref().map(|active| match active {
            AnyPlayer::Builtin(builtin) => Some(builtin.spec.clone()),
            _ => None,
        });
        let mut recorder = Recorder::new(matchup.job, cakes.shape(), specs, abandon);
        if self.trial_results.len() > MAX_TRIAL_RESULTS {
            self.trial_results.clear();
        }
        for game in matchup.games.clone() {
            let cake = cakes.cake(game);
            for active in &mut seats {
                if let AnyPlayer::Wasm(wasm) = active {
                    wasm.run_trials(&cakes, cake.len(), &mut self.trial_results)?;
                }
            }
            let (played, forfeit) = play_game(
                &cake,
                cakes.shape(),
                game,
                seats.each_mut().map(AnyPlayer::contestant),
            )?;
            recorder.add(game, cake, played, forfeit)?;
            if recorder.is_full() || (matchup.should_stop)() {
                break;
            }
        }
        for (active, seat) in seats.into_iter().zip(Seat::BOTH) {
            self.release(active, seat, matchup.players[seat.index()], &mut recorder);
        }
        recorder.finish()
    }

    /// Idle processes of another registry are stopped, as they run in its folder.
    pub(crate) fn use_bots(&mut self, registry: Arc<BotRegistry>) {
        if registry.file() != self.registry.file() {
            self.rest();
        }
        self.registry = registry;
    }

    /// Stops the bot processes. They start again when they are next needed.
    pub fn rest(&mut self) {
        self.idle.clear();
    }

    fn prepare(
        &mut self,
        matchup: &Matchup,
        cakes: &CakeSource,
        seat: Seat,
        abandon: &AbandonFlag,
    ) -> Result<AnyPlayer, BotError> {
        let (run, seed) = (&matchup.job.ticket.run, matchup.job.seed);
        Ok(match matchup.players[seat.index()] {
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
                let place = self
                    .idle
                    .iter()
                    .rposition(|(key, _)| (&key.0, &key.1) == (hash, limits));
                let idle = place
                    .and_then(|place| self.idle.remove(place))
                    .map(|(_, running)| running);
                let bot = ProcessBot::new(&self.registry, name, hash, *limits, seed)?
                    .reusing(idle)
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
        let place = self.compiled.iter().position(|(bytes, _)| bytes == module);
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

    fn release(&mut self, active: AnyPlayer, seat: Seat, player: &Player, recorder: &mut Recorder) {
        match (active, player) {
            (AnyPlayer::Process(process), Player::Process { hash, limits, .. }) => {
                let (cost, running) = process.bot.finish();
                recorder.charge_bot(seat, cost);
                recorder.charge_children(cost);
                if let Some(running) = running {
                    self.idle.push_back(((hash.clone(), *limits), running));
                    self.evict_idle();
                }
            }
            (AnyPlayer::Wasm(wasm), _) => recorder.charge_bot(seat, wasm.bot.cost),
            _ => {}
        }
    }

    fn evict_idle(&mut self) {
        let mut bytes = 0;
        let affordable = self.idle.iter().rev().take_while(|(_, running)| {
            bytes += running.peak_bytes();
            bytes <= IDLE_BYTES
        });
        let kept = affordable
            .count()
            .clamp(*IDLE_PROCESSES.start(), *IDLE_PROCESSES.end());
        self.idle.drain(..self.idle.len().saturating_sub(kept));
    }
}
