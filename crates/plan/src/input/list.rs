//! A user's own cakes, once they have been read.

use serde::{Serialize, Serializer};

/// A user's own cakes. They serialize as a JSON file of cakes has them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CakeList {
    /// The file as the user named it, or `stdin`. It is empty for cakes that were given as numbers.
    pub file: String,
    pub cakes: Vec<Vec<i64>>,
    /// There is one name for each cake, or none at all.
    pub names: Vec<String>,
}

impl CakeList {
    /// What the user calls this game's cake.
    pub fn name(&self, game: u64) -> Option<&str> {
        let name = self.names.get(game as usize)?;
        (!name.is_empty()).then_some(name)
    }
}

impl From<Vec<Vec<i64>>> for CakeList {
    fn from(cakes: Vec<Vec<i64>>) -> Self {
        CakeList {
            cakes,
            ..CakeList::default()
        }
    }
}

impl Serialize for CakeList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct NamedCake<'a> {
            name: &'a str,
            cake: &'a [i64],
        }
        if self.names.is_empty() {
            return self.cakes.serialize(serializer);
        }
        serializer.collect_seq((0..).zip(&self.cakes).map(|(game, cake)| NamedCake {
            name: self.name(game).unwrap_or_default(),
            cake,
        }))
    }
}
