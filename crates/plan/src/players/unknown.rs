//! Says what a name that gives no player may have meant.

use super::hand_ins::is_source_or_zip;
use super::{ALL_BOTS, PlayerError, PlayerResolver};
use cake_game::wording::{excerpt, nearest};
use cake_game::{Spec, registry};
use cake_runner::bots::entry::{display_name, hand_ins};
use std::path::Path;

impl PlayerResolver {
    pub(super) fn unknown(&self, typed: &str) -> PlayerError {
        let name = typed.to_owned();
        let Err(message) = typed.parse::<Spec>().map_err(|error| error.to_string()) else {
            return PlayerError::NotABot(name);
        };
        let families = || registry().iter().map(|family| family.name);
        let family = typed.split(':').next().unwrap_or_default().trim();
        if families().any(|known| known.eq_ignore_ascii_case(family)) {
            return PlayerError::Misspelt { name, message };
        }
        if self.opens_paths && (typed.contains('/') || is_source_or_zip(typed)) {
            let meant = nearest_path(Path::new(typed));
            return PlayerError::NoSuchPath { name, meant };
        }
        let mut bots = self.bot_names();
        bots.extend(self.file().map(|_| ALL_BOTS.to_owned()));
        let known = bots
            .iter()
            .map(String::as_str)
            .chain(families().map(|name| name as &str));
        let bot = nearest(typed, known).filter(|meant| bots.iter().any(|bot| bot == meant));
        let file = || self.opens_paths.then(|| with_extension(typed)).flatten();
        match file().or(bot.map(str::to_owned)) {
            Some(meant) => PlayerError::Misspelt {
                message: format!(
                    "unknown strategy '{}'; did you mean '{meant}'?",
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
}

fn names_in(folder: &Path) -> Vec<String> {
    let paths = hand_ins(&Path::new(".").join(folder)).unwrap_or_default();
    let names = paths.iter().filter_map(|path| path.file_name()?.to_str());
    names.map(str::to_owned).collect()
}

/// The path in the same folder whose name is nearest to the one that was typed.
fn nearest_path(typed: &Path) -> Option<String> {
    let names = names_in(typed.parent()?);
    let meant = nearest(
        typed.file_name()?.to_str()?,
        names.iter().map(String::as_str),
    )?;
    Some(typed.with_file_name(meant).to_str()?.to_owned())
}

/// The file of the working folder that is `typed` with an extension.
fn with_extension(typed: &str) -> Option<String> {
    let mut names = names_in(Path::new("")).into_iter();
    names.find(|name| display_name(Path::new(name)) == typed)
}
