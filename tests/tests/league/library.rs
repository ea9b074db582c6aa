//! The library, as a service uses it: from memory, an entry at a time, on several threads.

use crate::support::*;
use cake_experiment::league::{
    Assessment, Context, League, Meeting, Rules, Secret, Stage, Submission,
};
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

/// Modules, which need no helper process from this program. Each takes the slice that `choice` gives.
fn admit(league: &League, choice: &str) -> Submission {
    let text = format!(
        r#"(module (memory (export "memory") 1) (global $n (mut i32) (i32.const 0))
             (func (export "begin") (param i32 i32 i64) (result i32) (global.set $n (local.get 0)) (i32.const 0))
             (func (export "choose") (param $start i32) (param $len i32) (result i32) {choice}))"#
    );
    admit_bytes(league, &wat::parse_str(text).unwrap())
}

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
fn the_order_of_uploads_does_not_change_the_standings() {
    let league = league();
    let right = "(i32.rem_u (i32.add (local.get $start) (i32.sub (local.get $len) (i32.const 1))) (global.get $n))";
    let [left, right, old] =
        ["(local.get $start)", right, "unreachable"].map(|choice| admit(&league, choice));
    let [flawless, twin] = [(); 2].map(|()| admit_bytes(&league, MODULE));
    let supervisor = supervisor();
    let after_uploads = |order: &[&Submission]| {
        let sandbox = Sandbox::new();
        let store = Store::open(&sandbox.db()).unwrap();
        let (context, mut known) = (Context::new(&store, &supervisor), Vec::<Meeting>::new());
        for count in 0..order.len() {
            let (newcomer, others) = (&order[count..=count], &order[..count]);
            let new =
                league.play_meetings(newcomer, others, &known, Stage::Practice, context, |_| ());
            known.extend(new.unwrap());
        }
        assert_eq!(
            league
                .stored_meetings(order.iter().map(|one| one.id()), Stage::Practice, &store)
                .unwrap(),
            known
        );
        assert_eq!(
            league
                .stored_meetings([left.id()], Stage::Final, &store)
                .unwrap(),
            []
        );
        let current = [
            ("L", left.id()),
            ("R", right.id()),
            ("F", flawless.id()),
            ("T", twin.id()),
            ("N", "none"),
        ];
        league.standings(&current, &known)
    };
    let standings = after_uploads(&[&old, &left, &flawless, &right, &twin]);
    assert_eq!(standings, after_uploads(&[&twin, &right, &left, &flawless]));
    let row = |name: &str| standings.rows.iter().find(|row| row.name == name).unwrap();
    assert_eq!(
        ["F", "T", "minimax"].map(|name| row(name).place),
        [Some(1), Some(1), None]
    );
    assert_eq!(row("L").place.min(row("R").place), Some(3));
    assert_eq!(
        (row("L").games, &standings.unplaced[..]),
        (5 * 2 * 4, &["N".to_owned()][..])
    );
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
