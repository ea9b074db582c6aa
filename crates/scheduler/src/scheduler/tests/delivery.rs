use super::world::{add_run, honest_reply, presence, worker};
use super::{ALL_GAMES, attended, counters, dispatches, having, plan, process_bot};
use crate::delivery::{Dispatcher, GroupKey};
use crate::progress::Wait;
use crate::scheduler::Scheduler;
use crate::work::{Abilities, Cost, Work};
use cake_proto::{Job, NotableGame, Outcome, Played, Reply};
use cake_runner::runner::reply;
use std::time::Duration;

const SECOND: Duration = Duration::from_secs(1);

/// Time passes, in which "ann" announces that she holds these jobs, or is silent.
fn wait(scheduler: &mut Scheduler, seconds: u32, held: Option<&[u64]>) {
    for _ in 0..seconds {
        if let Some(held) = held {
            let mut presence = presence(&worker("ann", 1));
            presence.held = held.to_vec();
            scheduler.on_presence(&presence);
        }
        scheduler.on_tick(SECOND);
    }
}

fn answer(scheduler: &mut Scheduler, job: &Job, outcome: Outcome) {
    assert!(scheduler.on_reply(0, reply(&worker("ann", 1), job, outcome)));
}

fn one_batch() -> Scheduler {
    let mut plan = plan(1, ALL_GAMES, None);
    plan.pairs.truncate(1);
    attended(&plan)
}

#[test]
fn nothing_is_sent_without_a_worker_and_the_window_grows_with_them() {
    let mut scheduler = Scheduler::new(0);
    add_run(
        &mut scheduler,
        0,
        &plan(1_000_000_000_000, ALL_GAMES, Some(1 << 22)),
    );
    assert!(dispatches(&mut scheduler).is_empty());
    assert_eq!(scheduler.lack(0), Some(Wait::NoWorker));
    (0..1000).for_each(|number| scheduler.on_presence(&presence(&worker(number, 4))));
    assert_eq!(dispatches(&mut scheduler).len(), 8001);
    assert_eq!(scheduler.lack(0), None);
}

#[test]
fn a_slow_batch_and_those_queued_behind_it_are_never_overdue() {
    let mut scheduler = attended(&plan(1 << 30, ALL_GAMES, Some(1 << 22)));
    assert_eq!(dispatches(&mut scheduler).len(), 3);
    wait(&mut scheduler, 600, Some(&[0, 1]));
    assert!(dispatches(&mut scheduler).is_empty());
}

#[test]
fn a_batch_goes_only_to_workers_with_its_bots() {
    let mut plan = plan(3, ALL_GAMES, None);
    plan.players[1] = process_bot();
    plan.pairs = vec![[0, 0], [0, 1]];
    let mut scheduler = attended(&plan);
    let cells: Vec<u32> = dispatches(&mut scheduler)
        .iter()
        .map(|dispatch| dispatch.job.ticket.cell)
        .collect();
    assert_eq!(cells, [0]);
    assert_eq!(
        scheduler.lack(0),
        Some(Wait::MissingBots(vec!["mine (abc)".into()]))
    );
    let bob = having("bob", &["abc"]);
    scheduler.on_presence(&bob);
    let sent = dispatches(&mut scheduler);
    let group = GroupKey::Workers(bob.group.into());
    assert!(
        !sent.is_empty()
            && sent
                .iter()
                .all(|dispatch| dispatch.group == group && dispatch.job.ticket.cell == 1)
    );
}

fn played(reply: &mut Reply) -> &mut Played {
    match &mut reply.outcome {
        Outcome::Played(played) => played,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_result_that_is_not_of_its_batch_is_refused() {
    let changes: [fn(&mut Reply); 9] = [
        |sent| sent.ticket.run.push('x'),
        |sent| sent.ticket.plan += 1,
        |sent| sent.ticket.batch = u64::MAX,
        |sent| sent.ticket.cell = 9,
        |sent| sent.ticket.games = u64::MAX - 1..u64::MAX,
        |sent| sent.outcome = Outcome::Played(Played::default()),
        |sent| played(sent).sides[0].tally.wins += 1,
        |sent| played(sent).sides[0].worst_regrets.games = 11,
        |sent| {
            played(sent).sides[0].worst_regrets.seats[1] = Some(NotableGame {
                game: 10,
                points: 1,
            });
        },
    ];
    for change in changes {
        let mut scheduler = attended(&plan(10, ALL_GAMES, None));
        let mut sent = honest_reply(&worker("ann", 1), &dispatches(&mut scheduler)[0].job);
        change(&mut sent);
        assert!(!scheduler.on_reply(0, sent));
        assert_eq!(
            (
                counters(&scheduler).refused,
                scheduler.run(0).unwrap().work.progress().0
            ),
            (1, 0)
        );
    }
}

#[test]
fn a_batch_given_back_is_never_blamed() {
    let mut scheduler = one_batch();
    for _ in 0..100 {
        let job = scheduler.next_dispatch().unwrap().job;
        assert!(!job.alone);
        answer(&mut scheduler, &job, Outcome::Returned);
    }
    assert_eq!(
        (scheduler.ending(0), counters(&scheduler)),
        (None, Default::default())
    );
}

#[test]
fn a_postponed_batch_waits_out_a_pause_names_its_cause_and_is_never_blamed() {
    let mut scheduler = one_batch();
    let pass = |scheduler: &mut Scheduler, millis| {
        let pauses = &mut scheduler.run_mut(0).unwrap().pauses;
        pauses.on_time_passed(Duration::from_millis(millis));
    };
    let wait = Wait::Machine("worker ann cannot play bots: no room".to_owned());
    let mut job = scheduler.next_dispatch().unwrap().job;
    for _ in 0..100 {
        answer(&mut scheduler, &job, Outcome::Postponed("no room".into()));
        pass(&mut scheduler, 900);
        assert!(scheduler.next_dispatch().is_none());
        assert_eq!(scheduler.lack(0).as_ref(), Some(&wait));
        pass(&mut scheduler, 100);
        job = scheduler.next_dispatch().unwrap().job;
        assert_eq!(scheduler.lack(0).as_ref(), Some(&wait));
    }
    assert_eq!(scheduler.ending(0), None);
    assert_eq!(counters(&scheduler), Default::default());
    scheduler.on_reply(0, honest_reply(&worker("ann", 1), &job));
    assert_eq!(scheduler.lack(0), None);
}

#[test]
fn a_slow_game_outlives_any_number_of_dropped_connections() {
    let mut scheduler = one_batch();
    let job = scheduler.next_dispatch().unwrap().job;
    for round in 0..20 {
        wait(&mut scheduler, 5, Some(&[job.ticket.batch]));
        match round % 2 {
            0 => answer(&mut scheduler, &job, Outcome::Orphaned),
            _ => scheduler.on_disconnect(),
        }
        wait(&mut scheduler, 2, None);
    }
    assert!(scheduler.on_reply(0, honest_reply(&worker("ann", 1), &job)));
    assert_eq!(scheduler.run(0).unwrap().work.progress(), (1, 1));
    assert_eq!(counters(&scheduler), Default::default());
}

#[test]
fn a_worker_that_is_heard_again_did_not_die() {
    let mut scheduler = one_batch();
    for round in 0..10 {
        let job = scheduler.next_dispatch().unwrap().job;
        assert_eq!(job.alone, round >= 2);
        answer(
            &mut scheduler,
            &job,
            if job.alone {
                Outcome::Started
            } else {
                Outcome::Orphaned
            },
        );
        wait(&mut scheduler, 10, None);
        assert_eq!(counters(&scheduler).failures, u64::from(job.alone));
        wait(&mut scheduler, 1, Some(&[]));
    }
    assert_eq!(
        (scheduler.ending(0), counters(&scheduler).failures),
        (None, 0)
    );
}

/// Another kind of work: endless jobs of this length, which delivery is told take a second.
struct Endless(Duration);

impl Work for Endless {
    type Batch = ();
    type Job = (u64, Duration);

    fn cut(&mut self, _: &Abilities, _: usize) -> Option<()> {
        Some(())
    }

    fn cut_for_idle(&mut self, _: &Abilities) -> Option<Self::Batch> {
        None
    }

    fn suits(&self, (): &(), _: &Abilities) -> bool {
        true
    }

    fn remainder(&self, (): &()) -> Vec<()> {
        Vec::new()
    }

    fn release(&mut self, (): &()) {}

    fn job(&self, (): &(), id: u64, _: bool) -> (Self::Job, Cost) {
        (
            (id, self.0),
            Cost {
                time: SECOND,
                is_quick: false,
            },
        )
    }

    fn programs(&self, (): &()) -> Vec<String> {
        Vec::new()
    }

    fn retain_abilities(&mut self, _: &[Abilities]) {}

    fn describe(&self, (): &()) -> String {
        String::new()
    }
}

#[test]
fn ten_runs_of_one_owner_get_as_much_time_as_anothers_one() {
    let mut delivery = Dispatcher::new(0);
    delivery.add_local_threads(1);
    for id in 0..11 {
        let work = Endless(Duration::from_millis(20 + 15 * id));
        delivery.add_run(id, work, Default::default(), tracing::Span::none());
        delivery.run_mut(id).unwrap().owner = id.min(1);
    }
    let mut used = [Duration::ZERO; 11];
    while used.iter().sum::<Duration>() < 600 * SECOND {
        let dispatch = delivery.next_dispatch().unwrap();
        delivery.on_done(dispatch.job.0, dispatch.job.1);
        used[dispatch.run as usize] += dispatch.job.1;
    }
    let is_near = |time: &Duration, seconds| time.abs_diff(seconds * SECOND) < 2 * SECOND;
    assert!(is_near(&used[0], 300), "{used:?}");
    assert!(used[1..].iter().all(|time| is_near(time, 30)), "{used:?}");
}

#[test]
fn runs_share_threads_by_time_and_a_late_one_has_saved_nothing_up() {
    let mut delivery = Dispatcher::new(0);
    delivery.add_local_threads(1);
    let mut used = Vec::new();
    for (id, millis) in (0..).zip([10_000, 7, 200]) {
        delivery.add_run(
            id,
            Endless(Duration::from_millis(millis)),
            Default::default(),
            tracing::Span::none(),
        );
        used = vec![Duration::ZERO; id as usize + 1];
        while used.iter().sum::<Duration>() < 600 * SECOND {
            let dispatch = delivery.next_dispatch().unwrap();
            delivery.on_done(dispatch.job.0, dispatch.job.1);
            used[dispatch.run as usize] += dispatch.job.1;
        }
    }
    assert!(
        used.iter()
            .all(|time| time.abs_diff(200 * SECOND) <= 10 * SECOND),
        "{used:?}"
    );
}

#[test]
fn a_worker_that_announces_itself_seldom_keeps_its_jobs_until_it_misses_two_announcements() {
    let mut scheduler = attended(&plan(2, ALL_GAMES, Some(2)));
    let mut seldom = presence(&worker("ann", 1));
    seldom.period_factor = 5.into();
    seldom.held = dispatches(&mut scheduler)
        .iter()
        .map(|dispatch| dispatch.job.ticket.batch)
        .collect();
    scheduler.on_presence(&seldom);
    let mut resent_after = |seconds| {
        scheduler.on_tick(Duration::from_secs(seconds));
        scheduler.on_presence(&presence(&worker("bob", 1)));
        (scheduler.workers(), dispatches(&mut scheduler).len())
    };
    assert_eq!([25, 1, 1].map(&mut resent_after), [(2, 0), (1, 0), (1, 2)]);
}
