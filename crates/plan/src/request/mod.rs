//! A [`RunRequest`] says what a user wants played. The command line, the pages, the API and Python
//! each build one, and [`RunRequest::resolve`] turns it into a plan.

mod hand_ins;
mod json;
mod resolve;
#[cfg(feature = "openapi")]
mod schema;
#[cfg(test)]
mod tests;

pub use crate::grid::{DuelOptions, TuningOptions, WorstOptions};
pub use resolve::{ChangedBot, EarlierPlan, Resolved};

use crate::grid::{Grid, GridError, GridFile, GridKey};

/// The keys that a request for a duel may not have.
pub const UNUSED_IN_DUEL: &[&str] = &["strategies", "first", "second", "precision", "reuse"];
/// The keys that a request for the worst cakes may not have.
pub const UNUSED_IN_WORST: &[&str] = &[
    "games",
    "strategies",
    "first",
    "second",
    "cakes",
    "layout",
    "columns",
    "rows",
    "encoding",
    "regret",
    "precision",
    "cost-games",
    "like",
    "reuse",
];
/// The keys that a request for a tuning may not have.
pub const UNUSED_IN_TUNING: &[&str] = &[
    "strategies",
    "first",
    "second",
    "regret",
    "precision",
    "cost-games",
    "like",
    "reuse",
];

type Result<T, E = GridError> = std::result::Result<T, E>;

/// A request for a run of any kind. The default is the paper's grid.
///
/// Its JSON is the body of `POST /api/v1/runs`: the keys of a grid file, `label`, `like`, `reuse`,
/// `skip-broken`, `share`, and at most one of `duel`, `worst` and `tune`.
///
/// ```
/// use cake_plan::{players::PlayerResolver, request::RunRequest};
///
/// let json = r#"{"duel": {"a": "minimax", "b": "greedy"}, "slices": 31}"#;
/// let request: RunRequest = serde_json::from_str(json)?;
/// let plan = request.resolve(None, &mut PlayerResolver::default())?.plan;
/// assert_eq!(plan.subject(), "duel minimax greedy");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunRequest {
    pub kind: RunKind,
    pub grid: Grid,
    /// A name for the run, which lists and reports show.
    pub label: Option<String>,
    /// An earlier run whose seed, grid, cakes and bots stand for what is not given.
    pub like: Option<String>,
    /// An earlier run whose games are taken over.
    pub reuse: Option<String>,
    /// Whether to go on without the bots that cannot start.
    pub skip_broken: bool,
    /// Whether every member of a service may see the run. Without it, the run is shared only if a
    /// service plays it and it has no bots and no cakes of its own.
    pub share: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum RunKind {
    /// Every pair of the grid plays on every kind of cake.
    #[default]
    Grid,
    /// Two players play until a test says which is stronger.
    Duel(DuelOptions),
    /// A search finds the cakes on which a player does worst.
    Worst(WorstOptions),
    /// A search finds a player's best parameters.
    Tuning(TuningOptions),
}

impl RunKind {
    /// The keys that a request of this kind may not have.
    pub fn unused_keys(&self) -> &'static [&'static str] {
        match self {
            RunKind::Grid => &[],
            RunKind::Duel(_) => UNUSED_IN_DUEL,
            RunKind::Worst(_) => UNUSED_IN_WORST,
            RunKind::Tuning(_) => UNUSED_IN_TUNING,
        }
    }
}

impl From<Grid> for RunRequest {
    fn from(grid: Grid) -> Self {
        RunRequest {
            grid,
            ..RunRequest::default()
        }
    }
}

impl RunRequest {
    /// Refuses keys that this kind of run does not have, and keys that exclude each other.
    pub fn check(&self) -> Result<()> {
        if let Some(&key) = self.kind.unused_keys().iter().find(|key| self.sets(key)) {
            let message = match (&self.kind, key) {
                (RunKind::Duel(_), "reuse") => {
                    "a duel plays its cakes from both seats at once, so it cannot reuse games"
                }
                (RunKind::Duel(_), _) => {
                    "a duel plays its own two strategies until its test decides; leave this out, or submit a grid"
                }
                _ => "a search chooses its own games; leave this out",
            };
            return Err(GridError::conflict(key, message));
        }
        self.grid.check_conflicts()
    }

    /// Takes the keys that this request does not set from a grid file. One file may serve every kind
    /// of run, so the keys that this kind does not have are passed over.
    pub fn over_file(mut self, file: &GridFile) -> Result<Self> {
        self.check()?;
        let mut base = file.grid().clone();
        for key in self.kind.unused_keys() {
            match key.parse() {
                // To play other cakes than the file's would be a guess, so resolving refuses them.
                Ok(GridKey::Cakes) | Err(_) => {}
                Ok(key) => base.unset(key),
            }
        }
        self.grid = self.grid.over(base)?;
        Ok(self)
    }

    /// Whether the request names any player itself, and so does not inherit them all.
    fn names_players(&self) -> bool {
        match &self.kind {
            RunKind::Grid => self.grid.sets("first") || self.grid.sets("second"),
            RunKind::Duel(duel) => duel.names().is_some(),
            RunKind::Worst(_) | RunKind::Tuning(_) => true,
        }
    }

    fn sets(&self, key: &str) -> bool {
        match key {
            "like" => self.like.is_some(),
            "reuse" => self.reuse.is_some(),
            _ => self.grid.sets(key),
        }
    }
}
