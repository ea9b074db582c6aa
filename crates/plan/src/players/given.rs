//! Hand-ins that are read in one place and played in another, such as uploads.

use super::{
    ALL_BOTS, KnownBot, PlayerError, PlayerResolver, Result, Unplayable, is_module_path, main_files,
};
use crate::text::escape::printable;
use cake_game::Spec;
use cake_game::wording::quoted;
use cake_runner::bots::entry::Content;
use std::collections::BTreeMap;
use std::path::Path;

const LONGEST_ID: usize = 64;
/// A module that is given by its path is named by that.
const LONGEST_MODULE_NAME: usize = 1024;

/// A hand-in that has been read, and so needs no file.
#[derive(Clone, Debug)]
pub struct GivenBot {
    /// What grids call the bot.
    pub name: String,
    pub display_name: Option<String>,
    /// Where its owner has it. It is shown in commands, and never opened.
    pub path: String,
    /// The files, or the reason why they could not be read.
    pub hand_in: Result<Content, Unplayable>,
}

impl GivenBot {
    pub fn new(name: impl Into<String>, hand_in: Result<Content, impl Into<Unplayable>>) -> Self {
        GivenBot {
            name: name.into(),
            display_name: None,
            path: String::new(),
            hand_in: hand_in.map_err(Into::into),
        }
    }

    fn check_name(&self) -> Result<()> {
        let name = self.name.as_str();
        let is_id = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c);
        let is_fit = match self.hand_in {
            Ok(Content::Module(_)) | Err(_) if is_module_path(name) => {
                name.len() <= LONGEST_MODULE_NAME
                    && printable(name.trim()) == name
                    && !name.contains(',')
            }
            _ => (1..=LONGEST_ID).contains(&name.len()) && name.chars().all(is_id),
        };
        if is_fit && name != "human" && name.parse::<Spec>().is_err() {
            return Ok(());
        }
        Err(PlayerError::Misspelt {
            name: name.to_owned(),
            message: format!(
                "{} is no name for a bot: use up to {LONGEST_ID} of a-z, 0-9, - and _, and no built-in strategy's name",
                quoted(name)
            ),
        })
    }
}

impl PlayerResolver {
    /// Lets the bot's name stand for it. It is built and tried when it is first asked for.
    pub fn give(&mut self, bot: GivenBot) -> Result<()> {
        bot.check_name()?;
        if let Ok(content) = &bot.hand_in {
            self.install(content)?;
        }
        self.tried.remove(&bot.name);
        self.known
            .insert(bot.name.clone(), KnownBot::handed_in(bot));
        Ok(())
    }

    /// Reads the hand-ins among `names` for another resolver's [`Self::give`], and builds none.
    /// Also returns, for each name, the names that stand for it there.
    pub fn read_hand_ins(&mut self, names: &[String]) -> Result<(Vec<Vec<String>>, Vec<GivenBot>)> {
        // Without a folder here, `@bots` stands for the other resolver's own bots.
        let has_folder = self.folder().is_some();
        let is_ours = |name: &String| has_folder || name.trim() != ALL_BOTS;
        let ours: Vec<String> = names.iter().filter(|name| is_ours(name)).cloned().collect();
        let mut expanded = self.expand(&ours)?.into_iter();
        let mut groups = Vec::new();
        for name in names {
            if is_ours(name) {
                groups.extend(expanded.next());
            } else {
                groups.push(vec![ALL_BOTS.to_owned()]);
            }
        }
        let mut bots = BTreeMap::new();
        for name in groups.iter().flatten() {
            let name = self.split_params(name)?.0;
            if !bots.contains_key(name) {
                bots.insert(name, self.read_hand_in(name)?);
            }
        }
        let bots: Vec<GivenBot> = bots.into_values().flatten().collect();
        if self.opens_paths {
            let read = bots.iter();
            main_files::log(read.filter_map(|bot| Some((&*bot.name, bot.hand_in.as_ref().ok()?))));
        }
        Ok((groups, bots))
    }

    fn read_hand_in(&self, name: &str) -> Result<Option<GivenBot>> {
        if let Some(location) = self.hand_ins.get(name) {
            return Ok(Some(location.read(name)));
        }
        if self.opens_paths && is_module_path(name) && Path::new(name).exists() {
            return Ok(Some(GivenBot::new(name, Content::read(Path::new(name)))));
        }
        match self.unknown(name) {
            error @ PlayerError::NoSuchPath { .. } => Err(error),
            _ => Ok(None),
        }
    }
}
