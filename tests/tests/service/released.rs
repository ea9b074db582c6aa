//! What a released service stored must serve, whole, in every later one.

use crate::words;
use cake_tests::{ADMIN, PATIENCE, Sandbox, Service, wait_for};
use serde_json::{Value, json};
use std::collections::BTreeMap;

#[test]
fn a_store_of_format_3_keeps_its_tokens_uploads_accepted_run_and_league() {
    let kept: Value = serde_json::from_str(include_str!("../cli/released/service-3.json")).unwrap();
    let (home, text) = (Sandbox::new(), |key: &str| kept[key].as_str().unwrap());
    std::fs::write(home.db(), include_bytes!("../cli/released/service-3.db")).unwrap();
    home.write("class.toml", text("rules"));
    home.write("people.csv", "name\nAda\n");
    home.write("class.secret", text("secret"));
    home.write("class.aliases", text("secret"));
    let service = Service::start_in(home, &words("--league class.toml"));

    assert_eq!(service.wait_for_end(text("run"))["digest"], kept["digest"]);
    let uploads = service.call(text("member"), "GET /uploads", "").json();
    assert_eq!(uploads["uploads"][0]["name"], "cakes.csv");
    let as_entrant = |route| service.call(text("entrant"), route, "");
    let is_assessed = |own: &Value| own["has_feedback"] == true && own["mark"].is_number();
    let own = || Some(as_entrant("GET /league/people/me").json()).filter(is_assessed);
    let own = wait_for("the marks", PATIENCE, own);
    for (key, value) in kept["own"].as_object().unwrap() {
        assert_eq!(&own[key], value, "{key}");
    }
    assert!(
        as_entrant("GET /league/people/me/uploads/1")
            .text
            .starts_with("def choose")
    );
    assert_eq!(service.get("/league")["phase"], "closed");
}

/// Starts a service on the store of a class, and gives what the release answered of it.
fn serve_class() -> (Service, Value) {
    let kept: Value = serde_json::from_str(include_str!("../cli/released/class-3.json")).unwrap();
    let home = Sandbox::new();
    std::fs::write(home.db(), include_bytes!("../cli/released/class-3.db")).unwrap();
    for (name, contents) in kept["files"].as_object().unwrap() {
        home.write(name, text(contents));
    }
    (Service::start_in(home, &words("--league class.toml")), kept)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// Leaves out the columns that depend on the machine, its Python and its time zone.
fn marks(table: &str) -> Vec<BTreeMap<String, String>> {
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let mut rows: Vec<BTreeMap<String, String>> =
        reader.deserialize().map(Result::unwrap).collect();
    for row in &mut rows {
        let left_out = ["cpu_ms_per_game", "cause", "uploaded"];
        row.retain(|column, _| !left_out.contains(&&**column));
    }
    rows
}

#[test]
fn an_upgraded_store_keeps_its_links_its_upload_and_the_run_that_was_accepted() {
    let (service, kept) = serve_class();
    let entrants = kept["entrants"].as_array().unwrap().iter();
    let links = entrants.map(|entrant| &entrant["link"]);
    for link in links.chain([&kept["administrators_link"]]) {
        let answer = service.log_in_with(text(link));
        assert!(
            answer.status < 400 && !answer.header("set-cookie").is_empty(),
            "{answer:?}"
        );
    }

    let member = text(&kept["member"]);
    let accepted = &kept["accepted"];
    let ended = service.wait_for_end(text(&accepted["run"]));
    assert_eq!(ended["digest"], accepted["digest"]);
    let stranger = service.add_member("stranger");
    assert_eq!(
        service.call(&stranger, "GET /runs", "").json()["runs"],
        json!([])
    );
    service.call(member, "GET /runs/last/report", "").json();
    let bearer = format!("Bearer {member}");
    let headers = [
        ("authorization", &*bearer),
        ("idempotency-key", text(&accepted["key"])),
    ];
    let repeated = service.send(
        "POST",
        "/api/v1/runs",
        &headers,
        text(&accepted["body"]).as_bytes(),
    );
    assert_eq!(repeated.status, 201, "{repeated:?}");
    assert_eq!(repeated.json()["run"], accepted["run"]);

    let grid =
        json!({"strategies": "greedy", "cakes-upload": {"upload": kept["upload"]["upload"]}});
    let run = service.submit(member, grid);
    assert_eq!(service.wait_for_end(&run)["games"], 3);
}

#[test]
fn an_upgraded_league_goes_on_to_the_same_marks() {
    let (service, kept) = serve_class();
    let is_done = |league: &Value| {
        league["phase"] == "marked" && league["to_check"] == 0 && league["to_play"] == 0
    };
    let league = || Some(service.get("/league")).filter(is_done);
    let league = wait_for("the league's last games", PATIENCE, league);
    assert_eq!(league["secret_hash"], kept["league"]["secret_hash"]);
    let table = marks(&service.call(ADMIN, "GET /league/marks", "").text);
    let released = marks(text(&kept["marks"]));
    assert_eq!(table.len(), released.len());
    for (row, released) in table.iter().zip(released) {
        // Someone who handed nothing in had a 0, and has no mark.
        let is_points = |column: &str| column == "mark" || column.ends_with("_points");
        for (column, field) in &released {
            let is_emptied = released["status"] == "missing" && is_points(column);
            assert_eq!(row[column], if is_emptied { "" } else { field }, "{column}");
        }
    }
    for entrant in kept["entrants"].as_array().unwrap() {
        let own = service
            .call(text(&entrant["token"]), "GET /league/people/me", "")
            .json();
        let own = without_wording_of_checks(own);
        let released = without_wording_of_checks(entrant["own"].clone());
        for (key, value) in released.as_object().unwrap() {
            assert_eq!(&own[key], value, "{key}");
        }
    }
}

/// An upload that the release failed, or did not get to, is checked again in today's words.
fn without_wording_of_checks(mut own: Value) -> Value {
    for upload in own["uploads"].as_array_mut().unwrap() {
        upload["main"] = Value::Null;
        upload["findings"] = (upload["findings"] != "").into();
    }
    own
}
