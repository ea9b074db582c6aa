//! A teacher's corrections, and all that a rerun must leave alone.

use crate::support::*;

const ADJUSTED: &str = "league mark class --output results --rules rules.toml --adjust adjust.csv";

#[test]
fn an_adjustment_sets_a_mark_or_a_main_file_and_outlasts_a_rerun_without_it() {
    let sandbox = class_of(&[
        ("ada/first.py", GREEDY),
        ("ada/second.py", FLAWLESS),
        ("Bob Noyce.py", GREEDY),
    ]);
    let earned = mark(&sandbox)["bob-noyce"]["mark"].clone();
    sandbox.write("adjust.csv", "Entry;Mark;Main;Reason\r\nada;;Second.py;Her report names it\r\nBob Noyce;62,5;;Oral exam <b>\r\n");
    run(&sandbox, ADJUSTED).success();
    let rows = marks(&sandbox);
    let columns = "status mark earned main reason";
    assert_eq!(
        fields(&rows["ada"], columns),
        "ok|100.0|100.0|second.py|Her report names it"
    );
    assert_eq!(
        fields(&rows["bob-noyce"], columns),
        format!("adjusted|62.5|{earned}|Bob Noyce.py|Oral exam <b>")
    );
    let page = sandbox.read("results/feedback/bob-noyce.html");
    assert!(page.contains("Your mark is 62.5 of 100.") && page.contains("Oral exam &lt;b&gt;"));
    assert_eq!(mark(&sandbox), rows);
    let namesake = sandbox.write("class/bob noyce.c", "");
    assert_refused(run(&sandbox, MARK), "an adjustment for `bob-noyce`");
    std::fs::remove_file(namesake).unwrap();

    sandbox.write("adjust.csv", "entry,mark,reason\n");
    run(&sandbox, ADJUSTED).success();
    assert_eq!(marks(&sandbox)["bob-noyce"]["mark"], earned);
}

#[test]
fn a_wrong_adjustment_is_refused_with_its_line_before_anything_is_played() {
    let sandbox = class_of(&[("ada/mine.py", GREEDY), ("ada/notes.py", "")]);
    for (row, part) in [
        ("eve,50,,why", "line 2: `eve` is not the entry"),
        ("ada,50,,", "line 2: give a reason"),
        ("ada,500,,why", "from 0 to 100"),
        ("ada,nan,,why", "from 0 to 100"),
        ("ada,,,why", "neither"),
        ("ada,50,,late, but ill", "more fields"),
        ("ada,,other.py,why", "which are `mine.py`, `notes.py`"),
        ("ada,,notes.py,why", "`notes.py` is empty"),
        (
            "ada,5,,why\nADA,6,,why",
            "line 3: `ada` is in an earlier row",
        ),
    ] {
        sandbox.write("adjust.csv", format!("entry,mark,main,reason\n{row}\n"));
        assert_refused(run(&sandbox, ADJUSTED), part);
    }
    sandbox.write("adjust.csv", "entry,mark\nada,50\n");
    assert_refused(run(&sandbox, ADJUSTED), "the headings");
    assert!(!sandbox.db().exists() && !sandbox.path().join("results").exists());
}

#[test]
fn a_rerun_replaces_no_file_that_was_edited_or_that_it_did_not_write() {
    let sandbox = class_of(&[("ada.py", GREEDY), ("bob.py", QUIRKY)]);
    let own = sandbox.write("results/standings.html", "My own page");
    assert_refused(run(&sandbox, MARK), "standings.html is there already");
    std::fs::remove_file(own).unwrap();
    mark(&sandbox);
    for name in ["results/marks.csv", "results/feedback/ada.html"] {
        let written = sandbox.read(name);
        let edited = format!("{written}corrected");
        sandbox.write(name, &edited);
        assert_refused(run(&sandbox, MARK), &format!("{name} has been edited"));
        assert_eq!(sandbox.read(name), edited);
        sandbox.write(name, written);
    }
    let annotated = sandbox.read("results/feedback/bob.html") + "<p>Well done";
    sandbox.write("results/feedback/bob.html", &annotated);
    std::fs::remove_file(sandbox.path().join("class/bob.py")).unwrap();
    assert_eq!(mark(&sandbox).len(), 1);
    assert_eq!(sandbox.read("results/feedback/bob.html"), annotated);
}

#[test]
fn a_second_assignment_neither_replaces_the_first_nor_gets_its_secret() {
    let sandbox = class_of(&[("ada.py", GREEDY), ("bob.py", QUIRKY)]);
    let first = mark(&sandbox);
    sandbox.write("class/ada.py", FLAWLESS);
    sandbox.write("class/bob.py", MINIMAX);
    assert_refused(run(&sandbox, MARK), "2 of its 2 bots differ");
    sandbox.write("next/cy.py", GREEDY);
    let next = MARK.replace("class", "next");
    assert_refused(run(&sandbox, &next), "none of these students");
    sandbox.write("next/ada.py", GREEDY);
    sandbox.write("rules.toml", format!("title = 'The second'\n{RULES}"));
    assert_refused(run(&sandbox, &next), "it was for The cake game");
    assert_eq!(marks(&sandbox), first);

    std::fs::rename(sandbox.path().join("results"), sandbox.path().join("kept")).unwrap();
    assert_refused(run(&sandbox, &next), "Give another --output");
    run(&sandbox, &format!("{next} --secret results.secret")).success();
}
