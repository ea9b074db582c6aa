//! The work that more workers could play, which is what an autoscaler must follow.

use crate::Executor;
use crate::scheduler::{Abilities, Offer, Scheduler};
use cake_game::Engine;
use std::time::{Duration, Instant};

/// After this long without a worker, the next ones may be of another kind.
const MEMORY: Duration = Duration::from_secs(3600);
/// What work counts for if it calls for one worker and no more.
const ONE_WORKER_SECONDS: f64 = 1.0;

/// Estimated thread time, in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PlayableBacklog {
    /// Of games for workers that accept entries.
    pub with_entries: f64,
    pub without_entries: f64,
}

/// Takes new workers to be like those that it saw last, so read it regularly.
pub struct BacklogMeter {
    drain_seconds: f64,
    last_seen: Option<(Instant, Vec<Abilities>)>,
}

/// A source of games that are due to be played, and that are not part of any run yet.
pub trait QueuedGames {
    fn waiting(&self, forecast: &Forecast) -> Vec<Waiting>;
}

/// Games that have yet to be played.
pub struct Waiting {
    pub seconds: f64,
    /// That could play them at once.
    pub most_threads: u64,
    pub has_entry: bool,
    pub demand: WorkerDemand,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WorkerDemand {
    None,
    /// To learn whether workers can play them; or because the coordinator stands in only for
    /// workers that are attached.
    One,
    Many,
}

/// What new workers should be able to do.
pub struct Forecast {
    groups: Vec<Abilities>,
    /// No worker has been seen, and `groups` has only what all can do.
    is_guess: bool,
}

impl Forecast {
    fn of(groups: Option<Vec<Abilities>>) -> Self {
        let least = Offer {
            engines: Vec::from([Engine::Plain, Engine::Portable].map(|one| one.to_string())),
            bots: Default::default(),
            languages: Vec::new(),
            suspended: Default::default(),
            plays_searches: true,
        };
        Forecast {
            is_guess: groups.is_none(),
            groups: groups.unwrap_or_else(|| vec![Abilities::Only(least)]),
        }
    }

    pub fn demand(&self, can_play: impl Fn(&Abilities) -> bool) -> WorkerDemand {
        let able = self.groups.iter().filter(|group| can_play(group));
        match able.map(|group| group.offer().is_some()).max() {
            Some(true) => WorkerDemand::Many,
            Some(false) => WorkerDemand::One,
            None if self.is_guess => WorkerDemand::One,
            None => WorkerDemand::None,
        }
    }
}

impl BacklogMeter {
    /// Work counts for at most `drain_time` on each thread that could play it. So an autoscaler that
    /// gives each thread this much starts none that would be idle.
    pub fn new(drain_time: Duration) -> Self {
        BacklogMeter {
            drain_seconds: drain_time.as_secs_f64(),
            last_seen: None,
        }
    }

    /// Nothing is playable without a broker that takes messages. It looks at every cell of every run.
    pub fn read(
        &mut self,
        executor: &Executor,
        queued: Option<&dyn QueuedGames>,
        now: Instant,
    ) -> PlayableBacklog {
        if !executor.is_on_broker() || executor.outage().is_some() {
            return PlayableBacklog::default();
        }
        let mut sum = executor.inspect(|scheduler| self.of_runs(scheduler, now));
        if let Some(queued) = queued {
            sum.add(queued.waiting(&self.forecast()), self.drain_seconds);
        }
        sum.backlog()
    }

    fn of_runs(&mut self, scheduler: &Scheduler, now: Instant) -> Sum {
        let has_workers = scheduler.workers() > 0;
        if has_workers {
            self.last_seen = Some((now, scheduler.abilities()));
        }
        self.last_seen.take_if(|(time, _)| now - *time > MEMORY);
        let mut sum = Sum::default();
        // Only a live league limits its runs, and it counts them among its jobs.
        for run in scheduler.runs().filter(|run| run.most_batches.is_none()) {
            let forecast = match has_workers {
                true => Forecast::of(Some(scheduler.workers_for(run))),
                false => self.forecast(),
            };
            sum.add(run.work.waiting(&forecast), self.drain_seconds);
        }
        sum
    }

    fn forecast(&self) -> Forecast {
        Forecast::of(self.last_seen.as_ref().map(|(_, groups)| groups.clone()))
    }
}

/// Each array is indexed by [`Waiting::has_entry`].
#[derive(Default)]
struct Sum {
    seconds: [f64; 2],
    least: [f64; 2],
}

impl Sum {
    fn add(&mut self, waiting: impl IntoIterator<Item = Waiting>, drain_seconds: f64) {
        for games in waiting {
            let kind = usize::from(games.has_entry);
            match games.demand {
                WorkerDemand::None => {}
                WorkerDemand::One => self.least[kind] = ONE_WORKER_SECONDS,
                WorkerDemand::Many => {
                    let most = games.most_threads as f64 * drain_seconds;
                    self.seconds[kind] += games.seconds.min(most);
                }
            }
        }
    }

    fn backlog(&self) -> PlayableBacklog {
        let [without_entries, with_entries] =
            [0, 1].map(|kind| self.seconds[kind].max(self.least[kind]));
        PlayableBacklog {
            with_entries,
            without_entries,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::Games;
    use cake_plan::grid::Grid;
    use cake_plan::plan::{Jobs, Plan};
    use cake_proto::{Announcement, Player};
    use cake_runner::bots::limits::PROCESS_DEFAULTS;
    use cake_runner::identity::Identity;

    /// One cell of 1,000 games, each guessed to take 50 ms, with the program "abc".
    fn with_bot() -> Plan {
        let mut plan = Grid::paper().resolve(&mut Default::default()).unwrap();
        plan.players[0] = Player::Process {
            name: "mine".into(),
            hash: "abc".into(),
            deterministic: true,
            limits: PROCESS_DEFAULTS,
        };
        plan.settings.truncate(1);
        (plan.games, plan.pairs) = (1000, vec![[0, 1]]);
        plan
    }

    fn coordinator(plan: Plan, worker: Option<&Announcement>) -> Scheduler {
        let (mut scheduler, games) = (Scheduler::new(0), Games::new(Jobs::new(plan, "run"), true));
        scheduler.add_fallback_threads(1);
        scheduler.add_run(0, games, Default::default(), tracing::Span::none());
        if let Some(worker) = worker {
            scheduler.on_announcement(worker);
        }
        scheduler
    }

    fn worker(bots: &[&str]) -> Announcement {
        let bots = bots.iter().map(|&hash| hash.into()).collect();
        Identity::new(1).presence("jobs".into(), bots).into()
    }

    fn seconds(meter: &mut BacklogMeter, scheduler: &Scheduler, now: Instant) -> f64 {
        let backlog = meter.of_runs(scheduler, now).backlog();
        assert_eq!(backlog.with_entries, 0.0);
        backlog.without_entries.round()
    }

    fn first_reading(plan: Plan, worker: Option<&Announcement>) -> f64 {
        let mut meter = BacklogMeter::new(Duration::from_secs(10));
        seconds(&mut meter, &coordinator(plan, worker), Instant::now())
    }

    #[test]
    fn what_the_last_workers_could_play_counts_for_an_hour_after_them() {
        for (bots, expected) in [(["abc"], 50.0), (["other"], 0.0)] {
            let (mut meter, now) = (BacklogMeter::new(Duration::from_secs(10)), Instant::now());
            let alone = coordinator(with_bot(), None);
            let attended = coordinator(with_bot(), Some(&worker(&bots)));
            assert_eq!(seconds(&mut meter, &alone, now), ONE_WORKER_SECONDS);
            assert_eq!(seconds(&mut meter, &attended, now), expected);
            assert_eq!(seconds(&mut meter, &alone, now + MEMORY), expected);
            let later = now + 2 * MEMORY;
            assert_eq!(seconds(&mut meter, &alone, later), ONE_WORKER_SECONDS);
        }
    }

    #[test]
    fn an_engine_that_the_workers_lack_counts_for_nothing() {
        let on = |engine| Plan {
            engine,
            ..with_bot()
        };
        let mut old = worker(&["abc"]);
        old.presence.engines = vec!["plain".into(), "avx2".into()];
        assert_eq!(first_reading(on(Engine::Avx2), Some(&old)), 50.0);
        assert_eq!(first_reading(on(Engine::Avx512), Some(&old)), 0.0);
    }

    #[test]
    fn games_that_the_coordinator_plays_for_workers_keep_one_worker() {
        let mut unwilling = worker(&[]);
        unwilling.suspended = vec!["abc".into()];
        let seconds = first_reading(with_bot(), Some(&unwilling));
        assert_eq!(seconds, ONE_WORKER_SECONDS);
    }

    #[test]
    fn two_batches_count_for_two_threads_however_long_they_are() {
        let mut plan = with_bot();
        plan.batch_games = Some(500);
        assert_eq!(first_reading(plan, Some(&worker(&["abc"]))), 20.0);
    }
}
