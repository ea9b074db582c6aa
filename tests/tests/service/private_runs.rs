//! Nothing of a private run reaches another member, or the metrics.

use crate::{BOT, endless, tiny, with_league, words};
use cake_tests::{ADMIN, Broker, Endpoint, PATIENCE, Sandbox, Service, http_get, wait_for};
use serde_json::{Value, json};

/// These are a bot's name, a word of a broken bot's source, a label, and a slice of a cake.
const SECRETS: [&str; 4] = ["lovelace", "banburismus", "midterm", "987654"];
const PRIVATE_GRID: &str = "submit --bots class --strategies @bots,greedy --skip-broken \
    --cakes cakes.csv --label midterm --format json";

fn write_class(user: &Sandbox) {
    user.write("class/Lovelace.py", BOT);
    user.write("class/broken.py", format!("banburismus()\n{BOT}"));
    user.write("cakes.csv", "3,987654,4,1,5\n");
}

fn metrics(endpoint: &Endpoint) -> String {
    http_get(&endpoint.addr, "/metrics", &[]).1
}

/// The answer to every GET that the service has, for this run and for `last`.
fn everything(service: &Service, token: &str, run: &str) -> String {
    let document = service.get("/openapi.json");
    let routes = document["paths"].as_object().unwrap().iter();
    let routes = routes.filter(|(_, methods)| methods.get("get").is_some());
    let pages = words("/ /?search=mid /new /runs/{id} /cluster /play");
    let bearer = format!("Bearer {token}");
    let mut all = String::new();
    for route in routes.map(|(path, _)| path.as_str()).chain(pages) {
        for id in [run, "last"] {
            let path = route.replace("{id}", id).replace(['{', '}'], "");
            let path = path.replace("/replay", "/replay?first=greedy&second=greedy");
            let answer = service.send("GET", &path, &[("authorization", &bearer)], b"");
            assert!(answer.status < 500 && answer.status != 429, "{answer:?}");
            all += &answer.text;
        }
    }
    all.to_lowercase()
}

fn secrets_seen(service: &Service, token: &str, run: &str) -> Vec<&'static str> {
    let all = everything(service, token, run) + &metrics(&service.metrics);
    let mut secrets = SECRETS.to_vec();
    secrets.retain(|secret| all.contains(secret));
    secrets
}

fn id_of(run: Value) -> String {
    run["run"].as_str().unwrap().to_owned()
}

#[test]
fn a_run_with_uploads_is_private_until_its_owner_shares_it_and_then_again() {
    let service = Service::start(&[]);
    let [ada, eve] = ["ada", "eve"].map(|name| service.add_member(name));
    let user = Sandbox::new();
    write_class(&user);
    let command = |token: &str, line: &str| service.run(&user, token, &words(line));
    let run = id_of(command(&ada, PRIVATE_GRID).json());

    assert_eq!(secrets_seen(&service, &eve, &run), [""; 0]);
    assert_eq!(secrets_seen(&service, &ada, &run), SECRETS);
    assert_eq!(secrets_seen(&service, ADMIN, &run), SECRETS);
    assert!(metrics(&service.metrics).contains(r#"first="(private)",second="greedy""#));
    for key in ["like", "reuse"] {
        let grid = json!({key: run, "strategies": "greedy", "slices": 4});
        service
            .call(&eve, "POST /runs", grid.to_string())
            .refusal(403);
    }
    assert_eq!(command(&eve, &format!("share {run}")).code, 2);

    assert_eq!(
        command(&ada, "share last").success(),
        format!("run {run} is shared\n")
    );
    assert_eq!(secrets_seen(&service, &eve, &run), SECRETS);
    assert!(metrics(&service.metrics).contains("lovelace"));
    assert_eq!(command(&eve, &format!("unshare {run}")).code, 2);

    assert_eq!(
        command(&ada, "unshare last").success(),
        format!("run {run} is private\n")
    );
    assert_eq!(secrets_seen(&service, &eve, &run), [""; 0]);
}

#[test]
fn runs_that_were_made_outside_the_service_are_private() {
    let home = Sandbox::new();
    write_class(&home);
    let run = id_of(home.run(&words(PRIVATE_GRID)).json());
    home.json(&words("submit --games 1"));
    let shared = home.json(&words("submit --games 1 --share"));
    let service = Service::start_in(home, &[]);
    let eve = service.add_member("eve");
    assert_eq!(secrets_seen(&service, &eve, &run), [""; 0]);
    let listed = service.call(&eve, "GET /runs", "").json()["runs"].take();
    assert_eq!(listed.as_array().unwrap().len(), 1);
    assert_eq!(listed[0]["run"], shared["run"]);

    service.home.run(&["share", &run]).success();
    assert_eq!(secrets_seen(&service, &eve, &run), SECRETS);
}

#[test]
fn a_new_run_is_shared_only_if_it_can_hold_nothing_private_or_its_sender_says_so() {
    let service = Service::start(&[]);
    let [ada, eve] = ["ada", "eve"].map(|name| service.add_member(name));
    let [mine, broken] = [("mine.py", BOT), ("bad.py", "def (")]
        .map(|(name, source)| json!([{"upload": service.upload(&ada, name, source)}]));
    let secret = service.submit(&ada, json!({"games": 1, "share": false}));
    for (request, is_shared) in [
        (tiny(), true),
        (json!({"cakes": [[1, 2]]}), false),
        (json!({"cakes": [[1, 2]], "share": true}), true),
        (
            json!({"strategies": "mine", "games": 1, "bots": mine}),
            false,
        ),
        (
            json!({"strategies": "bad,dp", "games": 1, "bots": broken, "skip-broken": true}),
            false,
        ),
        (json!({"like": secret}), false),
        (json!({"reuse": secret, "games": 2}), false),
    ] {
        let run = service.submit(&ada, request.clone());
        assert_eq!(service.wait_for_end(&run)["shared"], is_shared, "{request}");
        let answer = service.call(&eve, &format!("GET /runs/{run}"), "");
        assert_eq!(answer.status == 200, is_shared, "{request}");
    }
    let user = Sandbox::new();
    service
        .run(&user, &ada, &words("submit --games 1 --private"))
        .success();
    assert_eq!(
        service.call(&ada, "GET /runs/last", "").json()["shared"],
        false
    );
}

#[test]
fn a_run_that_becomes_private_leaves_the_cluster_page_and_ends_other_peoples_streams() {
    let service = Service::start(&["--threads", "1"]);
    let [ada, eve] = ["ada", "eve"].map(|name| service.add_member(name));
    let run = service.submit(&ada, endless());
    let user = Sandbox::new();
    let mut curl = user.command("curl");
    curl.args(["--silent", "--no-buffer", "--oauth2-bearer", &eve]);
    let stream = user.spawn(curl.arg(format!("{}/api/v1/runs/{run}/events", service.url())));
    stream.wait_for_log("progress");

    service.call(&ada, "POST /runs/last/unshare", "").json();
    let cluster = |token| service.call(token, "GET /cluster", "").json();
    assert_eq!(cluster(&ada)["runs"][0]["run"], run);
    assert_eq!(cluster(&eve)["hidden_runs"], 1);
    assert!(!everything(&service, &eve, &run).contains(&run));
    assert_eq!(stream.wait(PATIENCE), 0);
    assert_eq!(service.get(&format!("/runs/{run}"))["status"], "running");
}

#[test]
fn a_worker_names_only_the_bots_of_shared_runs() {
    let vhost = Broker::shared_vhost();
    let user = Sandbox::new();
    let endpoint = Endpoint::free();
    let flags = [&endpoint.flag()[..], &["--accept-bots"]].concat();
    let _worker = user.worker(&vhost.url(), &flags);
    for (bot, choice) in [("lovelace.py", "--private"), ("open.py", "--share")] {
        user.write(bot, format!("# {bot}\n{BOT}"));
        user.json(&[
            "submit",
            "--strategies",
            bot,
            "--games",
            "2",
            choice,
            "--broker",
            &vhost.url(),
        ]);
    }
    let text = metrics(&endpoint);
    assert!(text.contains(r#"strategy="(private)""#) && text.contains(r#"strategy="open""#));
    assert!(!text.contains("lovelace"));
}

#[test]
fn a_leagues_run_cannot_be_shared_or_backed_up_alone_and_is_not_its_owners_namesakes() {
    let (service, [ada, _]) = with_league(&[]);
    service
        .call(&ada, "POST /league/people/me/uploads?name=a.py", BOT)
        .json();
    let newest = || service.get("/runs?league=true")["runs"].get(0).cloned();
    let run = wait_for("a run of the league", PATIENCE, newest);
    let namesake = service.add_member(run["owner"].as_str().unwrap());
    let run = id_of(run);
    service
        .call(ADMIN, &format!("POST /runs/{run}/share"), "")
        .refusal(422);
    service
        .call(&namesake, &format!("GET /runs/{run}"), "")
        .refusal(403);

    let backup = format!("GET /backup?runs={run}");
    service.call(&namesake, &backup, "").refusal(403);
    let refusal = service.call(ADMIN, &backup, "").refusal(422);
    assert!(refusal.contains("secret cakes"));
    let local = service.home.run(&["backup", &run, "-o", "one.db"]);
    assert!(local.code == 2 && local.stderr.contains("secret cakes"));
    assert!(service.call(ADMIN, "GET /backup", "").text.contains(&run));
}
