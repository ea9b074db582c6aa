//! Bad input is refused with its cause, before anything is played or lost.

use crate::support::*;

#[test]
fn bad_folders_and_secrets_are_named_and_nothing_is_written() {
    let sandbox = class_of(&[("ada.py", GREEDY)]);
    sandbox.write("class.zip", "PK");
    sandbox.write("nobody/.DS_Store", "");
    sandbox.write("old/secret-hash.txt", "abc\n");
    sandbox.write("old/feedback/ada.py", GREEDY);
    sandbox.write("old/key", SECRET);
    sandbox.write("short.secret", "12345\n");
    sandbox.write("wrong.toml", "[cakes]\nfinal = 'many'\n");
    for (flags, part) in [
        ("absent --output out", "absent"),
        ("class.zip --output out", "class.zip: its zip is damaged"),
        ("class --output out --layout canvas", "as Canvas names them"),
        ("nobody --output out", "holds no hand-in"),
        (
            "class --output out/../class/out",
            "within the folder of hand-ins",
        ),
        ("class --output class.zip", "is a file"),
        (
            "class --output class.zip/out",
            "cannot write to class.zip/out",
        ),
        (
            "class --output out --rules absent.toml",
            "absent.toml: cannot read it",
        ),
        (
            "class --output out --rules wrong.toml",
            "wrong.toml, line 2: ",
        ),
        (
            "class --output out --secret absent",
            "there is no secret absent",
        ),
        (
            "class --output out --secret short.secret",
            "64 hexadecimal digits",
        ),
        ("class --output old --secret old/key", "handed out"),
        (
            "class --output out --db out/runs.db",
            "the store out/runs.db is within out",
        ),
        ("old/feedback --output old", "in the folder of hand-ins"),
        ("class --output old", "a secret that is not at old.secret"),
    ] {
        assert_refused(run(&sandbox, &format!("league mark {flags}")), part);
    }
    assert_refused(run(&sandbox, "league secret class.zip"), "not a secret");
    assert_eq!(sandbox.read("class.zip"), "PK");
    for name in ["out", "out.secret", "old.secret", "class/out", "cake.db"] {
        assert!(!sandbox.path().join(name).exists(), "{name}");
    }
}

#[test]
fn a_marking_replaces_no_input_store_or_secret() {
    let sandbox = class_of(&[("ada.py", GREEDY)]);
    run(&sandbox, "submit --strategies greedy --games 1").success();
    std::fs::create_dir_all(sandbox.path().join("results/feedback")).unwrap();
    for (output, kept, part) in [
        ("marks.csv", "rules.toml", "this command reads it"),
        ("feedback/ada.html", "class/ada.py", "as a part of class"),
        ("standings.html", "cake.db", "it belongs to a store"),
        ("marks.csv", "results.aliases", "a league's secret"),
        ("secret-hash.txt", "results.secret", "secret"),
    ] {
        let kept = sandbox.path().join(kept);
        let before = std::fs::read(&kept).unwrap();
        let link = sandbox.path().join("results").join(output);
        std::os::unix::fs::symlink(&kept, &link).unwrap();
        assert_refused(run(&sandbox, MARK), part);
        assert!(std::fs::read(&kept).unwrap() == before, "{output}");
        std::fs::remove_file(link).unwrap();
    }
}

#[test]
fn hand_ins_secrets_and_stores_that_a_bot_could_read_are_refused() {
    let sandbox = class_of(&[("ada.py", GREEDY)]);
    let python = cake_tests::Python::default();
    let bin = std::env::split_paths(&python.path()).next().unwrap();
    let lib = bin.with_file_name(format!("lib/python{}/site-packages", python.version));
    let lib = lib.to_str().unwrap();
    for (name, text) in [
        ("class/ada.py", GREEDY),
        ("key", SECRET),
        ("class.toml", ""),
        ("people.csv", "id\n1\n"),
    ] {
        sandbox.write(&format!("{lib}/{name}"), text);
    }
    for command in [
        format!("league mark {lib}/class --output results"),
        format!("league mark class --output {lib}/results"),
        format!("{MARK} --secret {lib}/key"),
        format!("{MARK} --db {lib}/runs.db"),
        format!("serve --listen 127.0.0.1:0 --league {lib}/class.toml"),
    ] {
        let mut coordinator = sandbox.coordinator(&words(&command));
        let refused = sandbox.spawn(coordinator.env("PATH", python.path()));
        assert_refused(refused.finish(cake_tests::PATIENCE), "can read");
    }
    assert!(!sandbox.db().exists());
}
