//! Marking again, after an interruption, and on a cluster.

use crate::support::*;
use cake_experiment::record::Status;
use cake_experiment::store::Store;
use cake_tests::{Broker, PATIENCE, Sandbox, Signal, wait_until};

const CLASS: [(&str, &str); 3] = [
    ("ada.py", FLAWLESS),
    ("bob.py", QUIRKY),
    ("cy.py", CRASHING),
];

fn games_played(sandbox: &Sandbox) -> u64 {
    let runs = Store::open_existing(&sandbox.db()).unwrap().runs().unwrap();
    runs.iter().map(|run| run.games_done).sum()
}

#[test]
fn a_mark_does_not_depend_on_who_else_is_in_the_class() {
    let (class, alone) = (class_of(&CLASS), class_of(&CLASS[1..2]));
    assert_eq!(mark(&class)["bob"], mark(&alone)["bob"]);
    let names = |sandbox| {
        let plans = plans(sandbox, "final baselines").into_iter();
        Vec::from_iter(plans.map(|plan| plan.players[0].to_string()))
    };
    assert!(names(&class).contains(&names(&alone)[0]));
}

#[test]
fn a_rerun_plays_only_what_is_new_or_changed() {
    let sandbox = class_of(&CLASS);
    let (first, table, runs) = (mark(&sandbox), standings(&sandbox), run_ids(&sandbox));
    std::fs::remove_dir_all(sandbox.path().join("results")).unwrap();
    assert_eq!(mark(&sandbox), first);
    assert_eq!((standings(&sandbox), &run_ids(&sandbox)), (table, &runs));

    sandbox.write("rules.toml", format!("{RULES}[rubric]\nregret = 10\n"));
    assert_eq!(mark(&sandbox)["ada"]["mark"], "60.0");
    assert_eq!(run_ids(&sandbox), runs, "a rubric changes no game");

    let before = games_played(&sandbox);
    sandbox.write("rules.toml", RULES);
    sandbox.write("class/bob.py", GREEDY);
    std::fs::remove_file(sandbox.path().join("class/cy.py")).unwrap();
    let annotated = sandbox.read("results/feedback/cy.html") + "<p>Well done";
    let own_note = sandbox.write("results/feedback/note.html", annotated);
    let second = mark(&sandbox);
    assert!(second["ada"] == first["ada"] && second["bob"] != first["bob"] && second.len() == 2);
    let (baselines, tiers) = (3 * (10 + 4), 2 * 2);
    assert_eq!(games_played(&sandbox) - before, 2 * (baselines + tiers));
    assert!(own_note.exists() && !sandbox.path().join("results/feedback/cy.html").exists());
    let afresh = class_of(&[CLASS[0], ("bob.py", GREEDY)]);
    assert_eq!(
        (mark(&afresh), standings(&afresh)),
        (second, standings(&sandbox))
    );

    let before = games_played(&sandbox);
    sandbox.write("rules.toml", format!("{RULES}[limits]\nmemory_mib = 300\n"));
    mark(&sandbox);
    assert_eq!(
        games_played(&sandbox) - before,
        games_played(&afresh),
        "limits change all games"
    );
}

#[test]
fn an_interrupted_or_killed_marking_goes_on_to_the_same_marks() {
    let sleepy = GREEDY.replace(
        "    return",
        "    __import__('time').sleep(0.006)\n    return",
    );
    let (sandbox, unbroken) = (
        class_of(&[("ada.py", &sleepy)]),
        class_of(&[("ada.py", GREEDY)]),
    );
    for (signal, code) in [(Signal::TERM, 143), (Signal::KILL, 137)] {
        let before = games_played(&sandbox);
        let marking = sandbox.spawn(sandbox.coordinator(&words(MARK)));
        wait_until("a run is under way", PATIENCE, || {
            let runs = Store::open_existing(&sandbox.db()).and_then(|store| store.runs());
            let is_begun = |run: &cake_experiment::record::RunSummary| {
                run.status == Status::Running
                    && (1..run.games_planned / 2).contains(&run.games_done)
            };
            runs.is_ok_and(|runs| runs.iter().any(is_begun)) && games_played(&sandbox) > before
        });
        marking.signal(signal);
        let output = marking.finish(PATIENCE);
        assert_eq!(output.code, code);
        assert_eq!(
            output.stderr.contains("the same command goes on"),
            code == 143
        );
        assert!(!sandbox.path().join("results/marks.csv").exists());
    }
    assert_eq!(mark(&sandbox), mark(&unbroken));
    assert_eq!(games_played(&sandbox), games_played(&unbroken));
    assert_eq!(run_ids(&sandbox).len(), run_ids(&unbroken).len());
}

#[test]
fn a_cluster_gives_the_same_marks_and_standings() {
    let url = Broker::shared_vhost().url();
    let (home, local, away) = (class_of(&CLASS), class_of(&CLASS), Sandbox::new());
    home.write("rules.toml", with_round_robin(RULES));
    let marking = home.spawn(home.coordinator(&words(&format!("{MARK} --broker {url}"))));
    marking.wait_for_log("no worker");
    let _worker = away.worker(&url, &["--accept-bots"]);
    marking.finish(PATIENCE).success();
    assert_eq!(marks(&home), mark(&local));
    assert_eq!(standings(&home), standings(&local));
}

#[test]
fn the_round_robin_is_one_ordinary_run_and_the_only_one_that_is_listed() {
    let sandbox = class_of(&CLASS);
    let listed = |flags: &str| {
        sandbox.json(&words(&format!("runs {flags}")))["runs"]
            .as_array()
            .unwrap()
            .len()
    };
    let rows = mark(&sandbox);
    let places = standings(&sandbox);
    assert_eq!(
        (listed(""), listed("--league")),
        (0, run_ids(&sandbox).len())
    );

    sandbox.write("rules.toml", with_round_robin(RULES));
    let summary = sandbox.json(&words(MARK));
    assert_eq!((listed(""), standings(&sandbox)), (1, places));
    let report = sandbox.json(&["report", "last"]);
    assert_eq!(report["run"], summary["round_robin"]);
    assert_eq!(report["games"], 6 * 5 * 4);
    let alias = rows["ada"]["alias"].to_lowercase().replace(' ', "-");
    let mut ranking = report["ranking"].as_array().unwrap().iter();
    let ada = ranking.find(|row| row["strategy"].as_str().unwrap().starts_with(&alias));
    let score = format!(
        "<td>{:.1}%</td>",
        100.0 * ada.unwrap()["score"].as_f64().unwrap()
    );
    assert!(sandbox.read("results/standings.html").contains(&score));
    assert_eq!(
        sandbox.json(&words(MARK))["round_robin"],
        summary["round_robin"]
    );
}
