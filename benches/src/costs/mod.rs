//! How true a report's costs of a user's algorithm are.
//!
//! Each language has the same search as a bot, in `search/`, and a bare loop in `bare/`. That loop
//! reads `games.txt`, each line of which is a game: its cake, and the two ends at each turn of the
//! first seat. It calls `choose` on all the turns again and again, and prints the CPU seconds of
//! each pass.

mod memory;
mod module;
mod time;

use crate::Result;
use cake_tests::{Output, PATIENCE, Sandbox, install_wheel};
use serde_json::Value;
use std::path::PathBuf;

pub fn run() -> Result<()> {
    let sandbox = Sandbox::new();
    sandbox.write("function.py", include_str!("function.py"));
    let python = install_wheel(&sandbox).join("bin/python");
    let bench = Bench { sandbox, python };
    time::run(&bench)?;
    memory::run(&bench)
}

struct Bench {
    sandbox: Sandbox,
    /// This interpreter has the package.
    python: PathBuf,
}

/// How a strategy is given to a run.
#[derive(Clone, Copy)]
enum Given {
    /// The command line names it.
    Named(&'static str),
    /// This file's `choose` is passed to the Python package.
    Function(&'static str),
}

impl Bench {
    /// Gives a figure of the first seat's own cost from each cell of a run against `greedy`.
    fn reported(&self, given: Given, slices: &str, games: u64, key: &str) -> Result<Vec<f64>> {
        let games = games.to_string();
        let command = match given {
            Given::Named(name) => {
                let mut command = self.sandbox.coordinator(&["submit", "--format=json"]);
                command.args(["--first", name, "--second=greedy", "--threads=1"]);
                command.args(["--slices", slices, "--games", &games]);
                command
            }
            Given::Function(file) => {
                let mut command = self.sandbox.command(&self.python);
                command.args(["function.py", file, slices, &games]);
                command.env("CAKE_DB", self.sandbox.db());
                command
            }
        };
        let report = self.sandbox.spawn(command).finish(10 * PATIENCE).json();
        let cells = report["cells"].as_array().into_iter().flatten();
        let figure = |cell: &Value| cell["seats"][0]["plain"][key].as_f64();
        let figures: Option<Vec<f64>> = cells.map(figure).collect();
        Ok(figures.ok_or(format!("a cell of the report has no `{key}`"))?)
    }

    /// Runs a line of words in the sandbox's folder, and gives what it prints.
    fn output_of(&self, line: &str) -> String {
        let (program, arguments) = line.split_once(' ').unwrap_or((line, ""));
        let mut command = self.sandbox.command(program);
        Output::of(command.args(arguments.split_whitespace())).success()
    }
}
