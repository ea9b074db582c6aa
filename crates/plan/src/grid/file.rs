//! A grid file is a [`Grid`] as TOML, with the line of each value.

use super::cakes::Cakes;
use super::keys::GridKey;
use super::{Grid, GridError, Result, spelling};
use crate::input::read_utf8;
use crate::players::PlayerResolver;
use cake_game::wording::{nearest, quoted};
use cake_proto::params;
use cake_runner::toml_file::{self, Lines, Problem, TomlError, TomlFile};
use std::path::{Path, PathBuf};
use strum::VariantNames;

const LIMIT_MIB: u64 = 1;

/// A grid file, which can tell the line of an error that resolving its grid gives.
#[derive(Clone, Debug, Default)]
pub struct GridFile {
    grid: Grid,
    lines: Lines,
    /// Where the file lies. It is empty for the working folder.
    folder: PathBuf,
}

impl GridFile {
    /// Reads a file. The name of its cakes is left as it is written.
    pub fn read(source: impl std::io::Read) -> Result<Self> {
        let text = read_utf8(source, LIMIT_MIB).map_err(GridError::Unreadable)?;
        Self::parse(&text)
    }

    pub fn parse(text: &str) -> Result<Self> {
        let TomlFile { value: grid, lines } = toml_file::parse(text).map_err(error_in_file)?;
        if lines.is_empty() {
            return Err(GridError::EmptyFile);
        }
        Ok(GridFile {
            grid,
            lines,
            folder: PathBuf::new(),
        })
    }

    /// Takes the name of the file of cakes as relative to `folder`, where the grid file lies.
    pub fn in_folder(mut self, folder: &Path) -> Self {
        if let Some(Cakes::File(path)) = &mut self.grid.cakes
            && path != Path::new("-")
        {
            *path = folder.join(&path);
        }
        self.folder = folder.to_owned();
        self
    }

    /// Takes the paths of bots as relative to the folder that [`Self::in_folder`] has given.
    /// `resolver` tells them from other names.
    pub fn with_bots_beside_it(mut self, resolver: &PlayerResolver) -> Self {
        let grid = &mut self.grid;
        for name in [&mut grid.strategies, &mut grid.first, &mut grid.second]
            .into_iter()
            .flatten()
        {
            *name = resolver.name_from_folder(name, &self.folder);
        }
        self
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The line that holds the key or the name that is at fault.
    pub fn line_of(&self, error: &GridError) -> Option<usize> {
        match error {
            GridError::Player { key, error } => self.line((*key)?, Some(error.name()?)),
            _ => self.line(error.key()?, None),
        }
    }

    /// The line that holds a key, or this player's name in a seat's key.
    pub fn line(&self, key: &str, player: Option<&str>) -> Option<usize> {
        let line_of_key = self.lines.of_key(key);
        let Some(player) = player else {
            return line_of_key;
        };
        // A seat that the file does not set is filled by `strategies`.
        let key = line_of_key.map_or("strategies", |_| key);
        let is_meant = |name: &str| {
            let mut spellings = [name, params::split(name).0].into_iter();
            spellings.any(|it| it == player || self.folder.join(it) == Path::new(player))
        };
        self.lines
            .texts(key)
            .find(|(text, _)| spelling::items(text).any(is_meant))
            .map(|(_, line)| line)
    }
}

fn error_in_file(error: TomlError) -> GridError {
    let message = match &error.problem {
        Problem::UnknownKey {
            typed,
            is_table: true,
            ..
        } => format!(
            "a grid has no sections; remove the heading {}, and keep its keys",
            quoted(typed)
        ),
        Problem::UnknownKey { typed, .. } => unknown_key(typed),
        problem => problem.to_string(),
    };
    GridError::File {
        line: error.line,
        message,
    }
}

/// Suggests a key, also for the other words that people use for it.
fn unknown_key(typed: &str) -> String {
    let plain = typed.to_lowercase().replace('_', "-");
    let meant = match plain.as_str() {
        "size" | "sizes" => Some("slices"),
        "distribution" | "distributions" => Some("values"),
        "players" => Some("strategies"),
        _ => nearest(&plain, GridKey::VARIANTS.iter().copied()),
    };
    let hint = match meant {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the keys are {}", GridKey::VARIANTS.join(", ")),
    };
    format!("unknown key {}; {hint}", quoted(typed))
}
