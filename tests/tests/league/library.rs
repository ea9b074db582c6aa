//! The library, as a service uses it: from memory, an entry at a time, on several threads.

use crate::support::*;
use cake_experiment::league::{Assessment, Context, League, Rules, Secret, Stage, Submission};
use cake_experiment::players::GivenBot;
use cake_experiment::store::{Store, StoreOptions};
use cake_experiment::supervisor::Supervisor;
use cake_experiment::{Executor, StopToken};
use cake_runner::bots::entry::Content;
use cake_tests::Sandbox;
use std::collections::BTreeSet;

const MODULE: &[u8] = include_bytes!("../../../examples/bots/minimax.wasm");

fn league() -> League {
    League::new(Rules::parse(RULES).unwrap(), SECRET.parse().unwrap()).unwrap()
}

fn supervisor() -> Supervisor {
    Supervisor::new(Executor::threads(2).unwrap().into(), StopToken::new())
}

/// A module needs no helper process from this program.
fn admit_bytes(league: &League, module: &[u8]) -> Submission {
    let hand_in = Content::from_upload("bot.wasm", module.into());
    league.admit(&GivenBot::new("anyone", hand_in)).unwrap()
}

#[test]
fn threads_that_assess_one_hand_in_at_once_share_its_games() {
    let (sandbox, league) = (Sandbox::new(), league());
    let supervisor = supervisor();
    let assess = |store: Store| {
        let (context, submission) = (
            Context::new(&store, &supervisor),
            admit_bytes(&league, MODULE),
        );
        league
            .assess(&submission, Stage::Final, context, |_| ())
            .unwrap()
    };
    let open = |owner| {
        StoreOptions::new()
            .owner(owner)
            .open(&sandbox.db())
            .unwrap()
    };
    let stores = ["ada", "bob", "cy"].map(open);
    let [a, b, c] = std::thread::scope(|scope| {
        let threads = stores.map(|store| scope.spawn(|| assess(store)));
        threads.map(|thread| thread.join().unwrap())
    });
    assert!(a.mark() == Some(100.0) && a == b && b == c);
    assert_eq!(run_ids(&sandbox).len(), 3, "the baselines, and two tiers");
    let json = serde_json::to_string(&a).unwrap();
    assert_eq!(serde_json::from_str::<Assessment>(&json).unwrap(), a);
}

#[test]
fn aliases_differ_even_where_two_draw_the_same() {
    let secret: Secret = SECRET.parse().unwrap();
    let names = Vec::from_iter((0..10_000).map(|number| format!("s{number}")));
    let all = secret.aliases(names.iter().map(String::as_str));
    assert_eq!(BTreeSet::from_iter(all.values()).len(), names.len());
    let redrawn = all
        .iter()
        .filter(|(name, alias)| secret.aliases([&***name])[*name] != **alias);
    assert!((1..20).contains(&redrawn.count()));
}
