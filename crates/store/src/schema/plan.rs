//! The stored form of a plan. It names its bots' files and its lists of cakes by their hashes.

use super::Malformed;
use super::kind::StoredKind;
use super::player::{StoredBrokenBot, StoredOrigin, StoredPlayer};
use cake_plan::input::{Columns, Encoding, Layout, ReadOptions, Rows};
use cake_plan::plan::{CakeList, CakeSource, Plan, Setting};
use cake_proto::Player;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The JSON of the table `run_plan`. Rules, distributions and engines have the names that users type.
#[derive(Serialize, Deserialize)]
pub struct StoredPlan {
    pub kind: StoredKind,
    pub seed: u64,
    pub games: u64,
    pub players: Vec<StoredPlayer>,
    pub pairs: Vec<[usize; 2]>,
    pub settings: Vec<StoredSetting>,
    pub regret: bool,
    pub engine: String,
    pub batch_games: Option<u64>,
    pub cost_games: Option<u64>,
    /// For the hash of each bundle and module, the key of its bytes in the table `content`.
    pub content: BTreeMap<String, String>,
    pub origins: BTreeMap<String, StoredOrigin>,
    pub skipped: Vec<StoredBrokenBot>,
    #[serde(flatten)]
    pub cakes_layout: StoredReadOptions,
    pub needs_store: bool,
}

#[derive(Serialize, Deserialize)]
pub struct StoredSetting {
    /// The formats before 4 had only the shape, which is how standard rules are spelt.
    #[serde(rename = "shape")]
    pub rules: String,
    pub cakes: StoredCakes,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredCakes {
    Generated { slices: usize, values: String },
    Listed(StoredList),
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredList {
    pub file: String,
    /// The key, in the table `content`, of a [`ListContent`] as JSON.
    pub key: String,
    pub count: u64,
}

/// The cakes of a list, and their names.
pub type ListContent = (Vec<Vec<i64>>, Vec<String>);

stored_enum!(StoredLayout for Layout { Rows = "rows", Counted = "counted", Columns = "columns", Long = "long" });

/// How the file of cakes was read. Only the command that repeats the run needs this.
#[derive(Default, Serialize, Deserialize)]
pub struct StoredReadOptions {
    cakes_layout: Option<StoredLayout>,
    cakes_columns: Option<Columns>,
    cakes_rows: Option<Rows>,
    cakes_encoding: Option<Encoding>,
}

/// The formats before 4 had only the layout.
impl From<Option<StoredLayout>> for StoredReadOptions {
    fn from(cakes_layout: Option<StoredLayout>) -> Self {
        StoredReadOptions {
            cakes_layout,
            ..StoredReadOptions::default()
        }
    }
}

impl From<ReadOptions> for StoredReadOptions {
    fn from(options: ReadOptions) -> Self {
        StoredReadOptions {
            cakes_layout: options.layout.map(Into::into),
            cakes_columns: options.columns,
            cakes_rows: options.rows,
            cakes_encoding: options.encoding,
        }
    }
}

impl From<StoredReadOptions> for ReadOptions {
    fn from(stored: StoredReadOptions) -> Self {
        ReadOptions {
            layout: stored.cakes_layout.map(Into::into),
            columns: stored.cakes_columns,
            rows: stored.cakes_rows,
            encoding: stored.cakes_encoding,
        }
    }
}

impl StoredPlan {
    /// The caller has saved the plan's content, and passes the settings and keys that name it.
    pub fn of(
        plan: &Plan,
        settings: Vec<StoredSetting>,
        content: BTreeMap<String, String>,
    ) -> Self {
        let origins = plan.origins.clone().into_iter();
        StoredPlan {
            kind: plan.kind.clone().into(),
            seed: plan.seed,
            games: plan.games,
            players: plan.players.iter().map(Into::into).collect(),
            pairs: plan.pairs.clone(),
            settings,
            regret: plan.regret,
            engine: plan.engine.to_string(),
            batch_games: plan.batch_games,
            cost_games: plan.cost_games,
            content,
            origins: origins
                .map(|(name, origin)| (name, origin.into()))
                .collect(),
            skipped: plan.skipped.iter().cloned().map(Into::into).collect(),
            cakes_layout: plan.read_options.into(),
            needs_store: plan.needs_store,
        }
    }

    /// Gives the plan without its bots' files, and with empty lists of cakes.
    pub fn into_outline(self) -> Result<Plan, Malformed> {
        if self
            .pairs
            .iter()
            .flatten()
            .any(|&player| player >= self.players.len())
        {
            return Err(Malformed::MissingPlayer);
        }
        let settings = self.settings.into_iter().map(StoredSetting::into_outline);
        let settings: Vec<Setting> = settings.collect::<Result<_, _>>()?;
        let players = self.players.into_iter().map(Player::try_from);
        let origins = self.origins.into_iter();
        Ok(Plan {
            kind: self.kind.into_kind(&settings)?,
            seed: self.seed,
            games: self.games,
            players: players.collect::<Result<_, _>>()?,
            pairs: self.pairs,
            settings,
            regret: self.regret,
            engine: self.engine.parse()?,
            batch_games: self.batch_games,
            cost_games: self.cost_games,
            content: BTreeMap::new(),
            origins: origins
                .map(|(name, origin)| (name, origin.into()))
                .collect(),
            skipped: self.skipped.into_iter().map(Into::into).collect(),
            read_options: self.cakes_layout.into(),
            needs_store: self.needs_store,
        })
    }
}

impl StoredSetting {
    pub fn list(&self) -> Option<&StoredList> {
        match &self.cakes {
            StoredCakes::Generated { .. } => None,
            StoredCakes::Listed(list) => Some(list),
        }
    }

    fn into_outline(self) -> Result<Setting, Malformed> {
        let cakes = match self.cakes {
            StoredCakes::Generated { slices, values } => CakeSource::Generated {
                slices,
                values: values.parse()?,
            },
            StoredCakes::Listed(list) => CakeSource::Listed(Arc::new(CakeList {
                file: list.file,
                ..CakeList::default()
            })),
        };
        Ok(Setting {
            rules: self.rules.parse()?,
            cakes,
        })
    }
}
