//! The games that a live league has queued, most of which are not yet a run.

use super::Live;
use super::checking::CHECKED_CAKES;
use super::entrant::Entrant;
use super::state::{STAGES, Task};
use crate::league::League;
use cake_plan::plan::UNKNOWN_GAME_NANOS;
use cake_runner::bots::entry::language_of_file;
use cake_scheduler::supervisor::MOST_TURNS;
use cake_scheduler::{Forecast, FurtherDemand, WaitingGames, WorkerDemand};
use std::collections::BTreeMap;

impl FurtherDemand for Live {
    /// An entrant's tasks count as one, as they share one thread. A task that is going counts whole.
    fn waiting(&self, forecast: &Forecast) -> Vec<WaitingGames> {
        let state = self.state.lock();
        let mut games_by_owner = BTreeMap::<_, u64>::new();
        self.queue.for_each(|owner, task| {
            if let Some(games) = task.games(&self.league, &state.entrants) {
                // Even a task with nothing to play must have its turn.
                *games_by_owner.entry(owner).or_default() += games.max(1);
            }
        });
        let entrants = games_by_owner.into_iter();
        let entrants = entrants.filter_map(|(owner, games)| Some((&state.entrants[owner?], games)));
        let waiting = entrants.map(|(entrant, games)| {
            let measured = entrant.seconds_a_game();
            let (has_entry, demand) = match entrant.counted_main().map(language_of_file) {
                // Every worker can play a module.
                Some(None) => (false, forecast.demand_for_builtins()),
                language => (true, forecast.demand_for_entry(language.flatten())),
            };
            WaitingGames {
                seconds: games as f64 * measured.unwrap_or(UNKNOWN_GAME_NANOS / 1e9),
                most_threads: 1,
                has_entry,
                demand,
            }
        });
        let playable = waiting.filter(|games| games.demand != WorkerDemand::None);
        playable.take(MOST_TURNS).collect()
    }
}

impl Task {
    /// Returns `None` for a check, unless it has met a delay, which a new worker may end.
    fn games(&self, league: &League, entrants: &[Entrant]) -> Option<u64> {
        match self {
            Task::Check { entrant, upload } => {
                let delay = &entrants[*entrant].upload(upload.number).delay;
                delay.is_some().then_some(2 * CHECKED_CAKES)
            }
            Task::Assess { stage, .. } => Some(league.cake_sets(*stage).games_of_an_entry()),
            // The one plays nothing, and the other is a run already.
            Task::Confirm | Task::RoundRobin => None,
        }
    }
}

impl Entrant {
    /// The file that plays of the upload that counts, if its verdict names one.
    fn counted_main(&self) -> Option<&str> {
        self.counted()?.verdict.as_ref()?.main.as_deref()
    }

    fn seconds_a_game(&self) -> Option<f64> {
        let mut assessed = STAGES.iter().filter_map(|&stage| self.assessed(stage));
        let results = assessed.find_map(|assessment| assessment.results.as_ref());
        results.map(|results| results.wall_seconds_per_game)
    }
}
