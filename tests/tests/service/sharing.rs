//! Owners share the time, on local threads and on workers.

use crate::{BOT, PAPER_DIGEST, endless, words};
use cake_tests::{ADMIN, Broker, PATIENCE, Sandbox, Service, wait_for};
use serde_json::json;

const BATCH_GAMES: u64 = 250_000;

/// Of the threads' time, by the workers' own clocks, what one run gets beside another owner's ten.
fn share_of_one_run(service: &Service) -> f64 {
    let [ada, eve] = ["ada", "eve"].map(|name| service.add_member(name));
    let mut grid = endless();
    grid["batch-games"] = BATCH_GAMES.into();
    let runs: Vec<String> = (0..11)
        .map(|run| service.submit(if run < 10 { &eve } else { &ada }, grid.clone()))
        .collect();
    // Whole rounds are compared, as within one the ten may all have their turns together.
    let seconds_after = |rounds: u64| -> Vec<f64> {
        wait_for("a round of batches", PATIENCE, || {
            let of_run = |run| {
                let run = service.get(&format!("/runs/{run}"));
                let seconds = run["workers"][0]["wall_seconds"].as_f64();
                seconds.filter(|_| run["games"].as_u64() >= Some(rounds * BATCH_GAMES))
            };
            runs.iter().map(of_run).collect()
        })
    };
    let (start, end) = (seconds_after(1), seconds_after(6));
    let total = |all: &[f64]| all.iter().sum::<f64>();
    let waiting = service.get("/cluster")["waiting"].to_string();
    assert!(
        waiting.contains("11 runs of 2 owners take turns"),
        "{waiting}"
    );
    (end[10] - start[10]) / (total(&end) - total(&start))
}

#[test]
fn ten_runs_of_one_person_leave_another_half_of_the_threads() {
    let share = share_of_one_run(&Service::start(&["--threads", "1"]));
    assert!((0.3..0.7).contains(&share), "{share}");
}

#[test]
fn on_a_broker_it_says_why_it_waits_and_shares_the_workers() {
    let (vhost, user) = (Broker::shared_vhost(), Sandbox::new());
    let service = Service::start(&["--broker", &vhost.url()]);
    user.write("mine.py", BOT);
    let spawn = |command| user.spawn(service.client(&user, ADMIN, &words(command)));
    let paper = spawn("submit --format json");
    paper.wait_for_log("no worker is attached");
    assert!(
        service.get("/cluster")["waiting"][0]
            .as_str()
            .unwrap()
            .contains("no worker is attached")
    );
    let plain = user.worker(&vhost.url(), &["--threads", "1"]);
    assert_eq!(paper.finish(PATIENCE).json()["digest"], PAPER_DIGEST);

    let with_bot = spawn("submit --strategies mine.py --games 4");
    with_bot.wait_for_log("no worker plays entries in python");
    drop(plain);
    let _worker = user.worker(&vhost.url(), &["--threads", "1", "--accept-bots"]);
    with_bot.finish(PATIENCE).success();
    let is_alone = |workers: &serde_json::Value| workers.as_array().unwrap().len() == 1;
    let workers = wait_for("one worker", PATIENCE, || {
        Some(service.get("/cluster")["workers"].clone()).filter(is_alone)
    });
    assert_eq!(
        [&workers[0]["version"], &workers[0]["threads"]],
        [&json!(env!("CARGO_PKG_VERSION")), &json!(1)]
    );

    let share = share_of_one_run(&service);
    assert!((0.3..0.7).contains(&share), "{share}");
}
