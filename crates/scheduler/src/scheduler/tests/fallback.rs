//! Which workers get entries, and what the coordinator plays because no worker can.

use super::world::{add_run, honest_reply, worker};
use super::{counters, orders, plan, process_bot};
use crate::progress::Wait;
use crate::scheduler::{GroupKey, Order, Scheduler};
use cake_plan::plan::{Entry, Plan, StopRule};
use cake_proto::{Announcement, Outcome};
use cake_runner::bots::entry::Language;
use cake_runner::runner::reply;
use cake_store::Ending;
use std::time::Duration;

/// One cell of the bot "abc", in batches of one game.
fn with_bot(games: u64) -> Plan {
    let mut plan = plan(games, StopRule::AllGames, Some(1));
    plan.players[0] = process_bot();
    plan.pairs.truncate(1);
    plan
}

fn with_entry(games: u64) -> Plan {
    let entry = r#"{"id": "mine", "path": "mine.py", "language": "python", "hash": "abc"}"#;
    Plan {
        entries: vec![serde_json::from_str::<Entry>(entry).unwrap()],
        ..with_bot(games)
    }
}

fn coordinator(plan: &Plan) -> Scheduler {
    let mut scheduler = Scheduler::new(0);
    scheduler.add_fallback_threads(1);
    add_run(&mut scheduler, 0, plan);
    scheduler
}

fn accepting(name: &str, language: &str, suspended: &[&str]) -> Announcement {
    let group = format!("{language}{suspended:?}");
    let mut announcement = Announcement::from(worker(name, 1).presence(group, Vec::new()));
    announcement.follows_run_lists = true;
    announcement.languages = vec![language.into()];
    announcement.suspended = suspended.iter().map(|&hash| hash.into()).collect();
    announcement
}

/// As a released worker announces itself.
fn having(name: &str, bots: &[&str]) -> Announcement {
    let bots: Vec<String> = bots.iter().map(|&hash| hash.into()).collect();
    worker(name, 1).presence(format!("{bots:?}"), bots).into()
}

fn are_played_here(orders: &[Order]) -> Vec<bool> {
    Vec::from_iter(orders.iter().map(|order| order.group == GroupKey::Local))
}

fn finish_here(scheduler: &mut Scheduler) {
    while let Some(Order { group, job, .. }) = scheduler.next_order() {
        assert_eq!(group, GroupKey::Local);
        assert!(scheduler.on_reply(0, honest_reply(&worker("here", 1), &job).into()));
    }
    while let Some(job) = scheduler.run_mut(0).unwrap().work.next_audit() {
        scheduler.on_audit(0, honest_reply(&worker("here", 1), &job).into());
    }
    assert_eq!(scheduler.ending(0), Some(Ending::Complete));
}

#[test]
fn an_entry_waits_for_a_worker_that_accepts_its_language() {
    let mut scheduler = coordinator(&with_entry(1));
    assert_eq!(
        (scheduler.lack(0), scheduler.workers()),
        (Some(Wait::NoWorker), 0)
    );
    scheduler.on_announcement(&having("ann", &[]));
    scheduler.on_announcement(&accepting("bob", "java", &["another"]));
    assert!(orders(&mut scheduler).is_empty());
    let lack = Wait::MissingLanguages(vec![Language::Python]);
    assert_eq!(scheduler.lack(0), Some(lack));
    scheduler.on_announcement(&accepting("cy", "python", &[]));
    assert_eq!(are_played_here(&orders(&mut scheduler)), [false]);
    assert_eq!(scheduler.lack(0), None);
}

#[test]
fn a_bot_is_played_here_once_every_worker_has_suspended_it() {
    let mut scheduler = coordinator(&with_entry(3));
    scheduler.on_announcement(&accepting("ann", "python", &["abc"]));
    scheduler.on_announcement(&accepting("bob", "python", &[]));
    assert_eq!(are_played_here(&orders(&mut scheduler)), [false; 3]);
    scheduler.on_announcement(&accepting("bob", "python", &["abc"]));
    assert_eq!(scheduler.lack(0), None);
    finish_here(&mut scheduler);
    assert_eq!(counters(&scheduler).resent, 0);
}

#[test]
fn a_released_worker_suspends_a_bot_by_no_longer_announcing_it() {
    let mut scheduler = coordinator(&with_bot(3));
    scheduler.on_announcement(&having("ann", &["abc"]));
    assert_eq!(are_played_here(&orders(&mut scheduler)), [false; 3]);
    scheduler.on_announcement(&having("ann", &[]));
    finish_here(&mut scheduler);
}

#[test]
fn a_batch_that_is_played_here_is_not_lost_with_the_broker() {
    let mut scheduler = coordinator(&with_entry(1));
    scheduler.on_announcement(&accepting("ann", "python", &["abc"]));
    assert_eq!(are_played_here(&orders(&mut scheduler)), [true]);
    scheduler.on_disconnect();
    for _ in 0..60 {
        scheduler.on_announcement(&accepting("ann", "python", &[]));
        scheduler.on_tick(Duration::from_secs(1));
        assert!(orders(&mut scheduler).is_empty());
    }
}

#[test]
fn a_bot_that_kills_its_workers_is_played_here() {
    let mut scheduler = coordinator(&with_entry(1));
    for name in ["a", "b", "c", "d", "e"] {
        scheduler.on_announcement(&accepting(name, "python", &[]));
        let job = scheduler.next_order().unwrap().job;
        let last_word = if job.alone {
            Outcome::Started
        } else {
            Outcome::Orphaned
        };
        scheduler.on_reply(0, reply(&worker(name, 1), &job, last_word).into());
        (0..10).for_each(|_| scheduler.on_tick(Duration::from_secs(1)));
    }
    assert_eq!(
        (counters(&scheduler).failures, scheduler.ending(0)),
        (3, None)
    );
    scheduler.on_announcement(&accepting("f", "python", &[]));
    finish_here(&mut scheduler);
}
