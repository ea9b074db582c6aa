//! The time of a game in each cell: measured in some, and scaled by formula in the others.

use crate::failure::{Failure, Result};
use cake_experiment::plan::{Cell, Jobs, Plan};
use cake_experiment::players::PlayerResolver;

use cake_proto::Outcome;
use cake_runner::bots::BotRegistry;

use cake_runner::identity::Identity;
use cake_runner::runner::{Play, Runner};
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

const SAMPLED_CELLS: usize = 64;
/// Shared among the sampled cells. A slow game may overrun it, and is waited for until the deadline.
const BUDGET: Duration = Duration::from_millis(500);
const DEADLINE: Duration = Duration::from_secs(2);
/// A quicker batch is mostly set-up, and says little of a game.
const TELLING_NANOS: u64 = 1_000_000;
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

pub struct Estimate {
    pub seconds_a_game: Vec<f64>,
    pub sampled_games: u64,
}

struct Timing {
    cell: usize,
    games: u64,
    nanos: u64,
}

pub fn of(plan: &Plan, resolver: &PlayerResolver) -> Result<Estimate> {
    // The engine may be one that only the cluster has.
    let engine = plan.engine.resolve().unwrap_or_default();
    let jobs = Jobs::new(
        Plan {
            engine,
            cost_games: Some(0),
            ..plan.clone()
        },
        "dry-run",
    );
    let formulas: Vec<f64> = (0..plan.cell_count())
        .map(|cell| jobs.estimated_nanos(cell))
        .collect();
    let timings = sample(jobs, resolver.registry(), chosen_cells(&formulas))?;
    // A cell's last batch is its largest, and replaces the others.
    let measured: HashMap<usize, f64> = timings
        .iter()
        .map(|timing| (timing.cell, timing.nanos as f64 / timing.games as f64))
        .collect();
    let scale = |with_bot: bool| {
        let alike = measured
            .iter()
            .filter(|&(&cell, _)| has_bot(&plan.cell(cell)) == with_bot);
        let (real, expected) = alike.fold((0.0, 0.0), |(real, expected), (&cell, nanos)| {
            (real + nanos, expected + formulas[cell])
        });
        if expected > 0.0 { real / expected } else { 1.0 }
    };
    let scales = [scale(false), scale(true)];
    let nanos = |cell: Cell| {
        measured
            .get(&cell.index)
            .copied()
            .unwrap_or(formulas[cell.index] * scales[usize::from(has_bot(&cell))])
    };
    Ok(Estimate {
        seconds_a_game: plan.cells().map(|cell| nanos(cell) / 1e9).collect(),
        sampled_games: timings.iter().map(|timing| timing.games).sum(),
    })
}

fn has_bot(cell: &Cell) -> bool {
    cell.players.iter().any(|player| player.is_bot())
}

/// The cheapest first, so that a slow game holds up no others.
fn chosen_cells(formulas: &[f64]) -> Vec<usize> {
    // These steps spread evenly over the grid, and keep time with no pattern in it.
    let spread =
        |turn: usize| ((turn as f64 * GOLDEN_RATIO).fract() * formulas.len() as f64) as usize;
    let mut cells: Vec<usize> = match formulas.len() {
        few @ ..=SAMPLED_CELLS => (0..few).collect(),
        _ => (0..SAMPLED_CELLS).map(spread).collect(),
    };
    cells.sort_by(|&a, &b| formulas[a].total_cmp(&formulas[b]));
    cells
}

/// A game cannot be interrupted, so the sample is played on a thread that nobody waits for.
fn sample(jobs: Jobs, registry: Arc<BotRegistry>, cells: Vec<usize>) -> Result<Vec<Timing>> {
    let (report, reports) = channel();
    std::thread::Builder::new()
        .spawn(move || play(&jobs, registry, &cells, &report))
        .map_err(Failure::failed)?;
    let deadline = Instant::now() + DEADLINE;
    std::iter::from_fn(|| {
        reports
            .recv_timeout(deadline.checked_duration_since(Instant::now())?)
            .ok()
    })
    .collect()
}

/// Plays ever larger batches of each cell, until its share of the budget is spent or nobody listens.
fn play(jobs: &Jobs, registry: Arc<BotRegistry>, cells: &[usize], report: &Sender<Result<Timing>>) {
    let mut runner = Runner::new(Identity::new(1), registry);
    for &cell in cells {
        let (planned, began) = (jobs.plan().cell(cell), Instant::now());
        let is_spent = || began.elapsed() > BUDGET / cells.len() as u32;
        // The first game comes twice, as the first time it also starts a bot and fills caches.
        let sizes = (0..u64::BITS).step_by(2).map(|power| 1 << power);
        for (round, size) in [1].into_iter().chain(sizes).enumerate() {
            let games = jobs.fitting(cell, 0..planned.games.min(size));
            let reply = runner.play(&jobs.job(0, cell, games.clone()), &is_spent);
            // A bot may wait, which takes no CPU.
            let nanos = if has_bot(&planned) {
                reply.sample.wall_nanos
            } else {
                reply.sample.cpu_nanos
            };
            let timing = match reply.outcome {
                Outcome::Played(played) => Ok(Timing {
                    cell,
                    games: played.games() * played.sides.len() as u64,
                    nanos,
                }),
                Outcome::Failed(cause) => Err(Failure::failed(format!(
                    "the sample could not be played: {cause}"
                ))),
                _ => break,
            };
            if report.send(timing).is_err() {
                return;
            }
            let is_telling = round > 0 && nanos >= TELLING_NANOS;
            if (is_telling && is_spent()) || games.end < size {
                break;
            }
        }
    }
}
