//! The metric that an autoscaler follows, on a real service with real workers.

use cake_tests::{ADMIN, Broker, PATIENCE, Process, Sandbox, Service, Signal, SlowBot, wait_until};
use serde_json::json;

const PLAYABLE: &str = "cake_playable_backlog_cpu_seconds";
const ENTRY: &str = "def choose(turn):\n    return turn.legal[0]\n";

/// Of the games without entries, and of those with.
fn playable(service: &Service) -> [f64; 2] {
    let scrape = service.metrics.scrape();
    ["false", "true"].map(|entries| scrape.values(PLAYABLE, &[("entries", entries)])[0])
}

#[track_caller]
fn wait_for_playable(service: &Service, holds: impl Fn([f64; 2]) -> bool) {
    wait_until(PLAYABLE, PATIENCE, || holds(playable(service)));
}

fn stop(worker: Process, service: &Service) {
    worker.signal(Signal::TERM);
    assert_eq!(worker.wait(PATIENCE), 0);
    wait_until("the worker to be gone", PATIENCE, || {
        service.get("/cluster")["workers"] == json!([])
    });
}

#[test]
fn it_rises_without_a_worker_and_is_nothing_while_the_broker_takes_no_messages() {
    let broker = Broker::start();
    let service = Service::start(&["--broker", &broker.url()]);
    assert_eq!(playable(&service), [0.0, 0.0]);
    service.submit(ADMIN, json!({"games": 1e9}));
    wait_for_playable(&service, |[seconds, _]| seconds > 100.0);
    let whole = || (service.metrics.scrape()).sum("cake_backlog_cpu_seconds", &[]);
    assert_eq!(playable(&service), [whole(), 0.0]);

    broker.set_memory_alarm(true);
    wait_for_playable(&service, |both| both == [0.0, 0.0]);
    broker.set_memory_alarm(false);
    wait_for_playable(&service, |[seconds, _]| seconds > 100.0);
    broker.kill();
    service.metrics.wait_for_status("/readyz", 503);
    assert_eq!(playable(&service), [0.0, 0.0]);
    assert!(whole() > 100.0);
}

#[test]
fn bots_count_for_one_worker_until_it_is_known_whether_workers_can_play_them() {
    let (url, bot) = (Broker::shared_vhost().url(), SlowBot::new(f64::INFINITY));
    let service = Service::start(&["--broker", &url, &bot.quick()]);
    let user = Sandbox::new();
    user.write("mine.py", ENTRY);
    let submit = "submit --detach --first=slow,mine.py --second=greedy --games=1e9";
    (service.run(&user, ADMIN, &Vec::from_iter(submit.split(' ')))).success();
    wait_for_playable(&service, |both| both == [1.0, 1.0]);

    let lacking = user.worker(&url, &["--threads=1"]);
    wait_for_playable(&service, |both| both == [0.0, 0.0]);
    stop(lacking, &service);
    assert_eq!(playable(&service), [0.0, 0.0]);

    let able = user.worker(&url, &["--threads=1", &bot.slow()]);
    wait_for_playable(&service, |[bot, entry]| bot > 1000.0 && entry == 0.0);
    let accepting = user.worker(&url, &["--threads=1", "--accept-bots"]);
    wait_for_playable(&service, |[bot, entry]| bot > 1000.0 && entry > 1000.0);
    drop(able);
    wait_for_playable(&service, |[bot, _]| bot == 0.0);
    stop(accepting, &service);
    assert!(playable(&service)[1] > 1000.0);
}

#[test]
fn a_league_counts_a_thread_for_each_entrant_whose_games_wait() {
    let (url, home) = (Broker::shared_vhost().url(), Sandbox::new());
    home.write("class.toml", "");
    home.write("people.csv", "name\nAda\nBob\nCy\n");
    let flags = ["--league=class.toml", "--drain-seconds=2", "--broker", &url];
    let service = Service::start_in(home, &flags);
    let accepting = (service.home).worker(&url, &["--threads=1", "--accept-bots"]);
    let is_attached = || service.get("/cluster")["workers"][0].is_object();
    wait_until("the worker is attached", PATIENCE, is_attached);
    // The meter learns what workers are like when it is read.
    assert_eq!(playable(&service), [0.0, 0.0]);
    stop(accepting, &service);

    for row in service.home.read("class.links.csv").lines().skip(1) {
        let (name, token) = (&row[..2], row.rsplit(',').next().unwrap());
        let route = "POST /league/people/me/uploads?name=bot.py";
        (service.call(token, route, format!("{ENTRY}# {name}\n"))).json();
    }
    wait_for_playable(&service, |both| both == [0.0, 6.0]);
    let _refusing = service.home.worker(&url, &["--threads=1"]);
    wait_for_playable(&service, |both| both == [0.0, 0.0]);
}
