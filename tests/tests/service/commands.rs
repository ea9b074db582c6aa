//! The command line against a service gives what it gives against a store.

use crate::{BOT, PAPER_DIGEST, endless, words};
use cake_tests::{ADMIN, PATIENCE, Sandbox, Service, Signal, free_port};
use serde_json::Value;

#[test]
fn reading_commands_print_what_they_print_on_the_services_store() {
    let (service, user) = (Service::start(&[]), Sandbox::new());
    let remote = |command: &str| service.run(&user, ADMIN, &words(command));
    assert_eq!(remote("runs").success(), user.run(&["runs"]).success());
    let submitted = remote("submit --grid paper --label =1+1 --format json");
    assert!(submitted.stderr.contains("16 cells, 8,000 games"));
    assert_eq!(submitted.json()["digest"], PAPER_DIGEST);
    remote("submit --strategies dp,random --slices 5,6 --games 9 --regret").success();
    let game = "replay last --first dp --second random --game 8 --slices 6";
    for command in ["runs", "status last", "report last", game, "resume last"] {
        for format in ["table", "json", "csv", "markdown"] {
            let command = format!("{command} --format {format}");
            assert_eq!(
                remote(&command).success(),
                service.home.run(&words(&command)).success(),
                "{command}"
            );
        }
    }
    for command in [
        "export last",
        "export last --format json",
        "report last --format html --figures charts",
        "report last --format latex",
        "report last --figure a-ring --no-captions",
        "verify last",
    ] {
        assert_eq!(
            remote(command).success(),
            service.home.run(&words(command)).success(),
            "{command}"
        );
    }
    let chart = std::fs::read_dir(service.home.path().join("charts"))
        .unwrap()
        .next()
        .unwrap();
    let chart = format!("charts/{}", chart.unwrap().file_name().display());
    assert_eq!(user.read(&chart), service.home.read(&chart));
    assert!(!user.db().exists());
}

#[test]
fn files_are_uploaded_and_give_the_same_games() {
    let (service, user) = (Service::start(&[]), Sandbox::new());
    let token = service.add_member("ada");
    user.write("my cakes.csv", "\u{feff}a;b\r\n3;1\r\n4;1\r\n5;9\r\n");
    user.write(
        "grid.toml",
        "cakes = 'my cakes.csv'\nlayout = 'columns'\nstrategies = ['mine.py', 'dp']",
    );
    user.write("mine.py", BOT);
    user.write("class/Ada Lovelace/main.py", BOT);
    user.write("class/broken.py", "def choose(:");
    user.write("class/notes.txt", "no bot");
    let first_legal = r#"(module (memory (export "memory") 1)
        (func (export "alloc") (param i32) (result i32) i32.const 0)
        (func (export "choose") (param i32 i32) (result i32) i32.const 0))"#;
    user.write("modules/zero.wasm", wat::parse_str(first_legal).unwrap());
    for command in [
        "submit --grid grid.toml",
        "submit --like last --seed 2",
        "submit --bots class --skip-broken --games 3",
        "submit --like last --reuse last --games 5",
        "submit --strategies modules/zero.wasm,greedy --skip-broken --games 2",
        "duel mine.py random --games 12 --slices 7 --elo1 50",
        "duel --like last --seed 3",
    ] {
        let args = [&words(command)[..], &["--format", "json"]].concat();
        let [here, there] = [user.run(&args), service.run(&user, &token, &args)];
        for notice in ["going on without", "taking over", "2 cakes"] {
            assert_eq!(
                there.stderr.contains(notice),
                here.stderr.contains(notice),
                "{command}: {there:?}"
            );
        }
        let [here, there] = [here.json(), there.json()];
        for key in ["digest", "grid", "entries", "skipped", "verdict", "elo1"] {
            assert_eq!(there[key], here[key], "{command}: {key}");
        }
    }
    let dry_run = service
        .run(
            &user,
            &token,
            &words("submit --grid grid.toml --dry-run --format json"),
        )
        .json();
    assert_eq!(
        dry_run["command"],
        user.json(&words("submit --grid grid.toml --dry-run"))["command"]
    );
}

#[test]
fn bad_input_gets_the_same_words_and_exit_code() {
    let (service, user) = (Service::start(&[]), Sandbox::new());
    user.write("grid.toml", "games = 5\nstrategies = [\n'dp',\n'gredy']");
    user.write("cakes.csv", "1,2\n3,x");
    user.write("broken.py", "def choose(:");
    for command in [
        "submit --games 0",
        "submit --grid grid.toml",
        "submit --strategies gredy",
        "submit --strategies dfs --slices 5000",
        "submit --strategies brokn.py",
        "submit --strategies broken.py",
        "submit --strategies @bots",
        "submit --cakes cakes.csv",
        "submit --cakes nothing.csv",
        "submit --layout rows",
        "submit --output no/such/folder.html",
        "duel dp dfs --slices 3,4",
        "duel dp dfs --alpha 1",
        "duel dp dfs --precision 1",
        "duel dp dfs --reuse last",
    ] {
        let [here, there] = [
            user.run(&words(command)),
            service.run(&user, ADMIN, &words(command)),
        ];
        assert_eq!((there.code, there.stderr), (2, here.stderr), "{command}");
    }
    user.write("bots.toml", "[bots.a]\ncommand = ['true']");
    for (command, code, cause) in [
        (
            "status nothing",
            2,
            "no run `nothing` in this service; `coordinator runs`",
        ),
        (
            "submit --threads 1",
            2,
            "--threads: it is not for a service",
        ),
        ("runs --db other.db", 2, "--db: it is not for a service"),
        ("submit --bots bots.toml", 2, "runs no command"),
        ("runs --server 127.0.0.1:1", 2, "give a scheme"),
        (
            "runs --server http://a:secret@127.0.0.1:1",
            2,
            "holds no password",
        ),
        ("submit --detach --server=", 2, "give --server"),
        (
            &format!("runs --server http://127.0.0.1:{}", free_port()),
            3,
            "cannot reach",
        ),
        (
            &format!("runs --server http://{}", service.metrics.addr),
            3,
            "404",
        ),
    ] {
        let output = service.run(&user, ADMIN, &words(command));
        assert!(
            output.code == code && output.stderr.contains(cause),
            "{command}: {output:?}"
        );
    }
    assert_eq!(service.run(&user, "wrong", &["runs"]).code, 3);
    assert!(
        service
            .run(&user, "", &["runs"])
            .stderr
            .contains("CAKE_TOKEN")
    );
    assert!(
        service
            .run(&user, ADMIN, &["strategies"])
            .success()
            .contains("minimax")
    );
}

#[test]
fn a_run_outlives_its_client_until_it_is_cancelled() {
    let (service, user) = (Service::start(&["--threads", "1"]), Sandbox::new());
    let remote = |command: &str| service.run(&user, ADMIN, &words(command));
    let detached = remote("submit --strategies random --games 1e11 --detach").success();
    let [run, link] = detached.lines().collect::<Vec<_>>()[..] else {
        panic!("{detached}");
    };
    assert_eq!(link, format!("{}/runs/{run}", service.url()));

    let follow = || {
        let client = user.spawn(service.client(&user, ADMIN, &["resume", run]));
        client.wait_for_log(" left");
        client
    };
    let client = follow();
    client.signal(Signal::INT);
    let interrupted = client.finish(PATIENCE);
    assert!(
        interrupted.code == 130
            && interrupted
                .stderr
                .contains(&format!("run {run} goes on at {link}"))
    );
    assert_eq!(
        remote("status last --format json").json()["status"],
        "running"
    );
    assert_eq!(remote("delete last").code, 2);

    let client = follow();
    assert_eq!(
        remote("cancel last").success(),
        format!("run {run} is cancelled\n")
    );
    let cancelled = client.finish(PATIENCE);
    assert!(
        cancelled.code == 1 && cancelled.stderr.contains("was cancelled. To go on"),
        "{cancelled:?}"
    );
    let games = |status: &Value| status["games"].as_u64().unwrap();
    let before = games(&service.get("/runs/last"));
    let client = follow();
    service.wait_for(run, |status| games(status) > before);
    // A terminal that has the service's store can do so too.
    service.home.run(&["cancel", run]).success();
    assert_eq!(client.wait(PATIENCE), 1);
    assert_eq!(
        remote("delete last --format json").json()["status"],
        "deleted"
    );
    service.submit(ADMIN, endless());
}

#[test]
fn a_second_service_and_a_taken_address_are_refused() {
    let service = Service::start(&[]);
    for (command, code, cause) in [
        ("serve --listen 127.0.0.1:0", 3, "another service"),
        (
            &format!("serve --listen {}", service.addr),
            2,
            "cannot listen",
        ),
        ("serve --listen 8080", 2, "such as 127.0.0.1:8080"),
        (
            "serve --metrics-addr 127.0.0.1:0 --threads 1",
            2,
            "give --listen",
        ),
    ] {
        let output = service.home.run(&words(command));
        assert!(
            output.code == code && output.stderr.contains(cause),
            "{command}: {output:?}"
        );
    }
}
