//! The reported time of a search in each language, over that of the same code in a bare loop.

use super::{Bench, Given, module};
use crate::timed_run::median_round;
use crate::{Result, table};
use cake_game::{CakeKind, Referee, Shape, Spec, play};
use cake_tests::repo_root;

const SLICES: usize = 32;
const GAMES: u64 = 500;
/// The bare loops have too many games for the processor to learn their branches.
const BARE_GAMES: u64 = 2_000;
const ROUNDS: usize = 7;

/// In each of these, the first `DEPTH` is given its value.
const SEARCHES: [(&str, &str); 7] = [
    ("c/search.h", include_str!("search/search.h")),
    ("cpp/search.h", include_str!("search/search.h")),
    ("search.h", include_str!("search/search.h")),
    ("search.rs", include_str!("search/search.rs")),
    ("Search.java", include_str!("search/Search.java")),
    ("search.js", include_str!("search/search.js")),
    ("search.py", include_str!("search/search.py")),
];

const FILES: [(&str, &str); 8] = [
    ("c/search.c", include_str!("search/search.c")),
    ("cpp/search.cpp", include_str!("search/search.cpp")),
    ("module.c", include_str!("search/module.c")),
    ("bare.c", include_str!("bare/bare.c")),
    ("bare.rs", include_str!("bare/bare.rs")),
    ("Bare.java", include_str!("bare/Bare.java")),
    ("bare.js", include_str!("bare/bare.js")),
    ("bare.py", include_str!("bare/bare.py")),
];

const MODULE_FILE: &str = "search.wasm";

struct Row {
    title: &'static str,
    given: Given,
    /// The first depth gives a game of little more than a microsecond, where the language allows.
    depths: [u32; 2],
    /// This command builds what the bare loop needs, with the options that a bot is built with.
    build: Option<&'static str>,
    /// This command is the bare loop. That of a module is in this program.
    bare: Option<&'static str>,
}

const ROWS: [Row; 8] = [
    Row {
        title: "C",
        given: Given::Named("./c"),
        depths: [4, 9],
        build: Some(r#"cc -O2 -w -I. -DBOT="c/search.c" -o bare bare.c"#),
        bare: Some("./bare"),
    },
    Row {
        title: "C++",
        given: Given::Named("./cpp"),
        depths: [4, 9],
        build: Some(r#"c++ -std=gnu++2a -O2 -w -I. -DBOT="cpp/search.cpp" -o bare -x c++ bare.c"#),
        bare: Some("./bare"),
    },
    Row {
        title: "Rust",
        given: Given::Named("search.rs"),
        depths: [5, 10],
        build: Some("rustc --edition=2021 -Copt-level=3 -Ccodegen-units=1 bare.rs"),
        bare: Some("./bare"),
    },
    Row {
        title: "Java",
        given: Given::Named("Search.java"),
        depths: [5, 10],
        build: Some("javac Bare.java Search.java Turn.java"),
        bare: Some("java -XX:+UseSerialGC Bare"),
    },
    Row {
        title: "JavaScript",
        given: Given::Named("search.js"),
        depths: [3, 9],
        build: None,
        bare: Some("node bare.js"),
    },
    Row {
        title: "WebAssembly",
        given: Given::Named(MODULE_FILE),
        depths: [0, 4],
        build: Some("clang --target=wasm32 -O2 -nostdlib -Wl,--no-entry -o search.wasm module.c"),
        bare: None,
    },
    Row {
        title: "Python entry",
        given: Given::Named("search.py"),
        depths: [0, 4],
        build: None,
        bare: Some("python3 bare.py"),
    },
    Row {
        title: "Python function",
        given: Given::Function("search.py"),
        depths: [0, 4],
        build: None,
        bare: Some("python3 bare.py"),
    },
];

pub struct Game {
    pub cake: Vec<i64>,
    /// The two ends at each turn of the first seat.
    pub ends: Vec<[usize; 2]>,
}

pub fn run(bench: &Bench) -> Result<()> {
    let games = games()?;
    let lines: String = games.iter().map(Game::line).collect();
    bench.sandbox.write("games.txt", lines);
    for (name, text) in FILES {
        bench.sandbox.write(name, text);
    }
    let starters = repo_root().join("crates/runner/src/bots/starters");
    for name in ["cake.h", "cake.rs", "Turn.java"] {
        bench
            .sandbox
            .write(name, std::fs::read(starters.join(name))?);
    }
    table::heading(
        "A search's CPU time a game on 32 slices (the round of the median ratio)",
        &["bot", "depth", "bare loop", "reported", "ratio", "range"],
    );
    for row in &ROWS {
        for depth in row.depths {
            for (name, text) in SEARCHES {
                bench.sandbox.write(name, with_depth(text, depth));
            }
            row.build.map(|build| bench.output_of(build));
            let rounds = (0..ROUNDS).map(|_| round(bench, row, &games));
            print_row(row, depth, rounds.collect::<Result<_>>()?);
        }
    }
    Ok(())
}

fn with_depth(source: &str, depth: u32) -> String {
    source.replacen(" = 1", &format!(" = {depth}"), 1)
}

/// The seconds of a game in the bare loop, and in the report.
fn round(bench: &Bench, row: &Row, games: &[Game]) -> Result<[f64; 2]> {
    let mut passes = match row.bare {
        Some(command) => {
            let printed = bench.output_of(command);
            let passes: std::result::Result<_, _> = printed.lines().map(str::parse).collect();
            passes?
        }
        None => {
            let bytes = std::fs::read(bench.sandbox.path().join(MODULE_FILE))?;
            module::passes(&bytes, games)?
        }
    };
    // The earlier passes may have come before the JIT compiler's work.
    let mut later = passes.split_off(passes.len() / 2);
    later.sort_by(f64::total_cmp);
    let bare = later.get(later.len() / 2).ok_or("the loop made no pass")?;
    let slices = SLICES.to_string();
    let reported = bench.reported(row.given, &slices, GAMES, "cpu_seconds_per_game")?;
    Ok([bare / BARE_GAMES as f64, reported[0]])
}

fn print_row(row: &Row, depth: u32, rounds: Vec<[f64; 2]>) {
    let ratios = || rounds.iter().map(|[bare, reported]| reported / bare);
    let least = ratios().fold(f64::MAX, f64::min);
    let most = ratios().fold(0.0, f64::max);
    let [bare, reported] = median_round(rounds);
    table::row(&[
        row.title.to_owned(),
        depth.to_string(),
        format!("{:.2} µs", bare * 1e6),
        format!("{:.2} µs", reported * 1e6),
        format!("{:.2}×", reported / bare),
        format!("{least:.2} to {most:.2}"),
    ]);
}

/// The search does the same work on any cake, so the positions of `greedy` will do.
fn games() -> Result<Vec<Game>> {
    let kind = CakeKind::new(Shape::Ring, SLICES, "uniform:1..100".parse()?)?;
    let greedy: Spec = "greedy".parse()?;
    let [mut first, mut second] = [greedy.build(), greedy.build()];
    let game = |index| {
        let cake = kind.cake(1, index);
        let moves = play(&cake, Shape::Ring, [&mut *first, &mut *second], [0; 2])?.moves;
        let ends_after = |made| {
            let referee = Referee::after(&cake, Shape::Ring, &moves[..made]);
            [referee.position().left(), referee.position().right()]
        };
        let ends = (0..SLICES).step_by(2).map(ends_after).collect();
        Ok(Game { cake, ends })
    };
    (0..BARE_GAMES).map(game).collect()
}

impl Game {
    fn line(&self) -> String {
        let ends = self.ends.iter().flatten().map(usize::to_string);
        let words = self.cake.iter().map(i64::to_string).chain(ends);
        Vec::from_iter(words).join(" ") + "\n"
    }
}
