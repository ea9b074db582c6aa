//! Turns a range of a cell's games into the job that a worker plays.

use super::{
    CakeList, CakeSource, Plan, PlanKind, Setting, StopRule, Tuning, builtin_spec, priced_under,
};
use cake_game::{Rules, Spec};
use cake_proto::{Cakes, Job, JobKind, ListedSample, Player, Ticket};
use cake_runner::{builtin, search};
use sha2::{Digest, Sha256};
use std::ops::Range;

/// The most slices of a user's cakes in one job, unless a single cake has more.
const SLICES_IN_A_JOB: usize = 100_000;
/// Under a stopping rule, the cost sample is sized as if each cell played this many games.
const GAMES_BEFORE_A_VERDICT: u64 = 500;
/// By default, a bot's costs are measured against this many opponents in each seat.
const SAMPLES_OF_A_BOT: usize = 5;
/// The guess at a bot's game. It is so long that a bot's batches are single games until it is timed.
pub const UNKNOWN_GAME_NANOS: f64 = 50e6;

/// Makes the jobs of one run.
pub struct Jobs {
    plan: Plan,
    run: String,
    plan_hash: u64,
    hides_bot_names: bool,
    /// The size of each cell's cost sample.
    cost_games: Vec<u64>,
    /// The guess at one game of each cell.
    estimated_nanos: Vec<f64>,
    /// A tuning's candidates, as far as they are known.
    candidates: Vec<Player>,
}

impl Jobs {
    pub fn new(plan: Plan, run: &str) -> Self {
        Jobs {
            run: run.to_owned(),
            plan_hash: plan_hash(&plan),
            hides_bot_names: false,
            cost_games: cost_games(&plan),
            estimated_nanos: estimated_nanos(&plan),
            candidates: Vec::new(),
            plan,
        }
    }

    /// Tells workers to keep the bots' names out of their metrics, as a private run needs.
    pub fn hides_bot_names(self, hides_bot_names: bool) -> Self {
        Jobs {
            hides_bot_names,
            ..self
        }
    }

    /// Adds the next candidates of a tuning. Each has a value for every range.
    pub fn add_candidates(&mut self, candidates: impl IntoIterator<Item = Vec<f64>>) {
        let (Some(tuning), Some(tuned)) = (self.plan.tuning(), self.plan.players.first()) else {
            return;
        };
        for values in candidates {
            self.candidates.push(tuning.player_with(tuned, &values));
        }
    }

    /// The cells from this index on have no players yet.
    pub fn known_cells(&self) -> usize {
        match self.plan.tuning() {
            Some(tuning) => tuning.cells_of_a_candidate() * self.candidates.len(),
            None => usize::MAX,
        }
    }

    /// The players of a cell, with a tuning's candidate in its seat.
    pub fn players(&self, cell: usize) -> [Player; 2] {
        let mut players = self.plan.cell(cell).players;
        if let Some(tuning) = self.plan.tuning()
            && let Some(candidate) = self.candidates.get(tuning.candidate_of(cell))
        {
            players[tuning.seat_in(cell).index()] = candidate;
        }
        players.map(Player::clone)
    }

    /// The id of the run.
    pub fn run(&self) -> &str {
        &self.run
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// A guess at one game's time, good enough to size a first batch.
    pub fn estimated_nanos(&self, cell: usize) -> f64 {
        self.estimated_nanos[cell]
    }

    /// The first of `games` that fit in one message. At least one does.
    pub fn fitting(&self, cell: usize, games: Range<u64>) -> Range<u64> {
        let CakeSource::Listed(list) = &self.plan.cell(cell).setting.cakes else {
            return games;
        };
        let mut slices = 0;
        let fits = |game: &u64| {
            slices += list.cakes[self.place(list, cell, *game)].len();
            slices <= SLICES_IN_A_JOB
        };
        games.start..games.start + games.clone().take_while(fits).count().max(1) as u64
    }

    /// Where a game's cake is in the user's list.
    fn place(&self, list: &CakeList, cell: usize, game: u64) -> usize {
        let listed = list.cakes.len() as u64;
        match self.plan.tuning() {
            Some(tuning) => tuning.place_of_cake(self.plan.seed, listed, cell, game) as usize,
            None => game as usize,
        }
    }

    pub fn job(&self, batch: u64, cell: usize, games: Range<u64>) -> Job {
        let setting = self.plan.cell(cell).setting;
        let cakes = match &setting.cakes {
            CakeSource::Generated { slices, values } => Cakes::Generated {
                slices: *slices as u32,
                values: values.to_string(),
            },
            CakeSource::Listed(list) => {
                let cake = |game| list.cakes[self.place(list, cell, game)].clone();
                Cakes::Listed(games.clone().map(cake).collect())
            }
        };
        let kind = match &self.plan.kind {
            PlanKind::Grid { .. } => JobKind::Games,
            PlanKind::Tuning(Tuning {
                seat: Some(seat), ..
            }) => JobKind::GamesOfSeat(seat.index() as u8),
            PlanKind::Duel(_) | PlanKind::Tuning(_) => JobKind::MirroredGames,
            PlanKind::Worst(worst) => JobKind::Chains(search::describe(&worst.search)),
        };
        let seed = match self.plan.tuning() {
            Some(tuning) => tuning.seed_of(self.plan.seed, cell),
            None => self.plan.seed,
        };
        let listed_sample = self.listed_sample(cell, games.start);
        Job {
            ticket: Ticket {
                run: self.run.clone(),
                plan: self.plan_hash,
                batch,
                cell: cell as u32,
                games,
            },
            kind,
            seed,
            rules: setting.rules.to_string(),
            cakes,
            players: self.players(cell),
            engine: self.plan.engine.to_string(),
            regret: self.plan.regret,
            cost_games: self.cost_games[cell],
            listed_sample,
            alone: false,
            hides_bot_names: self.hides_bot_names,
            is_last_resort: false,
        }
    }

    /// Says how a cell's cost sample is spread over a user's cakes, for the batch from `first_game`.
    fn listed_sample(&self, cell: usize, first_game: u64) -> Option<ListedSample> {
        let cost_games = self.cost_games[cell];
        let cell = self.plan.cell(cell);
        let CakeSource::Listed(list) = &cell.setting.cakes else {
            return None;
        };
        let mut sample = ListedSample {
            listed_games: cell.games,
            cakes: Vec::new(),
        };
        if first_game == 0 && cost_games > 0 && cell.players.into_iter().any(Player::is_bot) {
            let slices: usize = list.cakes.iter().map(Vec::len).sum();
            let fitting = list.cakes.len() as f64 * SLICES_IN_A_JOB as f64 / slices as f64;
            let count = cost_games.min(fitting as u64).max(1);
            let cakes = (0..cell.games).zip(&list.cakes);
            let sampled = cakes.filter(|&(game, _)| sample.holds(game, count));
            sample.cakes = sampled.map(|(game, cake)| (game, cake.clone())).collect();
        }
        Some(sample)
    }

    /// Whether a ticket is of this run and this plan.
    pub fn issued(&self, ticket: &Ticket) -> bool {
        ticket.run == self.run && ticket.plan == self.plan_hash
    }
}

/// The pair of each cell, with its rules and the slices of its largest cake.
fn pairs_and_sizes(plan: &Plan) -> impl Iterator<Item = ([usize; 2], Rules, usize)> {
    let of_setting = |setting: &Setting| {
        let (rules, slices) = (setting.rules, setting.most_slices());
        plan.pairs.iter().map(move |&pair| (pair, rules, slices))
    };
    plan.settings.iter().flat_map(of_setting)
}

fn estimated_nanos(plan: &Plan) -> Vec<f64> {
    let specs: Vec<Option<Spec>> = plan.players.iter().map(builtin_spec).collect();
    let games_in_one = plan.games_in_one();
    pairs_and_sizes(plan)
        .map(
            |(pair, rules, slices)| match pair.map(|player| &specs[player]) {
                [Some(first), Some(second)] => {
                    let [first, second] = [first, second].map(|spec| priced_under(spec, rules));
                    let playing =
                        builtin::estimated_game_nanos(&first, &second, slices, plan.engine);
                    playing + rules.head_start_nanos(slices)
                }
                _ => UNKNOWN_GAME_NANOS,
            },
        )
        .map(|nanos| nanos * games_in_one)
        .collect()
}

fn cost_games(plan: &Plan) -> Vec<u64> {
    if let Some(games) = plan.cost_games {
        return vec![games; plan.cell_count()];
    }
    let specs = plan.priced_strategies();
    let is_sampled = sampled_pairs(plan);
    let is_sampled = || is_sampled.iter().copied().cycle().take(plan.cell_count());
    let cells: Vec<_> = (pairs_and_sizes(plan).zip(is_sampled()))
        .filter(|&(_, is_sampled)| is_sampled)
        .map(|((pair, rules, slices), _)| {
            let [first, second] = pair.map(|player| priced_under(&specs[player], rules));
            (first, second, slices)
        })
        .collect();
    let fewest_games = plan.cells().map(|cell| cell.games).min().unwrap_or(0);
    let sure_games = match plan.stop() {
        StopRule::AllGames => fewest_games,
        StopRule::Precision(_) | StopRule::Duel(_) => fewest_games.min(GAMES_BEFORE_A_VERDICT),
    };
    let mut samples = builtin::default_cost_games(&cells, sure_games).into_iter();
    is_sampled()
        .map(|is_sampled| is_sampled.then(|| samples.next()).flatten().unwrap_or(0))
        .collect()
}

/// Tells for each pair whether it has a default sample. Measuring a bot starts it once more, so a
/// pair with a bot has none if both of its players have enough others.
fn sampled_pairs(plan: &Plan) -> Vec<bool> {
    let mut samples = vec![[0; 2]; plan.players.len()];
    let is_sampled = |&[first, second]: &[usize; 2]| {
        let has_bot = plan.players[first].is_bot() || plan.players[second].is_bot();
        let is_sampled = !has_bot || samples[first][0].min(samples[second][1]) < SAMPLES_OF_A_BOT;
        samples[first][0] += usize::from(is_sampled);
        samples[second][1] += usize::from(is_sampled);
        is_sampled
    };
    plan.pairs.iter().map(is_sampled).collect()
}

/// A hash of all that decides the games. It is never stored, so it need only be the same in each
/// process of one program.
fn plan_hash(plan: &Plan) -> u64 {
    let mut hash = Sha256::new();
    let games = (&plan.kind, plan.seed, plan.games, &plan.pairs, plan.regret);
    hash.update(format!("{games:?}"));
    for player in &plan.players {
        let identity = (player.to_string(), player.bot_hash(), player.toolchain());
        hash.update(format!("{identity:?}"));
    }
    for setting in &plan.settings {
        let kind_of_cake = (setting.rules, setting.slices(), setting.values());
        hash.update(format!("{kind_of_cake:?}"));
    }
    for cake in plan.own_cakes().iter().flat_map(|list| &list.cakes) {
        hash.update((cake.len() as u64).to_le_bytes());
        for value in cake {
            hash.update(value.to_le_bytes());
        }
    }
    let first_bytes = hash.finalize().into_iter().take(8);
    first_bytes.fold(0, |word, byte| word << 8 | u64::from(byte))
}
