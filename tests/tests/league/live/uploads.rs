//! Verdicts, feedback and the board, whatever comes and in whatever order.

use super::*;
use cake_tests::{Broker, Signal};

#[test]
fn a_failed_upload_says_why_and_leaves_the_last_good_one_playing() {
    let class = Class::start("", &[]);
    assert_eq!(class.upload("ada", FLAWLESS)["check"], "passed");
    let before = class.at_rest();
    assert_eq!(class.board_row(&before, "ada")["place"], 1);
    for (source, part) in [
        (BROKEN, "SyntaxError"),
        (CRASHING, "stderr | lost in"),
        ("\n", "is empty"),
    ] {
        let upload = class.upload("ada", source);
        assert!(
            upload["check"] == "failed" && upload["findings"].as_str().unwrap().contains(part),
            "{upload}"
        );
    }
    let own = class.own("ada");
    assert!(
        own["counted"] == 1 && own["practice_mark"] == 100.0,
        "{own}"
    );
    assert_eq!(class.at_rest()["board"], before["board"]);

    class.upload("ada", QUIRKY);
    assert_ne!(class.at_rest()["board"], before["board"]);
    let better = serde_json::json!({"number": 1, "practice_mark": 100.0});
    assert_eq!(class.own("ada")["better_upload"], better);
    let feedback = class
        .service
        .call(class.token("ada"), "GET /league/people/me/feedback", "");
    assert!(feedback.text.contains("Your costliest mistakes"));
}

#[test]
fn the_board_is_the_same_in_any_order_of_uploads_and_on_a_cluster() {
    let (url, away) = (Broker::shared_vhost().url(), Sandbox::new());
    let _worker = away.worker(&url, &["--accept-bots"]);
    let (in_turn, at_once) = (Class::start("", &[]), Class::start("", &["--broker", &url]));
    for (who, source) in [
        ("ada", QUIRKY),
        ("bob", FLAWLESS),
        ("cy", GREEDY),
        ("ada", MINIMAX),
        ("bob", QUIRKY),
    ] {
        in_turn.upload(who, source);
        in_turn.at_rest();
    }
    for (who, source) in [("cy", GREEDY), ("bob", QUIRKY), ("ada", MINIMAX)] {
        at_once.send(who, source).json();
    }
    let places = |class: &Class| {
        let league = class.at_rest();
        assert_eq!(league["board"]["rows"].as_array().unwrap().len(), 3);
        ["ada", "bob", "cy"].map(|who| {
            let row = class.board_row(&league, who);
            assert!(
                row["mark"] == class.own(who)["practice_mark"]
                    && row["cpu_seconds_per_game"].is_f64()
            );
            (row["place"].clone(), row["mark"].clone())
        })
    };
    assert_eq!(places(&at_once), places(&in_turn));
    in_turn.upload("bob", FLAWLESS);
    assert_eq!(places(&in_turn).map(|(place, _)| place), [1, 1, 3]);
}

#[test]
fn kill_9_loses_no_accepted_upload_and_a_restart_plays_nothing_again() {
    let mut class = Class::start("", &[]);
    let sent = [
        ("ada", FLAWLESS),
        ("bob", BROKEN),
        ("bob", GREEDY),
        ("cy", QUIRKY),
    ];
    for (who, source) in sent {
        class.send(who, source).json();
        class.service.stop(Signal::KILL);
        class.service.start_again();
    }
    let board = class.at_rest()["board"].take();
    for ((who, source), number) in sent.into_iter().zip([1, 1, 2, 1]) {
        let route = format!("GET /league/people/me/uploads/{number}");
        assert_eq!(
            class.service.call(class.token(who), &route, "").text,
            source
        );
    }
    let (runs, bob) = (run_ids(&class.service.home), class.own("bob"));
    assert!(bob["counted"] == 2 && bob["uploads"][0]["check"] == "failed");
    assert_eq!(board["rows"].as_array().unwrap().len(), 3);

    assert_eq!(class.service.stop(Signal::TERM), 0);
    class.service.home.write(
        "people.csv",
        format!("{PEOPLE}Di;Vernon;di@uni.example\r\n"),
    );
    class.service.start_again();
    assert_eq!(class.service.get("/league")["board"], board);
    class.at_rest();
    assert_eq!(
        (run_ids(&class.service.home), class.own("bob")),
        (runs, bob)
    );
    let new = rows(&class.service.home.read("class.links-2.csv"));
    assert!(new.len() == 1 && new[0]["name"] == "Di Vernon");
}

#[test]
fn a_slow_bot_stalls_nobody() {
    // It is quick on the check's cakes, and then holds a thread for minutes a game.
    let slow = GREEDY.replace(
        "    return",
        "    __import__('time').sleep(100 * (len(turn.cake) > 8))\n    return",
    );
    let class = Class::start("[limits]\nmove_wall_seconds = 120", &["--threads", "1"]);
    class.upload("ada", &slow);
    let is_on_a_tier = || plans(&class.service.home, "practice tier").len() == 1;
    cake_tests::wait_until("the slow games have begun", PATIENCE, is_on_a_tier);
    class.upload("bob", FLAWLESS);
    class.wait_for_own("bob", |own| own["practice_mark"] == 100.0);
    let row = || {
        Some(class.board_row(&class.service.get("/league"), "bob")).filter(|row| row["place"] == 1)
    };
    wait_for("a place on the board", PATIENCE, row);
    assert_eq!(class.own("ada")["has_feedback"], false);
    class.upload("ada", GREEDY);
    assert_eq!(class.board_row(&class.at_rest(), "ada")["place"], 2);
}

#[test]
fn each_entrant_has_a_quota_and_a_repeated_upload_uses_none_of_it() {
    let class = Class::start("uploads_an_hour = 2", &[]);
    let numbers = [GREEDY, GREEDY, QUIRKY, QUIRKY]
        .map(|source| class.send("ada", source).json()["number"].take());
    assert_eq!(numbers, [1, 1, 2, 2]);
    assert!(
        class
            .send("ada", FLAWLESS)
            .refusal(429)
            .contains("2 uploads an hour")
    );
    for _ in 0..3 {
        assert_eq!(class.upload("bob", BROKEN)["number"], 1);
    }
    assert_eq!(class.send("bob", FLAWLESS).status, 201);
}

#[test]
fn the_command_uploads_a_file_or_a_folder_and_tells_the_verdict() {
    let (class, student) = (Class::start("", &[]), Sandbox::new());
    student.write("mine/main.py", "from idea import choose\n");
    student.write("mine/idea.py", GREEDY);
    student.write("typo.py", BROKEN);
    let upload = |path| {
        class
            .service
            .run(&student, class.token("ada"), &["league", "upload", path])
    };
    assert!(upload("mine").success().starts_with(
        "Upload 1 passed its check.\nThe file that plays is idea.py.\nUpload 1 is the one"
    ));
    let failed = upload("typo.py");
    assert!(
        failed.code == 1
            && failed.stdout.contains("SyntaxError")
            && failed.stdout.contains("Upload 1 is the one")
    );
    assert_refused(upload("absent.py"), "absent.py");
    assert_refused(run(&student, "league upload mine"), "--server");
}
