use super::world::{honest_reply, presence, worker};
use super::{ALL_GAMES, attended, counters, dispatches, having, plan, process_bot};
use crate::scheduler::Scheduler;
use cake_proto::{FirstForfeit, Job, NotableGame, Outcome, Played, Reply, Side, Tally};
use cake_runner::runner::reply;
use cake_store::{Ending, ResultChange};

/// The one game of a job, as played, or as forfeited for this reason.
fn result(job: &Job, forfeit: Option<&str>) -> Reply {
    let ann = worker("ann", 1);
    let mut tally = Tally::default();
    let Some(reason) = forfeit else {
        return honest_reply(&ann, job);
    };
    let game = job.ticket.games.start;
    let reason = reason.to_owned();
    tally.add_forfeit(
        0,
        FirstForfeit {
            game,
            reason,
            detail: String::new(),
            stderr_tail: String::new(),
        },
    );
    let played = Played {
        sides: vec![Side {
            tally,
            ..Side::default()
        }],
        ..Played::default()
    };
    reply(&ann, job, Outcome::Played(played))
}

fn with_bot() -> Scheduler {
    let mut plan = plan(100, ALL_GAMES, Some(1));
    plan.players[0] = process_bot();
    let mut scheduler = attended(&plan);
    scheduler.on_presence(&having("ann", &["abc"]));
    scheduler
}

/// The worker plays a batch, and then the coordinator, if it audits that batch.
fn is_audited(scheduler: &mut Scheduler, theirs: Option<&str>, ours: Option<&str>) -> bool {
    let job = scheduler.next_dispatch().unwrap().job;
    assert!(scheduler.on_reply(0, result(&job, theirs)));
    let audit = scheduler.run_mut(0).unwrap().work.next_audit();
    audit
        .map(|job| scheduler.on_audit(0, result(&job, ours)))
        .is_some()
}

#[test]
fn an_audit_that_cannot_compare_is_no_pass_and_the_next_batch_is_audited() {
    let mut scheduler = with_bot();
    assert!(!is_audited(&mut scheduler, Some("timeout"), None));
    assert!(is_audited(&mut scheduler, None, Some("timeout")));
    assert_eq!(counters(&scheduler).audited, 0);
    let changes = scheduler.run_mut(0).unwrap().work.changes();
    assert!(matches!(
        changes.last(),
        Some(ResultChange::AuditSkipped { .. })
    ));
    assert!(is_audited(&mut scheduler, None, None));
    assert!(!is_audited(&mut scheduler, None, None));
    assert_eq!(
        (counters(&scheduler).audited, scheduler.ending(0)),
        (1, None)
    );
}

#[test]
fn a_forfeit_that_no_machine_can_change_is_compared() {
    let mut scheduler = with_bot();
    assert!(is_audited(&mut scheduler, Some("illegal"), None));
    assert!(matches!(
        scheduler.ending(0),
        Some(Ending::Distrusted { .. })
    ));
}

#[test]
fn an_audit_whose_bot_cannot_be_started_here_is_skipped() {
    let mut scheduler = with_bot();
    let job = scheduler.next_dispatch().unwrap().job;
    scheduler.on_reply(0, result(&job, None));
    let audit = scheduler.run_mut(0).unwrap().work.next_audit().unwrap();
    let failure = Outcome::Failed("too many open files".into());
    scheduler.on_audit(0, reply(&worker("here", 1), &audit, failure));
    let changes = scheduler.run_mut(0).unwrap().work.changes();
    assert!(matches!(
        changes.last(),
        Some(ResultChange::AuditSkipped { .. })
    ));
    assert_eq!(scheduler.ending(0), None);
}

/// Fifty workers have played one game each, which is the whole run. Returns the audits that the
/// coordinator has taken on, and the jobs that ask workers for the others.
fn after_fifty_first_batches(liar: Option<usize>) -> (Scheduler, Vec<Job>, Vec<Job>) {
    let mut scheduler = attended(&plan(25, ALL_GAMES, Some(1)));
    (0..50).for_each(|id| scheduler.on_presence(&presence(&worker(id, 1))));
    for (id, dispatch) in dispatches(&mut scheduler).iter().enumerate() {
        scheduler.on_reply(0, answer(id, &dispatch.job, liar == Some(id)));
    }
    let own = own_audits(&mut scheduler);
    let asked = dispatches(&mut scheduler)
        .into_iter()
        .map(|dispatch| dispatch.job);
    (scheduler, own, asked.rev().collect())
}

fn own_audits(scheduler: &mut Scheduler) -> Vec<Job> {
    std::iter::from_fn(|| scheduler.run_mut(0).unwrap().work.next_audit()).collect()
}

fn answer(id: usize, job: &Job, lies: bool) -> Reply {
    let mut reply = honest_reply(&worker(id, 1), job);
    if let (Outcome::Played(played), true) = (&mut reply.outcome, lies) {
        played.sides[0].tally = Tally::default();
        played.sides[0]
            .tally
            .add_game(job.ticket.games.start, [99, 0]);
    }
    reply
}

/// Returns how many the coordinator had to play.
fn finish_audits(scheduler: &mut Scheduler, mut own: Vec<Job>) -> usize {
    let mut played = 0;
    while let Some(job) = own.pop() {
        scheduler.on_audit(0, answer(99, &job, false));
        own.extend(own_audits(scheduler));
        played += 1;
    }
    played
}

#[test]
fn workers_confirm_the_first_batches_that_the_coordinator_has_no_time_for() {
    let (mut scheduler, own, asked) = after_fifty_first_batches(None);
    assert_eq!((own.len(), asked.len()), (4, 46));
    // The first goes back to the worker that played it, and the second is lost.
    scheduler.on_reply(0, answer(4, &asked[0], false));
    for (id, job) in asked.iter().enumerate().skip(2) {
        scheduler.on_reply(0, answer(id, job, false));
    }
    assert_eq!(
        (counters(&scheduler).audited, scheduler.ending(0)),
        (44, None)
    );
    assert_eq!(finish_audits(&mut scheduler, own), 6);
    let counters = counters(&scheduler);
    assert_eq!(
        (counters.audited, counters.duplicates, counters.resent),
        (50, 0, 0)
    );
    assert_eq!(scheduler.ending(0), Some(Ending::Complete));
}

#[test]
fn of_two_workers_that_disagree_the_wrong_one_is_distrusted() {
    for (first_liar, second_liar, name) in [(Some(30), None, "30"), (None, Some(7), "7")] {
        let (mut scheduler, own, asked) = after_fifty_first_batches(first_liar);
        for (id, job) in asked.iter().enumerate() {
            scheduler.on_reply(0, answer(id, job, second_liar == Some(id)));
        }
        assert_eq!(finish_audits(&mut scheduler, own), 5);
        let ending = scheduler.ending(0);
        assert!(
            matches!(&ending, Some(Ending::Distrusted { worker, .. }) if worker == name),
            "{ending:?}"
        );
    }
}

#[test]
fn no_worker_is_asked_to_confirm_while_all_are_busy() {
    let mut scheduler = attended(&plan(20, ALL_GAMES, Some(1)));
    (1..20).for_each(|id| scheduler.on_presence(&presence(&worker(id, 1))));
    let mut asked = Vec::new();
    for (id, dispatch) in dispatches(&mut scheduler).iter().enumerate().take(22) {
        scheduler.on_reply(0, answer(id % 20, &dispatch.job, false));
        asked.push(dispatches(&mut scheduler).len());
    }
    assert_eq!(asked, [&[0; 20][..], &[1, 1]].concat());
}

#[test]
fn an_audit_compares_the_worst_regrets_unless_the_stored_result_has_none() {
    let with_regret = |job: &Job, points: Option<i64>| {
        let mut reply = result(job, None);
        if let (Outcome::Played(played), Some(points)) = (&mut reply.outcome, points) {
            let game = job.ticket.games.start;
            played.sides[0].worst_regrets.games = 1;
            played.sides[0].worst_regrets.seats[0] = Some(NotableGame { game, points });
        }
        reply
    };
    for (theirs, passes) in [(Some(3), true), (Some(4), false), (None, true)] {
        let mut scheduler = with_bot();
        let job = scheduler.next_dispatch().unwrap().job;
        assert!(scheduler.on_reply(0, with_regret(&job, theirs)));
        let audit = own_audits(&mut scheduler).remove(0);
        scheduler.on_audit(0, with_regret(&audit, Some(3)));
        assert_eq!(scheduler.ending(0).is_none(), passes, "{theirs:?}");
        assert_eq!(counters(&scheduler).audited, u64::from(passes));
    }
}
