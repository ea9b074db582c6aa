//! A plan as formats 1 to 3 have it. There, a bot's parameters end its name, its kind follows from its
//! hash and from a list of entries, and a search is a text.

use crate::schema::Malformed;
use crate::schema::kind::{
    StoredKind, StoredObjective, StoredRange, StoredSeat, StoredStage, StoredTunedStrategy,
    StoredTuning, StoredWorst,
};
use crate::schema::plan::{StoredCakes, StoredLayout, StoredList, StoredPlan, StoredSetting};
use crate::schema::player::{
    StoredBrokenBot, StoredBundleKind, StoredLanguage, StoredLimits, StoredOrigin, StoredPlayer,
    StoredPlayerKind, stored_params,
};
use crate::schema::run::StoredStopRule;
use cake_game::Values;
use cake_game::search::Measure;
use cake_proto::{Params, params};
use serde::Deserialize;
use std::collections::BTreeMap;

const FUNCTION_PREFIX: &str = "function-";

#[derive(Deserialize)]
pub struct OldPlan {
    seed: u64,
    games: u64,
    pub players: Vec<OldPlayer>,
    pairs: Vec<[usize; 2]>,
    pub settings: Vec<OldSetting>,
    regret: bool,
    pub stop: StoredStopRule,
    engine: String,
    batch_games: Option<u64>,
    cost_games: Option<u64>,
    #[serde(default)]
    skipped: Vec<StoredBrokenBot>,
    cakes_layout: Option<StoredLayout>,
    #[serde(default)]
    needs_store: bool,
    #[serde(default)]
    entries: Vec<OldEntry>,
    /// Both the keys and the values end in the player's parameters.
    #[serde(default)]
    display_names: BTreeMap<String, String>,
    search: Option<OldSearch>,
}

#[derive(Deserialize)]
pub enum OldPlayer {
    Builtin(String),
    Process {
        name: String,
        hash: String,
        deterministic: bool,
        limits: StoredLimits,
    },
    Wasm {
        name: String,
        hash: String,
        limits: StoredLimits,
        /// Only format 1 has the bytes here.
        module: Vec<u8>,
    },
}

#[derive(Deserialize)]
pub struct OldSetting {
    shape: String,
    pub cakes: OldCakes,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OldCakes {
    Generated {
        slices: usize,
        values: String,
    },
    /// Only format 1 has the cakes and their names here.
    Listed {
        file: String,
        cakes: Vec<Vec<i64>>,
        names: Vec<String>,
    },
}

#[derive(Deserialize)]
struct OldEntry {
    id: String,
    path: String,
    language: StoredLanguage,
    hash: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum OldSearch {
    Worst { chains: String, budget: u64 },
    Tuning(OldTuning),
}

#[derive(Deserialize)]
struct OldTuning {
    strategy: String,
    ranges: Vec<StoredRange>,
    by: StoredObjective,
    targets: Vec<f64>,
    games: u64,
    stages: Vec<StoredStage>,
    opponents: usize,
}

/// The keys, in the table `content`, of a plan's modules, entries and lists, each in the plan's order.
#[derive(Default, Deserialize)]
pub struct ContentKeys {
    pub modules: Vec<String>,
    #[serde(default)]
    bundles: Vec<String>,
    pub lists: Vec<OldList>,
}

#[derive(Deserialize)]
pub struct OldList {
    pub hash: String,
    pub cakes: u64,
}

impl OldPlan {
    pub fn convert(self, keys: ContentKeys) -> Result<StoredPlan, Malformed> {
        let modules = self.players.iter().filter_map(|player| match player {
            OldPlayer::Wasm { hash, .. } => Some(hash.clone()),
            _ => None,
        });
        let bundles = self.entries.iter().map(|entry| entry.hash.clone());
        let content = modules
            .zip(keys.modules)
            .chain(bundles.zip(keys.bundles))
            .collect();
        let origins = self.origins();
        let players = self.players.into_iter();
        let kind = kind(self.search, self.stop)?;
        // Such a duel took its file's cakes in their order, which no command but `--like` repeats.
        let is_duel_on_file = matches!(kind, StoredKind::Duel(_)) && !keys.lists.is_empty();
        let mut lists = keys.lists.into_iter();
        let settings = self
            .settings
            .into_iter()
            .map(|setting| setting.convert(&mut lists));
        Ok(StoredPlan {
            kind,
            seed: self.seed,
            games: self.games,
            players: players
                .map(|player| player.convert(&self.entries))
                .collect(),
            pairs: self.pairs,
            settings: settings.collect::<Result<_, _>>()?,
            regret: self.regret,
            engine: self.engine,
            batch_games: self.batch_games,
            cost_games: self.cost_games,
            content,
            origins,
            skipped: self.skipped,
            cakes_layout: self.cakes_layout.into(),
            needs_store: self.needs_store || is_duel_on_file,
        })
    }

    fn origins(&self) -> BTreeMap<String, StoredOrigin> {
        let mut origins = BTreeMap::<String, StoredOrigin>::new();
        for entry in &self.entries {
            origins.entry(entry.id.clone()).or_default().path = Some(entry.path.clone());
        }
        for (full_name, shown) in &self.display_names {
            let (name, _) = split_name(full_name);
            let shown = shown
                .strip_suffix(&full_name[name.len()..])
                .unwrap_or(shown);
            origins.entry(name).or_default().display_name = Some(shown.to_owned());
        }
        origins
    }
}

impl OldPlayer {
    fn convert(self, entries: &[OldEntry]) -> StoredPlayer {
        let without_params = |name, kind| StoredPlayer {
            name,
            params: BTreeMap::new(),
            kind,
        };
        match self {
            OldPlayer::Builtin(name) => without_params(name, StoredPlayerKind::Builtin),
            OldPlayer::Wasm {
                name, hash, limits, ..
            } => without_params(name, StoredPlayerKind::Module { hash, limits }),
            OldPlayer::Process {
                name,
                hash,
                deterministic,
                limits,
            } => {
                let (name, params) = split_name(&name);
                let entry = entries
                    .iter()
                    .find(|entry| entry.id == name && entry.hash == hash);
                let kind = match entry {
                    Some(entry) => StoredPlayerKind::Bundle {
                        hash,
                        kind: StoredBundleKind::Entry {
                            language: entry.language,
                        },
                        toolchain: None,
                        limits,
                    },
                    None if hash.starts_with(FUNCTION_PREFIX) => {
                        StoredPlayerKind::Function { hash }
                    }
                    None => StoredPlayerKind::Command {
                        hash,
                        deterministic,
                        limits,
                    },
                };
                StoredPlayer { name, params, kind }
            }
        }
    }
}

impl OldSetting {
    fn convert(
        self,
        lists: &mut impl Iterator<Item = OldList>,
    ) -> Result<StoredSetting, Malformed> {
        let cakes = match self.cakes {
            OldCakes::Generated { slices, values } => StoredCakes::Generated { slices, values },
            OldCakes::Listed { file, .. } => {
                let list = lists.next().ok_or(Malformed::MissingContent)?;
                StoredCakes::Listed(StoredList {
                    file,
                    key: list.hash,
                    count: list.cakes,
                })
            }
        };
        Ok(StoredSetting {
            rules: self.shape,
            cakes,
        })
    }
}

/// Takes the parameters off a bot's name. An ending that is not spelt as parameters are, which
/// format 1 allowed, stays a part of the name.
pub fn split_name(full_name: &str) -> (String, BTreeMap<String, f64>) {
    let (name, ending) = params::split(full_name);
    match ending.parse::<Params>() {
        Ok(params) if params.to_string() == ending => (name.to_owned(), stored_params(&params)),
        _ => (full_name.to_owned(), BTreeMap::new()),
    }
}

fn kind(search: Option<OldSearch>, stop: StoredStopRule) -> Result<StoredKind, Malformed> {
    Ok(match (search, stop) {
        (Some(OldSearch::Worst { chains, budget }), _) => {
            StoredKind::Worst(worst(&chains, budget)?)
        }
        (Some(OldSearch::Tuning(tuning)), _) => StoredKind::Tuning(tuning.convert()),
        (None, StoredStopRule::Duel(duel)) => StoredKind::Duel(duel),
        (None, StoredStopRule::Precision(points)) => StoredKind::Grid {
            precision: Some(points),
        },
        (None, StoredStopRule::AllGames) => StoredKind::Grid { precision: None },
    })
}

/// `chains` is a text such as `worst:share:first:anneal:5000:uniform:0..9`.
fn worst(chains: &str, budget: u64) -> Result<StoredWorst, Malformed> {
    let ["worst", by, seat, method, chain_cakes, values] =
        Vec::from_iter(chains.splitn(6, ':'))[..]
    else {
        return Err(Malformed::Search);
    };
    let Values::Uniform { low, high } = values.parse()? else {
        return Err(Malformed::Search);
    };
    let seat = match seat {
        "first" => StoredSeat::First,
        "second" => StoredSeat::Second,
        _ => return Err(Malformed::Search),
    };
    Ok(StoredWorst {
        range: [low, high],
        seat,
        by: by.parse::<Measure>()?.into(),
        enumerates: method == "enumerate",
        chain_cakes: chain_cakes.parse().map_err(|_| Malformed::Search)?,
        budget,
    })
}

impl OldTuning {
    fn convert(self) -> StoredTuning {
        // Only a bot's ranges have names.
        let strategy = if self.ranges.iter().any(|range| range.name.is_some()) {
            let (name, fixed) = split_name(&self.strategy);
            StoredTunedStrategy::Bot { name, fixed }
        } else {
            StoredTunedStrategy::Builtin(self.strategy)
        };
        StoredTuning {
            strategy,
            ranges: self.ranges,
            by: self.by,
            targets: self.targets,
            games: self.games,
            stages: self.stages,
            opponents: self.opponents,
            seat: None,
            repeats_cakes: false,
        }
    }
}
