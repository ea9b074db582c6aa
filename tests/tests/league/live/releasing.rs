//! Marks are released while extensions run, and then change only by an adjustment.

use super::*;
use cake_tests::Signal;
use serde_json::json;

const NO_BODY: Value = Value::Null;

#[test]
fn marks_are_released_while_an_extension_runs_and_closing_waits_for_it() {
    let class = Class::start("", &[]);
    let mark_page = |who| (class.service).call(class.token(who), "GET /league/people/me/mark", "");
    class.upload("ada", QUIRKY);
    class.upload("bob", GREEDY);
    class
        .post(
            "people/bob-noyce/extension",
            json!({"deadline": "2099-01-01 12:00"}),
        )
        .refusal(422);
    class
        .post(
            "people/bob-noyce/extension",
            json!({"deadline": "2099-01-01 12:00", "zone": "Asia/Tokyo"}),
        )
        .json();
    class.post("release", NO_BODY).refusal(409);
    let marks = class.play_final();
    mark_page("ada").refusal(404);
    for route in ["close", "close?unmarked=true"] {
        assert!(
            class
                .post(route, NO_BODY)
                .refusal(409)
                .contains("still runs for bob-noyce")
        );
    }

    let league = class.post("release", NO_BODY).json();
    assert!(league["secret"].is_null() && league["to_release"] == 0);
    assert_eq!(
        class.own("ada")["mark"],
        figure(&marks["ada-lovelace"], "mark")
    );
    assert!(class.own("bob")["mark"].is_null());
    let page = mark_page("ada").text;
    assert!(
        page.contains("Few mistakes: ") && !page.contains("--cake"),
        "the final's cakes are still secret"
    );
    assert!(
        class
            .send("ada", FLAWLESS)
            .refusal(409)
            .contains("released")
    );
    class
        .post(
            "people/ada-lovelace/extension",
            json!({"deadline": "2099-01-01 12:00Z"}),
        )
        .refusal(409);
    class
        .post("people/ada-lovelace/remark", NO_BODY)
        .refusal(409);

    let in_time = class.upload("bob", FLAWLESS);
    class
        .post(
            "people/bob-noyce/extension",
            json!({"deadline": in_time["time"]}),
        )
        .json();
    cake_tests::wait_until("the extension is over", PATIENCE, || {
        class.at_rest()["extended"] == 0
    });
    class.post("close", NO_BODY).json();
    assert_eq!(class.own("bob")["mark"], 100.0);
    let page = mark_page("ada").text;
    let of_final = plans(&class.service.home, "final baselines").remove(0);
    let listed = Vec::from_iter(
        cakes(&of_final)
            .iter()
            .map(|cake| format!("{cake:?}").replace(['[', ']', ' '], "")),
    );
    let shown = between(&page, "/play?cake=", "&");
    assert!(
        shown.len() == 4 && shown.iter().all(|cake| listed.contains(cake)),
        "{shown:?}"
    );
}

#[test]
fn a_released_mark_changes_by_an_adjustment_and_by_nothing_else() {
    let mut class = Class::start("deadline = '2020-01-31 17:00Z'\n[late]\npoints = 10", &[]);
    class.upload("ada", FLAWLESS);
    let route = "POST /league/people/me/uploads?name=two.zip";
    let two_bots = zip_of(&[("mine.py", GREEDY), ("better.py", FLAWLESS)]);
    class
        .service
        .call(class.token("bob"), route, two_bots)
        .json();
    let marks = class.marks();
    assert_eq!(
        fields(&marks["ada-lovelace"], "mark earned late_penalty"),
        "90.0|100.0|10.0"
    );
    class.post("release", NO_BODY).json();

    class.service.stop(Signal::TERM);
    class
        .service
        .home
        .write("class.toml", format!("{RULES}[rubric]\nregret = 5\n"));
    class.service.start_again();
    assert_eq!(class.marks(), marks);
    assert!(
        class
            .service
            .process
            .stderr()
            .contains("the rules of that time hold")
    );

    let adjust =
        |class: &Class, entry: &str, body| class.post(&format!("people/{entry}/adjustment"), body);
    assert!(
        adjust(&class, "ada-lovelace", json!({"mark": 100}))
            .refusal(422)
            .contains("reason")
    );
    assert!(
        adjust(
            &class,
            "bob-noyce",
            json!({"main": "x.py", "reason": "A slip"})
        )
        .refusal(422)
        .contains("better.py")
    );
    adjust(
        &class,
        "ada-lovelace",
        json!({"mark": 100, "reason": "She was ill"}),
    )
    .json();
    adjust(
        &class,
        "bob-noyce",
        json!({"main": "better.py", "reason": "A slip"}),
    )
    .json();
    assert_eq!(
        fields(&class.marks()["bob-noyce"], "mark main reason"),
        "90.0|better.py|A slip"
    );
    class.post("close", NO_BODY).json();
    adjust(
        &class,
        "cy-twombly",
        json!({"mark": "12,5", "reason": "On paper"}),
    )
    .json();

    class.service.stop(Signal::KILL);
    class.service.start_again();
    let outcomes = Vec::from_iter(
        class
            .marks()
            .values()
            .map(|row| fields(row, "status mark reason")),
    );
    assert_eq!(
        outcomes,
        [
            "adjusted|100.0|She was ill",
            "ok|90.0|A slip",
            "adjusted|12.5|On paper"
        ]
    );
    assert_eq!(class.own("ada")["adjustment"]["reason"], "She was ill");
    let restored = adjust(&class, "ada-lovelace", json!({"reason": "She was not"})).json();
    assert_eq!(restored["mark"], 90.0);
}

#[test]
fn a_new_marking_plays_the_final_again_and_a_restart_plays_and_loses_nothing() {
    let mut class = Class::start("", &[]);
    for (who, source) in [("ada", QUIRKY), ("bob", BROKEN), ("cy", "no bot")] {
        class.upload(who, source);
    }
    class.post("remark", NO_BODY).refusal(409);
    let marks = class.play_final();
    let finals = |class: &Class| runs_of(&class.service.home, "final baselines").len();
    class.post("people/ada-lovelace/remark", NO_BODY).json();
    assert_eq!((class.marks(), finals(&class)), (marks.clone(), 2));
    class.post("remark", NO_BODY).json();
    assert_eq!((class.marks(), finals(&class)), (marks.clone(), 3));

    class.service.stop(Signal::TERM);
    let home = &class.service.home;
    for id in run_ids(home) {
        home.run(&["delete", &id]).success();
    }
    class.service.start_again();
    assert_eq!(class.service.get("/league")["phase"], "marked");
    assert_eq!(class.marks(), marks);
    assert!(run_ids(&class.service.home).is_empty());
}

#[test]
fn the_sources_keep_the_rules_the_released_marks_and_an_upload_that_waits() {
    let class = Class::start("", &[]);
    class.upload("ada", QUIRKY);
    class.upload("bob", FLAWLESS);
    class
        .send(
            "bob",
            "import no_such_package\n\n\ndef choose(turn): pass\n",
        )
        .json();
    class.wait_for_own("bob", |own| own["uploads"][1]["waiting_for"].is_string());
    class.play_final();
    class.post("people/ada-lovelace/remark", NO_BODY).json();
    let released = class.marks();
    class.post("release", NO_BODY).json();
    let home = &class.service.home;
    home.write(
        "sources.zip",
        class.service.call(ADMIN, "GET /league/sources", "").bytes,
    );
    let finals = plans(home, "final baselines").len();

    let command = "league mark sources.zip --output results";
    run(home, &format!("{command} --secret class.secret")).success();
    for (entry, row) in marks(home) {
        assert_eq!(
            fields(&row, "status mark"),
            fields(&released[&entry], "status mark")
        );
    }
    assert_eq!(marks(home)["bob-noyce"]["status"], "unmarked");
    assert_eq!(plans(home, "final baselines").len(), finals);
    home.write("other.toml", format!("{RULES}[rubric]\nregret = 5\n"));
    assert_refused(
        run(home, &format!("{command} --rules other.toml")),
        "under other rules",
    );

    // On the cakes of another secret, her bot earns something else.
    let teacher = class_of(&[]);
    teacher.write(
        "sources.zip",
        std::fs::read(home.path().join("sources.zip")).unwrap(),
    );
    teacher.write("results.secret", "1".repeat(64));
    run(&teacher, command).success();
    assert_eq!(
        fields(&marks(&teacher)["ada-lovelace"], "status mark"),
        format!("adjusted|{}", released["ada-lovelace"]["mark"])
    );
}

#[test]
fn a_bot_cannot_bring_a_cake_of_the_final_out_in_the_name_of_a_package() {
    let class = Class::start("", &[]);
    let source = "def choose(turn):\n    if len(turn.cake) == 30:\n        \
        __import__(f'cake_{turn.cake[0]}')\n    return turn.legal[0]\n";
    class.upload("ada", source);
    assert!(class.play_final()["ada-lovelace"]["cause"].contains("`cake_"));
    class
        .post(
            "people/ada-lovelace/adjustment",
            json!({"mark": 5, "reason": "It plays"}),
        )
        .json();
    class.post("release", NO_BODY).json();
    let page = (class.service)
        .call(class.token("ada"), "GET /league/people/me/mark", "")
        .text;
    assert!(
        page.contains("Your mark is 5 of") && !page.contains("`cake_"),
        "{page}"
    );
}
