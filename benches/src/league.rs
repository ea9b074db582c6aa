//! A class of Python entries: marked from a folder, and uploaded to a live league all at once.

use crate::Result;
use crate::table::{heading, row};
use cake_tests::{PATIENCE, Sandbox, Service};
use serde_json::Value;
use std::time::{Duration, Instant};

/// A debug build's figures mean nothing, so it only shows that this works.
const ENTRIES: usize = if cfg!(debug_assertions) { 8 } else { 100 };
const MARK: &str = "league mark class --output results --threads 2 --format json";
/// The cakes and baselines of the default standings. It gives no marks, tiers or feedback.
const ROUND_ROBIN: &str = "submit --bots class --strategies @bots,random,greedy,lookahead:4,minimax \
    --slices 11,12 --games 10 --regret --cost-games 0 --threads 2 --format json";

const GREEDY: &str = include_str!("../../examples/bots/choose.py");
const MINIMAX: &str = include_str!("../../examples/bots/minimax.py");
const POLL: Duration = Duration::from_millis(250);

pub fn run() -> Result<()> {
    marking()?;
    uploading();
    Ok(())
}

/// Each differs from all others. A quarter are flawless.
fn source(entry: usize) -> String {
    let bot = if entry.is_multiple_of(4) {
        MINIMAX
    } else {
        GREEDY
    };
    format!("{bot}# Entry {entry}\n")
}

fn marking() -> Result<()> {
    heading(
        &format!("A class of {ENTRIES} Python entries under the default rules, on two threads"),
        &[
            "command",
            "games played",
            "time",
            "games a second",
            "time against `submit`",
        ],
    );
    let sandbox = Sandbox::new();
    for entry in 0..ENTRIES {
        sandbox.write(&format!("class/entry{entry}.py"), source(entry));
    }
    let mut baseline = None;
    let mut measure = |title: &str, command: &str| {
        let (before, began) = (games_stored(&sandbox), Instant::now());
        let words = Vec::from_iter(command.split_whitespace());
        let printed = sandbox
            .spawn(sandbox.coordinator(&words))
            .finish(10 * PATIENCE)
            .json();
        let seconds = began.elapsed().as_secs_f64();
        let games = games_stored(&sandbox) - before;
        row(&[
            title.to_owned(),
            games.to_string(),
            format!("{seconds:.1} s"),
            format!("{:.0}", games as f64 / seconds),
            format!("{:.2}×", seconds / *baseline.get_or_insert(seconds)),
        ]);
        let entries = printed["entries"].as_array().into_iter().flatten();
        entries.filter(|entry| entry["mark"] == 100.0).count()
    };
    measure("`submit`: only a round robin", ROUND_ROBIN);
    let first = measure("`league mark`", MARK);
    let again = measure("again, with nothing changed", MARK);
    sandbox.write("class/entry1.py", source(4 * ENTRIES));
    let changed = measure("again, with one entry changed", MARK);
    match [first, again, changed] == [ENTRIES / 4, ENTRIES / 4, ENTRIES / 4 + 1] {
        true => Ok(()),
        false => Err("full marks did not go to exactly the flawless entries".into()),
    }
}

fn uploading() {
    heading(
        "From an upload to a live league, under the default rules, on two threads",
        &[
            "uploads at once",
            "to the verdict: median",
            "longest",
            "to the feedback: median",
            "longest",
            "to a full board",
        ],
    );
    for count in [1, ENTRIES] {
        let home = Sandbox::new();
        home.write("class.toml", "");
        home.write(
            "people.csv",
            (0..count).fold("id\n".to_owned(), |csv, id| format!("{csv}{id}\n")),
        );
        let service = &Service::start_in(home, &["--league", "class.toml", "--threads", "2"]);
        let links = service.home.read("class.links.csv");
        let tokens = links
            .lines()
            .skip(1)
            .filter_map(|row| row.rsplit(',').next());
        let began = Instant::now();
        let upload = |entry, token| {
            service
                .call(
                    token,
                    "POST /league/people/me/uploads?name=bot.py",
                    source(entry),
                )
                .json();
            let own = || service.call(token, "GET /league/people/me", "").json();
            [
                time_until(began, own, |own| own["uploads"][0]["check"] == "passed"),
                time_until(began, own, |own| own["has_feedback"] == true),
            ]
        };
        let mut times: Vec<[f64; 2]> = std::thread::scope(|scope| {
            let threads = tokens
                .enumerate()
                .map(|(entry, token)| scope.spawn(move || upload(entry, token)));
            Vec::from_iter(threads)
                .into_iter()
                .map(|thread| thread.join().expect("an upload"))
                .collect()
        });
        let mut figures = Vec::new();
        for step in 0..2 {
            times.sort_by(|a, b| a[step].total_cmp(&b[step]));
            figures.extend([times[count / 2][step], times[count - 1][step]]);
        }
        figures.push(time_until(
            began,
            || service.get("/league"),
            |league| league["to_play"] == 0,
        ));
        let figures = figures.iter().map(|seconds| format!("{seconds:.1} s"));
        row(&Vec::from_iter(
            [count.to_string()].into_iter().chain(figures),
        ));
    }
}

fn time_until(began: Instant, ask: impl Fn() -> Value, holds: fn(&Value) -> bool) -> f64 {
    while !holds(&ask()) {
        assert!(began.elapsed() < 10 * PATIENCE, "{}", ask());
        std::thread::sleep(POLL);
    }
    began.elapsed().as_secs_f64()
}

fn games_stored(sandbox: &Sandbox) -> u64 {
    let listed = sandbox.json(&["runs"]);
    let runs = listed["runs"].as_array().into_iter().flatten();
    runs.filter_map(|run| run["games"].as_u64()).sum()
}
