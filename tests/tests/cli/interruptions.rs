use cake_tests::{PATIENCE, Process, Sandbox, Signal, wait_until};

/// Seconds on the plain engine, and a moment on the vector engine.
const GRID: &[&str] = &[
    "submit",
    "--strategies",
    "dfs",
    "--games",
    "300000",
    "--cost-games",
    "0",
];

fn games(sandbox: &Sandbox) -> u64 {
    sandbox.json(&["status", "last"])["games"].as_u64().unwrap()
}

fn under_way(sandbox: &Sandbox, args: &[&str]) -> Process {
    let process =
        sandbox.spawn(
            sandbox
                .coordinator(args)
                .args(["--engine", "plain", "--threads", "1"]),
        );
    process.wait_for_log(" games");
    let before = games(sandbox);
    wait_until("games are recorded", PATIENCE, || games(sandbox) > before);
    process
}

#[test]
fn resume_ends_at_the_digest_of_an_unbroken_run_after_every_kind_of_stop() {
    let sandbox = Sandbox::new();
    let resume = &["resume", "last"][..];
    for (args, signal, code) in [
        (GRID, Signal::INT, 130),
        (resume, Signal::TERM, 143),
        (resume, Signal::KILL, 137),
    ] {
        let process = under_way(&sandbox, args);
        let recorded = games(&sandbox);
        process.signal(signal);
        assert_eq!(process.wait(PATIENCE), code);
        let status = sandbox.json(&["status", "last"]);
        assert!(status["status"] == "interrupted" && games(&sandbox) >= recorded);
        let advice = format!("coordinator resume {}", status["run"].as_str().unwrap());
        assert_eq!(process.stderr().contains(&advice), signal != Signal::KILL);
    }
    let process = under_way(&sandbox, resume);
    sandbox.run(&["cancel", "last"]).success();
    assert_eq!(process.wait(PATIENCE), 1);
    assert_eq!(sandbox.json(&["status", "last"])["status"], "cancelled");

    let resumed = sandbox.json(&["resume", "last", "--engine", "auto"]);
    assert_eq!(
        (&resumed["status"], &resumed["games"]),
        (&"complete".into(), &300_000.into())
    );
    assert_eq!(resumed["digest"], sandbox.json(GRID)["digest"]);
}

#[test]
fn a_run_that_is_being_driven_cannot_be_resumed_or_deleted() {
    let sandbox = Sandbox::new();
    let driver = under_way(&sandbox, GRID);
    assert_eq!(sandbox.json(&["status", "last"])["status"], "running");
    for command in ["resume", "delete"] {
        let refused = sandbox.run(&[command, "last"]);
        assert!(
            refused.code == 2 && refused.stderr.contains("another process"),
            "{}",
            refused.stderr
        );
    }
    assert!(driver.is_running());
}
