//! The routes, as a program uses them.

use crate::{PAPER_DIGEST, endless, tiny, words};
use cake_tests::{ADMIN, Service, Signal};
use serde_json::{Value, json};

#[test]
fn an_empty_object_plays_the_papers_grid_and_events_tell_its_end() {
    let service = Service::start(&[]);
    let answer = service.call(ADMIN, "POST /runs", "{}");
    let run = answer.json()["run"].as_str().unwrap().to_owned();
    assert_eq!(
        (answer.status, answer.header("location")),
        (201, &*format!("/api/v1/runs/{run}"))
    );
    let events = service.call(ADMIN, &format!("GET /runs/{run}/events"), "");
    assert_eq!(events.header("content-type"), "text/event-stream");
    let last = events
        .text
        .lines()
        .filter_map(|line| line.strip_prefix("data: "))
        .next_back();
    let last: Value = serde_json::from_str(last.unwrap()).unwrap();
    assert_eq!(
        [&last["status"], &last["games"]],
        [&json!("complete"), &json!(8000)]
    );
    assert_eq!(service.get("/runs/last/report")["digest"], PAPER_DIGEST);
    assert_eq!(
        service.get("/runs/last"),
        service.home.json(&words("status last"))
    );

    let strategies = &service.get("/cluster")["strategies"];
    assert_eq!(
        (
            strategies.as_array().unwrap().len(),
            &strategies[0]["strategy"]
        ),
        (4, &json!("dfs"))
    );
    let requests = [
        ("method", "POST"),
        ("route", "/api/v1/runs"),
        ("status", "201"),
    ];
    assert_eq!(
        service
            .metrics
            .scrape()
            .sum("cake_http_requests_total", &requests),
        1.0
    );
    assert_eq!(
        service
            .metrics
            .scrape()
            .values("cake_backlog_cpu_seconds", &[]),
        [0.0]
    );
    service.submit(ADMIN, endless());
    service
        .metrics
        .wait_for_sum("cake_backlog_cpu_seconds", &[], |seconds| seconds > 100.0);
}

#[test]
fn a_repeated_key_makes_no_second_run_even_after_a_crash() {
    let mut service = Service::start(&[]);
    let other = service.add_member("other");
    let post = |service: &Service, token: &str, body: &str| {
        let headers = [
            ("authorization", &*format!("Bearer {token}")),
            ("idempotency-key", "k"),
        ];
        service.send("POST", "/api/v1/runs", &headers, body.as_bytes())
    };
    let body = r#"{"games": 2, "slices": 5}"#;
    let runs: Vec<Value> = std::thread::scope(|scope| {
        let posts =
            [(); 4].map(|()| scope.spawn(|| post(&service, ADMIN, body).json()["run"].clone()));
        posts.map(|post| post.join().unwrap()).into()
    });
    assert!(runs.iter().all(|run| *run == runs[0]), "{runs:?}");
    service.stop(Signal::KILL);
    service.start_again();
    assert_eq!(
        post(&service, ADMIN, r#"{"slices":5,"games":2}"#).json()["run"],
        runs[0]
    );
    assert!(
        post(&service, ADMIN, "{}")
            .refusal(422)
            .contains("another request")
    );
    assert_ne!(post(&service, &other, body).json()["run"], runs[0]);
    assert_eq!(service.get("/runs")["runs"].as_array().unwrap().len(), 2);
}

#[test]
fn the_list_is_paged_and_searched() {
    let service = Service::start(&[]);
    for label in ["Écrit one", "two", "écrit 100%", "four", "ÉCRIT five"] {
        let mut grid = tiny();
        grid["label"] = label.into();
        service.submit(ADMIN, grid);
    }
    let pages = |query: &str| {
        let (mut pages, mut after) = (Vec::new(), String::new());
        loop {
            let page = service.get(&format!("/runs?limit=2&{query}{after}"));
            let labels = page["runs"]
                .as_array()
                .unwrap()
                .iter()
                .map(|run| run["label"].clone());
            pages.push(Value::from_iter(labels));
            match page["next"].as_i64() {
                Some(next) => after = format!("&after={next}"),
                None => return json!(pages),
            }
        }
    };
    assert_eq!(
        pages(""),
        json!([["ÉCRIT five", "four"], ["écrit 100%", "two"], ["Écrit one"]])
    );
    assert_eq!(
        pages("search=%C3%A9crit+tester"),
        json!([["ÉCRIT five", "écrit 100%"], ["Écrit one"]])
    );
    assert_eq!(pages("search=%25"), json!([["écrit 100%"]]));
}

#[test]
fn each_refusal_is_a_problem_that_names_its_key() {
    let service = Service::start(&[]);
    for (request, key, cause) in [
        (json!({"games": 0}), "games", "at least 1"),
        (json!({"gmaes": 1}), "gmaes", "unknown field"),
        (json!({"strategies": ["gredy"]}), "first", "did you mean"),
        (json!({"label": "x".repeat(201)}), "label", "200 characters"),
        (json!({"duel": {"a": "dp"}}), "duel", "two strategies"),
        (
            json!({"duel": {"a": "dp", "b": "dfs", "alpha": 2}}),
            "alpha",
            "error rate",
        ),
        (json!({"cakes": [[1]], "games": 2}), "games", "leave out"),
        (json!({"cakes": "cakes.csv"}), "cakes", "opens no file"),
        (
            json!({"cakes": [[1]], "cakes-upload": {"upload": "0"}}),
            "cakes",
            "not both",
        ),
        (json!({"bots": "bots.toml"}), "bots", "expected a sequence"),
    ] {
        let answer = service.call(ADMIN, "POST /runs", request.to_string());
        assert!(answer.refusal(422).contains(cause), "{answer:?}");
        assert!(
            answer.text.contains(&format!(r#""key":"{key}""#)),
            "{answer:?}"
        );
    }
    for (route, body, status) in [
        ("POST /runs", "[]", 400),
        ("POST /runs", "", 400),
        ("PUT /runs", "", 405),
        ("GET /nothing", "", 404),
        ("GET /runs/nothing", "", 404),
        ("GET /runs/%ff", "", 400),
        ("GET /runs?limit=many", "", 400),
        ("POST /play", r#"{"moves": [0, 5]}"#, 422),
        ("POST /play", r#"{"slices": 65}"#, 422),
    ] {
        let detail = service.call(ADMIN, route, body).refusal(status);
        assert!(
            !detail.contains(service.home.path().to_str().unwrap()),
            "{detail}"
        );
    }
    assert_eq!(service.get("/runs")["runs"], json!([]));
}

#[test]
fn the_document_describes_the_keys_of_a_request_for_a_run() {
    let document = Service::start(&[]).get("/openapi.json");
    let schemas = &document["components"]["schemas"];
    let mut keys = Vec::new();
    let mut parts = vec![&schemas["Submission"]];
    while let Some(part) = parts.pop() {
        if let Some(reference) = part["$ref"].as_str() {
            parts.push(&schemas[reference.rsplit('/').next().unwrap()]);
        }
        parts.extend(part["allOf"].as_array().into_iter().flatten());
        let properties = part["properties"].as_object().into_iter().flatten();
        keys.extend(properties.map(|(key, _)| key.as_str()));
    }
    let of_grid = "strategies first second slices values shape cakes layout columns rows encoding games precision seed regret engine batch-games cost-games";
    let of_request = "label like reuse duel worst tune bots skip-broken cakes-upload";
    for key in [words(of_grid), words(of_request)].concat() {
        assert!(keys.contains(&key), "{key} is not among {keys:?}");
    }
}

#[test]
fn playing_gives_the_game_that_the_command_does() {
    let service = Service::start(&[]);
    let mut request = json!({"opponent": "noisy:0.5:minimax", "slices": 9, "seed": 5, "moves": []});
    let game = loop {
        let game = service
            .call(ADMIN, "POST /play", request.to_string())
            .json();
        let mut moves = game["moves"].as_array().unwrap().clone();
        if game["legal"] == json!([]) {
            break game;
        }
        moves.push(game["best"][moves.len()].clone());
        request["moves"] = moves.into();
    };
    let played = service.home.json(&words(
        "play --first perfect --second noisy:0.5:minimax --slices 9 --seed 5",
    ));
    for key in ["cake", "moves", "losses"] {
        assert_eq!(game[key], played[key], "{key}");
    }
    let crashing = service.upload(ADMIN, "crash.py", "def choose(turn): raise ValueError");
    let game = service
        .call(
            ADMIN,
            "POST /play",
            json!({"upload": crashing, "moves": [0]}).to_string(),
        )
        .json();
    assert!(
        game["forfeit"].is_string() && game["legal"] == json!([]),
        "{game}"
    );
}
