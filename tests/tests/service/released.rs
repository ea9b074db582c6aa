//! What a released service stored must serve, whole, in every later one.

use crate::words;
use cake_tests::{PATIENCE, Sandbox, Service, wait_for};
use serde_json::Value;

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
