//! The games that a live league has queued, most of which are no run yet.

use super::Live;
use super::entrant::Entrant;
use super::playing::MOST_JOBS;
use super::state::{STAGES, Task};
use crate::{League, Submission, lock};
use cake_plan::plan::UNKNOWN_GAME_NANOS;
use cake_scheduler::backlog::{Forecast, Waiting, WorkerDemand};
use cake_scheduler::scheduler::Abilities;
use std::collections::BTreeMap;

impl cake_scheduler::backlog::QueuedGames for Live {
    /// Each entrant's jobs together, as they share one thread. A job that is going counts whole.
    fn waiting(&self, forecast: &Forecast) -> Vec<Waiting> {
        let (state, mut games) = (lock(&self.state), BTreeMap::<_, u64>::new());
        for (owner, task) in state.queue.tasks() {
            *games.entry(owner).or_default() += task.games(&self.league);
        }
        let waiting = games.into_iter().map(|(owner, games)| {
            let entrant = owner.map(|place| &state.entrants[place]);
            let measured = entrant.and_then(Entrant::seconds_a_game);
            // After a restart, a language is unknown until the upload is read again.
            let language = entrant.and_then(Entrant::language);
            let has_entry = entrant.is_some() && language != Some("wasm");
            let accepts = |group: &Abilities| {
                let mut offered = group.offer().into_iter().flat_map(|offer| &offer.languages);
                !has_entry || offered.any(|name| language.is_none_or(|own| own == name))
            };
            Waiting {
                seconds: games as f64 * measured.unwrap_or(UNKNOWN_GAME_NANOS / 1e9),
                most_threads: 1,
                has_entry,
                demand: forecast.demand(accepts),
            }
        });
        let playable = waiting.filter(|games| games.demand != WorkerDemand::None);
        playable.take(MOST_JOBS).collect()
    }
}

impl Task {
    /// At least one, as even a job with nothing to play must have its turn.
    fn games(&self, league: &League) -> u64 {
        let games = match self {
            Task::Assess { stage, .. } => league.cake_sets(*stage).games_of_an_entry(),
            Task::Meet { stage, others, .. } => {
                let set = &league.cake_sets(*stage).standings;
                set.games_of_an_entry() + (2 * others.len() * set.list.cakes.len()) as u64
            }
        };
        games.max(1)
    }
}

impl Entrant {
    /// Of the upload that counts.
    fn language(&self) -> Option<&'static str> {
        let assessed = STAGES.iter().filter_map(|&stage| self.assessed(stage));
        let mut known = assessed.map(|(own, _)| own).chain(&self.built);
        let counted = known.find(|own| Some(own.id()) == self.submission_id());
        counted.and_then(Submission::language)
    }

    fn seconds_a_game(&self) -> Option<f64> {
        let mut assessed = STAGES.iter().filter_map(|&stage| self.assessed(stage));
        let results = assessed.find_map(|(_, assessment)| assessment.results.as_ref());
        results.map(|results| results.wall_seconds_per_game)
    }
}
