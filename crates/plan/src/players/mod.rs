//! Turns the names that users type into players, and tries each bot before anything depends on it.

mod error;
mod functions;
mod given;
mod hand_ins;
mod known;
mod main_files;
mod names;
mod starts;
mod stored;
mod unknown;

pub use crate::plan::BrokenBot;
pub use error::{PlayerError, Unplayable};
pub use functions::NamedFunction;
pub use given::GivenBot;
pub use known::NamedBot;
pub use names::split_names;
pub use starts::StartCheck;
pub(crate) use stored::StoredBot;

use crate::plan::{BotOrigin, Plan};
use cake_game::Spec;
use cake_proto::Player;
use cake_runner::bots::entry::{Content, Module};
use cake_runner::bots::{self, BotRegistry, Contestant, StartError, Trust, sandbox};
use hand_ins::{HandIns, is_source_or_zip};
use known::KnownBot;
use names::is_module_path;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// This name stands for every bot of the bots file, or of the folder of hand-ins.
pub const ALL_BOTS: &str = "@bots";

type Result<T, E = PlayerError> = std::result::Result<T, E>;

/// Knows the built-in strategies, and the bots of one bots file or one folder of hand-ins. By default
/// it opens no file that a name points to, so names may come from anyone.
#[derive(Default)]
pub struct PlayerResolver {
    registry: Arc<BotRegistry>,
    hand_ins: HandIns,
    pub(crate) skips_broken: bool,
    opens_paths: bool,
    trust: Trust,
    pub(crate) start_check: Option<StartCheck>,
    /// The bots that have been given or asked for so far, by their full names.
    known: BTreeMap<String, KnownBot>,
    /// The full names of the bots that have been started once.
    tried: BTreeSet<String>,
    /// The names, without parameters, of the bots whose main files need no further mention.
    introduced: BTreeSet<String>,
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

    /// Opens a bots file or a folder of hand-ins, whichever the path is.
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

    /// Whether this process runs bundles even where the sandbox cannot be enforced. No worker learns
    /// of it, and no plan records it. It is not for bots that arrive over a network.
    pub fn trust_bots(self, trusts: bool) -> Self {
        let trust = if trusts {
            Trust::Trusted
        } else {
            Trust::SandboxOnly
        };
        PlayerResolver { trust, ..self }
    }

    /// For a run on a cluster, whose workers may have other toolchains than this machine.
    pub fn check_starts_with(self, start_check: Option<StartCheck>) -> Self {
        PlayerResolver {
            start_check,
            ..self
        }
    }

    /// The players that the names stand for, in the order given.
    pub fn players(&mut self, names: &[String]) -> Result<Vec<Player>> {
        Ok(self.each(names)?.concat())
    }

    pub fn player(&mut self, name: &str) -> Result<Player> {
        let [player] = self.one_each([name])?;
        Ok(player)
    }

    /// The players that each name stands for.
    pub(crate) fn each(&mut self, names: &[String]) -> Result<Vec<Vec<Player>>> {
        self.resolve(names, self.skips_broken)
    }

    /// Finds exactly one player for each name.
    pub fn one_each<const N: usize>(&mut self, names: [&str; N]) -> Result<[Player; N]> {
        let groups = self.resolve(&names.map(str::to_owned), false)?;
        let several = groups.iter().map(Vec::len).max().unwrap_or(0);
        (groups.concat().try_into()).map_err(|_| PlayerError::SeveralBots(several))
    }

    /// The bots that these names stand for, each once and in order. None is built or started.
    pub fn find_bots(&mut self, names: &[String]) -> Result<Vec<NamedBot>> {
        let mut seen = BTreeSet::new();
        let mut bots = Vec::new();
        for name in self.expand(names)?.concat() {
            if seen.insert(name.clone()) {
                bots.push(self.find(&name)?.named(name));
            }
        }
        Ok(bots)
    }

    /// The bots that were asked for and cannot start, in the order of their names.
    pub fn broken(&self) -> Vec<BrokenBot> {
        let known = self.known.iter();
        known
            .filter_map(|(name, bot)| bot.as_broken(name))
            .collect()
    }

    /// The bots file or the folder, if none of the players asked for so far came from it.
    pub fn unused_file(&self) -> Option<&Path> {
        let names = self.bot_names();
        let is_used = names.iter().any(|name| self.known.contains_key(name));
        self.file().filter(|_| !is_used)
    }

    fn resolve(&mut self, names: &[String], skip_broken: bool) -> Result<Vec<Vec<Player>>> {
        let groups = self.expand(names)?;
        let is_bot = |name: &&String| name.parse::<Spec>().is_err();
        let bots: BTreeSet<&String> = groups.iter().flatten().filter(is_bot).collect();
        for name in &bots {
            self.find(name)?;
        }
        if self.opens_paths {
            let mut new = BTreeMap::new();
            for bot in bots.iter().filter_map(|name| self.known.get(*name)) {
                if let (Ok(player), Some(content)) = (&bot.player, &bot.content)
                    && self.introduced.insert(player.name.clone())
                {
                    new.insert(player.name.as_str(), content);
                }
            }
            main_files::log(new.into_iter());
        }
        self.try_starting(&bots)?;
        let mut broken = self.broken();
        broken.retain(|bot| bots.contains(&bot.name));
        if !broken.is_empty() && !skip_broken {
            return Err(PlayerError::Broken(broken));
        }
        let player = |name: &String| match self.known.get(name) {
            Some(bot) => bot.player.as_ref().ok().cloned(),
            None => Some(Player::builtin(name.parse::<Spec>().ok()?.to_string())),
        };
        let players = |group: &Vec<String>| group.iter().filter_map(player).collect();
        Ok(groups.iter().map(players).collect())
    }

    /// Starts those of these bots that have not been started, and notes each that fails. A fault of
    /// this machine makes no bot broken, and is the error.
    fn try_starting(&mut self, names: &BTreeSet<&String>) -> Result<()> {
        let untried: Vec<&Player> = names
            .iter()
            .filter(|name| self.tried.insert(name.to_string()))
            .filter_map(|&name| self.known.get(name)?.player.as_ref().ok())
            .collect();
        let mut outcome = Ok(());
        for (name, cause) in starts::failures(&untried, &self.registry, self.start_check.as_ref()) {
            if let StartError::Machine(_) = cause {
                self.tried.remove(&name);
                outcome = outcome.and(Err(PlayerError::Machine { name, cause }));
            } else if let Some(bot) = self.known.get_mut(&name)
                && let Ok(player) = &bot.player
            {
                let advice = bots::start_advice(player, &cause);
                bot.player = Err(Unplayable::Other(format!("{cause}{advice}")));
            }
        }
        outcome
    }

    /// Reads a bot, unless it has been read.
    fn find(&mut self, name: &str) -> Result<&KnownBot> {
        if !self.known.contains_key(name) {
            let (bare_name, params) = self.split_params(name)?;
            let bot = if params.is_empty() {
                self.read(name)?
            } else {
                self.find(bare_name)?.with_params(name, params)?
            };
            self.known.insert(name.to_owned(), bot);
        }
        Ok(&self.known[name])
    }

    fn read(&self, name: &str) -> Result<KnownBot> {
        let bot = match (self.registry.player(name), self.hand_ins.get(name)) {
            (Some(Ok(declared)), _) => KnownBot {
                content: declared.content,
                ..KnownBot::without_files(Ok(declared.player))
            },
            (Some(Err(cause)), _) => KnownBot::without_files(Err(cause.into())),
            (None, Some(location)) => KnownBot::handed_in(location.read(name)),
            (None, None) if self.opens_paths && is_module_path(name) => {
                let module = Module::read(Path::new(name)).map(Content::Module);
                KnownBot::handed_in(GivenBot::new(name, module))
            }
            (None, None) => return Err(self.unknown(name)),
        };
        if let Some(content) = &bot.content {
            self.install(content)?;
        }
        Ok(bot)
    }

    /// Lets this process play a bundle or a module.
    pub fn install(&self, content: &Content) -> Result<()> {
        if !matches!(content, Content::Module(_)) && self.trust != Trust::Trusted {
            sandbox::check().map_err(PlayerError::NoSandbox)?;
        }
        self.registry.add_content(content.clone(), self.trust);
        Ok(())
    }

    /// Gives a plan the files and the origin of each of its bots.
    pub(crate) fn describe_bots(&self, plan: &mut Plan) {
        for player in &plan.players {
            let Some(bot) = self.known.get(&player.to_string()) else {
                continue;
            };
            if let Some(content) = &bot.content {
                plan.content
                    .insert(content.hash().to_owned(), content.clone());
            }
            if bot.origin != BotOrigin::default() {
                plan.origins.insert(player.name.clone(), bot.origin.clone());
            }
            // No plan records the path of a zip that holds a module.
            if let Some(Content::Module(_)) = bot.content {
                let location = self.hand_ins.get(&player.name);
                plan.needs_store |= location.is_some_and(|location| !location.is_in_folder);
            }
        }
    }

    /// The names of the bots that the file declares, or that the folder holds, in order.
    pub fn bot_names(&self) -> Vec<String> {
        let mut names = self.registry.names();
        names.extend(self.hand_ins.listed().map(|(id, _)| id.to_owned()));
        names
    }

    /// The bots file with the files of its bots, the folder of hand-ins, and each hand-in that has
    /// been named by its path.
    pub fn input_paths(&self) -> Vec<PathBuf> {
        let mut paths = self.registry.paths();
        paths.extend(self.folder().map(Path::to_owned));
        paths.extend(self.hand_ins.typed_paths().map(Path::to_owned));
        paths
    }

    /// Refuses a plan whose bots could read the store, or each other's files, from their sandbox.
    pub fn refuse_exposed(&self, plan: &Plan, store: &Path) -> Result<()> {
        let inputs = self.input_paths();
        let paths = inputs.iter().map(PathBuf::as_path).chain([store]);
        Ok(bots::refuse_exposed_to(
            paths,
            plan.content.values(),
            self.registry.folder(),
        )?)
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
