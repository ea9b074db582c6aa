//! A value may be spelt as a number or as the text after its flag, alone or in a list. These
//! functions read all of those for serde.

pub use super::values::sizes;

use serde::de::value::Error as ItemError;
use serde::de::{DeserializeSeed, Deserializer, Error, SeqAccess, Visitor};
use serde::{Serialize, Serializer};
use std::fmt::{self, Display};
use std::str::FromStr;

pub(super) const EMPTY: &str = "the value is empty; give one, or leave the key out";
/// From this size on, a float stands for several whole numbers.
const EXACT_FLOATS: f64 = (1_u64 << 53) as f64;

/// Hands each item to `take` as text. A format adds the place to an error that arises within a
/// visitor, which is how an item in a long list gets its own line.
struct Items<'a> {
    take: &'a mut dyn FnMut(&str) -> Result<(), ItemError>,
    place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// The whole value, which may be a list with at least one item.
    Value,
    /// The whole value, which may also be an empty list.
    PossiblyEmptyValue,
    /// An item of a list.
    Item,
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
        if self.place == Place::Item {
            return Err(E::custom(EMPTY));
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        if self.place == Place::Item {
            return Err(A::Error::custom("a list cannot hold another list"));
        }
        let mut is_empty = true;
        loop {
            let item = Items {
                take: self.take,
                place: Place::Item,
            };
            if list.next_element_seed(item)?.is_none() {
                break;
            }
            is_empty = false;
        }
        if is_empty && self.place == Place::Value {
            return Err(A::Error::custom(EMPTY));
        }
        Ok(())
    }
}

/// Reads a key that takes one value, which `parse` gets as text.
pub fn one<'de, T, E: Display, D: Deserializer<'de>>(
    from: D,
    parse: impl Fn(&str) -> Result<T, E>,
) -> Result<Option<T>, D::Error> {
    let mut value = None;
    let take = &mut |text: &str| match value.replace(parse(text).map_err(ItemError::custom)?) {
        Some(_) => Err(ItemError::custom("this key takes one value, not a list")),
        None => Ok(()),
    };
    let place = Place::Value;
    Items { take, place }.deserialize(from)?;
    Ok(value)
}

/// Reads a key that takes one value or more. Commas separate items too.
pub(super) fn many<'de, T, E: Display, D: Deserializer<'de>>(
    from: D,
    add: impl Fn(&str, &mut Vec<T>) -> Result<(), E>,
) -> Result<Vec<T>, D::Error> {
    list(from, Place::Value, add)
}

/// Reads a key whose list may be empty, with one value for each item.
pub(super) fn any_number<'de, T, E: Display, D: Deserializer<'de>>(
    from: D,
    parse: impl Fn(&str) -> Result<T, E>,
) -> Result<Vec<T>, D::Error> {
    list(from, Place::PossiblyEmptyValue, |text, all| {
        parse(text).map(|value| all.push(value))
    })
}

/// Reads a key whose list may be empty, and whose texts keep their commas.
pub(super) fn whole_texts<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    let mut texts = Vec::new();
    let take = &mut |text: &str| {
        texts.push(text.to_owned());
        Ok(())
    };
    let place = Place::PossiblyEmptyValue;
    Items { take, place }.deserialize(from)?;
    Ok(texts)
}

fn list<'de, T, E: Display, D: Deserializer<'de>>(
    from: D,
    place: Place,
    add: impl Fn(&str, &mut Vec<T>) -> Result<(), E>,
) -> Result<Vec<T>, D::Error> {
    let mut values = Vec::new();
    let take = &mut |text: &str| {
        if items(text).next().is_none() {
            return Err(ItemError::custom(EMPTY));
        }
        items(text).try_for_each(|item| add(item, &mut values).map_err(ItemError::custom))
    };
    Items { take, place }.deserialize(from)?;
    Ok(values)
}

/// Reads a key that must have one text.
pub(super) fn required_text<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    name::deserialize(from)?.ok_or_else(|| D::Error::custom("this key needs a value"))
}

/// The items of a text, which commas separate.
pub(super) fn items(text: &str) -> impl Iterator<Item = &str> {
    let items = text.split(',').map(str::trim);
    items.filter(|item| !item.is_empty())
}

/// Reads and writes an optional value as the name that users type.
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
        one(from, str::parse)
    }
}

/// Reads and writes a list of values as the names that users type.
pub mod names {
    use super::*;

    pub fn serialize<S: Serializer>(values: &[impl Display], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(values.iter().map(ToString::to_string))
    }

    pub fn deserialize<'de, T: FromStr<Err: Display>, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Vec<T>, D::Error> {
        many(from, |text, all| text.parse().map(|value| all.push(value)))
    }
}
