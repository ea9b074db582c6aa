//! The engines on one thread: against the C++ baseline, across sizes, and against each other.

mod baseline;
mod peak;
mod trial;

use crate::table::{heading, row};
use baseline::Baseline;
use cake_game::Engine;
use trial::{Trial, best_of};

const PAPER: [&str; 4] = ["greedy", "dfs", "dp", "minimax"];

pub fn run() -> Result<(), String> {
    against_the_baseline()?;
    across_sizes()?;
    against_the_plain_engine()?;
    peak::run()?;
    cost_sample()
}

fn paper_grid() -> Vec<[&'static str; 2]> {
    PAPER
        .iter()
        .flat_map(|&first| PAPER.map(|second| [first, second]))
        .collect()
}

fn mean(
    cells: &[[&'static str; 2]],
    nanos: impl Fn([&'static str; 2]) -> Result<f64, String>,
) -> Result<f64, String> {
    Ok(cells
        .iter()
        .map(|&cell| nanos(cell))
        .sum::<Result<f64, _>>()?
        / cells.len() as f64)
}

fn against_the_baseline() -> Result<(), String> {
    let baseline = Baseline::build()?;
    let engines: Vec<_> = Engine::available().into_iter().rev().collect();
    let mut columns = vec!["games", "C++ baseline"];
    columns.extend(engines.iter().map(|engine| engine.name()));
    heading("CPU ns a game, and times the baseline's speed", &columns);
    let without_dfs = paper_grid()
        .into_iter()
        .filter(|cell| !cell.contains(&"dfs"))
        .collect();
    for (name, cells) in [
        ("minimax against minimax", vec![["minimax"; 2]]),
        ("greedy against greedy", vec![["greedy"; 2]]),
        ("the paper's grid", paper_grid()),
        ("the grid without dfs", without_dfs),
    ] {
        let theirs = mean(&cells, |players| best_of(|| baseline.nanos(players)))?;
        let mut figures = vec![name.to_owned(), format!("{theirs:.0}")];
        for &engine in &engines {
            let ours = mean(&cells, |players| {
                Trial {
                    engine,
                    ..Trial::paper(players)
                }
                .nanos()
            })?;
            figures.push(format!("{ours:.1} ({:.1}×)", theirs / ours));
        }
        row(&figures);
    }
    Ok(())
}

fn across_sizes() -> Result<(), String> {
    let mut columns = vec!["slices", "values"];
    columns.extend(PAPER);
    heading(
        "Self-play: ns a game, and its time / n² against the first row's",
        &columns,
    );
    let mut usual = [None; PAPER.len()];
    for values in ["uniform:1..100", "uniform:1..1000000"] {
        for slices in [32, 31, 33, 64] {
            let mut figures = vec![slices.to_string(), values.to_owned()];
            for (name, usual) in PAPER.into_iter().zip(&mut usual) {
                let nanos = Trial {
                    slices,
                    values,
                    ..Trial::paper([name; 2])
                }
                .nanos()?;
                let scaled = nanos / f64::from(slices * slices);
                figures.push(format!(
                    "{nanos:.1} ({:.2}×)",
                    scaled / *usual.get_or_insert(scaled)
                ));
            }
            row(&figures);
        }
    }
    Ok(())
}

fn against_the_plain_engine() -> Result<(), String> {
    heading(
        "Further vector forms: ns a game",
        &["games", "plain", "vector", "ratio"],
    );
    let self_play = [
        "random",
        "parity",
        "lookahead:2",
        "lookahead:4",
        "lookahead:16",
    ]
    .map(|name| [name; 2]);
    let trials = self_play
        .into_iter()
        .chain([["exploit:greedy", "greedy"]])
        .map(Trial::paper);
    for trial in trials.chain([Trial {
        regret: true,
        ..Trial::paper(["greedy", "dp"])
    }]) {
        let (plain, vector) = (
            Trial {
                engine: Engine::Plain,
                ..trial
            }
            .nanos()?,
            trial.nanos()?,
        );
        row(&[
            trial.players.join(" against ") + if trial.regret { ", with regret" } else { "" },
            format!("{plain:.0}"),
            format!("{vector:.1}"),
            format!("{:.1}×", plain / vector),
        ]);
    }
    Ok(())
}

fn cost_sample() -> Result<(), String> {
    heading(
        "The paper's 16 cells of 500 games",
        &["cost sample", "CPU ms"],
    );
    let grid = paper_grid();
    for cost_games in [0, 500] {
        let cell = mean(&grid, |players| {
            best_of(|| Ok(Trial::paper(players).play(500, cost_games)?.1))
        })?;
        row(&[
            cost_games.to_string(),
            format!("{:.1}", cell * grid.len() as f64 / 1e6),
        ]);
    }
    Ok(())
}
