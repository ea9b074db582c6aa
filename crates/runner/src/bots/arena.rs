//! Plays matchups with bots, and keeps the bots ready from one to the next.

use super::contestant::{BotError, Contestant, play_game};
use super::cost;
use super::entry::Module;
use super::function::{FunctionBot, Manner};
use super::launch::StartError;
use super::lockstep::{self, Lockstep};
use super::players::{Builtin, Located, locate, try_start};
use super::process::{MeasuredProcess, idle};
use super::recorder::Recorder;
use super::registry::BotRegistry;
use super::skipping::{SkippingProcess, SkippingWasm, TrialResults};
use super::spawn::Affinity;
use super::streaks::StreakKey;
use super::wasm::{Compiled, ModuleError, WasmBot};
use crate::matchup::{CakeSource, Matchup, PlayedSide};
use cake_game::Seat;
use cake_proto::{BotLimits, Player};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

const MAX_COMPILED_MODULES: usize = 64;
const MAX_TRIAL_RESULTS: usize = 10_000;

/// Each playing thread has an arena of its own.
pub struct Arena {
    id: u64,
    registry: Arc<BotRegistry>,
    /// No other machine would play its games, so a bot that no longer starts forfeits them.
    pub(crate) is_last_resort: bool,
    /// The module that has been unused for longest comes first.
    compiled: VecDeque<(Module, Rc<Compiled>)>,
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

    fn function(&self) -> Option<&FunctionBot> {
        match self {
            AnyPlayer::Function(function) => Some(function),
            _ => None,
        }
    }

    /// In a program with its own `main`, nothing tells the algorithm from the protocol.
    fn has_own_cost(&self) -> bool {
        match self {
            AnyPlayer::Process(process) => process.bot.has_launcher,
            AnyPlayer::Builtin(_) | AnyPlayer::Wasm(_) | AnyPlayer::Function(_) => true,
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
    pub fn play(&mut self, matchup: &Matchup) -> Result<PlayedSide, BotError> {
        let cakes = matchup.cakes()?;
        let processes = matchup.players.iter().filter(|player| player.is_process());
        let _room = idle::reserve(processes.count());
        let mut seats = [
            self.prepare(matchup, &cakes, Seat::First)?,
            self.prepare(matchup, &cakes, Seat::Second)?,
        ];
        idle::trim();
        let mut recorder = Recorder::new(matchup.job);
        if self.trial_results.len() > MAX_TRIAL_RESULTS {
            self.trial_results.clear();
        }
        let functions = || seats.iter().filter_map(AnyPlayer::function);
        let lock = (functions().next()).map_or_else(Default::default, |bot| bot.function.lock());
        let must_be_alone = functions().any(|bot| bot.function.manner() == Manner::OneGame);
        let rules = cakes.rules();
        let slices = cakes.most_slices();
        let mut games = matchup.games.clone();
        let _sharing = Affinity::allow_sharing();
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
                let play = || lockstep::play(&cakes, rules, games.start, [first, second]);
                let Some(played) = lock.during(must_be_alone, play)? else {
                    one_by_one_until = together.end;
                    continue;
                };
                games.start = together.end;
                for ((game, cake), played) in together.zip(cakes).zip(played) {
                    recorder.add(game, &cake, played, None);
                }
            } else if let Some(game) = games.next() {
                let cake = cakes.cake(game);
                for active in &mut seats {
                    if let AnyPlayer::Wasm(wasm) = active {
                        wasm.run_trials(&cakes, cake.len(), &mut self.trial_results)?;
                    }
                }
                let players = seats.each_mut().map(AnyPlayer::contestant);
                let play = || play_game(&cake, rules, game, players);
                let (played, forfeit) = lock.during(must_be_alone, play)?;
                recorder.add(game, &cake, played, forfeit);
            }
            if games.is_empty() || recorder.is_full() || matchup.interrupt.is_due() {
                break;
            }
        }
        let has_own_cost = seats.each_ref().map(AnyPlayer::has_own_cost);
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
        let mut played = recorder.finish();
        if matchup.games.start == 0 && matchup.job.cost_games > 0 {
            for seat in Seat::BOTH
                .into_iter()
                .filter(|seat| has_own_cost[seat.index()])
            {
                self.measure(matchup, seat, &mut played)?;
            }
        }
        Ok(played)
    }

    /// Adds what one seat's algorithm costs on the cell's whole cost sample.
    fn measure(
        &mut self,
        matchup: &Matchup,
        seat: Seat,
        played: &mut PlayedSide,
    ) -> Result<(), BotError> {
        let tally = &played.side.tally;
        if tally.forfeits[seat.index()].by_reason.values().sum::<u64>() == tally.games {
            // It would only fail again, and perhaps slowly.
            return Ok(());
        }
        let began = Instant::now();
        let player = matchup.players[seat.index()];
        let abandon = &matchup.interrupt.abandon;
        let cost = match locate(player, &self.registry, matchup.job.seed, abandon)? {
            Located::Builtin(builtin) => cost::of_builtin(builtin, matchup, seat)?,
            Located::Function(mut function) => cost::of_bot(&mut function, matchup, seat)?,
            Located::Module { module, limits } => {
                let mut bot = self.module_bot(matchup, seat, &module, limits)?;
                cost::of_bot(&mut bot, matchup, seat)?
            }
            Located::Process(bot) => {
                let Some(language) = player.language() else {
                    return Ok(());
                };
                let mut process = MeasuredProcess::new(*bot, language);
                let cost = cost::of_bot(&mut process, matchup, seat)?;
                played.child_cpu_nanos += process.finish().as_nanos() as u64;
                cost
            }
        };
        played.side.seats[seat.index()].merge(&cost);
        played.warm_up_nanos += began.elapsed().as_nanos() as u64;
        Ok(())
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

    /// Starts a bot and stops it again.
    pub fn try_start(&self, player: &Player) -> Result<(), StartError> {
        try_start(player, &self.registry)
    }

    fn prepare(
        &mut self,
        matchup: &Matchup,
        cakes: &CakeSource,
        seat: Seat,
    ) -> Result<AnyPlayer, BotError> {
        let run = &matchup.job.ticket.run;
        let seed = matchup.job.seed;
        let abandon = &matchup.interrupt.abandon;
        let player = matchup.players[seat.index()];
        Ok(match locate(player, &self.registry, seed, abandon)? {
            Located::Builtin(builtin) => {
                AnyPlayer::Builtin(builtin.fitted(cakes.rules(), cakes.most_slices(), abandon)?)
            }
            Located::Function(function) => AnyPlayer::Function(function),
            Located::Process(bot) => {
                let bot = bot.reusing_idle().last_resort(self.is_last_resort);
                let streak = StreakKey {
                    run: run.clone(),
                    bot: player.to_string(),
                    seat: seat.index(),
                    size: 0,
                };
                let skipping = SkippingProcess::new(bot, self.registry.clone(), streak);
                AnyPlayer::Process(Box::new(skipping))
            }
            Located::Module { module, limits } => {
                let bot = self.module_bot(matchup, seat, &module, limits)?;
                let identity = format!("{run} {} {limits:?}", module.hash());
                let skipping = SkippingWasm::new(bot, limits.move_fuel, seat, seed, identity);
                AnyPlayer::Wasm(Box::new(skipping))
            }
        })
    }

    fn module_bot(
        &mut self,
        matchup: &Matchup,
        seat: Seat,
        module: &Module,
        limits: BotLimits,
    ) -> Result<WasmBot, BotError> {
        let name = &matchup.players[seat.index()].name;
        self.compile(module)
            .and_then(|compiled| WasmBot::new(compiled, limits, matchup.job.seed))
            .map(|bot| bot.until(&matchup.interrupt.abandon))
            .map_err(|cause| BotError::cannot_start(name, cause))
    }

    fn compile(&mut self, module: &Module) -> Result<Rc<Compiled>, ModuleError> {
        let place = self.compiled.iter().position(|(known, _)| known == module);
        let compiled = match place.and_then(|place| self.compiled.remove(place)) {
            Some((_, compiled)) => compiled,
            None => Rc::new(Compiled::new(module.bytes())?),
        };
        self.compiled.push_back((module.clone(), compiled.clone()));
        if self.compiled.len() > MAX_COMPILED_MODULES {
            self.compiled.pop_front();
        }
        Ok(compiled)
    }
}
