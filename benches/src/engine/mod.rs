//! The engines on one thread: against the C++ baseline, across sizes, and against each other.

mod baseline;
mod peak;
pub mod rules;
pub mod search;
mod trial;

use crate::Result;
use crate::table::{heading, row};
use baseline::Baseline;
use cake_game::Engine;
use trial::{Trial, best_of_each};

const PAPER: [&str; 4] = ["greedy", "dfs", "dp", "minimax"];

pub fn run() -> Result<()> {
    against_the_baseline()?;
    across_sizes()?;
    across_distributions()?;
    against_the_plain_engine()?;
    perfect_against_minimax()?;
    peak::run()?;
    cost_sample()
}

fn paper_grid() -> Vec<[&'static str; 2]> {
    PAPER
        .iter()
        .flat_map(|&first| PAPER.map(|second| [first, second]))
        .collect()
}

fn against_the_baseline() -> Result<()> {
    let baseline = Baseline::build()?;
    let engines: Vec<_> = Engine::available().into_iter().rev().collect();
    let mut columns = vec!["games", "C++ baseline"];
    columns.extend(engines.iter().map(|engine| engine.name()));
    heading("CPU ns a game, and times the baseline's speed", &columns);
    let grid = paper_grid();
    let width = 1 + engines.len();
    let best = best_of_each(grid.len() * width, |index| {
        let players = grid[index / width];
        match (index % width).checked_sub(1) {
            Some(engine) => Trial {
                engine: engines[engine],
                ..Trial::paper(players)
            }
            .nanos(),
            None => baseline.nanos(players),
        }
    })?;
    type Choice = fn(&[&str; 2]) -> bool;
    let rows: [(&str, Choice); 4] = [
        ("minimax against minimax", |cell| *cell == ["minimax"; 2]),
        ("greedy against greedy", |cell| *cell == ["greedy"; 2]),
        ("the paper's grid", |_| true),
        ("the grid without dfs", |cell| !cell.contains(&"dfs")),
    ];
    for (name, is_chosen) in rows {
        let cells: Vec<_> = grid
            .iter()
            .zip(best.chunks(width))
            .filter(|(cell, _)| is_chosen(cell))
            .collect();
        let mean = |column: usize| {
            cells.iter().map(|(_, nanos)| nanos[column]).sum::<f64>() / cells.len() as f64
        };
        let mut figures = vec![name.to_owned(), format!("{:.0}", mean(0))];
        figures.extend(
            (1..width)
                .map(mean)
                .map(|ours| format!("{ours:.1} ({:.1}×)", mean(0) / ours)),
        );
        row(&figures);
    }
    Ok(())
}

fn across_sizes() -> Result<()> {
    let mut columns = vec!["slices", "values"];
    columns.extend(PAPER);
    heading(
        "Self-play: ns a game, and its time / n² against the first row's",
        &columns,
    );
    let settings = ["uniform:1..100", "uniform:1..1000000"]
        .map(|values| [32, 31, 33, 64].map(|slices| (slices, values)));
    let settings = settings.as_flattened();
    let best = best_of_each(settings.len() * PAPER.len(), |index| {
        let (slices, values) = settings[index / PAPER.len()];
        Trial {
            slices,
            values,
            ..Trial::paper([PAPER[index % PAPER.len()]; 2])
        }
        .nanos()
    })?;
    for (&(slices, values), nanos) in settings.iter().zip(best.chunks(PAPER.len())) {
        let squares = (f64::from(slices) / f64::from(settings[0].0)).powi(2);
        let mut figures = vec![slices.to_string(), values.to_owned()];
        figures.extend(
            nanos
                .iter()
                .zip(&best)
                .map(|(nanos, usual)| format!("{nanos:.1} ({:.2}×)", nanos / squares / usual)),
        );
        row(&figures);
    }
    Ok(())
}

fn across_distributions() -> Result<()> {
    const VALUES: [&str; 4] = [
        "uniform:1..100",
        "normal:50:15",
        "exponential:50",
        "permutation",
    ];
    heading(
        "Minimax against minimax: ns a game, and times the first column's",
        &[&["engine"], &VALUES[..]].concat(),
    );
    let engines = Engine::available().into_iter().rev();
    for engine in engines.filter(|&engine| engine != Engine::Plain) {
        let best = best_of_each(VALUES.len(), |index| {
            Trial {
                values: VALUES[index],
                engine,
                ..Trial::paper(["minimax"; 2])
            }
            .nanos()
        })?;
        let figures = best
            .iter()
            .map(|nanos| format!("{nanos:.0} ({:.1}×)", nanos / best[0]));
        row(&[engine.to_string()]
            .into_iter()
            .chain(figures)
            .collect::<Vec<_>>());
    }
    Ok(())
}

fn perfect_against_minimax() -> Result<()> {
    heading(
        "Self-play on the plain engine: ns a game",
        &["slices", "minimax", "perfect", "ratio"],
    );
    for slices in [4, 8, 16, 32, 64, 128] {
        let best = best_of_each(2, |index| {
            let players = [["minimax", "perfect"][index]; 2];
            Trial {
                slices,
                engine: Engine::Plain,
                ..Trial::paper(players)
            }
            .nanos()
        })?;
        row(&[
            slices.to_string(),
            format!("{:.0}", best[0]),
            format!("{:.0}", best[1]),
            format!("{:.2}×", best[1] / best[0]),
        ]);
    }
    Ok(())
}

fn against_the_plain_engine() -> Result<()> {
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
        .chain([
            ["exploit:greedy", "greedy"],
            ["noisy:0.1:minimax", "greedy"],
        ])
        .map(Trial::paper);
    for trial in trials.chain([Trial {
        regret: true,
        ..Trial::paper(["greedy", "dp"])
    }]) {
        let engines = [Engine::Plain, Engine::Auto];
        let best = best_of_each(2, |index| {
            Trial {
                engine: engines[index],
                ..trial
            }
            .nanos()
        })?;
        let (plain, vector) = (best[0], best[1]);
        row(&[
            trial.players.join(" against ") + if trial.regret { ", with regret" } else { "" },
            format!("{plain:.0}"),
            format!("{vector:.1}"),
            format!("{:.1}×", plain / vector),
        ]);
    }
    Ok(())
}

fn cost_sample() -> Result<()> {
    heading(
        "The paper's 16 cells of 500 games",
        &["cost sample", "CPU ms"],
    );
    let grid = paper_grid();
    for cost_games in [0, 500] {
        let cells = best_of_each(grid.len(), |cell| {
            Ok(Trial::paper(grid[cell]).play(500, cost_games)?.1)
        })?;
        row(&[
            cost_games.to_string(),
            format!("{:.1}", cells.iter().sum::<f64>() / 1e6),
        ]);
    }
    Ok(())
}
