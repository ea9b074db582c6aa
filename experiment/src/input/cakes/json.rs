//! Cakes as JSON: arrays of numbers, alone, nested, one a line, or within objects.

use super::fields::is_comment;
use super::{Found, Problem};
use crate::input::number::{self, Marks};
use cake_game::wording::quoted;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use std::fmt;

/// In an object, these hold the slices; any other array is a cake that its key names.
const SLICE_KEYS: [&str; 5] = ["cake", "cakes", "slices", "values", "data"];
/// A data frame's lists of labels.
const LABEL_KEYS: [&str; 2] = ["columns", "index"];
const NAME_KEYS: [&str; 3] = ["name", "label", "id"];

pub fn is_json(text: &str) -> bool {
    let is_content = |line: &&str| !line.is_empty() && !is_comment(line);
    let first = text.lines().map(str::trim_start).find(is_content);
    first.is_some_and(|line| line.starts_with(['[', '{']) || line.starts_with("/*"))
}

pub fn read(text: &str, found: &mut Found) -> Result<(), Problem> {
    let strict = strict(text);
    let mut deserializer = serde_json::Deserializer::from_slice(&strict);
    // `end` fails while values remain, as they do in JSON Lines.
    while deserializer.end().is_err() {
        Cakes(found)
            .deserialize(&mut deserializer)
            .map_err(|error| {
                let text = error.to_string();
                let cause = text
                    .rsplit_once(" at line ")
                    .map_or(text.as_str(), |(cause, _)| cause);
                let fix = if error.is_data() {
                    ""
                } else {
                    "; write JSON such as [[3, 1, 4], [1, 5]]"
                };
                Problem::at(error.line(), error.column().max(1), format!("{cause}{fix}"))
            })?;
    }
    Ok(())
}

/// Blanks out comments, and commas after a last item or between documents. Nothing moves.
fn strict(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    let (mut at, mut depth, mut comma) = (0, 0_usize, None);
    while at < bytes.len() {
        let rest = &text.as_bytes()[at..];
        let through = |end: &[u8]| {
            rest.windows(end.len())
                .position(|window| window == end)
                .map_or(rest.len(), |found| found + end.len())
        };
        let blank = match rest {
            [b'#' | b'`', ..] | [b'/', b'/', ..] => through(b"\n"),
            [b'/', b'*', ..] => through(b"*/"),
            [0xc2, 0xa0, ..] => 2,
            [b',', ..] if depth == 0 => 1,
            [b' ' | b'\t' | b'\n', ..] => 1,
            _ => 0,
        };
        bytes[at..at + blank]
            .iter_mut()
            .filter(|byte| **byte != b'\n')
            .for_each(|byte| *byte = b' ');
        if blank > 0 {
            at += blank;
            continue;
        }
        match rest[0] {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => {
                depth = depth.saturating_sub(1);
                comma
                    .into_iter()
                    .for_each(|comma: usize| bytes[comma] = b' ');
            }
            _ => {}
        }
        comma = (rest[0] == b',').then_some(at);
        at += if rest[0] == b'"' {
            string_length(rest)
        } else {
            1
        };
    }
    bytes
}

fn string_length(bytes: &[u8]) -> usize {
    let mut at = 1;
    while at < bytes.len() && bytes[at] != b'"' {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    at + 1
}

/// What a value turned out to be.
enum Item {
    /// A number or a string: a slice in an array, and perhaps a name in an object.
    Scalar(String),
    Null,
    Cakes,
}

struct Cakes<'a>(&'a mut Found);

impl<'de> DeserializeSeed<'de> for Cakes<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        Value {
            found: self.0,
            is_slice: false,
            must_be_cakes: true,
        }
        .deserialize(deserializer)
        .map(drop)
    }
}

/// Reads one value, and adds the cakes within it.
struct Value<'a> {
    found: &'a mut Found,
    /// It is an item of an array.
    is_slice: bool,
    must_be_cakes: bool,
}

impl Value<'_> {
    fn scalar<E: Error>(self, text: String, marks: Marks) -> Result<Item, E> {
        if self.must_be_cakes {
            return Err(E::custom(format!(
                "{} stands among cakes; put each cake's slices in [ and ]",
                quoted(&text)
            )));
        }
        if self.is_slice {
            self.found
                .add_slice(text.trim(), marks)
                .map_err(E::custom)?;
        }
        Ok(Item::Scalar(text))
    }

    fn check_not_in_cake<E: Error>(&self) -> Result<(), E> {
        if self.found.open.is_empty() {
            Ok(())
        } else {
            Err(E::custom(
                "a list stands among slices; write each cake as one flat array",
            ))
        }
    }
}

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
        self.scalar(text.to_owned(), Marks::Unknown)
    }

    fn visit_unit<E: Error>(self) -> Result<Item, E> {
        if self.is_slice || self.must_be_cakes {
            return Err(E::custom(
                "`null` is a gap; write 0 for an empty slice, or remove it",
            ));
        }
        Ok(Item::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Item, A::Error> {
        self.check_not_in_cake()?;
        let found = self.found;
        let mut must_be_cakes = false;
        while let Some(item) = items.next_element_seed(Value {
            found,
            is_slice: true,
            must_be_cakes,
        })? {
            must_be_cakes = matches!(item, Item::Cakes);
        }
        if !must_be_cakes {
            found.end_cake().map_err(A::Error::custom)?;
        }
        Ok(Item::Cakes)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Item, A::Error> {
        self.check_not_in_cake()?;
        let found = self.found;
        let before = found.cakes.len();
        let (mut name, mut has_slices) = (None, false);
        while let Some(key) = entries.next_key::<String>()? {
            let lower = key.trim().to_lowercase();
            if lower == "shape" && found.doubts.is_empty() {
                found.doubts.push(Problem::anywhere(
                    "its `shape` is not read; --shape decides, and is ring by default",
                ));
            }
            // What follows the slices is about them, as the `moves` of an exported game are.
            let may_be_cake = lower.starts_with("cake") || SLICE_KEYS.contains(&lower.as_str());
            let is_remark = has_slices && !may_be_cake && !NAME_KEYS.contains(&lower.as_str());
            if is_remark || LABEL_KEYS.contains(&lower.as_str()) {
                entries.next_value::<IgnoredAny>()?;
                continue;
            }
            let so_far = found.cakes.len();
            match entries.next_value_seed(Value {
                found,
                is_slice: false,
                must_be_cakes: false,
            })? {
                Item::Scalar(text)
                    if lower == "name" || NAME_KEYS.contains(&lower.as_str()) && name.is_none() =>
                {
                    name = Some(text)
                }
                Item::Cakes if SLICE_KEYS.contains(&lower.as_str()) && so_far > before => {
                    return Err(A::Error::custom(format!(
                        "{} holds slices, and so may a list before it; keep only one",
                        quoted(&key)
                    )));
                }
                Item::Cakes if SLICE_KEYS.contains(&lower.as_str()) => has_slices = true,
                Item::Cakes
                    if found.cakes.len() == so_far + 1 && found.names[so_far].is_empty() =>
                {
                    found.name_last_cake(&key).map_err(A::Error::custom)?;
                }
                Item::Scalar(text)
                    if number::whole(&text, Marks::English).is_ok()
                        && key.parse::<u64>().is_ok() =>
                {
                    return Err(A::Error::custom(
                        "these slices are keyed by number; write each cake as an array",
                    ));
                }
                _ => {}
            }
        }
        if found.cakes.len() == before && (self.is_slice || self.must_be_cakes) {
            return Err(A::Error::custom(
                "this object has no cake; give it one, as in {\"cake\": [3, 1, 4]}",
            ));
        }
        if let Some(name) = name.filter(|_| found.cakes.len() == before + 1) {
            found.name_last_cake(&name).map_err(A::Error::custom)?;
        }
        Ok(Item::Cakes)
    }
}
