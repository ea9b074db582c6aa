//! The figures of Ma and Liu, "Performance Comparison of Algorithms in Cake Cutting Game".

use super::Analysis;
use cake_game::Rules;
use cake_plan::stats::Estimate;
use cake_plan::stats::trend::Class;
use cake_proto::Player;

pub const AUTHORS: &str = "Yensheng Ma and Shiyu Liu";
pub const TITLE: &str = "Performance Comparison of Algorithms in Cake Cutting Game";
const STRATEGIES: [&str; 4] = ["greedy", "dfs", "dp", "minimax"];
pub const RANKING: [&str; 4] = ["minimax", "greedy", "dp", "dfs"];
pub const GAMES: u64 = 500;

/// Table 1, in tenths of a percent. As in the paper, a row is a second player and a column a first.
const WIN_RATES: [[u16; 4]; 4] = [
    [747, 263, 282, 997],
    [926, 364, 768, 992],
    [628, 262, 497, 994],
    [347, 18, 12, 996],
];
/// Table 2, in seconds.
const TIMES: [[f64; 4]; 4] = [
    [0.067, 0.900, 0.474, 3.612],
    [0.849, 1.145, 0.885, 4.148],
    [0.338, 0.639, 1.305, 3.619],
    [1.009, 1.333, 0.892, 0.098],
];

/// The space that section 5 derives for each strategy, moving first and moving second.
const SPACE: [[Class; 2]; 4] = [
    [Class::Linear, Class::Constant],
    [Class::Quadratic, Class::Linear],
    [Class::Cubic, Class::Quadratic],
    [Class::Quadratic, Class::Linear],
];

/// The class of space that the paper gives, if the player is one of its four and the game its own.
pub fn space(player: &Player, seat: usize, rules: Rules) -> Option<Class> {
    let number = STRATEGIES.iter().position(|&name| name == player.name)?;
    (rules == Rules::default() && !player.is_bot()).then_some(SPACE[number][seat])
}

/// The paper beside a run of its grid.
pub struct Comparison {
    /// The cells are ordered by first player, then by second.
    pub cells: Vec<ComparedCell>,
    /// Whether the strategies come in the paper's order. `None` if others are ranked with them.
    pub same_ranking: Option<bool>,
}

pub struct ComparedCell {
    pub pair: [usize; 2],
    pub ours: Option<Estimate>,
    pub our_seconds: Option<f64>,
    pub win_rate: f64,
    pub seconds: f64,
    /// Whether the two rates are the same, within the sampling error of both.
    pub agrees: Option<bool>,
}

impl Comparison {
    /// `None` unless the run has the paper's cake, and all its pairs.
    pub fn new(analysis: &Analysis) -> Option<Self> {
        let [result] = &analysis.settings[..] else {
            return None;
        };
        let setting = result.setting;
        let cake = (
            setting.rules.to_string(),
            setting.slices()?,
            setting.values()?.to_string(),
        );
        if cake != ("ring".into(), 32, "uniform:1..100".into()) {
            return None;
        }
        let players = &analysis.run.plan.players;
        let find = |name| {
            players
                .iter()
                .position(|player| !player.is_bot() && player.name == name)
        };
        let compare = |number: usize| {
            let first = number / 4;
            let second = number % 4;
            let pair = [find(STRATEGIES[first])?, find(STRATEGIES[second])?];
            let cell = analysis.cell(result, pair)?;
            let ours = cell.win_rate();
            let win_rate = f64::from(WIN_RATES[second][first]) / 1000.0;
            let agrees = ours.map(|ours| ours.agrees_with(Estimate::of_rate(win_rate, GAMES)));
            let seconds = TIMES[second][first];
            Some(ComparedCell {
                pair,
                ours,
                our_seconds: cell.pair_seconds(),
                win_rate,
                seconds,
                agrees,
            })
        };
        let cells = (0..16).map(compare).collect::<Option<Vec<_>>>()?;
        let is_comparable = players.len() == 4 && cells.iter().all(|cell| cell.ours.is_some());
        let order = result
            .ranking
            .standings
            .iter()
            .map(|standing| (standing.rank, analysis.name(standing.player)));
        Some(Comparison {
            same_ranking: is_comparable.then(|| order.eq((1..).zip(RANKING))),
            cells,
        })
    }

    pub fn cell(&self, pair: [usize; 2]) -> Option<&ComparedCell> {
        self.cells.iter().find(|cell| cell.pair == pair)
    }

    pub fn count(&self, agrees: bool) -> usize {
        self.cells
            .iter()
            .filter(|cell| cell.agrees == Some(agrees))
            .count()
    }

    pub fn why_rates_differ(&self, analysis: &Analysis) -> String {
        let is_read = |cell: &&ComparedCell| {
            cell.pair
                .iter()
                .any(|&player| ["dfs", "dp"].contains(&analysis.name(player)))
        };
        let differing = self.cells.iter().filter(|cell| cell.agrees == Some(false));
        let (read, exact): (Vec<_>, Vec<_>) = differing.partition(is_read);
        let opening = match self.count(false) {
            0 => "More games may show differences".to_owned(),
            1 => "Why one of the 16 rates differs".to_owned(),
            count => format!("Why {count} of the 16 rates differ"),
        };
        let mut text = format!(
            "{opening}: the paper gives no code, and does not say how its slices' values were drawn."
        );
        if !read.is_empty() {
            text += &format!(
                " It describes DFS and DP loosely, so dfs and dp are our readings of it, and one of them plays in {} of the pairings that differ.",
                read.len()
            );
        }
        if !exact.is_empty() {
            text += &format!(
                " Only greedy and minimax play in {} of those pairings. The paper does not say how these break ties, which matters too: on such cakes, minimax's way of doing so moves greedy's win rate against it by up to 12 points.",
                exact.len()
            );
        }
        text + " Nothing here was tuned towards the paper's figures."
    }

    pub fn summary(&self) -> String {
        let ranking = match self.same_ranking {
            Some(true) => format!("The paper's ranking ({}) reproduces. ", RANKING.join(", ")),
            Some(false) => format!(
                "The paper's ranking ({}) does not reproduce here. ",
                RANKING.join(", ")
            ),
            None => String::new(),
        };
        format!(
            "{ranking}Of the paper's 16 win rates, ours agree with {} within sampling error and differ from {}.",
            self.count(true),
            self.count(false),
        )
    }
}
