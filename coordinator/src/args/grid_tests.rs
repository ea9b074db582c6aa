//! Flags, laid over a grid file, give the plan that they should, or an error that names its place.

use super::grid::GridArgs;
use crate::failure::{Exit, Result};
use cake_experiment::runs::Order;
use cake_plan::plan::{Plan, StopRule};
use cake_plan::request::RunRequest;
use clap::Parser;
use serde_json::json;

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    grid: GridArgs,
}

/// `GRID` and `CAKES` among the flags stand for files.
fn with_files(
    flags: &str,
    grid: &str,
    request: impl FnOnce(&GridArgs) -> Result<RunRequest>,
) -> Result<Plan> {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).display().to_string()
    };
    let grid = file("grid.toml", grid);
    let cakes = file("cakes.csv", "3,1,4\n1,5\n9,2,6,5\n");
    let words = flags
        .split_whitespace()
        .map(|word| word.replace("GRID", &grid).replace("CAKES", &cakes));
    let flags = Flags::parse_from(["submit".to_owned()].into_iter().chain(words));
    let order = Order {
        request: request(&flags.grid)?,
        grid: flags.grid.grid,
        ..Order::default()
    };
    Ok(order.resolve(None)?.0)
}

fn plan(flags: &str, grid: &str) -> Result<Plan> {
    with_files(flags, grid, GridArgs::request)
}

fn duel(flags: &str, grid: &str, [a, b]: [&str; 2]) -> Result<Plan> {
    with_files(flags, grid, |args| {
        args.request_for("duel", &json!({"a": a, "b": b}))
    })
}

fn pairs(plan: &Plan) -> Vec<String> {
    plan.pairs
        .iter()
        .map(|pair| {
            pair.map(|player| plan.players[player].to_string())
                .join("/")
        })
        .collect()
}

fn sizes(plan: &Plan) -> Vec<usize> {
    plan.settings
        .iter()
        .map(|setting| setting.most_slices())
        .collect()
}

#[test]
fn the_default_is_the_papers_grid() {
    let paper = plan("", "").unwrap();
    assert_eq!(
        (paper.seed, paper.games, paper.cell_count(), sizes(&paper)),
        (1, 500, 16, vec![32])
    );
    assert_eq!(
        pairs(&paper)[..5],
        [
            "greedy/greedy",
            "greedy/dfs",
            "greedy/dp",
            "greedy/minimax",
            "dfs/greedy"
        ]
    );
    assert_eq!(
        paper.settings[0].values().unwrap().to_string(),
        "uniform:1..100"
    );
    assert_eq!(plan("--grid paper", "").unwrap(), paper);
}

#[test]
fn a_file_says_what_flags_say() {
    let grid = r#"
        first = "greedy, lookahead:2"
        second = ["dp"]
        slices = [5, "8..12:2"]
        values = ["permutation", "uniform:-5..5"]
        shape = ["ring", "row"]
        games = 1e3
        seed = 18446744073709551615
        regret = true
        engine = "plain"
        batch_games = 0x10
        Cost-Games = "0"
    "#;
    let flags = "--first greedy,lookahead:2 --second dp --slices 5,8,10,12 --values permutation --values uniform:-5..5 \
                 --shape ring,row --games 1,000 --seed 18446744073709551615 --regret --engine plain --batch-games 16 --cost-games 0";
    let from_file = plan("--grid GRID", grid).unwrap();
    assert_eq!(from_file, plan(flags, "").unwrap());
    assert_eq!(
        (from_file.cell_count(), from_file.games, from_file.seed),
        (32, 1000, u64::MAX)
    );
}

#[test]
fn flags_override_the_file() {
    let grid = "strategies = ['greedy', 'dp']\ncakes = 'cakes.csv'\nregret = true";
    assert_eq!(plan("--grid GRID", grid).unwrap().cell(0).games, 3);
    let changed = plan("--grid GRID --first dfs --slices 9 --regret=false", grid).unwrap();
    assert_eq!(
        (pairs(&changed), sizes(&changed), changed.regret),
        (vec!["dfs/greedy".into(), "dfs/dp".into()], vec![9], false)
    );
    assert_eq!(
        sizes(&plan("--grid GRID --cakes CAKES", "slices = [7, 8]\ngames = 9").unwrap()),
        [4]
    );
}

#[test]
fn repeats_are_folded() {
    let folded = plan(
        "--strategies dp,DP,dp --slices 4..6,5,4 --values permutation,permutation --shape row,row",
        "",
    )
    .unwrap();
    assert_eq!(
        (pairs(&folded), sizes(&folded)),
        (vec!["dp/dp".to_owned()], vec![4, 5, 6])
    );
}

#[test]
fn only_games_given_beside_a_precision_cap_it() {
    let cap = |flags, grid| plan(flags, grid).unwrap().games;
    assert_eq!(
        plan("--precision 0.5", "").unwrap().stop(),
        StopRule::Precision(0.5)
    );
    assert_eq!(cap("--precision 1", ""), 1_000_000_000_000);
    assert_eq!(
        cap("--precision 1 --grid GRID", "games = 70"),
        1_000_000_000_000
    );
    assert_eq!(cap("--precision 1 --games 60", ""), 60);
    assert_eq!(
        cap("--precision 1 --grid GRID", "games = 70\nprecision = 2"),
        70
    );
}

#[test]
fn a_duel_is_two_cells_on_one_setting() {
    let plain = duel("", "", ["dp", "greedy"]).unwrap();
    assert_eq!(
        (pairs(&plain), plain.games),
        (vec!["dp/greedy".into(), "greedy/dp".into()], 100_000)
    );
    let mirror = duel(
        "--grid GRID",
        "strategies = ['dfs']\ngames = 40",
        ["dp", "dp"],
    )
    .unwrap();
    assert_eq!(
        (mirror.players.len(), mirror.pairs.len(), mirror.games),
        (1, 2, 40)
    );
    assert_eq!(
        duel("--cakes CAKES --games 2", "", ["dp", "greedy"])
            .unwrap()
            .cell(1)
            .games,
        2
    );
    for flags in ["--slices 8,9", "--strategies dfs", "--precision 1"] {
        assert!(
            duel(flags, "", ["dp", "greedy"])
                .unwrap_err()
                .message
                .contains("a duel"),
            "{flags}"
        );
    }
}

#[test]
fn bad_input_is_one_line_that_names_its_cause() {
    for (flags, grid, expected) in [
        ("--strategies minmax", "", &["minimax"][..]),
        ("--games 0", "", &["--games", "at least 1"]),
        ("--games -5", "", &["--games", "at least 1"]),
        ("--games 1.000", "", &["plain digits"]),
        ("--games 1000000000001", "", &["1,000,000,000,000"]),
        ("--slices 10000001", "", &["10,000,000"]),
        ("--slices 16..8", "", &["reversed", "8..16"]),
        ("--slices 1,000", "", &["1000"]),
        ("--slices 1..10000000", "", &["100,000"]),
        ("--slices 1..7000", "", &["112,000 cells", "100,000"]),
        ("--slices 1000000", "", &["dfs", "too costly"]),
        ("--values uniform:9..1", "", &["reversed"]),
        ("--precision nan", "", &["--precision"]),
        ("--cakes CAKES --slices 5", "", &["leave out"]),
        ("--cakes CAKES --games 5", "", &["once"]),
        (
            "--strategies dp --first dfs --second dfs",
            "",
            &["both seats"],
        ),
        ("--grid papre", "", &["`paper`"]),
        ("--grid GRID", "", &["sets nothing"]),
        (
            "--grid GRID",
            "seed = 1\nslice = 3",
            &["line 2", "`slices`"],
        ),
        (
            "--grid GRID",
            "\nstrategies = [\n'dp',\n'gredy']",
            &["line 4", "greedy"],
        ),
        ("--grid GRID", "\n\nshape = 'rng'", &["line 3", "ring"]),
        (
            "--grid GRID",
            "values = 'unifrom:1..5'",
            &["line 1", "uniform"],
        ),
        (
            "--grid GRID",
            "seed = 1\nshape = ring",
            &["line 2", "quote"],
        ),
        ("--grid GRID", "games = [1, 2]", &["line 1", "one value"]),
        ("--grid GRID", "slices = []", &["line 1", "empty"]),
        (
            "--grid GRID",
            "[grid]\ngames = 5",
            &["line 1", "no sections"],
        ),
    ] {
        let failure = plan(flags, grid).expect_err(flags);
        let is_named = expected.iter().all(|part| failure.message.contains(part));
        assert!(
            failure.exit == Exit::BadInput && is_named && !failure.message.contains('\n'),
            "{flags} {grid}: {failure}"
        );
    }
    let oversized = plan("--grid GRID", &"#".repeat((1 << 20) + 1)).unwrap_err();
    assert!(oversized.message.contains("1 MiB"), "{oversized}");
    assert!(plan("--grid GRID", &format!("slices = {}", "[".repeat(100_000))).is_err());
}

#[test]
fn an_error_in_a_file_has_the_line_of_its_cause() {
    for (flags, grid, expected) in [
        // The names `e` and `gree` are parts of the messages about the others.
        (
            "",
            "first = ['zz',\n'dp']\nsecond = ['e']",
            "line 3: unknown strategy 'e'",
        ),
        (
            "",
            "first = ['gree']\nsecond = ['dp', \n'agree']",
            "line 3: unknown strategy 'agree'",
        ),
        (
            "--first dp",
            "first = 'nope'\nsecond = 'nope'",
            "line 2: unknown",
        ),
        (
            "--first dp",
            "\nstrategies = ['dp',\n'dfs, nope']",
            "line 3: unknown",
        ),
        (
            "",
            "seed = 1\nfirst = '@bots'",
            "line 2: @bots needs a bots file or a folder of hand-ins; give --bots FOLDER or --bots FILE",
        ),
        ("", "slices = [\n  8,\n  1.5,\n]", "line 3: slices must be"),
        (
            "",
            "slices = [8, 9\ngames = 5",
            "line 1: `slices = [8, 9` is not TOML",
        ),
        (
            "",
            "seed = 1\nslices = [8,\n9\n\n",
            "line 3: `9` is not TOML: unclosed array",
        ),
        ("", "slices = [8,\n9 10]\n", "line 2: `9 10]` is not TOML"),
        (
            "",
            "seed = 1\ngames = 5\nseed = 2",
            "line 3: `seed = 2` is not TOML",
        ),
        (
            "",
            "cost_games = 1\nCost-Games = 2",
            "line 2: `cost-games` is set twice",
        ),
        ("", "seed = 1\ngames = 1.000", "line 2: games must be"),
        ("", "seed = 1\ngames = 2024-01-31", "line 2: "),
        ("", "cakes = 'cakes.csv'\n\ngames = 5", "line 3: each pair"),
        (
            "",
            "slices = 5\ncakes = 'cakes.csv'",
            "line 2: your own cakes",
        ),
        (
            "",
            "seed = 1\nlayout = 'rows'",
            "line 2: this says how a file of cakes is read",
        ),
        (
            "--games 5",
            "cakes = 'cakes.csv'\ngames = 5",
            "--games: each pair",
        ),
    ] {
        let failure = plan(&format!("--grid GRID {flags}"), grid).expect_err(grid);
        assert!(failure.message.contains(expected), "{grid}: {failure}");
    }
    let overridden = plan("--grid GRID --strategies nope", "strategies = 'nope'").unwrap_err();
    assert!(overridden.message.starts_with("unknown"), "{overridden}");
}

#[test]
fn a_long_seed_in_a_file_is_not_rounded() {
    let seed = |grid| plan("--grid GRID", grid).unwrap().seed;
    assert_eq!(seed("seed = 9007199254740993.0"), 9_007_199_254_740_993);
    assert_eq!(seed("seed = ['1e19']"), 10_u64.pow(19));
}
