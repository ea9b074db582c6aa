//! What the service adds to a run, what watchers cost it, and whether its list slows as it grows.

use crate::Result;
use crate::table::{heading, row};
use crate::timed_run::median_round;
use cake_tests::{ADMIN, Sandbox, Service};
use serde_json::json;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

const PAPER: [&str; 3] = ["submit", "--grid", "paper"];
const WATCHERS: u32 = 200;
/// Each stays within a member's limits.
const MEMBERS: usize = 10;
/// A run's page fetches itself this often.
const REFETCH: Duration = Duration::from_secs(2);
const WINDOW: Duration = Duration::from_secs(6);

pub fn run() -> Result<()> {
    heading(
        "The service, on two threads",
        &["measure", "baseline", "measured", "ratio"],
    );
    let show = |title: &str, [baseline, ours]: [f64; 2], unit: &str| {
        let [before, after] = [baseline, ours].map(|figure| format!("{figure:.2} {unit}"));
        row(&[
            title.to_owned(),
            before,
            after,
            format!("{:.2}×", ours / baseline),
        ]);
    };
    show(
        "`submit --grid paper`: local, and with `--server`",
        papers_grid(),
        "ms",
    );
    let title = format!("a long run's games: unwatched, and with {WATCHERS} watchers");
    show(&title, watched_run(), "million a second");
    let services = [100, 10_000].map(with_runs);
    for path in ["/api/v1/runs", "/"] {
        show(
            &format!("`GET {path}`: at 100 runs, and at 10,000"),
            listing(&services, path),
            "ms",
        );
    }
    Ok(())
}

fn millis(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64() * 1e3
}

fn papers_grid() -> [f64; 2] {
    let (service, user) = (Service::start(&["--threads", "2"]), Sandbox::new());
    let round = |_| {
        [
            millis(|| {
                drop(
                    user.run(&[&PAPER[..], &["--threads", "2"]].concat())
                        .success(),
                )
            }),
            millis(|| drop(service.run(&user, ADMIN, &PAPER).success())),
        ]
    };
    median_round((0..21).map(round).collect())
}

fn watched_run() -> [f64; 2] {
    let service = Service::start(&["--threads", "2"]);
    let tokens =
        Vec::from_iter((0..MEMBERS).map(|member| service.add_member(&format!("m{member}"))));
    let run = service.submit(ADMIN, json!({"games": 1e11}));
    let rate = || {
        let games = || {
            service.get(&format!("/runs/{run}"))["games"]
                .as_f64()
                .unwrap_or(0.0)
        };
        sleep(REFETCH);
        let (before, began) = (games(), Instant::now());
        sleep(WINDOW);
        (games() - before) / began.elapsed().as_secs_f64() / 1e6
    };
    let round = |_| [rate(), while_watched(&service, &tokens, &run, rate)];
    median_round((0..7).map(round).collect())
}

/// Each watcher holds a stream of events, and fetches the run's page again and again.
fn while_watched(
    service: &Service,
    tokens: &[String],
    run: &str,
    work: impl FnOnce() -> f64,
) -> f64 {
    let (is_over, page) = (&AtomicBool::new(false), &format!("/runs/{run}?live=true"));
    scope(|scope| {
        let mut streams = Vec::new();
        for (watcher, token) in (0..WATCHERS).zip(tokens.iter().cycle()) {
            let bearer = format!("Bearer {token}");
            let mut events = TcpStream::connect(&service.addr).expect("a connection");
            let request = format!(
                "GET /api/v1/runs/{run}/events HTTP/1.1\r\nHost: x\r\nAuthorization: {bearer}\r\n\r\n"
            );
            events.write_all(request.as_bytes()).expect("a request");
            streams.push(events.try_clone().expect("a second handle"));
            scope.spawn(move || {
                let mut text = String::new();
                let _ = events.read_to_string(&mut text);
                assert!(text.matches("event: progress").count() > 10, "{text}");
            });
            scope.spawn(move || {
                let mut next = Instant::now() + REFETCH * watcher / WATCHERS;
                while !is_over.load(Ordering::Relaxed) {
                    sleep(next.saturating_duration_since(Instant::now()));
                    next += REFETCH;
                    let answer = service.send("GET", page, &[("authorization", &bearer)], b"");
                    assert_eq!(answer.status, 200);
                }
            });
        }
        let figure = work();
        is_over.store(true, Ordering::Relaxed);
        streams
            .iter()
            .for_each(|stream| _ = stream.shutdown(Shutdown::Both));
        figure
    })
}

fn with_runs(count: usize) -> Service {
    let service = Service::start(&["--threads", "2"]);
    let grid = json!({"strategies": "greedy", "games": 1, "cost-games": 0});
    let last = (0..count)
        .map(|_| service.submit(ADMIN, grid.clone()))
        .reduce(|_, run| run);
    service.wait_for_end(&last.unwrap_or_default());
    service
}

fn listing(services: &[Service; 2], path: &str) -> [f64; 2] {
    let headers = [("authorization", &*format!("Bearer {ADMIN}"))];
    let time = |service: &Service| {
        millis(|| assert_eq!(service.send("GET", path, &headers, b"").status, 200))
    };
    median_round((0..501).map(|_| services.each_ref().map(time)).collect())
}
