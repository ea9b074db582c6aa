use super::*;
use crate::input::CakeList;
use crate::plan::{EloModel, Plan, PlanKind};
use crate::players::{GivenBot, PlayerResolver};
use cake_proto::PlayerKind;
use cake_runner::bots::entry::{Content, Module};
use serde_json::{Map, Value, json};

fn members(json: Value) -> Map<String, Value> {
    serde_json::from_value(json).unwrap()
}

fn request(json: Value) -> RunRequest {
    RunRequest::from_json(members(json)).unwrap()
}

fn resolve(request: &RunRequest, earlier: Option<&Plan>) -> Result<Plan> {
    let earlier = earlier.map(|plan| EarlierPlan { id: "old", plan });
    let resolved = request.resolve(earlier, &mut PlayerResolver::default())?;
    Ok(resolved.plan)
}

fn plan(json: Value) -> Plan {
    resolve(&request(json), None).unwrap()
}

fn over_file(json: Value, file: &str) -> RunRequest {
    let file = GridFile::parse(file).unwrap();
    request(json).over_file(&file).unwrap()
}

/// A request of each kind, with every key that the kind has.
fn full_requests() -> [Value; 5] {
    [
        json!({
            "strategies": "dp,dfs", "first": "greedy", "slices": "4..6", "values": "permutation",
            "shape": ["row"], "games": "1e3", "seed": u64::MAX, "regret": true, "precision": 2,
            "goal": "least", "turns": ["AB", "ABBA"], "head-start": [-3, "fair"],
            "engine": "plain", "batch-games": 7, "cost-games": 0,
            "label": "all", "like": "last", "reuse": "last", "skip-broken": true, "share": true,
        }),
        json!({"cakes": "c.csv", "columns": "B:", "rows": 2, "encoding": "cp1250"}),
        json!({"cakes": {"plum": [3, 1], "fig": [4]}, "layout": "rows", "duel": {
            "a": "dp", "b": "dfs", "elo0": -1, "elo1": "2.5", "alpha": 0.1, "beta": 0.2,
            "model": "normalized", "by": "score",
        }}),
        json!({"worst": {
            "a": "dp", "against": "dfs", "seat": "second", "by": "regret", "budget": 1e4, "chains": 2,
        }}),
        json!({"tune": {
            "a": "mine", "against": "dp, dfs", "param": ["a=1..2"], "by": "score",
            "target": ["35%", 0.5], "generations": "3",
        }}),
    ]
}

#[test]
fn a_request_of_each_kind_comes_back_from_its_json() {
    let plain = [
        json!({}),
        json!({"duel": {}, "like": "last"}),
        json!({"worst": {"a": "dp"}}),
        json!({"tune": {"a": "mcts:1..9", "against": ["dp"]}}),
    ];
    for json in full_requests().into_iter().chain(plain) {
        let sent = request(json);
        let text = serde_json::to_string(&sent).unwrap();
        assert_eq!(serde_json::from_str::<RunRequest>(&text).unwrap(), sent);
    }
    assert_eq!(json!(RunRequest::default()), json!({}));
    let nulls = json!({"duel": null, "label": null, "games": null, "skip-broken": null});
    assert_eq!(request(nulls), RunRequest::default());
}

#[test]
fn options_may_be_spelt_as_after_their_flags() {
    let [.., tuning] = full_requests();
    let RunKind::Tuning(options) = request(tuning).kind else {
        panic!("the request is for a tuning")
    };
    assert_eq!(options.against, ["dp", "dfs"]);
    assert_eq!(options.targets, [0.35, 0.5]);
    assert_eq!(options.generations, Some(3));
}

#[test]
fn a_request_gives_the_plan_that_its_grid_gives() {
    let grid = Grid::paper().slices([6]);
    let resolver = &mut PlayerResolver::default();
    assert_eq!(plan(json!({"slices": 6})), grid.resolve(resolver).unwrap());
    assert_eq!(
        plan(json!({"slices": 6, "worst": {"a": "dp"}})),
        grid.resolve_worst(&WorstOptions::new("dp"), resolver)
            .unwrap()
    );
}

#[test]
fn an_error_names_the_key_at_fault() {
    let duel = json!({"a": "dp", "b": "dfs"});
    let worst = json!({"a": "dp"});
    let tune = json!({"a": "mcts:1..9", "against": "dp"});
    for (json, key, cause) in [
        (json!({"seed": 1, "games": 0}), "games", "at least 1"),
        (json!({"seed": 1, "gmaes": 1}), "gmaes", "unknown field"),
        (json!({"slices": [8, "x"]}), "slices", "whole number"),
        (json!({"cakes": [[1, "x"]]}), "cakes", "not a number"),
        (json!({"cakes": "mine.csv"}), "cakes", "has not been read"),
        (json!({"label": 5}), "label", "expected a string"),
        (json!({"skip-broken": 2}), "skip-broken", "true or false"),
        (json!({"like": "last"}), "like", "not been looked up"),
        (json!({"duel": ["dp", "dfs"]}), "duel", "expected a map"),
        (json!({"duel": {"a": "dp"}}), "duel", "two strategies"),
        (json!({"duel": {"elo": 1}}), "elo", "unknown field"),
        (json!({"duel": {"elo1": "nan"}}), "elo1", "not a number"),
        (
            json!({"duel": duel, "second": "dp"}),
            "second",
            "its own two",
        ),
        (
            json!({"duel": duel, "reuse": "last"}),
            "reuse",
            "cannot reuse",
        ),
        (json!({"worst": {}}), "worst", "missing field `a`"),
        (
            json!({"worst": {"a": "dp", "seat": "secnd"}}),
            "seat",
            "`second`",
        ),
        (
            json!({"worst": worst, "games": 5}),
            "games",
            "its own games",
        ),
        (
            json!({"tune": tune, "like": "last"}),
            "like",
            "its own games",
        ),
    ] {
        let error = RunRequest::from_json(members(json.clone()))
            .and_then(|request| resolve(&request, None))
            .unwrap_err();
        assert_eq!(error.key(), Some(key), "{json}: {error}");
        assert!(error.to_string().contains(cause), "{json}: {error}");
    }
    let both = RunRequest::from_json(members(json!({"worst": worst, "tune": tune})));
    assert!(matches!(both, Err(GridError::SeveralKindsOfRun)));
}

#[test]
fn a_grid_file_serves_every_kind_of_run() {
    let file = "strategies = ['dfs']\nprecision = 1\nregret = true\ngames = 40\nslices = 5";
    let duel = over_file(json!({"duel": {"a": "dp", "b": "greedy"}}), file);
    let duel = resolve(&duel, None).unwrap();
    assert_eq!(
        (duel.subject().as_str(), duel.games),
        ("duel dp greedy", 40)
    );
    assert_eq!(
        over_file(json!({"worst": {"a": "dp"}, "seed": 2}), file),
        request(json!({"worst": {"a": "dp"}, "seed": 2, "slices": 5}))
    );
    let on_own_cakes = over_file(json!({"worst": {"a": "dp"}}), "cakes = [[1, 2]]");
    let error = resolve(&on_own_cakes, None).unwrap_err();
    assert_eq!(error.key(), Some("cakes"));
}

#[test]
fn a_duel_inherits_the_players_and_the_test_of_an_earlier_duel() {
    let earlier = plan(json!({
        "duel": {"a": "dp", "b": "dfs", "alpha": 0.01, "by": "margin"}, "seed": 7,
    }));
    let again = |duel| {
        resolve(
            &request(json!({"duel": duel, "like": "old"})),
            Some(&earlier),
        )
    };
    assert_eq!(again(json!({})).unwrap(), earlier);
    let changed = again(json!({"a": "greedy", "b": "dp", "by": "score"})).unwrap();
    let test = changed.duel().unwrap();
    assert_eq!(
        (changed.subject().as_str(), changed.seed),
        ("duel greedy dp", 7)
    );
    assert_eq!((test.alpha, test.model), (0.01, EloModel::Logistic));
    assert_eq!(
        again(json!({"a": "greedy"})).unwrap_err().key(),
        Some("duel")
    );

    let grid = resolve(&request(json!({"like": "old"})), Some(&earlier)).unwrap();
    assert_eq!(grid.kind, PlanKind::Grid { precision: None });
    assert_eq!(grid.cell_count(), 4);
}

#[test]
fn like_refuses_a_run_that_has_nothing_to_inherit() {
    for (json, earlier, cause) in [
        (json!({"duel": {}, "like": "old"}), json!({}), "not a duel"),
        (
            json!({"like": "old"}),
            json!({"worst": {"a": "dp"}}),
            "no grid",
        ),
    ] {
        let error = resolve(&request(json), Some(&plan(earlier))).unwrap_err();
        assert_eq!(error.key(), Some("like"));
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_request_tells_whether_it_takes_an_earlier_runs_cakes_or_bots() {
    let module = Content::Module(Module::new(b"\0asm".as_slice().into()));
    let mut earlier = plan(json!({"first": "dp", "second": "dfs", "cakes": [[3, 1, 4]]}));
    earlier.players[0] = module.player("mine");
    earlier.content.insert(module.hash().to_owned(), module);
    for (json, takes) in [
        (json!({}), true),
        (json!({"slices": 8}), true),
        (json!({"first": "dp"}), true),
        (json!({"slices": 8, "first": "mine"}), false),
        (
            json!({"slices": 8, "duel": {"a": "mine", "b": "dp"}}),
            false,
        ),
    ] {
        let answer = request(json.clone()).takes_content_from(&earlier).unwrap();
        assert_eq!(answer, takes, "{json}");
    }
}

#[test]
fn skip_broken_holds_only_for_the_request_that_asks_for_it() {
    let mut resolver = PlayerResolver::default();
    resolver
        .give(GivenBot::new("mine", Err("it is empty")))
        .unwrap();
    let mut request = request(json!({"strategies": "mine,dp", "skip-broken": true}));
    let plan = request.resolve(None, &mut resolver).unwrap().plan;
    assert_eq!(plan.subject(), "dp");
    assert_eq!(plan.skipped[0].cause, "it is empty");
    request.skip_broken = false;
    let error = request.resolve(None, &mut resolver).unwrap_err();
    assert!(error.to_string().contains("`mine` cannot start"), "{error}");
}

#[test]
fn piped_cakes_are_known_only_to_the_store() {
    let cakes = CakeList::from(vec![vec![3, 1, 4]]);
    let needs_store = |grid: Grid| resolve(&grid.into(), None).unwrap().needs_store;
    assert!(!needs_store(Grid::paper().cakes(cakes.clone())));
    assert!(needs_store(Grid::paper().piped_cakes(cakes)));
}

#[test]
fn hand_ins_are_renamed_for_a_service() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Lovelace, Ada.py");
    for file in [&path, &folder.path().join("bob.py")] {
        std::fs::write(file, "def choose(turn):\n    return turn.legal[0]\n").unwrap();
    }
    let mut resolver = PlayerResolver::with_hand_ins(folder.path())
        .unwrap()
        .open_paths(true);

    let mut grid = RunRequest::from_local_json(members(json!({"first": [path, "dp"]}))).unwrap();
    grid.seat_hand_ins(&resolver);
    let bots = grid.read_hand_ins(&mut resolver).unwrap();
    assert_eq!(
        json!(grid),
        json!({"first": ["lovelace-ada", "dp"], "second": ["bob", "lovelace-ada"]})
    );
    let names: Vec<&str> = bots.iter().map(|bot| bot.name.as_str()).collect();
    assert_eq!(names, ["bob", "lovelace-ada"]);
    let bob = bots[0].hand_in.as_ref().unwrap().player("bob");
    assert!(matches!(bob.kind, PlayerKind::Bundle { .. }));

    let tune = json!({"tune": {"a": "bob.py:depth=2", "against": path}});
    let mut tuning = RunRequest::from_local_json(members(tune)).unwrap();
    tuning.read_hand_ins(&mut resolver).unwrap();
    let sent = json!(tuning);
    assert_eq!(sent["tune"]["a"], "bob:depth=2");
    assert_eq!(sent["tune"]["against"], json!(["lovelace-ada"]));

    let mut duel = request(json!({"duel": {"a": "@bots", "b": "dp"}}));
    let error = duel.read_hand_ins(&mut resolver).unwrap_err();
    assert!(error.to_string().contains("stands for 2 bots"), "{error}");
}

#[test]
fn only_a_local_request_looks_whether_a_name_is_a_path() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a,b.py");
    std::fs::write(&path, "").unwrap();
    let json = members(json!({"strategies": path}));
    let count = |request: Result<RunRequest>| request.unwrap().grid.seats()[0].len();
    assert_eq!(count(RunRequest::from_local_json(json.clone())), 1);
    assert_eq!(count(RunRequest::from_json(json)), 2);
}

#[cfg(feature = "openapi")]
#[test]
fn the_schema_describes_exactly_the_keys_that_requests_have() {
    use std::collections::BTreeSet;

    let keys = |object: &Value| BTreeSet::from_iter(members(object.clone()).keys().cloned());
    let schema = json!(<RunRequest as utoipa::PartialSchema>::schema());
    let mut all = json!(request(json!({"second": "dp"})));
    for json in full_requests() {
        all.as_object_mut()
            .unwrap()
            .extend(members(json!(request(json))));
    }
    assert_eq!(keys(&schema["properties"]), keys(&all));
    for kind in ["duel", "worst", "tune"] {
        assert_eq!(
            keys(&schema["properties"][kind]["properties"]),
            keys(&all[kind])
        );
    }
}
