//! The games that a live league has queued, most of which are not yet a run.

use super::Live;
use super::checking::CHECKED_CAKES;
use super::entrant::Entrant;
use super::state::{STAGES, Task};
use crate::league::League;
use cake_plan::plan::UNKNOWN_GAME_NANOS;
use cake_runner::bots::entry::Content;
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
        let waiting = games_by_owner.into_iter().map(|(owner, games)| {
            let entrant = owner.map(|place| &state.entrants[place]);
            let measured = entrant.and_then(Entrant::seconds_a_game);
            let (has_entry, demand) = match entrant.map(Entrant::counted_content) {
                // Every worker can play the built-ins and modules.
                None | Some(Some(Content::Module(_))) => (false, forecast.demand_for_builtins()),
                Some(Some(Content::Bundle(bundle))) => {
                    (true, forecast.demand_for_entry(Some(bundle.language())))
                }
                _ => (true, forecast.demand_for_entry(None)),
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
            Task::Meet(round) => {
                let set = &league.cake_sets(round.stage).standings;
                let with_others = 2 * round.others.len() * set.list.cakes.len();
                Some(set.games_of_an_entry() + with_others as u64)
            }
        }
    }
}

impl Entrant {
    /// The content of the upload that counts. After a restart it is unknown until it is read again.
    fn counted_content(&self) -> Option<&Content> {
        let assessed = STAGES.iter().filter_map(|&stage| self.assessed(stage));
        let mut known = assessed.map(|(own, _)| own).chain(&self.built);
        let counted = known.find(|own| Some(own.id()) == self.submission_id())?;
        counted.content().ok()
    }

    fn seconds_a_game(&self) -> Option<f64> {
        let mut assessed = STAGES.iter().filter_map(|&stage| self.assessed(stage));
        let results = assessed.find_map(|(_, assessment)| assessment.results.as_ref());
        results.map(|results| results.wall_seconds_per_game)
    }
}
