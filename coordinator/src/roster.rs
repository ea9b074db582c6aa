//! Turns the names that users type into players, and tries each bot before anything depends on it.

use crate::failure::{Failure, Result};
use crate::output::remark;
use cake_game::{Spec, registry};
use cake_proto::Player;
use cake_worker::bots::{self, Contestant, Shelf};
use clap::builder::{OsStringValueParser, TypedValueParser};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const ALL_BOTS: &str = "@bots";
/// Starting is mostly waiting, but each bot takes its memory meanwhile.
const STARTED_AT_ONCE: usize = 32;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct BotArgs {
    /// A TOML file that declares your bots; their names, or @bots for all, then work as strategies
    #[arg(long, env = "CAKE_BOTS", value_name = "FILE", value_parser = path_or_nothing(), help_heading = "Bots")]
    pub bots: Option<PathBuf>,
    /// Go on without the bots that cannot start
    #[arg(long, help_heading = "Bots")]
    pub skip_broken: bool,
}

/// Unlike clap's own parser, this takes the empty value that a compose file gives an unset variable.
pub fn path_or_nothing() -> impl TypedValueParser<Value = PathBuf> {
    OsStringValueParser::new().map(PathBuf::from)
}

pub struct Roster {
    shelf: Arc<Shelf>,
    skip_broken: bool,
    /// By the name as typed: the bot, or why it cannot start.
    tried: HashMap<String, Result<Player, String>>,
}

impl Roster {
    pub fn open(args: &BotArgs) -> Result<Roster> {
        let file = args
            .bots
            .as_ref()
            .filter(|file| !file.as_os_str().is_empty());
        let shelf = file
            .map_or(Ok(Shelf::empty()), Shelf::open)
            .map_err(Failure::bad_input)?;
        Ok(Roster {
            shelf: Arc::new(shelf),
            skip_broken: args.skip_broken,
            tried: HashMap::new(),
        })
    }

    /// In the order given. With --skip-broken, bots that cannot start are left out.
    pub fn players(&mut self, names: &[String]) -> Result<Vec<Player>> {
        self.resolve(names, self.skip_broken)
    }

    pub fn player(&mut self, name: &str) -> Result<Player> {
        let players = self.resolve(&[name.to_owned()], false)?;
        let count = players.len();
        let [player] = players.try_into().map_err(|_| {
            Failure::bad_input(format!(
                "{ALL_BOTS} stands for {count} bots, and one player is needed here"
            ))
        })?;
        Ok(player)
    }

    fn resolve(&mut self, names: &[String], skip_broken: bool) -> Result<Vec<Player>> {
        let names = self.expand(names)?;
        let mut untried = Vec::new();
        for name in names.iter().collect::<BTreeSet<_>>() {
            if name.parse::<Spec>().is_err() && !self.tried.contains_key(name) {
                untried.push((name.clone(), self.find_bot(name)?));
            }
        }
        for (name, outcome) in self.try_starts(untried) {
            if let (Err(cause), true) = (&outcome, skip_broken) {
                remark(format!(
                    "warning: going on without bot `{name}`, which cannot start: {cause}"
                ));
            }
            self.tried.insert(name, outcome);
        }
        let (mut players, mut broken) = (Vec::new(), BTreeSet::new());
        for name in &names {
            match self.tried.get(name) {
                Some(Ok(bot)) => players.push(bot.clone()),
                Some(Err(cause)) => {
                    broken.insert(format!("bot `{name}` cannot start: {cause}"));
                }
                None => players.extend(
                    name.parse()
                        .map(|spec: Spec| Player::Builtin(spec.to_string())),
                ),
            }
        }
        if !broken.is_empty() && !skip_broken {
            let advice = "`coordinator check-bot NAME` tells more; with --skip-broken, a grid runs without such bots";
            return Err(Failure::bad_input(format!(
                "{}\n{advice}",
                Vec::from_iter(broken).join("\n")
            )));
        }
        Ok(players)
    }

    fn expand(&self, names: &[String]) -> Result<Vec<String>> {
        let mut expanded = Vec::new();
        for name in names.iter().map(|name| name.trim()) {
            match (name, self.file()) {
                (ALL_BOTS, None) => {
                    return Err(Failure::bad_input(format!(
                        "{ALL_BOTS} needs a bots file; give --bots FILE"
                    )));
                }
                (ALL_BOTS, Some(file)) if self.bot_names().is_empty() => {
                    return Err(Failure::bad_input(format!(
                        "{ALL_BOTS} is empty: {} declares no bot",
                        file.display()
                    )));
                }
                (ALL_BOTS, _) => expanded.extend(self.bot_names()),
                _ => expanded.push(name.to_owned()),
            }
        }
        Ok(expanded)
    }

    /// A bot, not yet started. The inner error says why its files cannot be read.
    pub fn find_bot(&self, name: &str) -> Result<Result<Player, String>> {
        match self.shelf.player(name) {
            Some(bot) => Ok(bot),
            None if name.to_lowercase().ends_with(".wasm") => {
                Ok(bots::wasm_player(name, Path::new(name)))
            }
            None => Err(self.unknown(name)),
        }
    }

    fn unknown(&self, name: &str) -> Failure {
        let typed: String = name.chars().take(64).collect();
        let likeness =
            |known: &str| strsim::jaro_winkler(&known.to_lowercase(), &typed.to_lowercase());
        let family = name.split(':').next().unwrap_or_default();
        let is_builtin = registry()
            .iter()
            .any(|known| known.name.eq_ignore_ascii_case(family.trim()));
        let to_beat = registry()
            .iter()
            .map(|known| likeness(known.name))
            .fold(0.7, f64::max);
        let candidates = self
            .bot_names()
            .into_iter()
            .chain(self.file().map(|_| ALL_BOTS.to_owned()));
        let nearest = candidates.max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        Failure::bad_input(match (name.parse::<Spec>(), nearest) {
            (Ok(_), _) => format!("'{name}' is a built-in strategy, not a bot"),
            (Err(error), _) if is_builtin => error.to_string(),
            (_, Some(bot)) if likeness(&bot) > to_beat => format!(
                "unknown strategy '{}'; did you mean '{bot}'?",
                typed.escape_debug()
            ),
            (Err(error), _) => match self.file() {
                Some(file) => format!("{error} ({} has no such bot)", file.display()),
                None => format!("{error} (a bot of your own needs --bots FILE)"),
            },
        })
    }

    fn try_starts(
        &self,
        mut bots: Vec<(String, Result<Player, String>)>,
    ) -> Vec<(String, Result<Player, String>)> {
        for group in bots.chunks_mut(STARTED_AT_ONCE) {
            std::thread::scope(|scope| {
                for (_, outcome) in group {
                    scope.spawn(move || {
                        if let Ok(Err(cause)) = outcome
                            .as_ref()
                            .map(|bot| bots::try_start(bot, &self.shelf))
                        {
                            *outcome = Err(cause);
                        }
                    });
                }
            });
        }
        bots
    }

    /// Warns of a bots file that none of the players asked for so far came from.
    pub fn warn_if_unused(&self) {
        let is_used = self
            .bot_names()
            .iter()
            .any(|name| self.tried.contains_key(name));
        if let Some(file) = self.file().filter(|_| !is_used) {
            remark(format!(
                "warning: no bot of {} plays in this run; name them in --strategies, or all with {ALL_BOTS}",
                file.display()
            ));
        }
    }

    /// Of the bots that the file declares, sorted.
    pub fn bot_names(&self) -> Vec<String> {
        self.shelf.names()
    }

    pub fn shelf(&self) -> Arc<Shelf> {
        self.shelf.clone()
    }

    /// The bots file, as an absolute path.
    pub fn file(&self) -> Option<&Path> {
        self.shelf.file()
    }

    /// Checks that each process bot of a stored run is here in the version that the run began with.
    pub fn check_unchanged(&self, players: &[Player]) -> Result<()> {
        let errors = players
            .iter()
            .filter_map(|player| self.shelf.verify(player).err());
        let lines: Vec<String> = errors.map(|error| error.to_string()).collect();
        if lines.is_empty() {
            Ok(())
        } else {
            Err(Failure::bad_input(lines.join("\n")))
        }
    }

    pub fn contestant(&self, player: &Player, run_seed: u64) -> Result<Box<dyn Contestant>> {
        bots::contestant(player, &self.shelf, run_seed).map_err(Failure::bad_input)
    }
}
