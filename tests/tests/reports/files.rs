//! `--output` and `--figures`.

use crate::{text, words};
use cake_tests::{Output, PATIENCE, Sandbox, binary};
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

#[test]
fn an_unknown_ending_gets_a_warning_that_names_the_formats() {
    let sandbox = Sandbox::new();
    text(&sandbox, "submit --games 1");
    let warnings = |line: &str| {
        let output = sandbox.run(&words(line));
        let lines = output
            .stderr
            .lines()
            .filter(|line| line.trim_start().starts_with("WARN"));
        let lines: Vec<String> = lines.map(str::to_owned).collect();
        output.success();
        lines
    };
    for (line, formats) in [
        (
            "report last -o x.pdf",
            "table, json, csv, markdown and html",
        ),
        ("report last -o x.svg", "--figures"),
        (
            "submit --games 1 -o x.XLSX",
            "table, json, csv, markdown and html",
        ),
        ("export last -o x.parquet", "csv and json"),
        (
            "solve --cake 1,2 -o x.html",
            "table, json, csv and markdown",
        ),
    ] {
        let found = warnings(line);
        assert!(
            found.len() == 1 && found[0].contains(formats),
            "{line}: {found:?}"
        );
    }
    for name in ["x.txt", "x", "x.HTML", "x.dat --format csv"] {
        assert_eq!(warnings(&format!("report last -o {name}")), [""; 0]);
    }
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
