//! What a plan asks of a machine, by formula alone, so that a service can refuse it at once.

use crate::plan::Plan;
use cake_game::{Engine, Spec, has_vector_form};
use cake_runner::builtin::estimated_game_nanos;

// Rounded up from the peak resident memory of runs of `perfect` and `minimax`, and of a JSON report.
const SOLVER_BYTES_A_SLICE: f64 = 80.0;
const TABLE_BYTES_A_PAIR_OF_SLICES: f64 = 16.0;
const MOST_TABLE_BYTES: f64 = 160e6;
const REPORT_BYTES_A_CELL: f64 = 9e3;
const BYTES_A_LISTED_SLICE: f64 = 32.0;
const SOLVER_NANOS_A_SLICE: f64 = 500.0;
const BATCH_NANOS: f64 = 100e3;

/// Bots count for nothing here: they have limits of their own, and only a sample tells their time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Demand {
    /// If every cell is played to its cap.
    pub cpu_seconds: f64,
    /// Of the costliest game on the plain engine, which also replays it.
    pub game_seconds: f64,
    /// Of one game on the plain engine, over all cells.
    pub mean_game_seconds: f64,
    /// Of one thread that plays it, and of its cakes and its report.
    pub memory_bytes: f64,
}

impl Demand {
    pub fn of(plan: &Plan) -> Demand {
        let spec = |name: &str| name.parse::<Spec>().ok();
        let specs: Vec<Spec> = (plan.players.iter())
            .filter_map(|player| spec(player.name()).or_else(|| spec("greedy")))
            .collect();
        let sizes: Vec<usize> = plan.settings.iter().map(|one| one.most_slices()).collect();
        let (mut demand, games_in_one) = (Demand::default(), plan.games_in_one());
        for cell in plan.cells() {
            let (slices, games) = (
                sizes[cell.index / plan.pairs.len()],
                cell.games as f64 * games_in_one,
            );
            let [first, second] = plan.pairs[cell.index % plan.pairs.len()].map(|at| &specs[at]);
            let on = |engine| estimated_game_nanos(first, second, slices, engine);
            let is_vector = plan.engine != Engine::Plain && has_vector_form(first, second, slices);
            let solving = f64::from(plan.regret) * SOLVER_NANOS_A_SLICE * slices as f64;
            let plain = on(Engine::Plain) + solving;
            let playing = match is_vector {
                true => on(plan.engine) * (1.0 + f64::from(plan.regret)),
                false => plain,
            };
            let timed = games.min(plan.cost_games.unwrap_or(0) as f64);
            let batches = plan.batch_games.map_or(0.0, |size| games / size as f64);
            demand.cpu_seconds +=
                (games * playing + timed * 2.0 * plain + batches * BATCH_NANOS) / 1e9;
            demand.game_seconds = demand.game_seconds.max(plain / 1e9);
            demand.mean_game_seconds += plain / 1e9 / plan.cell_count() as f64;
        }
        let slices = sizes.into_iter().max().unwrap_or(0) as f64;
        let listed = (plan.own_cakes()).map_or(0, |list| list.cakes.iter().map(Vec::len).sum());
        demand.memory_bytes = SOLVER_BYTES_A_SLICE * slices
            + MOST_TABLE_BYTES.min(TABLE_BYTES_A_PAIR_OF_SLICES * slices * slices)
            + REPORT_BYTES_A_CELL * plan.cell_count() as f64
            + BYTES_A_LISTED_SLICE * listed as f64;
        demand
    }
}
