//! The HTML report in headless Chromium.

use crate::{follow, list, text, words};
use cake_tests::{PATIENCE, Sandbox};
use serde_json::{Value, json};

const CHROMIUM_FLAGS: &str = "--headless --no-sandbox --disable-gpu --disable-dev-shm-usage --no-first-run \
    --disable-background-networking --disable-component-update --enable-logging=stderr --dump-dom";

/// Loads a page with a script added. Returns the DOM, and all that reached the console.
fn load(sandbox: &Sandbox, page: &str, script: &str) -> (String, Vec<String>) {
    let collisions = include_str!("collisions.js");
    let path = sandbox.write(
        "report.html",
        format!("{page}<script>{collisions}{script}</script>"),
    );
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

/// What the script left between `SEEN` and `END`.
fn inspect(sandbox: &Sandbox, page: &str, script: &str) -> Value {
    let (dom, console) = load(sandbox, page, script);
    assert_eq!(console, [""; 0]);
    let seen = dom
        .split("SEEN ")
        .nth(1)
        .unwrap()
        .split(" END")
        .next()
        .unwrap();
    serde_json::from_str(seen).unwrap()
}

fn visit(sandbox: &Sandbox) -> Value {
    let page = text(sandbox, "report last --format html");
    let seen = inspect(sandbox, &page, include_str!("visit.js"));
    assert_eq!(
        seen["opening"],
        json!(["The game", "The strategies", "Findings"])
    );
    assert_eq!([&seen["faults"], &seen["jargon"]], [&json!([]); 2]);
    assert_eq!(seen["tips"], 0);
    for key in ["themeChanges", "saved", "idsAreUnique"] {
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
    assert_eq!([&seen["histograms"], &seen["described"]], [4; 2]);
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

fn visit_run(command: &str) -> Value {
    let sandbox = Sandbox::new();
    text(&sandbox, command);
    visit(&sandbox)
}

fn noisy(count: usize) -> String {
    let players = (1..=count).map(|step| format!("noisy:0.{step:02}:greedy"));
    players.collect::<Vec<_>>().join(",")
}

#[test]
fn the_page_of_a_sweep_works() {
    visit_run("submit --strategies greedy,random --slices 1..25 --shape ring,row --games 8");
    visit_run(&format!(
        "submit --strategies {} --slices 4,8,16 --games 4 --regret",
        noisy(7)
    ));
}

#[test]
fn pages_of_15_and_40_strategies_work() {
    for count in [15, 40] {
        let seen = visit_run(&format!(
            "submit --strategies {} --slices 6 --shape row --games 4",
            noisy(count)
        ));
        assert_eq!(seen["described"], count);
    }
}

#[test]
fn the_page_of_a_duel_shows_the_path_of_its_test() {
    let seen = visit_run("duel minimax greedy --slices 8 --games 40");
    assert!(list(&seen["charts"]).contains(&json!("The path of the test")));
}

const VISIT_SEARCH: &str = r##"
const all = (selector) => [...document.querySelectorAll(selector)];
const seen = { charts: all("svg").length, faults: all("svg").flatMap(collisions) };
for (const menu of all("select")) {
  menu.selectedIndex = 1;
  menu.dispatchEvent(new Event("change", { bubbles: true }));
  all("#to-end")[0].click();
  seen.totals = all("#cake .total").map((total) => Number(total.textContent));
}
document.body.textContent = `SEEN ${JSON.stringify(seen)} END`;
"##;

#[test]
fn the_page_of_a_search_draws_its_games_and_that_of_a_tuning_its_path() {
    let sandbox = Sandbox::new();
    let visit = |command: &str| {
        inspect(
            &sandbox,
            &text(&sandbox, &format!("{command} --format html")),
            VISIT_SEARCH,
        )
    };
    let seen = visit("worst greedy --slices 6 --values uniform:0..6");
    let found = &sandbox.json(&["report", "last"])["cakes"][1];
    assert_eq!(
        seen["totals"],
        json!([found["first_total"], found["second_total"]])
    );
    let tune = "tune noisy:0..1:dp --against greedy --slices 6 --games 8";
    assert_eq!(visit(tune), json!({"charts": 2, "faults": []}));
    assert_eq!(
        visit(&format!("{tune} --target 0.3")),
        json!({"charts": 1, "faults": []})
    );
}

/// Each file is parsed as XML, and drawn with no style but its own.
const DRAW_FILES: &str = r#"
const faults = files.flatMap((text) => {
  const file = new DOMParser().parseFromString(text, "image/svg+xml");
  if (file.querySelector("parsererror")) return ["not XML"];
  document.body.replaceChildren(file.documentElement);
  const svg = document.querySelector("svg");
  const isUnstyled = (node) => getComputedStyle(node).fill === "rgb(0, 0, 0)";
  return [...collisions(svg), ...[...svg.querySelectorAll("text, path, rect")].filter(isUnstyled).map((node) => node.outerHTML)];
});
document.body.textContent = `SEEN ${JSON.stringify(faults)} END`;
"#;

#[test]
fn the_charts_files_stand_alone() {
    let sandbox = Sandbox::new();
    text(&sandbox, "submit --games 32 --regret");
    text(&sandbox, "report last --figures charts");
    let entries = std::fs::read_dir(sandbox.path().join("charts")).unwrap();
    let files: Vec<String> = entries
        .map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap())
        .collect();
    assert!(files.len() > 10 && files.iter().all(|file| !file.contains("var(")));
    let script = format!("const files = {};{DRAW_FILES}", json!(files));
    assert_eq!(
        inspect(&sandbox, "<meta charset=utf-8><body>", &script),
        json!([])
    );
}

#[test]
fn an_error_and_a_collision_are_noticed() {
    let page = r#"<svg viewBox="0 0 99 99" aria-label="x"><text y="20">one</text><text y="22">two</text></svg>"#;
    let script = "document.title = collisions(document.querySelector('svg')); missing()";
    let (dom, console) = load(&Sandbox::new(), page, script);
    assert!(dom.contains("x: two hits one"), "{dom}");
    assert!(
        console.len() == 1 && console[0].contains("ReferenceError"),
        "{console:?}"
    );
}
