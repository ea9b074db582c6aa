//! Turns a job's description of a player into a [`Contestant`].

use super::contestant::{BotError, Contestant, Fault};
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
        Player::Process {
            name, hash, limits, ..
        } => {
            let mut bot = ProcessBot::new(registry, name, hash, *limits, 0)
                .map_err(|error| error.to_string())?;
            bot.start_once().map(drop).map_err(|fault| fault.summary())
        }
        Player::Wasm { module, limits, .. } => {
            WasmBot::new(Rc::new(Compiled::new(module)?), *limits, 0)?.try_start()
        }
    }
}

pub(super) struct Builtin {
    pub spec: Spec,
    strategy: Box<dyn Strategy>,
    run_seed: u64,
}

impl Builtin {
    pub fn named(name: &str, run_seed: u64) -> Result<Builtin, BotError> {
        let spec: Spec = name.parse().map_err(BotError::unplayable)?;
        Ok(Builtin {
            strategy: spec.build(),
            spec,
            run_seed,
        })
    }

    pub fn until(mut self, abandon: &AbandonFlag, slices: usize) -> Builtin {
        self.strategy = abandon.build(&self.spec, slices);
        self
    }
}

impl Contestant for Builtin {
    fn begin(&mut self, cake: &[i64], shape: Shape, game: u64, seat: Seat) {
        self.strategy
            .begin(cake, shape, seat_seed(self.run_seed, game, seat));
    }

    fn choose(&mut self, position: &Position) -> Result<usize, Fault> {
        Ok(self.strategy.choose(position))
    }
}
