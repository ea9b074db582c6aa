//! How a grid's values may be spelt: as numbers, as the text after a flag, alone or in a list.

use super::{Cakes, MOST_CELLS, MOST_GAMES};
use crate::input::count;
use cake_game::limits::MAX_SLICES;
use cake_game::wording::{grouped, quoted};
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};
use std::fmt::{self, Display};
use std::str::FromStr;

const EMPTY: &str = "the value is empty; give one, or leave the key out";
/// Above it, a float stands for several whole numbers.
const EXACT_FLOATS: f64 = (1_u64 << 53) as f64;

/// Hands each item to `take` as text. A format adds the place to an error that arises within a
/// visitor, which is how an item in a long list gets its own line.
struct Items<'a> {
    take: &'a mut dyn FnMut(&str) -> Result<(), String>,
    is_in_list: bool,
}

impl<'de> DeserializeSeed<'de> for Items<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Items<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a number, or a name in quotes")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        (self.take)(text.trim()).map_err(E::custom)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        self.visit_str(&value.to_string())
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.visit_i128(value.into())
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.visit_i128(value.into())
    }

    fn visit_i128<E: Error>(self, value: i128) -> Result<(), E> {
        self.visit_str(&value.to_string())
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        if value.abs() >= EXACT_FLOATS {
            return Err(E::custom("so large a number must be in plain digits"));
        }
        self.visit_str(&value.to_string())
    }

    /// JSON's `null`, and Python's `None`, set nothing.
    fn visit_unit<E: Error>(self) -> Result<(), E> {
        if self.is_in_list {
            return Err(E::custom(EMPTY));
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        if self.is_in_list {
            return Err(A::Error::custom("a list cannot hold another list"));
        }
        let (take, is_in_list) = (self.take, true);
        let first = list.next_element_seed(Items { take, is_in_list })?;
        while list
            .next_element_seed(Items { take, is_in_list })?
            .is_some()
        {}
        first.ok_or_else(|| A::Error::custom(EMPTY))
    }
}

pub fn one<'de, T, D: Deserializer<'de>>(
    from: D,
    parse: impl Fn(&str) -> Result<T, String>,
) -> Result<Option<T>, D::Error> {
    let (mut value, is_in_list) = (None, false);
    let take = &mut |text: &str| match value.replace(parse(text)?) {
        Some(_) => Err("this key takes one value, not a list".to_owned()),
        None => Ok(()),
    };
    Items { take, is_in_list }.deserialize(from)?;
    Ok(value)
}

/// Commas separate items too.
fn many<'de, T, D: Deserializer<'de>>(
    from: D,
    add: impl Fn(&str, &mut Vec<T>) -> Result<(), String>,
) -> Result<Vec<T>, D::Error> {
    let (mut values, is_in_list) = (Vec::new(), false);
    let take = &mut |text: &str| {
        items(text).next().ok_or(EMPTY)?;
        items(text).try_for_each(|item| add(item, &mut values))
    };
    Items { take, is_in_list }.deserialize(from)?;
    Ok(values)
}

pub fn items(text: &str) -> impl Iterator<Item = &str> {
    let items = text.split(',').map(str::trim);
    items.filter(|item| !item.is_empty())
}

fn named<T: FromStr<Err: Display>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: T::Err| error.to_string())
}

pub mod name {
    use super::*;

    pub fn serialize<S: Serializer>(
        value: &Option<impl Display>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        value.as_ref().map(ToString::to_string).serialize(to)
    }

    pub fn deserialize<'de, T: FromStr<Err: Display>, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Option<T>, D::Error> {
        one(from, named)
    }
}

pub mod names {
    use super::*;

    pub fn serialize<S: Serializer>(values: &[impl Display], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(values.iter().map(ToString::to_string))
    }

    pub fn deserialize<'de, T: FromStr<Err: Display>, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Vec<T>, D::Error> {
        many(from, |text, all| named(text).map(|value| all.push(value)))
    }
}

/// The count of games that `key` holds.
pub fn games_of(key: &str, text: &str) -> Result<u64, String> {
    count(text, key, u64::from(key != "cost-games")..=MOST_GAMES)
}

pub fn games<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u64>, D::Error> {
    one(from, |text| games_of("games", text))
}

pub fn batch_games<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u64>, D::Error> {
    one(from, |text| games_of("batch-games", text))
}

pub fn cost_games<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u64>, D::Error> {
    one(from, |text| games_of("cost-games", text))
}

pub fn seed<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u64>, D::Error> {
    one(from, |text| count(text, "seed", 0..=u64::MAX))
}

pub fn regret<'de, D: Deserializer<'de>>(from: D) -> Result<Option<bool>, D::Error> {
    one(from, |text| {
        let switch = text.to_lowercase().parse();
        switch.map_err(|_| format!("regret is true or false, not {}", quoted(text)))
    })
}

pub fn points(text: &str) -> Result<f64, String> {
    match text.trim_end_matches('%').trim().parse() {
        Ok(points) if (0.0001..=50.0).contains(&points) => Ok(points),
        _ => Err(format!(
            "precision is in percentage points, from 0.0001 to 50, such as 0.1; not {}",
            quoted(text)
        )),
    }
}

pub fn precision<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    one(from, points)
}

pub fn sizes<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<usize>, D::Error> {
    many(from, add_sizes)
}

pub fn size(text: &str, what: &str) -> Result<usize, String> {
    count(text, what, 1..=MAX_SLICES as u64).map(|size| size as usize)
}

/// `32`, `8..16` with both ends, or `8..64:8`.
fn add_sizes(text: &str, all: &mut Vec<usize>) -> Result<(), String> {
    let shown = quoted(text);
    if text.len() > 1 && text.starts_with('0') {
        return Err(format!(
            "{shown} is no size; commas separate sizes, so write 1000 rather than 1,000"
        ));
    }
    let (low, (high, step)) = match text.split_once("..") {
        Some((low, rest)) => (low, rest.split_once(':').unwrap_or((rest, "1"))),
        None => (text, (text, "1")),
    };
    let low = size(low, "slices")?;
    let high = size(high.trim_start_matches('='), "slices")?;
    if low > high {
        return Err(format!(
            "the range {shown} is reversed; write {high}..{low}"
        ));
    }
    let sizes = (low..high + 1).step_by(size(step, "a step")?);
    if all.len() + sizes.len() > MOST_CELLS {
        return Err(format!(
            "so many sizes are past the limit of {} cells in a grid",
            grouped(MOST_CELLS as u64)
        ));
    }
    all.extend(sizes);
    Ok(())
}

/// A file's name, or the cakes themselves, as a JSON file of cakes has them.
impl Serialize for Cakes {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Named<'a> {
            name: &'a str,
            cake: &'a [i64],
        }
        match self {
            Cakes::File(path) => path.serialize(to),
            Cakes::Given(list) | Cakes::Stored(list) if list.names.is_empty() => {
                list.cakes.serialize(to)
            }
            Cakes::Given(list) | Cakes::Stored(list) => {
                let name = |game| list.name(game).unwrap_or_default();
                let cakes = (0..).map(name).zip(&list.cakes);
                to.collect_seq(cakes.map(|(name, cake)| Named { name, cake }))
            }
        }
    }
}

impl<'de> Deserialize<'de> for Cakes {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(CakesVisitor)
    }
}

struct CakesVisitor;

impl<'de> Visitor<'de> for CakesVisitor {
    type Value = Cakes;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a file's name in quotes, or cakes such as [[3, 1, 4], [1, 5]]")
    }

    fn visit_str<E: Error>(self, path: &str) -> Result<Cakes, E> {
        match path.trim() {
            "" => Err(E::custom(EMPTY)),
            path => Ok(Cakes::File(path.into())),
        }
    }

    fn visit_i64<E: Error>(self, name: i64) -> Result<Cakes, E> {
        self.visit_str(&name.to_string())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Cakes, A::Error> {
        let list = serde::de::value::SeqAccessDeserializer::new(list);
        crate::input::deserialize_cakes(list).map(|list| Cakes::Given(list.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Cakes, A::Error> {
        let map = serde::de::value::MapAccessDeserializer::new(map);
        crate::input::deserialize_cakes(map).map(|list| Cakes::Given(list.into()))
    }
}
