//! The secret: its hash before the marking, and itself after.

use crate::support::*;
use cake_experiment::store::Store;
use cake_tests::{Output, Sandbox};
use std::os::unix::fs::PermissionsExt;

#[test]
fn the_hash_before_and_the_secret_after_let_anyone_replay_a_mark() {
    let teacher = class_of(&[("ada.py", QUIRKY), ("bob.py", GREEDY)]);
    let file = teacher.path().join("results.secret");
    std::fs::remove_file(&file).unwrap();
    let announced = run(&teacher, "league secret results.secret").success();
    assert_eq!(
        run(&teacher, "league secret results.secret").success(),
        announced
    );
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let marked = mark(&teacher);
    assert_eq!(teacher.read("results/secret-hash.txt"), announced);
    assert!(
        teacher
            .read("results/standings.html")
            .contains(announced.trim())
    );

    let (student, published) = (
        class_of(&[("ada.py", QUIRKY)]),
        teacher.read("results.secret"),
    );
    student.write("published", &published);
    let sum = Output::of(student.command("sha256sum").arg("published")).success();
    assert!(sum.starts_with(announced.trim()));
    student.write(
        "saved.txt",
        format!("\u{feff}{}\r\n\r\n", published.trim().to_uppercase()),
    );
    let summary = student.json(&words(&format!("{MARK} --secret saved.txt")));
    assert_eq!(summary["secret_hash"], announced.trim());
    assert_eq!(
        summary["entries"][0]["mark"],
        figure(&marked["ada"], "mark")
    );
    assert_eq!(marks(&student)["ada"], marked["ada"]);

    assert_refused(run(&student, MARK), "marked under another secret");
    assert_eq!(marks(&student)["ada"], marked["ada"]);
}

#[test]
fn a_folder_alone_is_marked_under_a_secret_that_is_kept_beside_the_output() {
    let sandbox = Sandbox::new();
    sandbox.write("class/ada.py", MINIMAX);
    run(&sandbox, "league mark class/ --output results/").success();
    let (first, secret) = (marks(&sandbox), sandbox.read("results.secret"));
    assert_eq!(
        [&first["ada"]["mark"], &first["ada"]["largest_cake"]],
        ["100.0", "200"]
    );
    let mut search = sandbox.command("grep");
    assert_eq!(
        Output::of(search.args(["-r", secret.trim(), "results"])).code,
        1
    );
    run(&sandbox, "league mark class --output ./results").success();
    assert_eq!(
        (marks(&sandbox), sandbox.read("results.secret")),
        (first.clone(), secret)
    );
    run(
        &sandbox,
        "league mark class --output replay --secret results.secret",
    )
    .success();
    let replayed = &marks_in(&sandbox.read("replay/marks.csv"))["ada"];
    assert_eq!(replayed["score"], first["ada"]["score"]);
    assert_ne!(
        replayed["alias"], first["ada"]["alias"],
        "the published secret tells no alias"
    );
}

#[test]
fn marks_feedback_secrets_and_their_folders_are_the_owners_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("class/ada.py", GREEDY);
    sandbox.write("rules.toml", RULES);
    let command = MARK.replace("results", "term/results");
    let path = |name: &str| sandbox.path().join("term").join(name);
    let is_private = |name: &&str| path(name).metadata().unwrap().permissions().mode() & 0o077 == 0;
    let rewritten = [
        "results/feedback",
        "results/feedback/ada.html",
        "results/marks.csv",
    ];
    run(&sandbox, &command).success();
    let others = ["", "results", "results.secret", "results.aliases"];
    assert!(rewritten.iter().chain(&others).all(is_private));

    for name in rewritten {
        std::fs::set_permissions(path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    run(&sandbox, &command).success();
    assert!(rewritten.iter().all(is_private));
}

/// Published marks are replayed with later versions.
#[test]
fn what_a_secret_gives_is_pinned() {
    let sandbox = class_of(&[("ada.py", GREEDY)]);
    sandbox.write("rules.toml", with_round_robin(RULES));
    let alias = &mark(&sandbox)["ada"]["alias"];
    let plan = &plans(&sandbox, "final baselines")[0];
    assert_eq!(
        (&**alias, plan.seed, &cakes(plan)[0][..]),
        (
            "Coffee Cheesecake 7937",
            2589400804452275915,
            &[43, 100, 54, 83, 60, 43, 56][..]
        )
    );
    let sets = ["final baselines", "final standings", "practice baselines"];
    let [a, b, c] = sets.map(|set| cakes(&plans(&sandbox, set)[0])[0].clone());
    assert!(a != b && b != c && a != c);
}

/// A league finds the runs that it has stored by these tags.
#[test]
fn the_tags_of_a_leagues_runs_are_pinned() {
    let sandbox = class_of(&[("ada.py", GREEDY), ("cy.py", CRASHING)]);
    let module = include_bytes!("../../../examples/bots/minimax.wasm");
    sandbox.write("class/bob.wasm", module);
    mark(&sandbox);
    let runs = Store::open_existing(&sandbox.db()).unwrap().runs().unwrap();
    let tags = Vec::from_iter(runs.into_iter().map(|run| {
        let tags = run.league.unwrap();
        format!("{}-{}", tags.set, tags.lineup)
    }));
    for pinned in [
        "617c806bf464d8bd-cb751cd1e0e4d546",
        "617c806bf464d8bd-1d67e07d1f46b312",
        "617c806bf464d8bd-0668e8ebd02f35cc",
        "fb10c4905b7c11d9-a994abe886be0980",
    ] {
        assert!(tags.iter().any(|tag| tag == pinned), "{pinned}: {tags:?}");
    }
}
