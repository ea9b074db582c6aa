//! The sandbox on other people's kernels, and beside what they have installed.

use crate::support::Class;
use cake_tests::Output;
use std::path::PathBuf;

const FIRST_LEGAL: &str = "def choose(turn):\n    return turn.legal[0]\n";

/// A class whose Python is a virtual environment, and that environment's folder of packages.
fn with_environment() -> (Class, PathBuf) {
    let class = Class::new();
    let make = ["-m", "venv", "--without-pip", "env"];
    Output::of(class.command("python3").args(make)).success();
    let ask = ["-c", "import site; print(site.getsitepackages()[0])"];
    let python = class.path("env/bin/python3");
    let packages = Output::of(class.command(python).args(ask)).success();
    let path = format!("{}:/usr/bin:/bin", class.path("env/bin").display());
    (class.with("PATH", path), packages.trim().into())
}

#[test]
fn a_kernel_that_refuses_a_part_of_its_landlock_confines_at_a_lower_version() {
    let class = Class::new();
    class.write("mock.c", include_str!("rhel_landlock.c"));
    let compile = ["-shared", "-fPIC", "-o", "mock.so", "mock.c", "-ldl"];
    Output::of(class.command("cc").args(compile)).success();
    let mock = class.path("mock.so");
    let class = class.with("LD_PRELOAD", mock.display());
    class.write("mine.py", FIRST_LEGAL);
    class.assert_plays("mine.py");
    let planted = class.write("planted", "");
    class.write("reader.py", format!("open({planted:?})\n{FIRST_LEGAL}"));
    class.assert_problem("reader.py", "PermissionError");
}

#[test]
fn a_bot_can_import_any_package_but_our_solver() {
    let (class, packages) = with_environment();
    let planted = class.write("planted", "");
    for package in ["cake_arena", "other"] {
        std::fs::create_dir(packages.join(package)).unwrap();
        std::fs::write(packages.join(package).join("__init__.py"), "").unwrap();
    }
    let link = packages.join("link");
    std::os::unix::fs::symlink(planted, &link).unwrap();
    class.write("honest.py", format!("import other\n{FIRST_LEGAL}"));
    class.assert_plays("honest.py");
    let solver = packages.join("cake_arena/__init__.py");
    for attempt in [
        "import cake_arena".to_owned(),
        format!("open({solver:?})"),
        format!("open({link:?})"),
    ] {
        class.write("asker.py", format!("{attempt}\n{FIRST_LEGAL}"));
        class.assert_problem("asker.py", "PermissionError");
    }
}

#[test]
fn a_run_is_refused_if_bots_could_read_its_store_or_its_hand_ins() {
    let (class, packages) = with_environment();
    let within = |name: &str| packages.join(name).display().to_string();
    class.write("handins/ada.py", FIRST_LEGAL);
    class.write(&within("handins/ada.py"), FIRST_LEGAL);
    let submit = |extra: &[&str]| {
        let command = ["submit", "--games=2", "--slices=4", "--second=greedy"];
        class.run(class.coordinator(&[&command, extra].concat()))
    };
    for extra in [
        &["--bots", &within("handins")][..],
        &["--bots", "handins", "--db", &within("new/cake.db")],
        &["--bots", "handins", "--db", "env/lib/cake.db"],
        &["--first", &within("handins/ada.py")],
    ] {
        let output = submit(extra);
        assert_eq!(output.code, 2, "{output:?}");
        assert!(output.stderr.contains("which bots can read"), "{output:?}");
    }
    assert!(!packages.join("new").exists());
    submit(&["--bots", "handins"]).success();
    submit(&["--first=greedy", "--db", &within("new/cake.db")]).success();
}
