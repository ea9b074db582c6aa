//! Players that are functions of the calling program.

use super::{KnownBot, PlayerError, PlayerResolver, Result};
use crate::plan::Plan;
use cake_runner::bots::entry::id_of;
use cake_runner::bots::function::{self, Function};
use std::sync::Arc;

/// A function, and what its author calls it.
#[derive(Clone)]
pub struct NamedFunction {
    title: String,
    function: Arc<dyn Function>,
}

impl NamedFunction {
    pub fn new(title: impl Into<String>, function: Arc<dyn Function>) -> Self {
        NamedFunction {
            title: title.into(),
            function,
        }
    }

    /// What grids call the function.
    pub fn name(&self) -> String {
        id_of(&self.title)
    }
}

impl std::fmt::Debug for NamedFunction {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "NamedFunction({:?})", self.title)
    }
}

impl PlayerResolver {
    /// Lets the function's name stand for it. It can play only on this process's threads.
    pub fn give_function(&mut self, named: &NamedFunction) {
        let name = named.name();
        let player = function::player(&name);
        self.registry.add_function(&player, named.function.clone());
        self.known.insert(name, KnownBot::without_files(Ok(player)));
    }

    pub(crate) fn has_function(&self, name: &str) -> bool {
        let player = self.known.get(name).map(|bot| &bot.player);
        matches!(player, Some(Ok(player)) if player.is_function())
    }

    /// Gives each function of a stored run the one of its name.
    pub fn take_up_functions(&self, plan: &Plan, functions: &[NamedFunction]) -> Result<()> {
        for player in plan.players.iter().filter(|player| player.is_function()) {
            let named = functions.iter().find(|named| named.name() == player.name);
            let named = named.ok_or_else(|| PlayerError::NoFunction(player.name.clone()))?;
            self.registry.add_function(player, named.function.clone());
        }
        Ok(())
    }
}
