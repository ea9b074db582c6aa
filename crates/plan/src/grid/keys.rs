//! The keys of a grid, for code that handles them by name.

use super::{Grid, GridError, Result};
use crate::players::split_names;
use serde::Deserialize;
use serde_json::json;
use strum::{EnumString, IntoStaticStr, VariantArray, VariantNames};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray, VariantNames,
)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum GridKey {
    Strategies,
    First,
    Second,
    Slices,
    Values,
    Shape,
    Goal,
    Turns,
    HeadStart,
    Cakes,
    Layout,
    Columns,
    Rows,
    Encoding,
    Games,
    Seed,
    Regret,
    Precision,
    Engine,
    BatchGames,
    CostGames,
}

impl Grid {
    /// Sets a key from the texts that follow its flag. No texts set nothing. A player's name that
    /// is a path on this machine keeps its commas.
    pub fn set(&mut self, key: &str, texts: &[String]) -> Result<()> {
        let value = match texts {
            [] => return Ok(()),
            [text] => json!(text),
            _ => json!(texts),
        };
        let mut alone = Grid::deserialize(json!({ key: value })).map_err(|cause| {
            let key = Some(key.to_owned());
            GridError::Malformed { key, cause }
        })?;
        for names in [&mut alone.strategies, &mut alone.first, &mut alone.second] {
            if !names.is_empty() {
                *names = split_names(texts);
            }
        }
        *self = alone.or(std::mem::take(self));
        Ok(())
    }

    /// Whether the grid decides this key. `strategies` decides both `first` and `second`.
    pub fn sets(&self, key: &str) -> bool {
        let Ok(key) = key.parse() else {
            return false;
        };
        match key {
            GridKey::Strategies => !self.strategies.is_empty(),
            GridKey::First => !self.seats()[0].is_empty(),
            GridKey::Second => !self.seats()[1].is_empty(),
            GridKey::Slices => !self.slices.is_empty(),
            GridKey::Values => !self.values.is_empty(),
            GridKey::Shape => !self.shape.is_empty(),
            GridKey::Goal => !self.goal.is_empty(),
            GridKey::Turns => !self.turns.is_empty(),
            GridKey::HeadStart => !self.head_start.is_empty(),
            GridKey::Cakes => self.cakes.is_some(),
            GridKey::Layout => self.layout.is_some(),
            GridKey::Columns => self.columns.is_some(),
            GridKey::Rows => self.rows.is_some(),
            GridKey::Encoding => self.encoding.is_some(),
            GridKey::Games => self.games.is_some(),
            GridKey::Seed => self.seed.is_some(),
            GridKey::Regret => self.regret.is_some(),
            GridKey::Precision => self.precision.is_some(),
            GridKey::Engine => self.engine.is_some(),
            GridKey::BatchGames => self.batch_games.is_some(),
            GridKey::CostGames => self.cost_games.is_some(),
        }
    }

    pub(crate) fn unset(&mut self, key: GridKey) {
        match key {
            GridKey::Strategies => self.strategies.clear(),
            GridKey::First => self.first.clear(),
            GridKey::Second => self.second.clear(),
            GridKey::Slices => self.slices.clear(),
            GridKey::Values => self.values.clear(),
            GridKey::Shape => self.shape.clear(),
            GridKey::Goal => self.goal.clear(),
            GridKey::Turns => self.turns.clear(),
            GridKey::HeadStart => self.head_start.clear(),
            GridKey::Cakes => self.cakes = None,
            GridKey::Layout => self.layout = None,
            GridKey::Columns => self.columns = None,
            GridKey::Rows => self.rows = None,
            GridKey::Encoding => self.encoding = None,
            GridKey::Games => self.games = None,
            GridKey::Seed => self.seed = None,
            GridKey::Regret => self.regret = None,
            GridKey::Precision => self.precision = None,
            GridKey::Engine => self.engine = None,
            GridKey::BatchGames => self.batch_games = None,
            GridKey::CostGames => self.cost_games = None,
        }
    }
}
