//! A user's own cakes, once they have been read.

use crate::text::units::counted;
use cake_game::Shape;
use cake_game::wording::{grouped, quoted};
use serde::{Serialize, Serializer};

/// A description shows this many cakes and slices at the beginning, and then the last.
const FIRST_CAKES: usize = 2;
const FIRST_SLICES: usize = 5;

/// A user's own cakes. They serialize as a JSON file of cakes has them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CakeList {
    /// The file as the user named it, or `stdin`. It is empty for cakes that were given as numbers.
    pub file: String,
    pub cakes: Vec<Vec<i64>>,
    /// There is one name for each cake, or none at all.
    pub names: Vec<String>,
    /// The shapes that the file gives. There is one for each cake, or none at all. A plan's list
    /// has none, as its settings have the shape.
    pub shapes: Vec<Option<Shape>>,
}

impl CakeList {
    /// What the user calls this game's cake.
    pub fn name(&self, game: u64) -> Option<&str> {
        let name = self.names.get(game as usize)?;
        (!name.is_empty()).then_some(name)
    }

    /// The shape of this game's cake, which is a ring unless its file says otherwise.
    pub fn shape(&self, game: u64) -> Shape {
        let shape = self.shapes.get(game as usize).copied().flatten();
        shape.unwrap_or(Shape::Ring)
    }

    /// One line with the number of cakes, their sizes, and the first and the last of them.
    pub fn description(&self) -> String {
        let sizes = || self.cakes.iter().map(Vec::len);
        let least = sizes().min().unwrap_or(0);
        let most = sizes().max().unwrap_or(0);
        let from = (least < most).then(|| format!("{} to ", grouped(least as u64)));
        let cake = |game: usize| {
            let name = self.name(game as u64).map(|name| quoted(name) + " ");
            let values = &self.cakes[game];
            let slices = abridged(values.len(), FIRST_SLICES, |at| values[at].to_string());
            name.unwrap_or_default() + &slices.join(" ")
        };
        format!(
            "{} of {}{}: {}",
            counted(self.cakes.len() as u64, "cake"),
            from.unwrap_or_default(),
            counted(most as u64, "slice"),
            abridged(self.cakes.len(), FIRST_CAKES, cake).join(" | "),
        )
    }
}

/// Shows the `first` of `count` items, and the last.
fn abridged(count: usize, first: usize, show: impl Fn(usize) -> String) -> Vec<String> {
    if count <= first + 1 {
        return (0..count).map(show).collect();
    }
    let last = ["...".to_owned(), show(count - 1)];
    (0..first).map(show).chain(last).collect()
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
            #[serde(skip_serializing_if = "Option::is_none")]
            shape: Option<&'static str>,
        }
        if self.names.is_empty() && self.shapes.is_empty() {
            return self.cakes.serialize(serializer);
        }
        serializer.collect_seq((0..).zip(&self.cakes).map(|(game, cake)| NamedCake {
            name: self.name(game).unwrap_or_default(),
            cake,
            shape: (!self.shapes.is_empty()).then(|| self.shape(game).name()),
        }))
    }
}
