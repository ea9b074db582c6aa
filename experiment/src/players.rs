//! Turns the names that users type into players, and tries each bot before anything depends on it.

use cake_game::wording::{excerpt, nearest};
use cake_game::{Spec, registry};
use cake_proto::Player;
use cake_runner::bots::{self, BotError, BotRegistry, Contestant, RegistryError};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Stands for every bot of the bots file.
pub const ALL_BOTS: &str = "@bots";
/// Starting is mostly waiting, but each bot takes its memory meanwhile.
const STARTED_AT_ONCE: usize = 32;

/// Why a name gives no player.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlayerError {
    #[error(transparent)]
    BotsFile(#[from] RegistryError),
    /// A built-in strategy with a wrong parameter, or a slip in a bot's name.
    #[error("{message}")]
    Misspelt { name: String, message: String },
    /// Neither a built-in strategy nor a bot of `bots_file`.
    #[error("{message}{}", bots_file.as_ref().map(|file| format!(" ({} has no such bot)", file.display())).unwrap_or_default())]
    Unknown {
        name: String,
        message: String,
        bots_file: Option<PathBuf>,
    },
    #[error("'{0}' is a built-in strategy, not a bot")]
    NotABot(String),
    #[error("{ALL_BOTS} needs a bots file")]
    NoBotsFile,
    #[error("{ALL_BOTS} is empty: {} declares no bot", .0.display())]
    NoBots(PathBuf),
    #[error("{ALL_BOTS} stands for {0} bots, and one player is needed here")]
    SeveralBots(usize),
    #[error("{}", lines(.0))]
    Broken(Vec<BrokenBot>),
    /// Bots of a stored run that are not here as they were when it began.
    #[error("{}", lines(.0))]
    Changed(Vec<BotError>),
    #[error(transparent)]
    Bot(#[from] BotError),
}

type Result<T, E = PlayerError> = std::result::Result<T, E>;

fn lines(errors: &[impl ToString]) -> String {
    let lines: Vec<String> = errors.iter().map(ToString::to_string).collect();
    lines.join("\n")
}

impl PlayerError {
    /// The name that is at fault, as it was typed.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Misspelt { name, .. } | Self::Unknown { name, .. } | Self::NotABot(name) => {
                Some(name)
            }
            Self::NoBotsFile | Self::NoBots(_) | Self::SeveralBots(_) => Some(ALL_BOTS),
            Self::Broken(bots) => bots.first().map(|bot| bot.name.as_str()),
            Self::BotsFile(_) | Self::Changed(_) | Self::Bot(_) => None,
        }
    }
}

/// A bot that cannot start.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("bot `{name}` cannot start: {cause}")]
pub struct BrokenBot {
    pub name: String,
    pub cause: String,
}

/// Knows the built-in strategies, and the bots of one bots file. By default it opens no file that a
/// name points to, so names may come from anyone.
#[derive(Default)]
pub struct PlayerResolver {
    registry: Arc<BotRegistry>,
    skips_broken: bool,
    opens_paths: bool,
    /// By the name as typed: the bot, or why it cannot start.
    tried: BTreeMap<String, Result<Player, String>>,
}

impl PlayerResolver {
    pub fn with_bots_file(file: impl AsRef<Path>) -> Result<Self> {
        Ok(PlayerResolver {
            registry: Arc::new(BotRegistry::open(file)?),
            ..Self::default()
        })
    }

    /// Whether [`Self::players`] leaves out the bots that cannot start.
    pub fn skip_broken(self, skips_broken: bool) -> Self {
        PlayerResolver {
            skips_broken,
            ..self
        }
    }

    /// Whether a name that ends in `.wasm` is the path of a module to read.
    pub fn open_paths(self, opens_paths: bool) -> Self {
        PlayerResolver {
            opens_paths,
            ..self
        }
    }

    /// In the order given.
    pub fn players(&mut self, names: &[String]) -> Result<Vec<Player>> {
        self.resolve(names, self.skips_broken)
    }

    pub fn player(&mut self, name: &str) -> Result<Player> {
        let players = self.resolve(&[name.to_owned()], false)?;
        let count = players.len();
        let [player] = players
            .try_into()
            .map_err(|_| PlayerError::SeveralBots(count))?;
        Ok(player)
    }

    /// Of the bots asked for so far, those that cannot start, by name.
    pub fn broken(&self) -> Vec<BrokenBot> {
        let broken = |(name, outcome): (&String, &Result<Player, String>)| {
            Some(BrokenBot {
                name: name.clone(),
                cause: outcome.as_ref().err()?.clone(),
            })
        };
        self.tried.iter().filter_map(broken).collect()
    }

    /// The bots file, if none of the players asked for so far came from it.
    pub fn unused_file(&self) -> Option<&Path> {
        let is_used = self
            .bot_names()
            .iter()
            .any(|name| self.tried.contains_key(name));
        self.file().filter(|_| !is_used)
    }

    fn resolve(&mut self, names: &[String], skip_broken: bool) -> Result<Vec<Player>> {
        let names = self.expand(names)?;
        let distinct: BTreeSet<&String> = names.iter().collect();
        let mut untried = Vec::new();
        for &name in &distinct {
            if name.parse::<Spec>().is_err() && !self.tried.contains_key(name) {
                untried.push((name.clone(), self.find_bot(name)?));
            }
        }
        self.try_starts(&mut untried);
        self.tried.extend(untried);
        let mut broken = self.broken();
        broken.retain(|bot| distinct.contains(&bot.name));
        if !broken.is_empty() && !skip_broken {
            return Err(PlayerError::Broken(broken));
        }
        let player = |name: &String| match self.tried.get(name) {
            Some(bot) => bot.as_ref().ok().cloned(),
            None => Some(Player::Builtin(name.parse::<Spec>().ok()?.to_string())),
        };
        Ok(names.iter().filter_map(player).collect())
    }

    fn expand(&self, names: &[String]) -> Result<Vec<String>> {
        let mut expanded = Vec::new();
        for name in names.iter().map(|name| name.trim()) {
            match (name, self.file()) {
                (ALL_BOTS, None) => return Err(PlayerError::NoBotsFile),
                (ALL_BOTS, Some(file)) if self.bot_names().is_empty() => {
                    return Err(PlayerError::NoBots(file.to_owned()));
                }
                (ALL_BOTS, _) => expanded.extend(self.bot_names()),
                _ => expanded.push(name.to_owned()),
            }
        }
        Ok(expanded)
    }

    /// A bot, not yet started.
    pub fn find_bot(&self, name: &str) -> Result<FoundBot> {
        match self.registry.player(name) {
            Some(bot) => Ok(bot),
            None if self.opens_paths && name.to_lowercase().ends_with(".wasm") => {
                Ok(bots::wasm_player(name, Path::new(name)))
            }
            None => Err(self.unknown(name)),
        }
    }

    fn unknown(&self, typed: &str) -> PlayerError {
        let name = typed.to_owned();
        let Err(message) = typed.parse::<Spec>().map_err(|error| error.to_string()) else {
            return PlayerError::NotABot(name);
        };
        let families = || registry().iter().map(|family| family.name);
        let family = typed.split(':').next().unwrap_or_default().trim();
        if families().any(|known| known.eq_ignore_ascii_case(family)) {
            return PlayerError::Misspelt { name, message };
        }
        let mut bots = self.bot_names();
        bots.extend(self.file().map(|_| ALL_BOTS.to_owned()));
        let known = bots
            .iter()
            .map(String::as_str)
            .chain(families().map(|name| name as &str));
        match nearest(typed, known).filter(|meant| bots.iter().any(|bot| bot == meant)) {
            Some(bot) => PlayerError::Misspelt {
                message: format!(
                    "unknown strategy '{}'; did you mean '{bot}'?",
                    excerpt(typed)
                ),
                name,
            },
            None => PlayerError::Unknown {
                name,
                message,
                bots_file: self.file().map(Path::to_owned),
            },
        }
    }

    /// Replaces each bot that does not start with the cause.
    fn try_starts(&self, bots: &mut [(String, FoundBot)]) {
        for group in bots.chunks_mut(STARTED_AT_ONCE) {
            std::thread::scope(|scope| {
                for (_, found) in group {
                    scope.spawn(move || {
                        let started = found
                            .as_ref()
                            .map(|bot| bots::try_start(bot, &self.registry));
                        if let Ok(Err(cause)) = started {
                            *found = Err(cause);
                        }
                    });
                }
            });
        }
    }

    /// Of the bots that the file declares, sorted.
    pub fn bot_names(&self) -> Vec<String> {
        self.registry.names()
    }

    pub fn registry(&self) -> Arc<BotRegistry> {
        self.registry.clone()
    }

    /// The bots file, as an absolute path.
    pub fn file(&self) -> Option<&Path> {
        self.registry.file()
    }

    /// Checks that each process bot of a stored run is here in the version that the run began with.
    pub fn check_unchanged(&self, players: &[Player]) -> Result<()> {
        let verify = |player| self.registry.verify(player).err();
        let changed: Vec<BotError> = players.iter().filter_map(verify).collect();
        if changed.is_empty() {
            Ok(())
        } else {
            Err(PlayerError::Changed(changed))
        }
    }

    pub fn contestant(&self, player: &Player, run_seed: u64) -> Result<Box<dyn Contestant>> {
        Ok(bots::contestant(player, &self.registry, run_seed)?)
    }
}

/// A bot, or why its files cannot be read.
pub type FoundBot = Result<Player, String>;
