//! The flags that say what to play.

use crate::failure::Result;
use cake_experiment::grid::layer::{Given, Key, Layer, Origin};
use cake_experiment::grid::{file, resolve};
use cake_experiment::plan::{Duel, Plan};
use cake_experiment::players::PlayerResolver;
use std::path::PathBuf;

const WHAT: &str = "What to play";
const HOW: &str = "How to play it";

/// Values stay text here, so that a flag and its key in a grid file are read by the same code.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct GridArgs {
    /// A TOML file of the settings below, which flags override [default: paper]
    #[arg(long, value_name = "paper|FILE", help_heading = WHAT)]
    grid: Option<PathBuf>,

    /// Games for each pair on each kind of cake, such as 500 or 1e6; in a duel or with --precision, the cap
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = WHAT)]
    games: Option<String>,

    /// The same seed gives the same cakes and the same games [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = WHAT)]
    seed: Option<String>,

    /// Play every ordered pair of these; `coordinator strategies` lists them
    #[arg(long, value_name = "A,B", help_heading = WHAT)]
    strategies: Vec<String>,

    /// The strategies that move first
    #[arg(long, value_name = "A,B", help_heading = WHAT)]
    first: Vec<String>,

    /// The strategies that move second
    #[arg(long, value_name = "A,B", help_heading = WHAT)]
    second: Vec<String>,

    /// Sizes of cake: 32, a list as 31,32, a range as 8..16, or one in steps as 8..64:8
    #[arg(long, value_name = "N,M", allow_negative_numbers = true, help_heading = WHAT)]
    slices: Vec<String>,

    /// uniform:LOW..HIGH, normal:MEAN:SD, exponential:MEAN or permutation; repeat it to sweep
    #[arg(long, value_name = "DIST", help_heading = WHAT)]
    values: Vec<String>,

    /// ring (the first player opens anywhere), row (only at an end), or ring,row
    #[arg(long, value_name = "SHAPE", help_heading = WHAT)]
    shape: Vec<String>,

    /// Your own cakes, one a row, as CSV, text or JSON (- for stdin); each pair plays each once
    #[arg(long, value_name = "FILE", help_heading = WHAT)]
    cakes: Option<PathBuf>,

    /// Also measure what each seat loses against perfect play
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", help_heading = WHAT)]
    regret: Option<String>,

    /// Play each pair until its win rate's 95% interval is within this many percentage points
    #[arg(long, value_name = "POINTS", allow_negative_numbers = true, help_heading = WHAT)]
    precision: Option<String>,

    /// auto, plain, portable, avx2 or avx512; all give the same games [default: auto]
    #[arg(long, value_name = "ENGINE", help_heading = HOW)]
    engine: Option<String>,

    /// Games in a batch [default: as many as take a fraction of a second]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = HOW)]
    batch_games: Option<String>,

    /// Games of each pair to time on the plain engine; 0 for none [default: a short sample]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = HOW)]
    cost_games: Option<String>,
}

impl GridArgs {
    /// Every limit is checked here, but not whether this CPU has the engine.
    pub fn resolve(&self, resolver: &mut PlayerResolver) -> Result<Plan> {
        Ok(resolve::grid(self.flags()?.over(self.file()?), resolver)?)
    }

    /// `a` and `b` play each cake from both seats, whichever strategies a grid file names.
    pub fn resolve_duel(
        &self,
        a: &str,
        b: &str,
        duel: Duel,
        resolver: &mut PlayerResolver,
    ) -> Result<Plan> {
        Ok(resolve::duel(
            self.flags()?.over(self.file()?),
            [a, b],
            duel,
            resolver,
        )?)
    }

    fn file(&self) -> Result<Layer> {
        match &self.grid {
            Some(path) if path.as_os_str() != "paper" => Ok(file::read(path)?),
            _ => Ok(Layer::default()),
        }
    }

    fn flags(&self) -> Result<Layer> {
        let mut layer = Layer::default();
        layer.cakes = self.cakes.clone().map(|value| Given {
            value,
            origin: Origin::Flag(Key::Cakes),
        });
        for (key, texts) in [
            (Key::Games, self.games.as_slice()),
            (Key::Seed, self.seed.as_slice()),
            (Key::Strategies, &self.strategies),
            (Key::First, &self.first),
            (Key::Second, &self.second),
            (Key::Slices, &self.slices),
            (Key::Values, &self.values),
            (Key::Shape, &self.shape),
            (Key::Regret, self.regret.as_slice()),
            (Key::Precision, self.precision.as_slice()),
            (Key::Engine, self.engine.as_slice()),
            (Key::BatchGames, self.batch_games.as_slice()),
            (Key::CostGames, self.cost_games.as_slice()),
        ] {
            for text in texts {
                layer.set(key, text, &Origin::Flag(key))?;
            }
        }
        Ok(layer.checked()?)
    }
}
