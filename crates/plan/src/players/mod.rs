//! Turns the names that users type into players, and tries each bot before anything depends on it.

mod error;
mod functions;
mod given;
mod hand_ins;
mod parameters;
mod starts;
mod stored;
mod unknown;

pub use error::{BrokenBot, PlayerError};
pub use functions::NamedFunction;
pub use given::GivenBot;
pub use parameters::renamed;
pub(crate) use stored::StoredBot;

use crate::plan::{Entry, Plan};
use cake_game::Spec;
use cake_proto::Player;
use cake_runner::bots::entry::{Bundle, HandIn};
use cake_runner::bots::{self, BotRegistry, Contestant, Trust, params, sandbox};
use hand_ins::{HandIns, is_source_or_zip};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

/// Stands for every bot of the bots file, or of the folder of hand-ins.
pub const ALL_BOTS: &str = "@bots";

type Result<T, E = PlayerError> = std::result::Result<T, E>;

/// A bot, or why it cannot play.
pub type FoundBot = Result<Player, String>;

#[derive(Clone, Debug)]
pub struct NamedBot {
    /// The player's name; of a hand-in, its id.
    pub name: String,
    /// Of a hand-in.
    pub display_name: Option<String>,
    pub bot: FoundBot,
    pub entry: Option<Entry>,
}

/// Knows the built-in strategies, and the bots of one bots file or one folder of hand-ins. By default
/// it opens no file that a name points to, so names may come from anyone.
#[derive(Default)]
pub struct PlayerResolver {
    registry: Arc<BotRegistry>,
    hand_ins: HandIns,
    skips_broken: bool,
    opens_paths: bool,
    trust: Trust,
    /// The bots asked for so far, by name.
    found: BTreeMap<String, NamedBot>,
    tried: BTreeSet<String>,
}

impl PlayerResolver {
    pub fn with_bots_file(file: impl AsRef<Path>) -> Result<Self> {
        Ok(PlayerResolver {
            registry: Arc::new(BotRegistry::open(file)?),
            ..Self::default()
        })
    }

    /// Each thing in the folder is a bot, and is read when it is first asked for.
    pub fn with_hand_ins(folder: impl AsRef<Path>) -> Result<Self> {
        Ok(PlayerResolver {
            hand_ins: HandIns::in_folder(folder.as_ref())?,
            ..Self::default()
        })
    }

    /// With a bots file or a folder of hand-ins, whichever it is.
    pub fn with_bots(path: impl AsRef<Path>) -> Result<Self> {
        match path.as_ref() {
            folder if folder.is_dir() => Self::with_hand_ins(folder),
            file if is_source_or_zip(&file.to_string_lossy()) => {
                Err(PlayerError::HandInForBots(file.to_owned()))
            }
            file => Self::with_bots_file(file),
        }
    }

    /// Whether [`Self::players`] leaves out the bots that cannot start.
    pub fn skip_broken(self, skips_broken: bool) -> Self {
        PlayerResolver {
            skips_broken,
            ..self
        }
    }

    /// Whether a name that is no other player's may be the path of an entry or a module.
    pub fn open_paths(self, opens_paths: bool) -> Self {
        PlayerResolver {
            opens_paths,
            ..self
        }
    }

    /// Whether this process runs entries even where the sandbox cannot be enforced. No worker learns
    /// of it, and no plan records it. It is not for bots that arrive over a network.
    pub fn trust_bots(self, trusts: bool) -> Self {
        let trust = match trusts {
            true => Trust::Trusted,
            false => Trust::SandboxOnly,
        };
        PlayerResolver { trust, ..self }
    }

    /// In the order given.
    pub fn players(&mut self, names: &[String]) -> Result<Vec<Player>> {
        Ok(self.each(names)?.concat())
    }

    pub fn player(&mut self, name: &str) -> Result<Player> {
        let [player] = self.one_each([name])?;
        Ok(player)
    }

    /// The players that each name stands for.
    pub fn each(&mut self, names: &[String]) -> Result<Vec<Vec<Player>>> {
        self.resolve(names, self.skips_broken)
    }

    /// Exactly one player for each name.
    pub fn one_each<const N: usize>(&mut self, names: [&str; N]) -> Result<[Player; N]> {
        let groups = self.resolve(&names.map(str::to_owned), false)?;
        let several = groups.iter().map(Vec::len).max().unwrap_or(0);
        (groups.concat().try_into()).map_err(|_| PlayerError::SeveralBots(several))
    }

    /// The bots that these names stand for, each once and in order. None is built or started.
    pub fn find_bots(&mut self, names: &[String]) -> Result<Vec<NamedBot>> {
        let (mut seen, mut bots) = (BTreeSet::new(), Vec::new());
        for name in self.expand(names)?.concat() {
            if seen.insert(name.clone()) {
                bots.push(self.find(&name)?.clone());
            }
        }
        Ok(bots)
    }

    /// Of the bots asked for so far, those that cannot start, by name.
    pub fn broken(&self) -> Vec<BrokenBot> {
        let broken = |found: &NamedBot| {
            Some(BrokenBot {
                cause: found.bot.as_ref().err()?.clone(),
                name: found.name.clone(),
                display_name: found.display_name.clone(),
            })
        };
        self.found.values().filter_map(broken).collect()
    }

    /// The bots file or the folder, if none of the players asked for so far came from it.
    pub fn unused_file(&self) -> Option<&Path> {
        let is_used = (self.bot_names().iter()).any(|name| self.found.contains_key(name));
        self.file().filter(|_| !is_used)
    }

    fn resolve(&mut self, names: &[String], skip_broken: bool) -> Result<Vec<Vec<Player>>> {
        let groups = self.expand(names)?;
        let is_bot = |name: &&String| name.parse::<Spec>().is_err();
        let bots: BTreeSet<&String> = groups.iter().flatten().filter(is_bot).collect();
        for name in &bots {
            self.find(name)?;
        }
        let untried: Vec<&Player> = (bots.iter())
            .filter(|name| self.tried.insert(name.to_string()))
            .filter_map(|name| self.found[*name].bot.as_ref().ok())
            .collect();
        for (name, cause) in starts::failures(&untried, &self.registry) {
            self.found
                .entry(name)
                .and_modify(|found| found.bot = Err(cause));
        }
        let mut broken = self.broken();
        broken.retain(|bot| bots.contains(&bot.name));
        if !broken.is_empty() && !skip_broken {
            return Err(PlayerError::Broken(broken));
        }
        let player = |name: &String| match self.found.get(name) {
            Some(found) => found.bot.as_ref().ok().cloned(),
            None => Some(Player::Builtin(name.parse::<Spec>().ok()?.to_string())),
        };
        let players = |group: &Vec<String>| group.iter().filter_map(player).collect();
        Ok(groups.iter().map(players).collect())
    }

    /// For each name, the names of the players that it stands for.
    fn expand(&mut self, names: &[String]) -> Result<Vec<Vec<String>>> {
        let split = names.iter().map(|name| self.split_params(name.trim()));
        let (names, endings): (Vec<&str>, Vec<String>) = split.collect::<Result<_>>()?;
        let with_ending = |(group, ending): (Vec<String>, String)| {
            Vec::from_iter(group.into_iter().map(|name| name + &ending))
        };
        let groups = self.expand_bare(&names)?.into_iter();
        Ok(groups.zip(endings).map(with_ending).collect())
    }

    fn expand_bare(&mut self, names: &[&str]) -> Result<Vec<Vec<String>>> {
        let bots = self.bot_names();
        let is_taken = |name: &str| {
            self.found.contains_key(name) || bots.binary_search_by(|bot| (**bot).cmp(name)).is_ok()
        };
        let paths: Vec<Option<&Path>> = (names.iter())
            .map(|name| self.as_path(name).filter(|_| !is_taken(name)))
            .collect();
        let typed: Vec<&Path> = paths.iter().flatten().copied().collect();
        self.hand_ins.add_paths(&typed, is_taken);
        let expand = |(&name, path): (&&str, &Option<&Path>)| match (name, self.file()) {
            (ALL_BOTS, None) => Err(PlayerError::NoBotsFile),
            (ALL_BOTS, Some(file)) if bots.is_empty() => Err(PlayerError::NoBots(file.to_owned())),
            (ALL_BOTS, _) => Ok(bots.clone()),
            _ if is_taken(name) || name.parse::<Spec>().is_ok() => Ok(vec![name.to_owned()]),
            _ => {
                let id = path.and_then(|path| self.hand_ins.id_at(path));
                let id = id.or_else(|| self.hand_ins.id_named(name));
                Ok(vec![id.unwrap_or(name).to_owned()])
            }
        };
        names.iter().zip(&paths).map(expand).collect()
    }

    /// If it is the path of a hand-in. A module that is given by its path is named by that too.
    fn as_path<'a>(&self, name: &'a str) -> Option<&'a Path> {
        let path = Path::new(name);
        let is_path = self.opens_paths
            && name != ALL_BOTS
            && name.parse::<Spec>().is_err()
            && path.symlink_metadata().is_ok()
            && (!is_module_path(name) || self.hand_ins.id_at(path).is_some());
        is_path.then_some(path)
    }

    /// Reads a bot, unless it has been read.
    fn find(&mut self, name: &str) -> Result<&NamedBot> {
        if !self.found.contains_key(name) {
            let found = match self.split_params(name)? {
                (bot, ending) if !ending.is_empty() => self.find(bot)?.with_params(name)?,
                _ => self.read(name)?,
            };
            self.found.insert(name.to_owned(), found);
        }
        Ok(&self.found[name])
    }

    fn read(&self, name: &str) -> Result<NamedBot> {
        let (location, mut entry) = (self.hand_ins.get(name), None);
        let bot = match (self.registry.player(name), location) {
            (Some(bot), _) => bot,
            (None, Some(location)) => {
                let hand_in = location.read();
                if let Ok(HandIn::Entry(bundle)) = &hand_in {
                    self.install(bundle.clone())?;
                    entry = Some(Entry::new(name, &location.path.to_string_lossy(), bundle));
                }
                hand_in.map(|hand_in| hand_in.player(name))
            }
            _ if self.opens_paths && is_module_path(name) => {
                bots::wasm_player(name, Path::new(name))
            }
            _ => return Err(self.unknown(name)),
        };
        Ok(NamedBot {
            name: name.to_owned(),
            display_name: location.map(|location| location.display_name.clone()),
            bot,
            entry,
        })
    }

    fn install(&self, bundle: Bundle) -> Result<()> {
        if self.trust != Trust::Trusted {
            sandbox::check().map_err(PlayerError::NoSandbox)?;
        }
        self.registry.entries().add(bundle, self.trust);
        Ok(())
    }

    /// Gives a plan what it must know of its bots, besides the players themselves.
    pub(crate) fn describe_bots(&self, plan: &mut Plan) {
        let mut fingerprints = None;
        for player in &plan.players {
            let Some(found) = self.found.get(player.name()) else {
                continue;
            };
            let name = || found.name.clone();
            (plan.display_names).extend(found.display_name.clone().map(|shown| (name(), shown)));
            match (player, &found.entry) {
                (_, Some(entry)) => plan.entries.push(entry.clone()),
                _ if bots::function::is_function(player) => {}
                (Player::Process { .. }, None) => {
                    let all = fingerprints.get_or_insert_with(|| self.registry.fingerprints());
                    plan.fingerprints
                        .extend(all.remove_entry(params::split(&found.name).0));
                }
                // A module from a zip that was given by its path, which no plan records.
                _ => {
                    let location = self.hand_ins.get(&found.name);
                    plan.needs_store |= location.is_some_and(|at| !at.is_in_folder);
                }
            }
        }
        (plan.entries).sort_by(|a, b| (&a.id, &a.hash).cmp(&(&b.id, &b.hash)));
        (plan.entries).dedup_by(|a, b| (&a.id, &a.hash) == (&b.id, &b.hash));
    }

    /// Of the bots that the file declares, or that the folder holds; sorted.
    pub fn bot_names(&self) -> Vec<String> {
        let mut names = self.registry.names();
        names.extend(self.hand_ins.listed().map(|(id, _)| id.to_owned()));
        names
    }

    pub fn registry(&self) -> Arc<BotRegistry> {
        self.registry.clone()
    }

    /// The bots file or the folder of hand-ins, as an absolute path.
    pub fn file(&self) -> Option<&Path> {
        self.registry.file().or(self.folder())
    }

    /// The folder of hand-ins, as an absolute path.
    pub fn folder(&self) -> Option<&Path> {
        self.hand_ins.folder()
    }

    pub fn contestant(&self, player: &Player, run_seed: u64) -> Result<Box<dyn Contestant>> {
        Ok(bots::contestant(player, &self.registry, run_seed)?)
    }
}

fn is_module_path(name: &str) -> bool {
    name.to_lowercase().ends_with(".wasm")
}
