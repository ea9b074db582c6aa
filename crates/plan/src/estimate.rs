//! How long a plan would take: measured in some cells, and scaled by formula in the others.

use crate::plan::{Cell, Jobs, Plan};
use crate::players::PlayerResolver;
use cake_proto::{Outcome, Player};
use cake_runner::bots::BotRegistry;
use cake_runner::identity::Identity;
use cake_runner::runner::{Play, Runner};
use cake_runner::{AbandonFlag, Interrupt};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

const SAMPLED_CELLS: usize = 64;
/// Starting more programs than this would leave no time for games.
const SAMPLED_PROGRAMS: usize = 8;
/// The sampled cells share this time. A slow game may overrun it, and is waited for until the deadline.
const BUDGET: Duration = Duration::from_millis(500);
const DEADLINE: Duration = Duration::from_secs(2);
/// A quicker batch is mostly set-up, and says little of a game.
const SHORTEST_USEFUL_NANOS: u64 = 1_000_000;
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

#[derive(Clone, Debug)]
pub struct Estimate {
    /// The time of each cell's game on one thread of this machine.
    pub seconds_a_game: Vec<f64>,
    pub sampled_games: u64,
    /// Whether a cell's first game did not end in time, so that the cell counts only the time waited for it.
    pub is_lower_bound: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum EstimateError {
    #[error("cannot start a thread: {0}")]
    Thread(std::io::Error),
    /// This holds the cause that the job's reply gave.
    #[error("the sample could not be played: {0}")]
    Sample(String),
}

type Result<T> = std::result::Result<T, EstimateError>;

/// What the sampling thread reports.
enum Step {
    Began { cell: usize, at: Instant },
    Played { cell: usize, games: u64, nanos: u64 },
    Failed(String),
}

#[derive(Default)]
struct Sample {
    nanos_a_game: HashMap<usize, f64>,
    games: u64,
    /// The cell whose first game was still going on at the deadline, and for how long it had.
    unfinished: Option<(usize, Duration)>,
}

impl Estimate {
    /// Plays a sample for two seconds at most. `players` is the resolver that gave the plan its players.
    pub fn of(plan: &Plan, players: &PlayerResolver) -> Result<Estimate> {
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
        let cells = chosen_cells(plan, &formulas);
        let sample = match Sample::play(jobs, players.registry(), cells) {
            // Workers may have a toolchain or a package that this machine lacks, so formulas must do.
            Err(EstimateError::Sample(_)) if players.start_check.is_some() => Sample::default(),
            sample => sample?,
        };
        let builtins_scale = sample.scale(&formulas, |cell| !has_bot(&plan.cell(cell)));
        let bots_scale = sample.scale(&formulas, |cell| has_bot(&plan.cell(cell)));
        let sides = if plan.is_mirrored() { 2.0 } else { 1.0 };
        let nanos = |cell: Cell| match (sample.nanos_a_game.get(&cell.index), sample.unfinished) {
            (Some(&measured), _) => measured,
            (_, Some((slow, waited))) if slow == cell.index || plan.is_mirrored() => {
                waited.as_nanos() as f64 / sides
            }
            _ if has_bot(&cell) => formulas[cell.index] * bots_scale,
            _ => formulas[cell.index] * builtins_scale,
        };
        Ok(Estimate {
            seconds_a_game: plan.cells().map(|cell| nanos(cell) / 1e9).collect(),
            sampled_games: sample.games,
            is_lower_bound: sample.unfinished.is_some(),
        })
    }
}

fn has_bot(cell: &Cell) -> bool {
    cell.players.iter().any(|player| player.is_bot())
}

/// Chooses the cells to sample. The cheapest come first, so that a slow game holds up no others.
fn chosen_cells(plan: &Plan, formulas: &[f64]) -> Vec<usize> {
    // This is a golden-ratio sequence, which no period of the grid can line up with.
    let spread =
        |turn: usize| ((turn as f64 * GOLDEN_RATIO).fract() * formulas.len() as f64) as usize;
    let mut cells: Vec<usize> = match formulas.len() {
        few @ ..=SAMPLED_CELLS => (0..few).collect(),
        _ => (0..SAMPLED_CELLS).map(spread).collect(),
    };
    let mut programs = HashSet::new();
    cells.retain(|&cell| {
        let players = plan.cell(cell).players.into_iter();
        let mut with_these = programs.clone();
        with_these.extend(
            players
                .filter(|player| player.is_process())
                .map(Player::to_string),
        );
        let fits = with_these.len() <= SAMPLED_PROGRAMS;
        if fits {
            programs = with_these;
        }
        fits
    });
    cells.sort_by(|&a, &b| formulas[a].total_cmp(&formulas[b]));
    cells
}

impl Sample {
    /// How many times longer than their formulas say the chosen cells took, or 1 if none was played.
    fn scale(&self, formulas: &[f64], is_chosen: impl Fn(usize) -> bool) -> f64 {
        let mut measured = 0.0;
        let mut expected = 0.0;
        for (&cell, nanos) in &self.nanos_a_game {
            if is_chosen(cell) {
                measured += nanos;
                expected += formulas[cell];
            }
        }
        if expected > 0.0 {
            measured / expected
        } else {
            1.0
        }
    }

    /// A single move cannot be interrupted, so the sample is played on a thread that nobody waits for.
    fn play(jobs: Jobs, registry: Arc<BotRegistry>, cells: Vec<usize>) -> Result<Sample> {
        let (report, steps) = channel();
        let is_over = Arc::new(AtomicBool::new(false));
        let abandon = AbandonFlag::new(&is_over);
        std::thread::Builder::new()
            .spawn(move || play(&jobs, registry, &cells, &report, &abandon))
            .map_err(EstimateError::Thread)?;
        let deadline = Instant::now() + DEADLINE;
        let mut sample = Sample::default();
        let mut playing = None;
        let outcome = loop {
            match steps.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(Step::Began { cell, at }) => playing = Some((cell, at)),
                // A cell's last batch is its largest, and replaces the others.
                Ok(Step::Played { cell, games, nanos }) => {
                    sample
                        .nanos_a_game
                        .insert(cell, nanos as f64 / games as f64);
                    sample.games += games;
                    playing = None;
                }
                Ok(Step::Failed(cause)) => break Err(EstimateError::Sample(cause)),
                Err(RecvTimeoutError::Disconnected) => break Ok(sample),
                Err(RecvTimeoutError::Timeout) => {
                    // A game that has only just begun is no sign of a slow one.
                    let waited = playing.map(|(cell, at)| (cell, at.elapsed()));
                    break Ok(Sample {
                        unfinished: waited.filter(|&(_, waited)| waited > BUDGET),
                        ..sample
                    });
                }
            }
        };
        is_over.store(true, Ordering::Relaxed);
        outcome
    }
}

/// Plays ever larger batches of each cell, until its share of the budget is spent or nobody listens.
fn play(
    jobs: &Jobs,
    registry: Arc<BotRegistry>,
    cells: &[usize],
    report: &Sender<Step>,
    abandon: &AbandonFlag,
) {
    let mut runner = Runner::new(Identity::new(1), registry);
    for &cell in cells {
        let planned = jobs.plan().cell(cell);
        let mut began = Instant::now();
        if report.send(Step::Began { cell, at: began }).is_err() {
            return;
        }
        // The first game comes twice, as the first time it also starts a bot and fills caches.
        let sizes = (0..u64::BITS).step_by(2).map(|power| 1 << power);
        for (round, size) in [1].into_iter().chain(sizes).enumerate() {
            let is_spent = move || began.elapsed() > BUDGET / cells.len() as u32;
            let games = jobs.fitting(cell, 0..planned.games.min(size));
            let interrupt = Interrupt {
                should_stop: &is_spent,
                abandon: abandon.clone(),
            };
            let reply = runner.play(&jobs.job(0, cell, games.clone()), &interrupt);
            // A bot may wait, which takes no CPU.
            let nanos = if has_bot(&planned) {
                reply.sample.wall_nanos
            } else {
                reply.sample.cpu_nanos
            };
            let step = match reply.outcome {
                Outcome::Played(played) => Step::Played {
                    cell,
                    games: played.games() * played.sides.len() as u64,
                    nanos,
                },
                Outcome::Failed(cause) | Outcome::Postponed(cause) => Step::Failed(cause),
                _ => return,
            };
            if report.send(step).is_err() {
                return;
            }
            // A bot that plays many games to a line is quick only in the batches that follow.
            if round == 0 && has_bot(&planned) {
                began = Instant::now();
            }
            let is_useful = round > 0 && nanos >= SHORTEST_USEFUL_NANOS;
            if (is_useful && is_spent()) || games.end < size {
                break;
            }
        }
    }
}
