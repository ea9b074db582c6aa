//! Which bots a command means: by paths in a grid file, and by `--bots` alone.

use crate::support::*;
use cake_tests::{ADMIN, Output, Sandbox, Service};
use serde_json::Value;

const GREEDY: &str = "def choose(turn): return max(turn.legal, key=turn.cake.__getitem__)\n";

/// `grids/grid.toml` names bots that play as `greedy`. The working folder has others of those names.
fn with_grid() -> Sandbox {
    let sandbox = Sandbox::new();
    for file in ["mine.py", "ada/bot.py"] {
        sandbox.write(&format!("grids/{file}"), GREEDY);
        sandbox.write(file, GREEDY.replace("max", "min"));
    }
    let grid = "first = ['mine.py:depth=3', 'ada', 'greedy']\nsecond = 'random'\ngames = 5";
    sandbox.write("grids/grid.toml", grid);
    sandbox
}

#[track_caller]
fn assert_all_greedy(report: &Value) {
    let digests = digests(report);
    assert_eq!(digests, [digests[2]; 3]);
}

#[test]
fn a_grid_files_bots_lie_beside_it_and_the_reports_command_finds_them() {
    let sandbox = with_grid();
    let report = sandbox.json(&words("submit --grid grids/grid.toml"));
    assert_all_greedy(&report);
    assert_all_greedy(&sandbox.json(&words(report["command"].as_str().unwrap())[1..]));
}

#[test]
fn a_service_is_sent_the_bots_beside_the_grid_file() {
    let service = Service::start(&[]);
    let sandbox = with_grid();
    let submit = words("submit --grid grids/grid.toml --format json");
    assert_all_greedy(&service.run(&sandbox, ADMIN, &submit).json());
}

#[test]
fn a_bot_that_only_the_working_folder_has_is_refused_at_its_line() {
    for (name, meant) in [("mine.py", "grids/mine.py"), ("ada", "grids/ada")] {
        let sandbox = with_grid();
        std::fs::rename(sandbox.path().join(meant), sandbox.path().join("gone")).unwrap();
        let refused = sandbox.run(&words("submit --grid grids/grid.toml"));
        let said = words(&refused.stderr).join(" ");
        assert!(
            said.contains("grid.toml, line 1") && said.contains(meant),
            "{said}"
        );
        // A path on the command line is still relative to the working folder.
        sandbox.json(&["submit", "--grid", "grids/grid.toml", "--first", name]);
    }
}

#[test]
fn a_typed_bots_file_plays_its_bots_and_the_variable_alone_does_not() {
    let sandbox = classroom("");
    sandbox.write("grid.toml", "slices = 4");
    let first_players = |flags: &str| {
        let command = format!("submit --games 1 --slices 4 --format json {flags}");
        let mut submit = sandbox.coordinator(&words(&command));
        let report = Output::of(submit.env("CAKE_BOTS", "bots.toml")).json();
        let cells = report["cells"].as_array().unwrap().iter();
        let mut names = Vec::from_iter(cells.map(|cell| cell["first"].as_str().unwrap()));
        names.dedup();
        names.join(" ")
    };
    assert_eq!(
        first_players("--bots bots.toml"),
        "py-greedy py-minimax wasm-minimax"
    );
    for flags in [
        "",
        "--bots bots.toml --grid grid.toml",
        "--bots bots.toml --second py-greedy",
    ] {
        assert_eq!(first_players(flags), "greedy dfs dp minimax", "{flags}");
    }
}

#[test]
fn each_command_says_which_of_several_source_files_plays() {
    let sandbox = Sandbox::new();
    let tunable = "def choose(turn):\n    return turn.legal[turn.params.get('end', 0)]\n";
    sandbox.write("ada/strategy.py", tunable);
    sandbox.write("ada/helper.py", "");
    for command in [
        "submit --strategies ada --games 1",
        "duel ada random --games 2",
        "play --first ada --second dp",
        "worst ada --slices 3 --budget 10",
        "tune ada --param end=0..1:1 --slices 4 --against random --games 2",
    ] {
        let output = sandbox.run(&words(command));
        let mentions = output
            .stderr
            .matches("the file that plays is strategy.py for `ada`");
        assert_eq!(
            (output.code, mentions.count()),
            (0, 1),
            "{command}: {}",
            output.stderr
        );
    }
}
