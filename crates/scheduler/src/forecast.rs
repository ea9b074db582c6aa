//! What new workers would be able to play, and so how many of them some games call for.

use crate::work::Abilities;
use cake_game::Engine;
use cake_proto::{Language, Offer};

/// Games that have yet to be played.
pub struct WaitingGames {
    /// The thread time that they should take.
    pub seconds: f64,
    /// The most threads that could play them at once.
    pub most_threads: u64,
    /// Whether only workers that accept entries can play them.
    pub has_entry: bool,
    pub demand: WorkerDemand,
}

/// How many workers some games call for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WorkerDemand {
    /// New workers could not play them.
    None,
    /// One worker is needed to learn whether workers can play them, or because the coordinator
    /// stands in only for workers that are attached.
    One,
    Many,
}

/// What new workers should be able to do.
pub struct Forecast {
    groups: Vec<Abilities>,
    /// No worker has been seen, and `groups` has only what every worker can do.
    is_guess: bool,
}

impl Forecast {
    /// New workers will be like these groups.
    pub(crate) fn like(groups: Vec<Abilities>) -> Self {
        Forecast {
            groups,
            is_guess: false,
        }
    }

    pub(crate) fn guess() -> Self {
        let engines = [Engine::Plain, Engine::Portable].map(|engine| engine.to_string());
        let least = Offer {
            engines: engines.into(),
            ..Offer::default()
        };
        Forecast {
            groups: vec![Abilities::Only(least)],
            is_guess: true,
        }
    }

    /// The demand of games that every worker can play: those of built-in strategies and modules.
    pub fn demand_for_builtins(&self) -> WorkerDemand {
        self.demand(|_| true)
    }

    /// The demand of an entry's games. If its language is not known, any language will do.
    pub fn demand_for_entry(&self, language: Option<Language>) -> WorkerDemand {
        self.demand(|group| {
            let mut offered = group
                .offer()
                .into_iter()
                .flat_map(|offer| &offer.toolchains);
            offered.any(|toolchain| language.is_none_or(|own| own == toolchain.language))
        })
    }

    pub(crate) fn demand(&self, can_play: impl Fn(&Abilities) -> bool) -> WorkerDemand {
        let able = self.groups.iter().filter(|group| can_play(group));
        let demands = able.map(|group| match group {
            Abilities::Only(_) => WorkerDemand::Many,
            Abilities::All | Abilities::Fallback(_) => WorkerDemand::One,
        });
        demands.max().unwrap_or(if self.is_guess {
            WorkerDemand::One
        } else {
            WorkerDemand::None
        })
    }
}
