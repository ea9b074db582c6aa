use super::world::{honest_reply, worker};
use super::{attended, counters, plan, process_bot};
use crate::plan::StopRule;
use crate::scheduler::Scheduler;
use crate::store::{Ending, Entry};
use cake_proto::{DetailedReply, FirstForfeit, Job, Outcome, Played, Side, Tally};
use cake_runner::runner::reply;

/// The one game of a job, as played, or as forfeited for this reason.
fn result(job: &Job, forfeit: Option<&str>) -> DetailedReply {
    let (ann, mut tally) = (worker("ann", 1), Tally::default());
    let Some(reason) = forfeit else {
        return honest_reply(&ann, job).into();
    };
    let (game, reason) = (job.ticket.games.start, reason.to_owned());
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
        pentanomial: [0; 5],
    };
    reply(&ann, job, Outcome::Played(played)).into()
}

fn with_bot() -> Scheduler {
    let mut plan = plan(100, StopRule::AllGames, Some(1));
    plan.players[0] = process_bot();
    let mut scheduler = attended(&plan);
    scheduler.on_announcement(
        &worker("ann", 1)
            .presence("with-bots".into(), vec!["abc".into()])
            .into(),
    );
    scheduler
}

/// The worker plays a batch, and then the coordinator, if it audits that batch.
fn is_audited(scheduler: &mut Scheduler, theirs: Option<&str>, ours: Option<&str>) -> bool {
    let job = scheduler.next_order().unwrap().job;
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
    let entries = scheduler.run_mut(0).unwrap().work.entries();
    assert!(matches!(entries.last(), Some(Entry::AuditSkipped { .. })));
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
    let job = scheduler.next_order().unwrap().job;
    scheduler.on_reply(0, result(&job, None));
    let audit = scheduler.run_mut(0).unwrap().work.next_audit().unwrap();
    let failure = Outcome::Failed("too many open files".into());
    scheduler.on_audit(0, reply(&worker("here", 1), &audit, failure).into());
    let entries = scheduler.run_mut(0).unwrap().work.entries();
    assert!(matches!(entries.last(), Some(Entry::AuditSkipped { .. })));
    assert_eq!(scheduler.ending(0), None);
}
