//! What an entry is called, and what a name means.

use crate::*;

fn ids(sandbox: &Sandbox, command: &str) -> String {
    column(&play(sandbox, command)["entries"], "id").join(" ")
}

#[test]
fn a_path_is_a_player_unless_another_has_that_name() {
    let sandbox = Sandbox::new();
    for name in [
        "mine.py",
        "old/mine.py",
        "new/mine.py",
        "greedy/a.py",
        "ours/a.py",
        "ours.py",
    ] {
        sandbox.write(name, CHOOSE);
    }
    sandbox.write("bots.toml", "[bots.ours]\ncommand = ['python3', 'p.py']");
    sandbox.write("p.py", PROGRAM);
    assert_eq!(ids(&sandbox, "duel mine.py greedy"), "mine");
    assert_eq!(ids(&sandbox, "duel greedy/ greedy"), "greedy-entry");
    assert_eq!(ids(&sandbox, "duel mine.py ./mine.py"), "mine");
    assert_eq!(
        ids(&sandbox, "duel old/mine.py new/mine.py"),
        "old-mine new-mine"
    );
    assert_eq!(
        ids(&sandbox, "duel ours ours.py --bots bots.toml"),
        "ours-py"
    );

    sandbox.write("Lovelace, Ada.py", CHOOSE);
    let command = [
        "submit",
        "--first",
        "Lovelace, Ada.py",
        "--second",
        "dp,mine.py",
    ];
    let report = sandbox.json(&[&command[..], &words(QUICK)].concat());
    assert_eq!(column(&report["entries"], "id"), ["lovelace-ada", "mine"]);
    run(&sandbox, "play --cake 3,1,4 --first ours/ --second mine.py").success();
}

#[test]
fn hand_ins_of_one_name_are_told_apart_whoever_else_hands_in() {
    let sandbox = Sandbox::new();
    for name in ["Zoë.py", "zoe.py", "zoe/a.py", "ada.py"] {
        sandbox.write(&format!("class/{name}"), CHOOSE);
    }
    let command = "submit --bots class --second dp";
    let before = play(&sandbox, command)["entries"].clone();
    let mut names = column(&before, "display_name");
    names.sort();
    assert_eq!(names, ["Zoë", "ada", "zoe", "zoe.py"]);

    sandbox.write("class/ZOE.py", CHOOSE);
    let after = play(&sandbox, command)["entries"].clone();
    let after = after.as_array().unwrap();
    assert_eq!(after.len(), 5);
    assert!(
        before
            .as_array()
            .unwrap()
            .iter()
            .all(|entry| after.contains(entry))
    );

    let by_each_name = "submit --bots class --first ada,ada.py,class/ada.py --second dp";
    assert_eq!(ids(&sandbox, by_each_name), "ada");
}

#[test]
fn a_mistyped_name_gets_advice_that_fits() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.py", CHOOSE);
    sandbox.write("class/ada.py", CHOOSE);
    sandbox.write("needy.py", "from mine import choose");
    for (command, advice) in [
        ("duel needy.py dp", "give their folder"),
        (
            "duel mien.py dp",
            "no file or folder 'mien.py'; did you mean 'mine.py'?",
        ),
        ("duel class/adda.py dp", "did you mean 'class/ada.py'?"),
        ("duel nowhere/x dp", "no file or folder 'nowhere/x'\n"),
        ("duel mine dp", "did you mean 'mine.py'?"),
        ("duel adda dp --bots class", "did you mean 'ada'?"),
        ("duel @bot dp --bots class", "did you mean '@bots'?"),
        ("duel @bots dp", "give --bots FOLDER"),
        ("submit --bots mine.py", "name one bot by its path"),
    ] {
        assert_refused(run(&sandbox, command), &[advice]);
    }
}
