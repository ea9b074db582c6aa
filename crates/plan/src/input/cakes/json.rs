//! Cakes as JSON: arrays of numbers, alone, nested, one a line, or within objects.

use super::cells::is_number;
use super::found::{self, Found, Limits};
use super::text::is_comment;
use super::{NAME_KEYS, Reading, is_slice_key};
use crate::input::number::Marks;
use crate::input::{CakeList, InputError, Result};
use cake_game::Shape;
use cake_game::wording::quoted;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use std::fmt;

/// The lists that follow the cake of an exported game.
const GAME_KEYS: [&str; 2] = ["moves", "losses"];

pub fn is_json(text: &str) -> bool {
    let is_content = |line: &&str| !line.is_empty() && !line.starts_with('#') && !is_comment(line);
    let first = text.lines().map(str::trim_start).find(is_content);
    first.is_some_and(|line| line.starts_with(['[', '{']) || line.starts_with("/*"))
}

pub fn read(text: &str, limits: Limits) -> Result<Reading> {
    let mut found = Found::new(limits);
    let strict = strict(text);
    let mut json = serde_json::Deserializer::from_slice(&strict);
    // `end` fails while values remain, as they do in JSON Lines.
    while json.end().is_err() {
        if let Err(error) = Value(&mut found, Place::AmongCakes).deserialize(&mut json) {
            let text = error.to_string();
            let cause = text
                .rsplit_once(" at line ")
                .map_or(&*text, |(cause, _)| cause);
            let fix = (!error.is_data()).then_some("; write JSON such as [[3, 1, 4], [1, 5]]");
            let message = format!("{cause}{}", fix.unwrap_or_default());
            return Err(InputError::Json {
                line: error.line(),
                column: error.column().max(1),
                message,
            });
        }
    }
    let list = found.finish()?;
    let skipped = Vec::new();
    Ok(Reading { list, skipped })
}

/// The cakes of a run, within a document of any format.
pub fn deserialize_cakes<'de, D: Deserializer<'de>>(from: D) -> Result<CakeList, D::Error> {
    let mut found = Found::new(Limits::RUN);
    Value(&mut found, Place::AmongCakes).deserialize(from)?;
    found.finish().map_err(D::Error::custom)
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
    /// The first item of an array, which is a slice or else makes it an array of cakes.
    FirstInArray,
    AmongSlices,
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
            Place::AmongCakes => Err(E::custom(format!(
                "{} stands among cakes; put each cake's slices in [ and ]",
                quoted(&text)
            ))),
            Place::InObject => Ok(Item::Scalar(text)),
            _ => found::slice(&text, marks)
                .map(Item::Slice)
                .map_err(E::custom),
        }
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
const SEVERAL: &str = "this object has another list beside its cakes; remove that list, or give it an object of its own";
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
        refuse_if(self.1 == Place::AmongSlices, NESTED)?;
        let found = self.0;
        let mut place = Place::FirstInArray;
        let mut cake = Vec::new();
        let mut has_ended = false;
        while let Some(item) = items.next_element_seed(Value(found, place))? {
            let gap = "the `null` before this is a gap; write 0 for an empty slice, or remove it";
            refuse_if(has_ended && item != Item::Null, gap)?;
            match item {
                Item::Slice(value) => {
                    cake.push(value);
                    found
                        .limits
                        .check_cake(cake.len())
                        .map_err(A::Error::custom)?;
                    place = Place::AmongSlices;
                }
                Item::Null => has_ended = true,
                _ => place = Place::AmongCakes,
            }
        }
        if place == Place::AmongCakes {
            return Ok(Item::Cakes);
        }
        found.add(cake, "", None).map_err(A::Error::custom)?;
        Ok(Item::Cake)
    }

    /// A record has one key of slices, and others that describe them. In any other object, such
    /// as `{"cake": [1, 2], "pie": [3, 4]}`, every list is a cake that its key names.
    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Item, A::Error> {
        refuse_if(self.1 == Place::AmongSlices, NESTED)?;
        let found = self.0;
        let before = found.list.cakes.len();
        let mut name = None;
        let mut shape = None;
        let mut is_record = false;
        let mut is_frame = false;
        let mut is_named_by_slice_key = false;
        // This is the number of cakes that the first key of slices held.
        let mut in_slice_key = None;
        while let Some(key) = entries.next_key::<String>()? {
            let lower = key.trim().to_lowercase();
            let is = |keys: &[&str]| keys.contains(&lower.as_str());
            let so_far = found.list.cakes.len();
            // pandas writes `columns`, `index` and `data`.
            is_frame |= so_far == before && lower == "columns";
            if (is_frame && is(&["columns", "index"])) || (in_slice_key.is_some() && is(&GAME_KEYS))
            {
                entries.next_value::<IgnoredAny>()?;
                continue;
            }
            if is_record && in_slice_key.is_some() && lower != "shape" && !is(&NAME_KEYS) {
                let first_item = &entries.next_value::<serde_json::Value>()?[0];
                refuse_if(first_item.is_number() || first_item.is_array(), SEVERAL)?;
                continue;
            }
            match entries.next_value_seed(Value(found, Place::InObject))? {
                Item::Scalar(text) => {
                    refuse_if(is_number(&text) && key.parse::<u64>().is_ok(), KEYED)?;
                    if lower == "shape" {
                        shape = Some(text.parse::<Shape>().map_err(A::Error::custom)?);
                    } else if lower == "name" || (is(&NAME_KEYS) && name.is_none()) {
                        name = Some(text);
                    }
                    is_record = true;
                }
                item @ (Item::Cake | Item::Cakes) => {
                    let holds_slices = is_slice_key(&lower) || lower == "cakes";
                    if holds_slices && in_slice_key.is_none() {
                        in_slice_key = Some(found.list.cakes.len() - so_far);
                    }
                    if holds_slices && item == Item::Cakes {
                        is_record = true;
                    } else if found.list.names[so_far..] == [""] {
                        is_named_by_slice_key = holds_slices;
                        found.name_last_cake(&key).map_err(A::Error::custom)?;
                    }
                }
                _ => {}
            }
        }
        let cakes = found.list.cakes.len() - before;
        refuse_if(cakes == 0 && self.1 != Place::InObject, NO_CAKE)?;
        refuse_if(
            is_record && in_slice_key.is_some_and(|held| held < cakes),
            SEVERAL,
        )?;
        if cakes == 1 && (name.is_some() || is_named_by_slice_key) {
            found
                .name_last_cake(&name.unwrap_or_default())
                .map_err(A::Error::custom)?;
        }
        for own_shape in &mut found.list.shapes[before..] {
            *own_shape = own_shape.or(shape);
        }
        Ok(if cakes == 0 { Item::Null } else { Item::Cakes })
    }
}
