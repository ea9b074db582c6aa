//! Late uploads, extensions, the final and its marks.

use super::*;
use serde_json::json;

fn extend(class: &Class, entry: &str, deadline: Value) -> cake_tests::Answer {
    let route = format!("POST /league/people/{entry}/extension");
    class
        .service
        .call(ADMIN, &route, json!({"deadline": deadline}).to_string())
}

#[test]
fn a_late_upload_is_kept_and_marked_late_and_an_extension_makes_it_count() {
    let class = Class::start("deadline = '2020-01-31 17:00+01:00'", &[]);
    assert_eq!(
        extend(&class, "ada-lovelace", json!("2099-01-01 00:00Z")).json()["deadline"],
        "2099-01-01T00:00:00Z"
    );
    let in_time = class.upload("ada", GREEDY);
    assert_eq!(
        [&in_time["late"], &class.upload("bob", FLAWLESS)["late"]],
        [false, true]
    );
    extend(&class, "ada-lovelace", in_time["time"].clone()).json();
    let has_passed = || class.service.get("/league")["now"] != in_time["time"];
    cake_tests::wait_until("the deadline has passed", PATIENCE, has_passed);
    assert_eq!(class.upload("ada", FLAWLESS)["late"], true);

    let fields = |entry: &str| {
        let row = &class.marks()[entry];
        ["status", "regret_points", "upload", "late", "late_uploads"]
            .map(|column| &*row[column])
            .join("|")
    };
    assert_eq!(fields("ada-lovelace"), "ok|0.00|1|no|1");
    assert_eq!(fields("bob-noyce"), "ok|50.00|1|yes|1");
    assert_eq!(fields("cy-twombly"), "missing||||0");
    extend(&class, "ada-lovelace", json!("2099-01-01 00:00")).json();
    assert_eq!(fields("ada-lovelace"), "ok|50.00|2|no|0");
    extend(&class, "ada-lovelace", Value::Null).json();
    assert_eq!(fields("ada-lovelace"), "ok|50.00|2|yes|2");
    // A time without a zone is in that of the league's deadline.
    let extended = extend(&class, "ada-lovelace", json!("1 Feb 2099, 5 pm")).json();
    assert_eq!(extended["deadline"], "2099-02-01T16:00:00Z");
    assert!(
        extend(&class, "ada-lovelace", json!("Friday"))
            .refusal(422)
            .contains("Friday")
    );
    extend(&class, "nobody", Value::Null).refusal(404);
}

#[test]
fn the_sources_and_the_published_secret_give_the_finals_marks_again() {
    let class = Class::start("", &[]);
    let (service, teacher) = (&class.service, class_of(&[]));
    for (who, source) in [
        ("ada", QUIRKY),
        ("ada", BROKEN),
        ("bob", FLAWLESS),
        ("cy", CRASHING),
    ] {
        class.upload(who, source);
    }
    service
        .call(
            class.token("ada"),
            "POST /league/people/me/uploads?name=../../a%22.txt",
            "notes",
        )
        .json();
    for route in ["GET /league/marks", "POST /league/close"] {
        assert!(
            service
                .call(ADMIN, route, "")
                .refusal(409)
                .contains("has not been played")
        );
    }
    service.call(ADMIN, "POST /league/final", "").json();
    let marked = class.marks();
    assert!(figure(&marked["cy-twombly"], "forfeits") > 0.0);
    let closed = service.call(ADMIN, "POST /league/close", "").json();
    assert_eq!(
        class.own("ada")["mark"],
        figure(&marked["ada-lovelace"], "mark")
    );
    class.send("ada", FLAWLESS).refusal(409);
    extend(&class, "ada-lovelace", Value::Null).refusal(409);

    let sources = service.call(ADMIN, "GET /league/sources", "").bytes;
    unzip(sources, teacher.path());
    assert_eq!(teacher.read("uploads/ada-lovelace/2/bot.py"), BROKEN);
    assert_eq!(teacher.read("uploads/ada-lovelace/3/a.txt"), "notes");
    teacher.write("published", closed["secret"].as_str().unwrap());
    run(
        &teacher,
        &(MARK.replace("class", "marked") + " --secret published"),
    )
    .success();
    assert_eq!(marks(&teacher).len(), 3);
    for (entry, mut row) in marks(&teacher) {
        row.retain(|column, _| !["alias", "file"].contains(&&**column));
        assert!(
            row.iter()
                .all(|(column, field)| marked[&entry][column] == *field),
            "{row:?}"
        );
    }
    let live = closed["standings"]["rows"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(live.map(|row| row["mark"].as_f64().unwrap())),
        Vec::from_iter(
            standings(&teacher)
                .iter()
                .map(|[.., mark]| mark.parse::<f64>().unwrap())
        )
    );
}

#[test]
fn the_sources_give_the_same_marks_whatever_the_uploads_are_named() {
    let class = Class::start("deadline = '2020-01-31 17:00Z'\n[late]\npoints = 10", &[]);
    let two_bots = zip_of(&[("first.py", GREEDY), ("second.py", FLAWLESS)]);
    // Read from a folder, the first would be an editor's backup, and the last a bot.
    for (who, name, bytes) in [
        ("ada", "~$mine.py", FLAWLESS.as_bytes()),
        ("bob", "both.zip", &two_bots),
        ("cy", "mine.py!", FLAWLESS.as_bytes()),
    ] {
        let route = format!("POST /league/people/me/uploads?name={name}");
        class.service.call(class.token(who), &route, bytes).json();
    }
    class
        .post(
            "people/bob-noyce/adjustment",
            json!({"main": "second.py", "reason": "He said so"}),
        )
        .json();
    let marked = class.play_final();
    let outcomes = |rows: &BTreeMap<String, Row>| {
        Vec::from_iter(
            rows.values()
                .map(|row| fields(row, "status mark main reason")),
        )
    };
    assert_eq!(
        outcomes(&marked),
        [
            "ok|90.0|~$mine.py|",
            "ok|90.0|second.py|He said so",
            "unmarked|||"
        ]
    );

    let teacher = class_of(&[]);
    teacher.write("rules.toml", class.service.home.read("class.toml"));
    teacher.write(
        "sources.zip",
        class.service.call(ADMIN, "GET /league/sources", "").bytes,
    );
    run(&teacher, &MARK.replace("class", "sources.zip")).success();
    assert_eq!(outcomes(&marks(&teacher)), outcomes(&marked));
}
