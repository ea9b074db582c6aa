//! Cakes as JSON: arrays of numbers, alone, nested, one a line, or within objects.

use super::cells::is_number;
use super::found::{self, Found, Limits};
use super::{NAME_KEYS, SLICE_KEYS};
use crate::input::number::Marks;
use crate::input::{CakeList, InputError, Result};
use cake_game::Shape;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use std::fmt;

/// The lists that follow the cake of an exported game.
const GAME_KEYS: [&str; 2] = ["moves", "losses"];

pub fn is_json(text: &str) -> bool {
    let text = text.trim_start();
    text.starts_with(['[', '{']) || text.starts_with("/*")
}

pub fn read(text: &str, limits: Limits) -> Result<CakeList> {
    let mut found = Found::new(limits);
    let mut json = serde_json::Deserializer::from_str(text);
    // `end` fails while values remain, as they do in JSON Lines.
    while json.end().is_err() {
        if let Err(error) = Value(&mut found, Place::Top).deserialize(&mut json) {
            let mut message = error.to_string();
            message.truncate(message.rfind(" at line ").unwrap_or(message.len()));
            message.extend((!error.is_data()).then_some(WRITE_JSON));
            return Err(InputError::Json {
                line: error.line(),
                column: error.column().max(1),
                message,
            });
        }
    }
    found.finish()
}

/// The cakes of a run, within a document of any format.
pub fn deserialize_cakes<'de, D: Deserializer<'de>>(from: D) -> Result<CakeList, D::Error> {
    let mut found = Found::new(Limits::RUN);
    Value(&mut found, Place::Top).deserialize(from)?;
    found.finish().map_err(D::Error::custom)
}

/// Reads one value, and adds the cakes within it.
struct Value<'a>(&'a mut Found, Place);

#[derive(PartialEq, Eq)]
enum Place {
    Top,
    InArray,
    InObject,
}

/// What a value turned out to be.
#[derive(PartialEq, Eq)]
enum Item {
    Slice(i64),
    /// A value in an object, which may be a name.
    Scalar(String),
    Null,
    Cake,
    Cakes,
}

impl Value<'_> {
    fn scalar<E: Error>(self, text: String, marks: Marks) -> Result<Item, E> {
        match self.1 {
            Place::Top => Err(E::custom(NO_CAKE)),
            Place::InArray => Ok(Item::Slice(found::slice(&text, marks).map_err(E::custom)?)),
            Place::InObject => Ok(Item::Scalar(text)),
        }
    }
}

fn refuse_if<E: Error>(is_wrong: bool, message: &str) -> Result<(), E> {
    (!is_wrong).then_some(()).ok_or_else(|| E::custom(message))
}

const WRITE_JSON: &str = "; write JSON such as [[3, 1, 4], [1, 5]]";
const MIXED: &str =
    "an array holds slices or cakes, and nothing else; write each cake as one flat array";
const GAP: &str = "the `null` before this is a gap; write 0 for an empty slice, or remove it";
const KEYED: &str = "these slices are keyed by number; write each cake as an array";
const NO_CAKE: &str = "this has no cake; write one, such as [3, 1, 4] or {\"cake\": [3, 1, 4]}";
const SEVERAL: &str = "this object has another list beside its cakes; remove that list, or give it an object of its own";

impl<'de> DeserializeSeed<'de> for Value<'_> {
    type Value = Item;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Item, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Value<'_> {
    type Value = Item;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("cakes, such as [[3, 1, 4], [1, 5]]")
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Item, E> {
        self.scalar(value.to_string(), Marks::English)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Item, E> {
        self.scalar(value.to_string(), Marks::English)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Item, E> {
        self.scalar(format!("{value:?}"), Marks::English)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Item, E> {
        self.scalar(value.to_string(), Marks::English)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Item, E> {
        self.scalar(text.trim().to_owned(), Marks::Unknown)
    }

    fn visit_unit<E: Error>(self) -> Result<Item, E> {
        refuse_if(self.1 == Place::Top, NO_CAKE)?;
        Ok(Item::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Item, A::Error> {
        let found = self.0;
        let mut cake = Vec::new();
        let mut has_cakes = false;
        let mut has_ended = false;
        while let Some(item) = items.next_element_seed(Value(found, Place::InArray))? {
            match item {
                Item::Null if !has_cakes => has_ended = true,
                _ if has_ended => return Err(Error::custom(GAP)),
                Item::Slice(value) if !has_cakes => cake.push(value),
                Item::Cake | Item::Cakes if cake.is_empty() => has_cakes = true,
                _ => return Err(Error::custom(MIXED)),
            }
            found.limits.check_cake(cake.len()).map_err(Error::custom)?;
        }
        if has_cakes {
            return Ok(Item::Cakes);
        }
        found.add(cake, "", None).map_err(A::Error::custom)?;
        Ok(Item::Cake)
    }

    /// A record has one key of slices, and others that describe them. In any other object, such
    /// as `{"cake": [1, 2], "pie": [3, 4]}`, every list is a cake that its key names.
    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Item, A::Error> {
        let found = self.0;
        let before = found.list.cakes.len();
        let mut name = String::new();
        let mut shape = None;
        let mut is_record = false;
        let mut is_named_by_slice_key = false;
        // This is the number of cakes that the first key of slices held.
        let mut in_slice_key = None;
        while let Some(key) = entries.next_key::<String>()? {
            let lower = key.trim().to_lowercase();
            let is = |keys: &[&str]| keys.contains(&lower.as_str());
            let so_far = found.list.cakes.len();
            is_record |= in_slice_key.is_some() && is(&GAME_KEYS);
            if is_record && in_slice_key.is_some() && lower != "shape" && !is(&NAME_KEYS) {
                let first_item = &entries.next_value::<serde_json::Value>()?[0];
                let is_list = first_item.is_number() || first_item.is_array();
                refuse_if(is_list && !is(&GAME_KEYS), SEVERAL)?;
                continue;
            }
            match entries.next_value_seed(Value(found, Place::InObject))? {
                Item::Scalar(text) => {
                    refuse_if(is_number(&text) && key.parse::<u64>().is_ok(), KEYED)?;
                    if lower == "shape" {
                        shape = Some(text.parse::<Shape>().map_err(A::Error::custom)?);
                    } else if lower == "name" || (is(&NAME_KEYS) && name.is_empty()) {
                        name = text;
                    }
                    is_record = true;
                }
                Item::Null => is_record = true,
                item => {
                    let holds_slices = is(&SLICE_KEYS) || lower == "cakes";
                    if holds_slices {
                        in_slice_key.get_or_insert(found.list.cakes.len() - so_far);
                    }
                    if holds_slices && item == Item::Cakes {
                        is_record = true;
                    } else if found.list.names[so_far..] == [""] {
                        is_named_by_slice_key = holds_slices;
                        found.name_last_cake(&key).map_err(Error::custom)?;
                    }
                }
            }
        }
        let cakes = found.list.cakes.len() - before;
        let has_other_lists = in_slice_key.is_some_and(|held| held < cakes);
        refuse_if(cakes == 0 && self.1 != Place::InObject, NO_CAKE)?;
        refuse_if(is_record && has_other_lists, SEVERAL)?;
        // A key of slices names its cake only if other cakes stand beside it.
        if cakes == 1 && (!name.is_empty() || is_named_by_slice_key) {
            found.name_last_cake(&name).map_err(Error::custom)?;
        }
        for own_shape in &mut found.list.shapes[before..] {
            *own_shape = own_shape.or(shape);
        }
        Ok(if cakes == 0 { Item::Null } else { Item::Cakes })
    }
}
