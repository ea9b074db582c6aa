//! A class of Python entries: marked from a folder, uploaded to a live league all at once, and kept over a restart.

use crate::Result;
use crate::table::{heading, row};
use cake_tests::{ADMIN, PATIENCE, Sandbox, Service, Signal};
use serde_json::Value;
use std::time::{Duration, Instant};

/// A debug build's figures mean nothing, so it only shows that this works.
const ENTRIES: usize = if cfg!(debug_assertions) { 8 } else { 100 };
const LARGE_CLASS: usize = 4 * ENTRIES;
const MARK: &str = "league mark class --output results --threads 2 --format json";
/// Every pair of the entries and the default baselines, on as many cakes as the practice has. It gives no marks, tiers or feedback.
const ROUND_ROBIN: &str = "submit --bots class --strategies @bots,random,greedy,lookahead:4,minimax \
    --slices 11,12 --games 10 --regret --cost-games 0 --threads 2 --format json";

const GREEDY: &str = include_str!("../../examples/bots/choose.py");
const MINIMAX: &str = include_str!("../../examples/bots/minimax.py");
const POLL: Duration = Duration::from_millis(250);

pub fn run() -> Result<()> {
    marking()?;
    uploading();
    restarting();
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
        let (service, tokens) = &live_league(count);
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
            let threads = (tokens.iter())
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

/// Returns a service whose league has so many people, and their tokens.
fn live_league(people: usize) -> (Service, Vec<String>) {
    let home = Sandbox::new();
    home.write("class.toml", "");
    let list = (0..people).fold("id\n".to_owned(), |csv, id| format!("{csv}{id}\n"));
    home.write("people.csv", list);
    let service = Service::start_in(home, &["--league", "class.toml", "--threads", "2"]);
    let links = service.home.read("class.links.csv");
    let rows = links.lines().skip(1);
    let tokens = rows.filter_map(|row| Some(row.rsplit_once(',')?.1.to_owned()));
    (service, tokens.collect())
}

fn restarting() {
    heading(
        &format!("A live league of {LARGE_CLASS} whose final has been played"),
        &[
            "CPU time to get there",
            "CPU time of a restart",
            "restart against that",
            "first phase after it",
            "the teacher's page",
            "store",
            "idle processes",
        ],
    );
    let (mut service, tokens) = live_league(LARGE_CLASS);
    for (entry, token) in tokens.iter().enumerate() {
        let route = "POST /league/people/me/uploads?name=bot.py";
        service.call(token, route, source(entry)).json();
    }
    service.call(ADMIN, "POST /league/final", "").json();
    let cpu_at_rest = |service: &Service| {
        let is_at_rest = |league: &Value| league["to_check"] == 0 && league["to_play"] == 0;
        time_until(Instant::now(), || service.get("/league"), is_at_rest);
        cpu_seconds(service.process.pid())
    };
    let playing = cpu_at_rest(&service);
    let idle = descendants(service.process.pid());
    service.stop(Signal::TERM);
    let store = service.home.db().metadata().expect("the store").len();
    service.start_again();
    let phase = service.get("/league")["phase"].take();
    let restart = cpu_at_rest(&service);
    let bearer = format!("Bearer {ADMIN}");
    let mut pages = [(); 9].map(|()| {
        let began = Instant::now();
        let page = service.send("GET", "/league", &[("authorization", &bearer)], b"");
        assert_eq!(page.text.matches("data-person").count(), LARGE_CLASS);
        began.elapsed()
    });
    pages.sort();
    row(&[
        format!("{playing:.1} s"),
        format!("{restart:.2} s"),
        format!("{:.3}×", restart / playing),
        phase.as_str().unwrap_or_default().to_owned(),
        format!("{:.1} ms", 1e3 * pages[pages.len() / 2].as_secs_f64()),
        format!("{:.1} MB", store as f64 / 1e6),
        idle.to_string(),
    ]);
}

/// The CPU time of a process, with that of the children that have ended.
fn cpu_seconds(id: u32) -> f64 {
    let stat = procfs::process::Process::new(id as i32).and_then(|process| process.stat());
    let stat = stat.expect("a running process");
    let ticks = (stat.utime + stat.stime) as i64 + stat.cutime + stat.cstime;
    ticks as f64 / procfs::ticks_per_second() as f64
}

fn descendants(id: u32) -> usize {
    let all = procfs::process::all_processes().expect("/proc").flatten();
    let all = Vec::from_iter(all.flat_map(|process| process.stat()));
    let mut family = vec![id as i32];
    let mut next = 0;
    while let Some(&parent) = family.get(next) {
        family.extend(all.iter().filter(|it| it.ppid == parent).map(|it| it.pid));
        next += 1;
    }
    family.len() - 1
}

fn time_until(began: Instant, ask: impl Fn() -> Value, holds: fn(&Value) -> bool) -> f64 {
    while !holds(&ask()) {
        assert!(began.elapsed() < 10 * PATIENCE, "{}", ask());
        std::thread::sleep(POLL);
    }
    began.elapsed().as_secs_f64()
}

fn games_stored(sandbox: &Sandbox) -> u64 {
    let listed = sandbox.json(&["runs", "--league"]);
    let runs = listed["runs"].as_array().into_iter().flatten();
    runs.filter_map(|run| run["games"].as_u64()).sum()
}
