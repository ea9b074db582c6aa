//! A search ends alike on workers, in a service, and after it was killed.

use crate::{FRAGILE, PEAKED, json, run, words};
use cake_tests::{ADMIN, Broker, PATIENCE, Sandbox, Service, Signal, wait_until};
use serde_json::{Value, json};

const COMMANDS: [&str; 5] = [
    "worst lookahead:2 --slices 11 --budget 2e5",
    "worst mine.py --slices 6 --values uniform:0..9 --budget 900 --chains 3",
    "tune noisy:0..1:dp --against greedy --slices 6 --games 10 --target 0.3",
    "tune peaked.py:b=-1 --against mine.py,dp --param a=0..1 --slices 4 --values uniform:1..9 --games 3 --generations 2",
    "duel peaked.py:a=0:b=0 greedy --by margin --slices 6 --elo1 50",
];

fn with_bots() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("mine.py", FRAGILE);
    sandbox.write("peaked.py", PEAKED);
    sandbox
}

fn findings(report: &Value) -> [&Value; 6] {
    ["digest", "cakes", "evaluated", "path", "best", "llr"].map(|key| &report[key])
}

#[test]
fn workers_and_a_service_find_what_threads_do() {
    let (user, broker, service) = (with_bots(), Broker::shared_vhost(), Service::start(&[]));
    let _workers = [(); 2].map(|()| user.worker(&broker.url(), &["--threads=1", "--accept-bots"]));
    let token = service.add_member("ada");
    for command in COMMANDS {
        let local = json(&user, command);
        let on_workers = json(&user, &format!("{command} --broker {}", broker.url()));
        assert_eq!(findings(&on_workers), findings(&local), "{command}");
        let served = service
            .run(&user, &token, &words(&format!("{command} --format json")))
            .json();
        assert_eq!(findings(&served), findings(&local), "{command}");
        let page = service.send(
            "GET",
            &format!("/runs/{}", served["run"].as_str().unwrap()),
            &[("Authorization", &format!("Bearer {token}"))],
            b"",
        );
        assert!(page.text.contains("Findings"), "{command}: {}", page.text);
        if !command.contains(".py") {
            let status = json(
                &user,
                &format!("status {}", on_workers["run"].as_str().unwrap()),
            );
            assert!(
                status["audited"].as_u64() > Some(0) && status["refused"] == 0,
                "{status}"
            );
        }
    }
}

#[test]
fn the_api_takes_searches_within_a_members_limits() {
    let (user, service) = (Sandbox::new(), Service::start(&[]));
    let token = service.add_member("ada");
    let run = service.submit(
        &token,
        json!({"worst": {"a": "greedy", "by": "margin"}, "slices": 5, "values": "uniform:0..2"}),
    );
    service.wait_for_end(&run);
    assert_eq!(
        service.get(&format!("/runs/{run}/report"))["evaluated"],
        243
    );
    service
        .run(&user, ADMIN, &["report", &run, "--save-cakes", "worst.csv"])
        .success();
    assert!(
        user.read("worst.csv")
            .starts_with("name,cake,shape\nworst_0,\"[")
    );
    let tune = json!({"a": "noisy:0..1:dp", "against": ["dp"]});
    for (body, status, cause) in [
        (
            json!({"worst": {"a": "mcts:100", "budget": 1_000_000_000_u64}}),
            403,
            "a member's limit",
        ),
        (
            json!({"tune": tune, "games": 1e9, "slices": 1000}),
            403,
            "a member's limit",
        ),
        (
            json!({"tune": tune, "worst": {"a": "dp"}}),
            422,
            "only one of",
        ),
        (
            json!({"tune": tune, "cakes": [[1]], "regret": true}),
            422,
            "chooses its own games",
        ),
        (
            json!({"worst": {"a": "/etc/passwd"}}),
            422,
            "unknown strategy",
        ),
    ] {
        let detail = service
            .call(&token, "POST /runs", body.to_string())
            .refusal(status);
        assert!(detail.contains(cause), "{detail}");
    }
}

#[test]
fn a_search_that_is_killed_again_and_again_ends_as_an_unbroken_one() {
    for command in [
        "worst greedy --engine plain --slices 16 --budget 6e5 --chains 100",
        "tune noisy:0..1:lookahead:1..4 --against greedy,dp --slices 12 --games 200 --generations 12",
    ] {
        let sandbox = Sandbox::new();
        let (mut next, mut games) = (command, 0);
        for _ in 0..2 {
            let process =
                sandbox.spawn(sandbox.coordinator(&words(&format!("{next} --threads 1"))));
            process.wait_for_log("INFO run ");
            let recorded = || json(&sandbox, "status last")["games"].as_u64().unwrap();
            wait_until("more is recorded", PATIENCE, || {
                !process.is_running() || recorded() > games
            });
            process.signal_if_running(Signal::KILL);
            wait_until("it has ended", PATIENCE, || !process.is_running());
            (next, games) = ("resume last", recorded());
            if json(&sandbox, "report last")["status"] == "complete" {
                break;
            }
            for format in ["table", "csv", "html"] {
                run(&sandbox, &format!("report last --format {format}")).success();
            }
        }
        assert_eq!(
            findings(&json(&sandbox, "resume last")),
            findings(&json(&Sandbox::new(), command))
        );
    }
}
