//! Hand-ins that cannot be read, and folders that are no class.

use crate::*;
use cake_experiment::players::{PlayerError, PlayerResolver};
use cake_tests::PATIENCE;
use rustix::process::Signal;
use std::fs;
use std::os::unix::fs::symlink;

#[test]
fn every_bad_hand_in_is_listed_with_its_cause() {
    let sandbox = Sandbox::new();
    let at = |name: &str| sandbox.path().join("class").join(name);
    let good = sandbox.write("class/good.py", CHOOSE);
    for folder in ["inner-link", "inner-pipe", "large", "two"] {
        sandbox.write(&format!("class/{folder}/a.py"), CHOOSE);
    }
    symlink(&good, at("link.py")).unwrap();
    symlink(&good, at("inner-link/helper.py")).unwrap();
    let pipes = [at("pipe.py"), at("inner-pipe/data")];
    Output::of(sandbox.command("mkfifo").args(pipes)).success();
    let large = fs::File::create(at("large/weights.bin")).unwrap();
    large.set_len(1 << 40).unwrap();
    fs::create_dir(at("empty")).unwrap();
    sandbox.write("class/two/b.py", CHOOSE);
    sandbox.write("class/escape.zip", zipped(&[("../../out.py", CHOOSE)]));
    sandbox.write("class/cut.zip", &zipped(&[("a.py", CHOOSE)])[..50]);
    sandbox.write("class/neither.py", "def pick(turn): pass");
    sandbox.write("class/typo.c", "int main() { return x; }");
    let expected = [
        ("cut", "its zip is damaged"),
        ("empty", "no source file"),
        ("escape", "`../../out.py` in its zip points outside"),
        ("inner-link", "`helper.py` is a link"),
        ("inner-pipe", "`data` is a pipe"),
        ("large", "`weights.bin` it is larger than 8 MiB"),
        ("link", "`link.py` is a link"),
        ("neither", "neither defines `choose(turn)`"),
        ("pipe", "`pipe.py` is a pipe"),
        ("two", "let only the right one have the name `mine`"),
        ("typo", "typo.c:1"),
    ];

    let causes = expected.map(|(_, cause)| cause);
    let refused = run(&sandbox, "submit --bots class");
    assert_refused(refused, &[&causes[..], &["--skip-broken"]].concat());
    assert!(!sandbox.db().exists());

    let report = play(&sandbox, "submit --bots class --skip-broken");
    assert_eq!(column(&report["entries"], "id"), ["good"]);
    assert_eq!(
        column(&report["skipped"], "name"),
        expected.map(|(id, _)| id)
    );
    for (cause, part) in column(&report["skipped"], "cause").iter().zip(causes) {
        assert!(cause.contains(part), "{cause}");
    }
    let nobody = run(&sandbox, "submit --strategies class/two --skip-broken");
    assert_refused(nobody, &["no strategy is left", "could be the bot"]);
    play(&sandbox, "duel class/link.py greedy");
}

#[test]
fn a_folder_that_is_no_class_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("empty/.DS_Store", "");
    sandbox.write("declared/bots.toml", "[bots.a]\ncommand = ['touch', 'ran']");
    for (folder, cause) in [
        ("empty", "holds no hand-in"),
        ("declared", "declared/bots.toml is a bots file"),
        ("nowhere/", "cannot read nowhere/"),
    ] {
        let command = format!("submit --bots {folder} --skip-broken");
        assert_refused(run(&sandbox, &command), &[cause]);
    }
    assert!(!sandbox.path().join("declared/ran").exists());
}

#[test]
fn the_library_opens_no_path_unless_it_is_told_to() {
    let sandbox = Sandbox::new();
    let path = [sandbox.write("mine.py", CHOOSE).display().to_string()];
    let closed = PlayerResolver::default().find_bots(&path);
    assert!(matches!(closed, Err(PlayerError::Unknown { .. })));
    let open = PlayerResolver::default().open_paths(true).find_bots(&path);
    assert!(open.unwrap()[0].bot.is_ok());
}

#[test]
fn without_a_sandbox_entries_need_trust_each_time_and_modules_do_not() {
    let sandbox = Sandbox::new();
    sandbox.write("class/ada.py", CHOOSE);
    let module = include_bytes!("../../../examples/bots/minimax.wasm");
    sandbox.write("class/tiny.wasm", module);
    let start = |command: &str| {
        let mut command = sandbox.coordinator(&words(command));
        sandbox.spawn(command.env("CAKE_LANDLOCK_ABI", "0"))
    };
    let run = |command: &str| start(command).finish(PATIENCE);
    let needs_trust = |command| assert_refused(run(command), &["LANDLOCK_ABI", "--trust-bots"]);
    needs_trust("submit --bots class --skip-broken");
    needs_trust("submit --bots class --dry-run");
    needs_trust("duel class/ada.py dp");
    needs_trust("check-bot class/ada.py");
    needs_trust("play --cake 3,1,4 --first class/ada.py --second dp");
    run(&format!("submit --bots class --strategies tiny {QUICK}")).success();

    let endless = start("submit --strategies class/ada.py --games 1e9 --threads 1 --trust-bots");
    endless.wait_for_log("1 cell");
    endless.signal(Signal::TERM);
    assert_eq!(endless.wait(PATIENCE), 143);
    needs_trust("resume last");
    needs_trust("submit --like last");
    start("resume last --threads 1 --trust-bots").wait_for_log("going on");
    run(&format!("submit --like last --trust-bots {QUICK}")).success();
}
