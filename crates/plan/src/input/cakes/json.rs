//! Cakes as JSON: arrays of numbers, alone, nested, one a line, or within objects.

use super::rows::{is_comment, is_number};
use super::{Found, Limits, Warning};
use crate::input::CakeList;
use crate::input::number::Marks;
use crate::input::{InputError, Result};
use cake_game::wording::quoted;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use std::fmt;

/// In a record, these hold the slices. Elsewhere, a key names the cake that it holds.
const SLICE_KEYS: [&str; 5] = ["cake", "cakes", "slices", "values", "data"];
const NAME_KEYS: [&str; 3] = ["name", "label", "id"];
/// The lists that follow the cake of an exported game.
const GAME_KEYS: [&str; 2] = ["moves", "losses"];

pub fn is_json(text: &str) -> bool {
    let is_content = |line: &&str| !line.is_empty() && !is_comment(line);
    let first = text.lines().map(str::trim_start).find(is_content);
    first.is_some_and(|line| line.starts_with(['[', '{']) || line.starts_with("/*"))
}

pub fn read(text: &str, found: &mut Found) -> Result<()> {
    let strict = strict(text);
    let mut json = serde_json::Deserializer::from_slice(&strict);
    // `end` fails while values remain, as they do in JSON Lines.
    while json.end().is_err() {
        if let Err(error) = Value(found, Place::AmongCakes).deserialize(&mut json) {
            let text = error.to_string();
            let cause = text
                .rsplit_once(" at line ")
                .map_or(&*text, |(cause, _)| cause);
            let fix = (!error.is_data()).then_some("; write JSON such as [[3, 1, 4], [1, 5]]");
            let message = format!("{cause}{}", fix.unwrap_or_default());
            return Err(InputError::at(error.line(), error.column().max(1), message));
        }
    }
    Ok(())
}

/// The cakes of a run, within a document of any format.
pub fn deserialize_cakes<'de, D: Deserializer<'de>>(from: D) -> Result<CakeList, D::Error> {
    let mut found = Found::new(Limits::RUN);
    Value(&mut found, Place::AmongCakes).deserialize(from)?;
    Ok(found.finish().map_err(D::Error::custom)?.list)
}

/// Blanks out comments, and commas after a last item or between documents. Nothing moves.
fn strict(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    let (mut at, mut depth, mut comma, mut is_in_string) = (0, 0, None, false);
    while at < bytes.len() {
        let through = |end| {
            text[at..]
                .find(end)
                .map_or(text.len() - at, |to| to + str::len(end))
        };
        let (length, is_blank) = match (&bytes[at..], is_in_string) {
            ([b'\\', ..], true) => (2, false),
            ([b'#' | b'`', ..] | [b'/', b'/', ..], false) => (through("\n"), true),
            ([b'/', b'*', ..], false) => (through("*/"), true),
            ([0xc2, 0xa0, ..], false) => (2, true),
            ([byte, ..], false) => (1, byte.is_ascii_whitespace() || (*byte, depth) == (b',', 0)),
            _ => (1, false),
        };
        match (bytes[at], is_in_string) {
            _ if is_blank => (bytes[at..at + length].iter_mut())
                .for_each(|byte| *byte = if *byte == b'\n' { b'\n' } else { b' ' }),
            (b'"', _) => is_in_string = !is_in_string,
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => {
                depth -= 1;
                comma.into_iter().for_each(|at: usize| bytes[at] = b' ');
            }
            _ => {}
        }
        if !is_blank {
            comma = (bytes[at] == b',').then_some(at);
        }
        at += length;
    }
    bytes
}

/// Reads one value, and adds the cakes within it.
struct Value<'a>(&'a mut Found, Place);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    AmongCakes,
    InArray,
    InObject,
}

/// What a value turned out to be.
#[derive(PartialEq, Eq)]
enum Item {
    /// A slice in an array, and perhaps a name in an object.
    Scalar(String),
    Null,
    Cake,
    Cakes,
}

impl Value<'_> {
    fn scalar<E: Error>(self, text: String, marks: Marks) -> Result<Item, E> {
        match self.1 {
            Place::AmongCakes => Err(format!(
                "{} stands among cakes; put each cake's slices in [ and ]",
                quoted(&text)
            )),
            Place::InArray => self.0.add_slice(&text, marks),
            Place::InObject => Ok(()),
        }
        .map_err(E::custom)?;
        Ok(Item::Scalar(text))
    }
}

fn refuse_if<E: Error>(is_wrong: bool, message: &str) -> Result<(), E> {
    if is_wrong {
        Err(E::custom(message))
    } else {
        Ok(())
    }
}

const KEYED: &str = "these slices are keyed by number; write each cake as an array";
const NO_CAKE: &str = "this object has no cake; give it one, as in {\"cake\": [3, 1, 4]}";
const SEVERAL: &str = "this object has a name and several lists; keep only the cake";
const NESTED: &str = "a list stands among slices; write each cake as one flat array";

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
        refuse_if(self.1 == Place::AmongCakes, "`null` is no cake; remove it")?;
        Ok(Item::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Item, A::Error> {
        let (found, mut place, mut has_ended) = (self.0, Place::InArray, false);
        refuse_if(!found.open.is_empty(), NESTED)?;
        while let Some(item) = items.next_element_seed(Value(found, place))? {
            let gap = "the `null` before this is a gap; write 0 for an empty slice, or remove it";
            refuse_if(has_ended && item != Item::Null, gap)?;
            has_ended = item == Item::Null;
            if matches!(item, Item::Cake | Item::Cakes) {
                place = Place::AmongCakes;
            }
        }
        if place == Place::AmongCakes {
            return Ok(Item::Cakes);
        }
        found.end_cake("").map_err(A::Error::custom)?;
        Ok(Item::Cake)
    }

    /// A record has one key of slices, and others that describe them. In any other object, such
    /// as `{"cake": [1, 2], "pie": [3, 4]}`, every list is a cake.
    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Item, A::Error> {
        let found = self.0;
        refuse_if(!found.open.is_empty(), NESTED)?;
        let before = found.read.list.cakes.len();
        let (mut name, mut is_record, mut is_frame) = (None, false, false);
        // What the first key of slices held.
        let mut slices = None;
        while let Some(key) = entries.next_key::<String>()? {
            let lower = key.trim().to_lowercase();
            let is = |keys: &[&str]| keys.contains(&lower.as_str());
            let so_far = found.read.list.cakes.len();
            // pandas writes `columns`, `index` and `data`.
            is_frame |= so_far == before && lower == "columns";
            if (is_frame && is(&["columns", "index"])) || (slices.is_some() && is(&GAME_KEYS)) {
                entries.next_value::<IgnoredAny>()?;
                found.read.skip(format!("the key {}", quoted(&key)));
                continue;
            }
            let item = if is_record && slices.is_some() && !is(&NAME_KEYS) {
                if entries.next_value::<serde_json::Value>()?.is_array() {
                    found.read.warn(Warning::List(key.clone()));
                }
                Item::Null
            } else {
                entries.next_value_seed(Value(found, Place::InObject))?
            };
            match item {
                Item::Scalar(_) | Item::Null if lower == "shape" => found.read.warn(Warning::Shape),
                Item::Scalar(text) => {
                    refuse_if(is_number(&text) && key.parse::<u64>().is_ok(), KEYED)?;
                    if lower == "name" || (is(&NAME_KEYS) && name.is_none()) {
                        name = Some(text);
                    }
                    is_record = true;
                }
                Item::Cakes if is(&SLICE_KEYS) => (slices, is_record) = (Some(item), true),
                Item::Cake | Item::Cakes if found.read.list.names[so_far..] == [""] => {
                    found.name_last_cake(&key).map_err(A::Error::custom)?;
                    slices = slices.or(is(&SLICE_KEYS).then_some(item));
                }
                _ => {}
            }
        }
        let (cakes, is_flat) = (
            found.read.list.cakes.len() - before,
            slices == Some(Item::Cake),
        );
        refuse_if(cakes == 0 && self.1 != Place::InObject, NO_CAKE)?;
        refuse_if(cakes > 1 && is_flat && name.is_some(), SEVERAL)?;
        if cakes == 1 && (is_flat || name.is_some()) {
            let name = name.unwrap_or_default();
            found.name_last_cake(&name).map_err(A::Error::custom)?;
        }
        Ok(if cakes == 0 { Item::Null } else { Item::Cakes })
    }
}
