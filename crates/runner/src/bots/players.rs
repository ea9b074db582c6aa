//! Turns a job's description of a player into a [`Contestant`].

use super::contestant::{BotError, Contestant, Fault};
use super::entry::{Content, Module};
use super::function::FunctionBot;
use super::launch::StartError;
use super::lockstep::{Due, Lockstep, Turn};
use super::process::ProcessBot;
use super::registry::{BotRegistry, Origin, ProgramId};
use super::wasm::{Compiled, ModuleError, WasmBot};
use crate::interrupt::AbandonFlag;
use cake_game::{GameRules, Position, Referee, Rules, Seat, Spec, Strategy, seat_seed};
use cake_proto::{BotLimits, Player, PlayerKind};
use std::rc::Rc;
use std::sync::Arc;

/// A player together with what the registry holds for it. Nothing has been compiled or started yet.
pub(super) enum Located {
    Builtin(Builtin),
    Process(Box<ProcessBot>),
    Module { module: Module, limits: BotLimits },
    Function(FunctionBot),
}

pub(super) fn locate(
    player: &Player,
    registry: &Arc<BotRegistry>,
    run_seed: u64,
    abandon: &AbandonFlag,
) -> Result<Located, BotError> {
    let name = &player.name;
    let process = |origin, hash: &str, limits| {
        let program = ProgramId {
            origin,
            name: name.clone(),
            hash: hash.to_owned(),
            toolchain: player.toolchain().cloned(),
        };
        let bot = ProcessBot::new(registry, program, &player.params, limits, run_seed)?;
        Ok(Located::Process(Box::new(bot.until(abandon))))
    };
    match &player.kind {
        PlayerKind::Builtin => Builtin::named(name, run_seed).map(Located::Builtin),
        PlayerKind::Bundle { hash, limits, .. } => process(Origin::Bundle, hash, *limits),
        PlayerKind::Command { hash, limits, .. } => process(Origin::BotsFile, hash, *limits),
        PlayerKind::Module { hash, limits } => Ok(Located::Module {
            module: registry.module(name, hash)?,
            limits: *limits,
        }),
        PlayerKind::Function { hash } => {
            let function = registry.function(name, hash)?;
            let bot = FunctionBot::new(function, player.params.clone(), run_seed, abandon);
            Ok(Located::Function(bot))
        }
    }
}

/// A player for single games. A process is started at its first move.
pub fn contestant(
    player: &Player,
    registry: &Arc<BotRegistry>,
    run_seed: u64,
) -> Result<Box<dyn Contestant>, BotError> {
    Ok(
        match locate(player, registry, run_seed, &AbandonFlag::default())? {
            Located::Builtin(builtin) => Box::new(builtin),
            Located::Process(process) => process,
            Located::Function(function) => Box::new(function),
            Located::Module { module, limits } => {
                let bot = compile(&module, limits, run_seed);
                Box::new(bot.map_err(|cause| BotError::cannot_start(&player.name, cause))?)
            }
        },
    )
}

/// Starts a bot and stops it again.
pub fn try_start(player: &Player, registry: &Arc<BotRegistry>) -> Result<(), StartError> {
    match locate(player, registry, 0, &AbandonFlag::default())? {
        Located::Builtin(_) | Located::Function(_) => {}
        Located::Process(mut process) => process.try_start()?,
        Located::Module { module, limits } => compile(&module, limits, 0)
            .map_err(|cause| StartError::Bot(cause.to_string()))?
            .try_start()?,
    }
    Ok(())
}

/// Refuses a module that cannot be told these rules. Every other kind of bot reads them in its turn.
pub fn check_rules(
    player: &Player,
    registry: &BotRegistry,
    rules: Rules,
) -> Result<(), ModuleError> {
    match player.bot_hash().and_then(|hash| registry.content(hash)) {
        Some(Content::Module(module)) if !rules.is_standard() => {
            Compiled::new(module.bytes())?.check_rules(rules)
        }
        _ => Ok(()),
    }
}

fn compile(module: &Module, limits: BotLimits, run_seed: u64) -> Result<WasmBot, ModuleError> {
    WasmBot::new(Rc::new(Compiled::new(module.bytes())?), limits, run_seed)
}

/// This bounds a strategy's tables, of up to a word for each pair of slices, over the games played at once.
const MOST_TABLE_ENTRIES: usize = 1 << 22;
/// This bounds a strategy's time for the games played at once.
const MOST_NANOS: f64 = 100e6;

pub(super) struct Builtin {
    pub spec: Spec,
    /// There is one strategy for each game that is played at once.
    strategies: Vec<Box<dyn Strategy>>,
    run_seed: u64,
    abandon: AbandonFlag,
    most_slices: usize,
}

impl Builtin {
    pub fn named(name: &str, run_seed: u64) -> Result<Builtin, BotError> {
        Ok(Builtin {
            spec: name.parse().map_err(BotError::unplayable)?,
            strategies: Vec::new(),
            run_seed,
            abandon: AbandonFlag::default(),
            most_slices: 1,
        })
    }

    /// Makes it ready for a matchup, and refuses rules or sizes that it cannot play.
    pub fn fitted(
        self,
        rules: Rules,
        most_slices: usize,
        abandon: &AbandonFlag,
    ) -> Result<Builtin, BotError> {
        Ok(Builtin {
            spec: (self.spec.checked(rules, most_slices)).map_err(BotError::unplayable)?,
            abandon: abandon.clone(),
            most_slices,
            ..self
        })
    }

    fn begin_at(&mut self, index: usize, cake: &[i64], rules: GameRules, game: u64, seat: Seat) {
        if index == self.strategies.len() {
            self.strategies
                .push(self.abandon.build(&self.spec, self.most_slices));
        }
        self.strategies[index].begin(cake, rules, seat_seed(self.run_seed, game, seat));
    }
}

impl Contestant for Builtin {
    fn begin(&mut self, cake: &[i64], rules: GameRules, game: u64, seat: Seat) {
        self.begin_at(0, cake, rules, game, seat);
    }

    fn choose(&mut self, position: &Position) -> Result<usize, Fault> {
        let strategy = self.strategies.first_mut();
        let strategy = strategy.ok_or_else(|| BotError::unplayable("no game has begun"))?;
        Ok(strategy.choose(position))
    }
}

impl Lockstep for Builtin {
    fn width(&self, slices: usize) -> usize {
        let by_time = (MOST_NANOS / self.spec.estimated_nanos(slices)) as usize;
        by_time.min(MOST_TABLE_ENTRIES / slices / slices)
    }

    fn is_asked_forced_moves(&self) -> bool {
        false
    }

    fn begin_many(&mut self, games: &[Referee], first_game: u64, seat: Seat) {
        for (index, game) in games.iter().enumerate() {
            let cake = game.position().cake();
            self.begin_at(index, cake, game.rules(), first_game + index as u64, seat);
        }
    }

    fn choose_many(&mut self, due: &Due, moves: &mut Vec<usize>) -> Result<(), Fault> {
        let choose = |turn: Turn| self.strategies[turn.index].choose(&turn.position);
        moves.extend(due.turns().map(choose));
        Ok(())
    }
}
