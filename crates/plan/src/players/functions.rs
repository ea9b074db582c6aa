//! Players that are functions of the calling program.

use super::{NamedBot, PlayerError, PlayerResolver, Result};
use crate::plan::Plan;
use cake_runner::bots::entry::id_of;
use cake_runner::bots::function::{self, Function, is_function};
use cake_runner::bots::params;
use std::sync::Arc;

/// A function, and what its author calls it.
#[derive(Clone)]
pub struct NamedFunction {
    title: String,
    function: Arc<dyn Function>,
}

impl NamedFunction {
    pub fn new(title: impl Into<String>, function: Arc<dyn Function>) -> Self {
        let title = title.into();
        NamedFunction { title, function }
    }

    /// What grids call it.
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
        let (name, player) = (named.name(), function::player(&named.name()));
        self.registry.add_function(&player, named.function.clone());
        let found = NamedBot {
            name: name.clone(),
            display_name: None,
            bot: Ok(player),
            entry: None,
        };
        self.found.insert(name, found);
    }

    /// Gives each function of a stored run the one of its name.
    pub fn take_up_functions(&self, plan: &Plan, functions: &[NamedFunction]) -> Result<()> {
        for player in plan.players.iter().filter(|player| is_function(player)) {
            let name = params::split(player.name()).0;
            let named = functions.iter().find(|named| named.name() == name);
            let named = named.ok_or_else(|| PlayerError::NoFunction(name.to_owned()))?;
            self.registry.add_function(player, named.function.clone());
        }
        Ok(())
    }
}
