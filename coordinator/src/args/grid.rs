//! The flags that say what to play.

use super::cakes::{self, LAYOUT_HELP, is_stdin};
use crate::failure::{Failure, Result};
use cake_experiment::grid::{Grid, GridError, GridFile};
use cake_experiment::input::{InputError, Limits};
use cake_experiment::plan::{Duel, Plan};
use cake_experiment::players::{ALL_BOTS, PlayerResolver};
use serde::Deserialize;
use serde_json::json;
use std::path::{Path, PathBuf};

const WHAT: &str = "What to play";
const HOW: &str = "How to play it";
pub const NOT_OF_A_DUEL: [&str; 4] = ["strategies", "first", "second", "precision"];

/// Values stay text here, so that a flag and its key in a grid file are read by the same code.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct GridArgs {
    /// A TOML file of the settings below, which flags override [default: paper]
    #[arg(long, value_name = "paper|FILE", help_heading = WHAT)]
    pub(crate) grid: Option<PathBuf>,

    /// Games for each pair on each kind of cake, such as 500 or 1e6; in a duel or with --precision, the cap
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = WHAT)]
    pub(crate) games: Option<String>,

    /// The same seed gives the same cakes and the same games [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = WHAT)]
    pub(crate) seed: Option<String>,

    /// Play every ordered pair of these: bots, their paths, or what `coordinator strategies` lists
    #[arg(long, value_name = "A,B", help_heading = WHAT)]
    pub(crate) strategies: Vec<String>,

    /// The strategies that move first
    #[arg(long, value_name = "A,B", help_heading = WHAT)]
    first: Vec<String>,

    /// The strategies that move second
    #[arg(long, value_name = "A,B", help_heading = WHAT)]
    second: Vec<String>,

    /// Sizes of cake: 32, a list as 31,32, a range as 8..16, or one in steps as 8..64:8
    #[arg(long, value_name = "N,M", allow_negative_numbers = true, help_heading = WHAT)]
    pub(crate) slices: Vec<String>,

    /// uniform:LOW..HIGH, normal:MEAN:SD, exponential:MEAN or permutation; repeat it to sweep
    #[arg(long, value_name = "DIST", help_heading = WHAT)]
    pub(crate) values: Vec<String>,

    /// ring (the first player opens anywhere), row (only at an end), or ring,row
    #[arg(long, value_name = "SHAPE", help_heading = WHAT)]
    pub(crate) shape: Vec<String>,

    /// Your own cakes, one a row, as CSV, text or JSON (- for stdin); each pair plays each once
    #[arg(long, value_name = "FILE", help_heading = WHAT)]
    pub(crate) cakes: Option<PathBuf>,

    #[arg(long, value_name = "LAYOUT", help = LAYOUT_HELP, help_heading = WHAT)]
    pub(crate) layout: Option<String>,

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
    /// The flags over the grid file, or over `earlier`. Every limit is checked here, but not
    /// whether this CPU has the engine.
    pub fn resolve(&self, earlier: Option<Grid>, resolver: &mut PlayerResolver) -> Result<Plan> {
        let class = self.class(resolver);
        self.resolve_by(earlier, |grid| grid.clone().over(class)?.resolve(resolver))
    }

    /// With a folder of hand-ins, they take the seats that nobody else is named for.
    pub fn class(&self, resolver: &PlayerResolver) -> Grid {
        let is_class = resolver.folder().is_some() && self.grid != Some("paper".into());
        Grid::default().strategies(is_class.then_some(ALL_BOTS))
    }

    /// `names` play each cake from both seats, whichever strategies a grid file names.
    pub fn resolve_duel(
        &self,
        earlier: Option<Grid>,
        names: [&str; 2],
        test: Duel,
        resolver: &mut PlayerResolver,
    ) -> Result<Plan> {
        self.check_for_duel()?;
        self.resolve_by(earlier, |grid| grid.resolve_duel(names, test, resolver))
    }

    pub fn check_for_duel(&self) -> Result<()> {
        match NOT_OF_A_DUEL.into_iter().find(|key| self.gives(key)) {
            Some(key) => Err(Failure::at_flag(
                key,
                "a duel plays its own two strategies until its test decides; leave this out, or use `submit`",
            )),
            None => Ok(()),
        }
    }

    pub fn names_players(&self) -> bool {
        self.gives("first") || self.gives("second")
    }

    pub fn resolve_by(
        &self,
        earlier: Option<Grid>,
        resolve: impl FnOnce(&Grid) -> Result<Plan, GridError>,
    ) -> Result<Plan> {
        let (mut grid, file) = self.compose(earlier)?;
        let mut is_piped = false;
        if let Some((path, layout)) = grid.unread_cakes() {
            is_piped = is_stdin(path) || !path.is_file();
            let list = cakes::read(path, layout, Limits::RUN)?;
            grid = grid.cakes(list);
        }
        let mut plan = resolve(&grid).map_err(|error| {
            match error.key().and_then(|key| self.file_behind(key)) {
                Some(path) => Failure::in_grid_file(path, file.line_of(&error), error),
                None => error.into(),
            }
        })?;
        plan.needs_store |= is_piped;
        Ok(plan)
    }

    /// The flags over the grid file, or over `earlier`; and that file. No file of cakes is read.
    pub fn compose(&self, earlier: Option<Grid>) -> Result<(Grid, GridFile)> {
        let (flags, path) = (self.flags()?, self.file());
        let file = path.map(read_file).transpose()?.unwrap_or_default();
        let mut base = earlier.unwrap_or_else(|| file.grid().clone());
        if let (Some((cakes, _)), Some(folder)) = (base.unread_cakes(), path.and_then(Path::parent))
            && !is_stdin(cakes)
        {
            let cakes = folder.join(cakes);
            base = base.cakes_file(cakes);
        }
        // Alone first, so that a contradiction within the flags is not blamed on the file.
        let flags = flags.over(Grid::default())?;
        let in_the_file = |error| {
            Failure::in_grid_file(path.unwrap_or(Path::new("")), file.line_of(&error), error)
        };
        Ok((flags.over(base).map_err(in_the_file)?, file))
    }

    fn file(&self) -> Option<&Path> {
        self.grid.as_deref().filter(|path| *path != "paper")
    }

    /// The grid file, unless the flags decide this key.
    pub fn file_behind(&self, key: &str) -> Option<&Path> {
        self.file().filter(|_| !self.gives(key))
    }

    fn texts(&self) -> [(&'static str, &[String]); 14] {
        [
            ("games", self.games.as_slice()),
            ("seed", self.seed.as_slice()),
            ("strategies", &self.strategies),
            ("first", &self.first),
            ("second", &self.second),
            ("slices", &self.slices),
            ("values", &self.values),
            ("shape", &self.shape),
            ("layout", self.layout.as_slice()),
            ("regret", self.regret.as_slice()),
            ("precision", self.precision.as_slice()),
            ("engine", self.engine.as_slice()),
            ("batch-games", self.batch_games.as_slice()),
            ("cost-games", self.cost_games.as_slice()),
        ]
    }

    /// Whether the flags decide this key of the grid.
    pub fn gives(&self, key: &str) -> bool {
        let is_given = |(name, texts): (&str, &[String])| name == key && !texts.is_empty();
        match key {
            "first" | "second" if !self.strategies.is_empty() => true,
            "cakes" => self.cakes.is_some(),
            _ => self.texts().into_iter().any(is_given),
        }
    }

    fn flags(&self) -> Result<Grid> {
        let (mut keys, mut grid) = (json!({}), Grid::default());
        // One flag more each time, so that an error is that flag's.
        for (key, texts) in self.texts() {
            if !texts.is_empty() {
                keys[key] = json!(texts);
                grid = Grid::deserialize(&keys).map_err(|error| Failure::at_flag(key, error))?;
            }
        }
        let grid = (grid.strategies(players(&self.strategies)))
            .first(players(&self.first))
            .second(players(&self.second));
        Ok(self.cakes.iter().fold(grid, Grid::cakes_file))
    }
}

/// Commas part names, except in the path of a hand-in such as `Lovelace, Ada.zip`.
pub fn players(texts: &[String]) -> impl Iterator<Item = &str> {
    let names = texts.iter().flat_map(|text| {
        let is_path = Path::new(text).exists();
        text.split(move |c| c == ',' && !is_path).map(str::trim)
    });
    names.filter(|name| !name.is_empty())
}

fn read_file(path: &Path) -> Result<GridFile> {
    if !is_stdin(path) && path.extension().is_none() && !path.exists() {
        let name = cake_game::wording::quoted(&path.to_string_lossy());
        return Err(Failure::bad_input(format!(
            "--grid: {name} is neither a file nor the built-in grid, `paper`"
        )));
    }
    let source = cakes::open(path).map_err(|error| GridError::Unreadable(InputError::from(error)));
    (source.and_then(GridFile::read)).map_err(|error| Failure::in_grid_file(path, None, error))
}
