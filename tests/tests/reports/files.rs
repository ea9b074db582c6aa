//! `--output` and `--figures`.

use crate::{text, words};
use cake_tests::{Output, PATIENCE, Sandbox, Signal, binary};
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

/// Runs a shell script in which `$0` is the coordinator.
fn shell(sandbox: &Sandbox, script: &str) -> Output {
    let mut command = sandbox.command("sh");
    sandbox
        .spawn(command.args(["-c", script]).arg(binary("coordinator")))
        .finish(PATIENCE)
}

fn names(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(sandbox.path().join(folder)).unwrap();
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn a_failed_write_leaves_the_old_file_whole() {
    let sandbox = Sandbox::new();
    text(&sandbox, "submit --games 100");
    sandbox.write(
        "cakes.csv",
        (0..3000)
            .map(|cake| format!("1,4,{cake},1,5,9\n"))
            .collect::<String>(),
    );
    // In blocks of 512 bytes. The store's index of its log takes 64.
    for (blocks, command) in [
        (80, "report last --format html"),
        (80, "export last"),
        (80, "solve --cakes cakes.csv"),
        (80, "play --cakes cakes.csv --first dp --second dp"),
        (
            80,
            "submit --dry-run --strategies greedy --slices 1..900 --games 1 --format json",
        ),
        (1, "strategies"),
    ] {
        sandbox.write("out/old.txt", "precious");
        let script =
            format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {command} -o out/old.txt");
        let output = shell(&sandbox, &script);
        assert!(
            output.code == 1 && output.stderr.contains("cannot write to out/old.txt"),
            "{command}: {}",
            output.stderr
        );
        assert_eq!(sandbox.read("out/old.txt"), "precious", "{command}");
        assert_eq!(names(&sandbox, "out"), ["old.txt"], "{command}");
    }
}

#[test]
fn links_modes_pipes_and_devices_are_respected() {
    let sandbox = Sandbox::new();
    let (expected, path) = (text(&sandbox, "strategies"), |name: &str| {
        sandbox.path().join(name)
    });
    let mode = |name| fs::metadata(path(name)).unwrap().permissions().mode() & 0o777;
    fs::set_permissions(
        sandbox.write("real/file", "old"),
        Permissions::from_mode(0o640),
    )
    .unwrap();
    symlink("real/file", path("link")).unwrap();
    symlink("real/unmade", path("dangling")).unwrap();
    fs::hard_link(sandbox.write("twin", "long".repeat(9999)), path("hard")).unwrap();
    for (named, written) in [
        ("link", "real/file"),
        ("dangling", "real/unmade"),
        ("hard", "twin"),
    ] {
        text(&sandbox, &format!("strategies -o {named}"));
        assert_eq!(sandbox.read(written), expected, "{named}");
    }
    assert!(path("link").is_symlink() && path("dangling").is_symlink());
    shell(&sandbox, "umask 027; \"$0\" strategies -o new").success();
    assert_eq!([mode("real/file"), mode("new")], [0o640; 2]);
    for script in [
        "mkfifo pipe; cat pipe & \"$0\" strategies -o pipe; wait",
        "\"$0\" strategies -o /dev/stdout | cat",
        "\"$0\" strategies -o /dev/stdout",
    ] {
        assert_eq!(shell(&sandbox, script).success(), expected, "{script}");
    }
}

#[track_caller]
fn assert_refused(output: Output, part: &str) {
    assert!(
        output.code == 2 && output.stderr.contains(part),
        "expected {part:?} in {output:?}"
    );
}

#[test]
fn an_ending_that_cannot_be_written_is_refused_with_the_formats() {
    let sandbox = Sandbox::new();
    text(&sandbox, "submit --games 1");
    for (line, formats) in [
        (
            "report last -o x.pdf",
            "table, json, csv, markdown, html and latex",
        ),
        ("report last -o x.svg", "--figures"),
        ("report last -o x.dat", "html and latex"),
        (
            "submit --games 1 --format csv -o x.XLSX",
            "a spreadsheet opens csv",
        ),
        ("report last --format csv -o x.tex", "only latex"),
        ("export last --format csv -o x.tex", "csv and json"),
        ("report last --figure ratings -o x.png", "as a .svg file"),
        ("export last -o x.parquet", "csv and json"),
        (
            "solve --cake 1,2 -o x.html",
            "table, json, csv and markdown",
        ),
        ("strategies --format json -o x.py", "cannot be a .py file"),
        ("worst greedy --save-cakes x.xlsx", "csv and json"),
    ] {
        let name = line.rsplit(' ').next().unwrap();
        sandbox.write(name, "precious");
        assert_refused(sandbox.run(&words(line)), formats);
        assert_eq!(sandbox.read(name), "precious", "{line}");
    }
    for name in ["y.txt", "y", "y.HTML", "y.dat --format csv"] {
        text(&sandbox, &format!("report last -o {name}"));
    }
}

#[test]
fn no_output_replaces_an_input_a_store_or_a_secret() {
    let sandbox = Sandbox::new();
    text(&sandbox, "submit --games 1");
    text(&sandbox, "league secret key");
    sandbox.write("c.csv", "3,1,4,9\n");
    symlink("c.csv", sandbox.path().join("link.csv")).unwrap();
    sandbox.write("class.links.csv", "name,link");
    sandbox.write("grid", "cakes = 'c.csv'");
    sandbox.write("ada/mine.py", "def choose(turn): return turn.legal[0]");
    sandbox.write("ada/weights.json", "[1]");
    sandbox.write(
        "greedy.py",
        include_str!("../../../examples/bots/greedy.py"),
    );
    sandbox.write(
        "bots",
        "[bots.b]\ncommand = ['python3', 'greedy.py']\nfiles = ['c.csv']",
    );
    sandbox.write("other.json", std::fs::read(sandbox.db()).unwrap());
    for (command, cause) in [
        ("solve --cakes c.csv -o c.csv", "reads it"),
        ("solve --cakes c.csv -o link.csv", "reads it"),
        ("solve --cakes - <c.csv -o c.csv", "reads it"),
        (
            "play --cakes ./c.csv --first dp --second dp -o c.csv",
            "reads it",
        ),
        (
            "play --first ada/ --second dp -o ada/weights.json",
            "a part of ada/",
        ),
        ("submit --grid grid -o grid", "reads it"),
        ("submit --grid grid --dry-run -o c.csv", "reads it"),
        ("submit --grid paper --cakes c.csv -o c.csv", "reads it"),
        ("duel ada/ greedy -o ada/weights.json", "a part of ada/"),
        ("duel b greedy --bots bots -o bots", "reads it"),
        ("duel b greedy --bots bots -o c.csv", "reads it"),
        ("resume last --bots bots -o c.csv", "reads it"),
        ("export last -o class.links.csv", "links"),
        ("worst greedy --save-cakes c.csv", "exists already"),
        ("report last -o key", "secret"),
        ("export last -o other.json", "a store"),
    ] {
        let file = sandbox.path().join(command.rsplit(' ').next().unwrap());
        let before = fs::read(&file).unwrap();
        assert_refused(shell(&sandbox, &format!("\"$0\" {command}")), cause);
        assert_eq!(fs::read(&file).unwrap(), before, "{command}");
    }
    assert_refused(
        sandbox.run(&words("export last --format csv -o cake.db-wal")),
        "a store",
    );
}

#[test]
fn an_unfinished_run_is_exported_only_on_request() {
    let sandbox = Sandbox::new();
    let endless = "submit --strategies dfs --games 1e12 --threads 1";
    let run = sandbox.spawn(sandbox.coordinator(&words(endless)));
    run.wait_for_log("INFO run ");
    run.signal(Signal::INT);
    assert_eq!(run.wait(PATIENCE), 130);
    assert_refused(
        sandbox.run(&words("export last -o games.csv")),
        "--unfinished",
    );
    assert!(!sandbox.path().join("games.csv").exists());
    assert!(text(&sandbox, "export last --unfinished").contains("first_total"));
}

#[test]
fn each_chart_gets_a_file_of_its_own() {
    let sandbox = Sandbox::new();
    text(
        &sandbox,
        "submit --strategies greedy,noisy:0.5:dp --slices 4..9 --games 8",
    );
    assert!(text(&sandbox, "report last --figures a/b").contains("Ranking"));
    let names = names(&sandbox, "a/b");
    let page = text(&sandbox, "report last --format html");
    assert_eq!(names.len(), page.matches("<svg").count());
    for name in [
        "score-by-size-2.svg",
        "4-slices-margins-of-noisy-0-5-dp.svg",
    ] {
        assert!(names.contains(&name.to_owned()), "{names:?}");
    }
    let refusal = sandbox.run(&["report", "last", "--figures", "a/b/a-ring.svg"]);
    assert!(refusal.code == 2 && refusal.stderr.contains("cannot make the folder"));
}

#[test]
fn a_chart_can_be_had_alone_and_without_its_caption() {
    let sandbox = Sandbox::new();
    text(&sandbox, "submit --games 8");
    text(&sandbox, "report last --figures full");
    text(&sandbox, "report last --figures bare --no-captions");
    let [full, bare] = ["full", "bare"].map(|it| sandbox.read(&format!("{it}/ratings.svg")));
    assert!(full.contains(">Ratings</text>") && !bare.contains(">Ratings</text>"));
    assert!(bare.contains(">minimax</text>") && bare.contains("<title>Ratings</title>"));

    assert_eq!(text(&sandbox, "report last --figure ratings.svg"), full);
    text(
        &sandbox,
        "report last --figure ratings --no-captions -o one.svg",
    );
    assert_eq!(sandbox.read("one.svg"), bare);
    assert_refused(
        sandbox.run(&words("report last --figure rating")),
        "\n  ratings\n",
    );
    assert_refused(sandbox.run(&words("report last --no-captions")), "--figure");
}
