//! The HTML report in headless Chromium.

use crate::{follow, list, text, words};
use cake_tests::{PATIENCE, Sandbox};
use serde_json::{Value, json};

const CHROMIUM_FLAGS: &str = "--headless --no-sandbox --disable-gpu --disable-dev-shm-usage --no-first-run \
    --disable-background-networking --disable-component-update --enable-logging=stderr --dump-dom";

/// Loads the last run's page with a script added. Returns the DOM, and all that reached the console.
fn load(sandbox: &Sandbox, script: &str) -> (String, Vec<String>) {
    let page = text(sandbox, "report last --format html");
    let path = sandbox.write("report.html", format!("{page}<script>{script}</script>"));
    let mut chromium = sandbox.command("chromium");
    chromium
        .args(words(CHROMIUM_FLAGS))
        .arg("--host-resolver-rules=MAP * ~NOTFOUND");
    let output = sandbox
        .spawn(chromium.arg(format!("file://{}", path.display())))
        .finish(PATIENCE);
    let console = output
        .stderr
        .lines()
        .filter(|line| line.contains(":CONSOLE"))
        .map(str::to_owned)
        .collect();
    (output.success(), console)
}

fn visit(sandbox: &Sandbox) -> Value {
    let (dom, console) = load(sandbox, include_str!("visit.js"));
    assert_eq!(console, [""; 0]);
    let seen: Value = serde_json::from_str(
        dom.split("SEEN ")
            .nth(1)
            .unwrap()
            .split(" END")
            .next()
            .unwrap(),
    )
    .unwrap();
    for key in ["themeChanges", "saved", "idsAreUnique", "fitsAPhone"] {
        assert_eq!(seen[key], true, "{key}");
    }
    assert_eq!(seen["requests"], 0);

    let game = follow(sandbox, &seen["replay"]);
    let slices = list(&game["cake"]).len();
    assert_eq!(seen["taken"], json!((0..=slices).collect::<Vec<_>>()));
    assert_eq!(seen["afterBack"], slices - 1);
    assert_eq!(
        seen["totals"],
        json!([game["first_total"], game["second_total"]])
    );
    seen
}

#[test]
fn a_reader_steps_through_a_game_of_the_papers_grid() {
    let sandbox = Sandbox::new();
    let label = "</title></script><script>console.error('ran')</script>";
    sandbox.json(&["submit", "--games", "64", "--regret", "--label", label]);
    let seen = visit(&sandbox);
    assert_eq!(seen["histograms"], 4);
    assert!(
        seen["lastReplay"]
            .as_str()
            .unwrap()
            .contains("--first minimax --second minimax")
    );
    assert!(
        seen["title"]
            .as_str()
            .unwrap()
            .ends_with("console.error('ran')&lt;/script&gt;")
    );
}

#[test]
fn pages_of_a_large_sweep_many_strategies_and_a_duel_work() {
    let sizes: Vec<String> = (1..=25).map(|size| size.to_string()).collect();
    let players: Vec<String> = (1..=20)
        .map(|step| format!("noisy:0.{step:02}:greedy"))
        .collect();
    for command in [
        format!(
            "submit --strategies greedy,random --slices {} --shape ring,row --games 8",
            sizes.join(",")
        ),
        format!(
            "submit --strategies {} --slices 6 --shape row --games 4",
            players.join(",")
        ),
        "duel minimax greedy --slices 8 --games 40".to_owned(),
    ] {
        let sandbox = Sandbox::new();
        text(&sandbox, &command);
        visit(&sandbox);
    }
}

#[test]
fn an_error_on_the_page_is_noticed() {
    let sandbox = Sandbox::new();
    text(&sandbox, "submit --strategies greedy --games 1");
    let (_, console) = load(&sandbox, "missing()");
    assert!(
        console.len() == 1 && console[0].contains("ReferenceError"),
        "{console:?}"
    );
}
