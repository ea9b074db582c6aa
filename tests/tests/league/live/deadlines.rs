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
    assert_eq!(fields("cy-twombly"), "missing|0.00|||0");
    extend(&class, "ada-lovelace", json!("2099-01-01 00:00")).json();
    assert_eq!(fields("ada-lovelace"), "ok|50.00|2|no|0");
    extend(&class, "ada-lovelace", Value::Null).json();
    assert_eq!(fields("ada-lovelace"), "ok|50.00|2|yes|2");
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
    let mut sources = zip::ZipArchive::new(std::io::Cursor::new(sources)).unwrap();
    sources.extract(teacher.path()).unwrap();
    assert_eq!(teacher.read("uploads/ada-lovelace/2/bot.py"), BROKEN);
    assert_eq!(teacher.read("uploads/ada-lovelace/3/a.txt"), "notes");
    teacher.write("published", closed["secret"].as_str().unwrap());
    teacher.write("rules.toml", service.home.read("class.toml"));
    run(
        &teacher,
        &(MARK.replace("class", "marked") + " --secret published"),
    )
    .success();
    assert_eq!(marks(&teacher).len(), 3);
    for (entry, mut row) in marks(&teacher) {
        row.retain(|column, _| !["name", "email", "late", "alias", "file"].contains(&&**column));
        assert!(
            row.iter()
                .all(|(column, field)| marked[&entry][column] == *field),
            "{row:?}"
        );
    }
    let scores = |rows: Vec<String>| rows.join(" ");
    let live = closed["standings"]["rows"].as_array().unwrap().iter();
    assert_eq!(
        scores(
            live.map(|row| format!("{:.1}%", 100.0 * row["score"]["value"].as_f64().unwrap()))
                .collect()
        ),
        scores(
            standings(&teacher)
                .into_iter()
                .map(|[.., score]| score)
                .collect()
        )
    );
}
