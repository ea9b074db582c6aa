//! Turns a job's description of a player into a [`Contestant`].

use super::contestant::{BotError, Contestant, Fault};
use super::function::FunctionBot;
use super::lockstep::{Lockstep, Turn};
use super::process::ProcessBot;
use super::registry::BotRegistry;
use super::wasm::{Compiled, WasmBot};
use crate::abandon::AbandonFlag;
use cake_game::{Position, Seat, Shape, Spec, Strategy, seat_seed};
use cake_proto::Player;
use std::rc::Rc;
use std::sync::Arc;

/// A player for single games. A process bot is started at its first move.
pub fn contestant(
    player: &Player,
    registry: &Arc<BotRegistry>,
    run_seed: u64,
) -> Result<Box<dyn Contestant>, BotError> {
    if let Some(function) = registry.function(player) {
        return Ok(Box::new(FunctionBot::new(
            function,
            player,
            run_seed,
            &AbandonFlag::default(),
        )?));
    }
    Ok(match player {
        Player::Builtin(name) => Box::new(Builtin::named(name, run_seed)?),
        Player::Process {
            name, hash, limits, ..
        } => Box::new(ProcessBot::new(registry, name, hash, *limits, run_seed)?),
        Player::Wasm {
            name,
            module,
            limits,
            ..
        } => {
            let compiled = Compiled::new(module).map(Rc::new);
            let bot = compiled.and_then(|compiled| WasmBot::new(compiled, *limits, run_seed));
            Box::new(bot.map_err(|cause| BotError::cannot_start(name, &cause))?)
        }
    })
}

/// Starts a bot and stops it again. The error says in one line why it does not start.
pub fn try_start(player: &Player, registry: &Arc<BotRegistry>) -> Result<(), String> {
    match player {
        Player::Builtin(_) => Ok(()),
        _ if registry.function(player).is_some() => Ok(()),
        Player::Process {
            name, hash, limits, ..
        } => {
            let mut bot = ProcessBot::new(registry, name, hash, *limits, 0)
                .map_err(|error| error.to_string())?;
            bot.try_start().map_err(|fault| fault.summary())
        }
        Player::Wasm { module, limits, .. } => {
            WasmBot::new(Rc::new(Compiled::new(module)?), *limits, 0)?.try_start()
        }
    }
}

/// Bounds a strategy's tables, of up to a word for each pair of slices, over the games played at once.
const MOST_TABLE_ENTRIES: usize = 1 << 22;
/// Bounds its time for them.
const MOST_NANOS: f64 = 100e6;

pub(super) struct Builtin {
    pub spec: Spec,
    /// One for each game that is played at once.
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

    pub fn until(self, abandon: &AbandonFlag, most_slices: usize) -> Builtin {
        Builtin {
            abandon: abandon.clone(),
            most_slices,
            ..self
        }
    }

    fn begin_at(&mut self, index: usize, cake: &[i64], shape: Shape, game: u64, seat: Seat) {
        if index == self.strategies.len() {
            self.strategies
                .push(self.abandon.build(&self.spec, self.most_slices));
        }
        self.strategies[index].begin(cake, shape, seat_seed(self.run_seed, game, seat));
    }
}

impl Contestant for Builtin {
    fn begin(&mut self, cake: &[i64], shape: Shape, game: u64, seat: Seat) {
        self.begin_at(0, cake, shape, game, seat);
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

    fn begin_many(&mut self, cakes: &[Vec<i64>], shape: Shape, first_game: u64, seat: Seat) {
        for (index, cake) in cakes.iter().enumerate() {
            self.begin_at(index, cake, shape, first_game + index as u64, seat);
        }
    }

    fn choose_many(&mut self, turns: &[Turn]) -> Result<Vec<usize>, Fault> {
        let choose = |turn: &Turn| self.strategies[turn.index].choose(&turn.position);
        Ok(turns.iter().map(choose).collect())
    }
}
