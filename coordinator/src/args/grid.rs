//! The flags that say what to play.

use super::cakes::{COLUMNS_HELP, ENCODING_HELP, LAYOUT_HELP, ROWS_HELP};
use crate::failure::Result;
use cake_plan::request::RunRequest;
use serde::Serialize;
use serde_json::{Map, Value, json};
use std::path::PathBuf;

const WHAT: &str = "What to play";
const HOW: &str = "How to play it";

/// Values stay text here, so that a flag and its key in a grid file are read by the same code.
#[derive(Clone, Debug, Default, clap::Args, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct GridArgs {
    /// A TOML file of the settings below, which flags override [default: paper]
    #[arg(long, value_name = "paper|FILE", help_heading = WHAT)]
    #[serde(skip)]
    pub grid: Option<PathBuf>,

    /// Games for each pair on each kind of cake, such as 500 or 1e6; in a duel or with --precision, the cap
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = WHAT)]
    pub games: Option<String>,

    /// The same seed gives the same cakes and the same games [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = WHAT)]
    pub seed: Option<String>,

    /// Play every ordered pair of these: bots, their paths, or what `coordinator strategies` lists
    #[arg(long, value_name = "A,B", help_heading = WHAT)]
    pub strategies: Vec<String>,

    /// The strategies that move first
    #[arg(long, value_name = "A,B", help_heading = WHAT)]
    pub first: Vec<String>,

    /// The strategies that move second
    #[arg(long, value_name = "A,B", help_heading = WHAT)]
    pub second: Vec<String>,

    /// Sizes of cake: 32, a list as 31,32, a range as 8..16, one in steps as 8..64:8, or one that doubles as 16..512:x2
    #[arg(long, value_name = "N,M", allow_negative_numbers = true, help_heading = WHAT)]
    pub slices: Vec<String>,

    /// uniform:LOW..HIGH, normal:MEAN:SD, exponential:MEAN or permutation; repeat it to sweep
    #[arg(long, value_name = "DIST", help_heading = WHAT)]
    pub values: Vec<String>,

    /// ring (the first player opens anywhere), row (only at an end), or ring,row [default: as in --cakes, or ring]
    #[arg(long, value_name = "SHAPE", help_heading = WHAT)]
    pub shape: Vec<String>,

    /// most (the larger sum wins), least (the smaller), or most,least [default: most]
    #[arg(long, value_name = "GOAL", help_heading = WHAT)]
    pub goal: Vec<String>,

    /// Who takes each slice, as a pattern that repeats, such as ABBA; a list sweeps [default: AB]
    #[arg(long, value_name = "PATTERN", help_heading = WHAT)]
    pub turns: Vec<String>,

    /// Points in the second player's favour, or fair, with which perfect play draws; a list sweeps [default: 0]
    #[arg(long, value_name = "N|fair", allow_hyphen_values = true, help_heading = WHAT)]
    pub head_start: Vec<String>,

    /// Your own cakes, one a row, as CSV, text, JSON, .xlsx or .ods (- for stdin); each pair plays each once
    #[arg(long, value_name = "FILE", help_heading = WHAT)]
    #[serde(skip)]
    pub cakes: Option<PathBuf>,

    #[arg(long, value_name = "LAYOUT", help = LAYOUT_HELP, help_heading = WHAT)]
    pub layout: Option<String>,

    #[arg(long, value_name = "B:F", help = COLUMNS_HELP, help_heading = WHAT)]
    pub columns: Option<String>,

    #[arg(long, value_name = "2:9", help = ROWS_HELP, help_heading = WHAT)]
    pub rows: Option<String>,

    #[arg(long, value_name = "NAME", help = ENCODING_HELP, help_heading = WHAT)]
    pub encoding: Option<String>,

    /// Also measure what each seat loses against perfect play
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", help_heading = WHAT)]
    pub regret: Option<String>,

    /// Play each pair until its win rate's 95% interval is within this many percentage points
    #[arg(long, value_name = "POINTS", allow_negative_numbers = true, help_heading = WHAT)]
    pub precision: Option<String>,

    /// auto, plain, portable, avx2 or avx512; all give the same games [default: auto]
    #[arg(long, value_name = "ENGINE", help_heading = HOW)]
    pub engine: Option<String>,

    /// Games in a batch [default: as many as take a fraction of a second]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = HOW)]
    pub batch_games: Option<String>,

    /// Games of each pair to time on the plain engine; 0 for none [default: a short sample]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = HOW)]
    pub cost_games: Option<String>,
}

impl GridArgs {
    /// The request for a grid. It lacks the keys of the grid file, which the library reads.
    pub fn request(&self) -> Result<RunRequest> {
        self.request_with(Map::new())
    }

    /// The request for another kind of run. `kind` is `duel`, `worst` or `tune`, and `flags` are
    /// those that only its command has.
    pub fn request_for(&self, kind: &str, flags: &impl Serialize) -> Result<RunRequest> {
        self.request_with(Map::from_iter([(kind.to_owned(), given(flags).into())]))
    }

    fn request_with(&self, mut keys: Map<String, Value>) -> Result<RunRequest> {
        keys.extend(given(self));
        let mut request = RunRequest::from_local_json(keys)?;
        // A path need not be text, so it does not go through JSON.
        if let Some(path) = &self.cakes {
            request.grid = request.grid.cakes_file(path);
        }
        Ok(request)
    }
}

/// The flags that the user gave, as the keys of a request, which have the same names.
fn given(flags: &impl Serialize) -> Map<String, Value> {
    let mut keys = json!(flags).as_object().cloned().unwrap_or_default();
    keys.retain(|_, value| !value.is_null() && *value != json!([]));
    keys
}

/// Adapts the help of a grid's flag to `worst` and `tune`, which take one kind of cake and do not
/// take the flags in `unused`.
pub fn adapt_to_search(flag: clap::Arg, unused: &[&str]) -> clap::Arg {
    match flag.get_long().unwrap_or_default() {
        "slices" => flag
            .value_name("N")
            .help("The size of the cakes [default: 32]"),
        "values" => {
            flag.help("The values of their slices; for `worst`, a range [default: uniform:1..100]")
        }
        "shape" => flag.help("ring (the first player opens anywhere) or row (only at an end)"),
        "goal" => flag.help("most (the larger sum wins) or least (the smaller) [default: most]"),
        "turns" => {
            flag.help("Who takes each slice, as a pattern that repeats, such as ABBA [default: AB]")
        }
        "head-start" => flag.help("Points in the second player's favour, or fair [default: 0]"),
        key if unused.contains(&key) => flag.hide(true),
        _ => flag,
    }
}
