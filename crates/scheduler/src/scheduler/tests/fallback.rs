//! Which workers get entries, and what the coordinator plays because no worker can.

use super::world::{add_run, honest_reply, worker};
use super::{ALL_GAMES, LIMITS, counters, dispatches, having, plan, process_bot};
use crate::delivery::GroupKey;
use crate::progress::Wait;
use crate::scheduler::{Dispatch, Scheduler};
use cake_plan::plan::Plan;
use cake_proto::{Language, Outcome, Player, PlayerKind, Presence, Toolchain};
use cake_runner::runner::reply;
use cake_store::Ending;
use std::time::Duration;

/// One cell of the bot "abc", in batches of one game.
fn with_bot(games: u64) -> Plan {
    let mut plan = plan(games, ALL_GAMES, Some(1));
    plan.players[0] = process_bot();
    plan.pairs.truncate(1);
    plan
}

fn toolchain(language: Language) -> Toolchain {
    Toolchain {
        language,
        name: language.title().to_owned(),
        version: "1".to_owned(),
        packages: Default::default(),
    }
}

fn with_entry(games: u64) -> Plan {
    let kind = PlayerKind::Bundle {
        hash: "abc".into(),
        kind: cake_proto::BundleKind::Entry {
            language: Language::Python,
        },
        toolchain: Some(toolchain(Language::Python)),
        limits: LIMITS,
    };
    let mut plan = with_bot(games);
    plan.players[0] = Player::new("mine", kind);
    plan
}

fn coordinator(plan: &Plan) -> Scheduler {
    let mut scheduler = Scheduler::new(0);
    scheduler.add_fallback_threads(1);
    add_run(&mut scheduler, 0, plan);
    scheduler
}

fn accepting(name: &str, language: &str, suspended: &[&str]) -> Presence {
    let mut presence = having(name, &[]);
    presence.group = format!("{language}{suspended:?}");
    presence.offer.toolchains = vec![toolchain(language.parse().unwrap())];
    presence.offer.suspended = suspended.iter().map(|&hash| hash.into()).collect();
    presence
}

fn are_played_here(dispatches: &[Dispatch]) -> Vec<bool> {
    Vec::from_iter(
        dispatches
            .iter()
            .map(|dispatch| dispatch.group == GroupKey::Local),
    )
}

fn finish_here(scheduler: &mut Scheduler) {
    while let Some(Dispatch { group, job, .. }) = scheduler.next_dispatch() {
        assert_eq!(group, GroupKey::Local);
        assert!(scheduler.on_reply(0, honest_reply(&worker("here", 1), &job)));
    }
    while let Some(job) = scheduler.run_mut(0).unwrap().work.next_audit() {
        scheduler.on_audit(0, honest_reply(&worker("here", 1), &job));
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
    scheduler.on_presence(&having("ann", &[]));
    scheduler.on_presence(&accepting("bob", "java", &["another"]));
    assert!(dispatches(&mut scheduler).is_empty());
    let lack = Wait::MissingLanguages(vec![Language::Python]);
    assert_eq!(scheduler.lack(0), Some(lack));
    scheduler.on_presence(&accepting("cy", "python", &[]));
    assert_eq!(are_played_here(&dispatches(&mut scheduler)), [false]);
    assert_eq!(scheduler.lack(0), None);
}

#[test]
fn a_bot_is_played_here_once_every_worker_has_suspended_it() {
    let mut scheduler = coordinator(&with_entry(3));
    scheduler.on_presence(&accepting("ann", "python", &["abc"]));
    scheduler.on_presence(&accepting("bob", "python", &[]));
    assert_eq!(are_played_here(&dispatches(&mut scheduler)), [false; 3]);
    scheduler.on_presence(&accepting("bob", "python", &["abc"]));
    assert_eq!(scheduler.lack(0), None);
    finish_here(&mut scheduler);
    assert_eq!(counters(&scheduler).resent, 0);
}

#[test]
fn a_bot_of_a_bots_file_is_played_here_once_its_worker_has_suspended_it() {
    let mut scheduler = coordinator(&with_bot(3));
    scheduler.on_presence(&having("ann", &["abc"]));
    assert_eq!(are_played_here(&dispatches(&mut scheduler)), [false; 3]);
    scheduler.on_presence(&accepting("ann", "c", &["abc"]));
    finish_here(&mut scheduler);
}

#[test]
fn a_batch_that_is_played_here_is_not_lost_with_the_broker() {
    let mut scheduler = coordinator(&with_entry(1));
    scheduler.on_presence(&accepting("ann", "python", &["abc"]));
    assert_eq!(are_played_here(&dispatches(&mut scheduler)), [true]);
    scheduler.on_disconnect();
    for _ in 0..60 {
        scheduler.on_presence(&accepting("ann", "python", &[]));
        scheduler.on_tick(Duration::from_secs(1));
        assert!(dispatches(&mut scheduler).is_empty());
    }
}

#[test]
fn a_bot_that_kills_its_workers_is_played_here() {
    let mut scheduler = coordinator(&with_entry(1));
    for name in ["a", "b", "c", "d", "e"] {
        scheduler.on_presence(&accepting(name, "python", &[]));
        let job = scheduler.next_dispatch().unwrap().job;
        let last_word = if job.alone {
            Outcome::Started
        } else {
            Outcome::Orphaned
        };
        scheduler.on_reply(0, reply(&worker(name, 1), &job, last_word));
        (0..10).for_each(|_| scheduler.on_tick(Duration::from_secs(1)));
    }
    assert_eq!(
        (counters(&scheduler).failures, scheduler.ending(0)),
        (3, None)
    );
    scheduler.on_presence(&accepting("f", "python", &[]));
    finish_here(&mut scheduler);
}
