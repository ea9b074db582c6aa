//! Hands parsed TOML to serde. The toml crate's own deserializer gives its errors only as text, and
//! matches keys exactly.

use super::error::{Problem, ReadError};
use super::lines::LineRecorder;
use serde::de::value::StrDeserializer;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde::forward_to_deserialize_any;
use toml::Spanned;
use toml::de::{DeInteger, DeTable, DeValue};

type Result<T> = std::result::Result<T, ReadError>;

/// One value of the file, with its place.
#[derive(Clone)]
pub(super) struct ValueReader<'a> {
    value: &'a DeValue<'a>,
    key: String,
    line: usize,
    recorder: &'a LineRecorder,
}

impl<'a> ValueReader<'a> {
    pub fn of_document(document: &'a DeValue<'a>, recorder: &'a LineRecorder) -> Self {
        ValueReader {
            value: document,
            key: String::new(),
            line: 1,
            recorder,
        }
    }

    /// Reads the value, and gives its place to an error that has none yet.
    fn read<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        let read = seed.deserialize(self.clone());
        read.map_err(|error| error.at(self.line, &self.key))
    }

    fn item(&self, item: &'a Spanned<DeValue<'a>>) -> Self {
        ValueReader {
            value: item.get_ref(),
            line: self.recorder.line_at(item.span().start),
            ..self.clone()
        }
    }

    fn member(&self, name: &str, line: usize, value: &'a DeValue<'a>) -> Self {
        let key = match self.key.as_str() {
            "" => name.to_owned(),
            table => format!("{table}.{name}"),
        };
        self.recorder.record(&key, line, value);
        ValueReader {
            value,
            key,
            line,
            recorder: self.recorder,
        }
    }

    /// serde would take a list's items for a struct's keys, so only a table will do.
    fn table(&self) -> Result<&'a DeTable<'a>> {
        match self.value {
            DeValue::Table(table) => Ok(table),
            _ => Err(ReadError::Unplaced(Problem::NotATable {
                key: self.key.clone(),
            })),
        }
    }

    /// The table's members in the order of the file. A struct has `known` keys, and a map has none.
    fn members(&self, known: Option<&'static [&'static str]>) -> Result<TableReader<'a>> {
        let mut written: Vec<_> = self.table()?.iter().collect();
        written.sort_by_key(|(name, _)| name.span().start);
        let mut members: Vec<(&str, ValueReader)> = Vec::new();
        for (typed, value) in written {
            let line = self.recorder.line_at(typed.span().start);
            let refuse = |problem| ReadError::Unplaced(problem).at(line, &self.key);
            let mut name: &str = typed.get_ref();
            if let Some(known) = known {
                name = known_key(name, known, value.get_ref()).map_err(refuse)?;
                if members.iter().any(|(earlier, _)| *earlier == name) {
                    let key = name.to_owned();
                    return Err(refuse(Problem::SetTwice { key }));
                }
            }
            members.push((name, self.member(name, line, value.get_ref())));
        }
        Ok(TableReader {
            members: members.into_iter(),
            next_value: None,
        })
    }

    /// Gives the value as what it is. Floats and dates are given as the text that was typed.
    fn visit<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.value {
            DeValue::String(text) => visitor.visit_str(text),
            DeValue::Boolean(value) => visitor.visit_bool(*value),
            DeValue::Integer(number) => visit_integer(number, visitor),
            DeValue::Float(number) => visitor.visit_str(number.as_str()),
            DeValue::Datetime(time) => visitor.visit_str(&time.to_string()),
            DeValue::Table(_) => visitor.visit_map(self.members(None)?),
            DeValue::Array(items) => visitor.visit_seq(ListReader {
                items: items.iter(),
                list: self,
            }),
        }
    }
}

fn known_key(
    typed: &str,
    known: &'static [&'static str],
    value: &DeValue,
) -> std::result::Result<&'static str, Problem> {
    let plain = |key: &str| key.to_lowercase().replace('_', "-");
    let wanted = plain(typed);
    let found = known.iter().copied().find(|key| plain(key) == wanted);
    found.ok_or_else(|| Problem::UnknownKey {
        typed: typed.to_owned(),
        known,
        is_table: value.is_table(),
    })
}

/// A number that fits no 64 bits is given as text, so that the reader can tell its own limit.
fn visit_integer<'de, V: Visitor<'de>>(number: &DeInteger, visitor: V) -> Result<V::Value> {
    if let Ok(signed) = i64::from_str_radix(number.as_str(), number.radix()) {
        visitor.visit_i64(signed)
    } else if let Ok(unsigned) = u64::from_str_radix(number.as_str(), number.radix()) {
        visitor.visit_u64(unsigned)
    } else {
        visitor.visit_str(&number.to_string())
    }
}

impl<'de> Deserializer<'de> for ValueReader<'_> {
    type Error = ReadError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if let DeValue::Array(items) = self.value
            && let [only] = &items[..]
            && only.get_ref().is_str()
        {
            let text = self.item(only);
            let line = text.line;
            return text
                .visit(visitor)
                .map_err(|error| error.at(line, &self.key));
        }
        self.visit(visitor)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.value {
            DeValue::Float(number) => {
                visitor.visit_f64(number.as_str().parse().map_err(ReadError::custom)?)
            }
            _ => self.visit(visitor),
        }
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.visit(visitor)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.visit(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_map(self.members(None)?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_map(self.members(Some(keys))?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        match self.value {
            DeValue::String(name) => visitor.visit_enum(StrDeserializer::new(name)),
            _ => self.visit(visitor),
        }
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 char str bytes byte_buf unit unit_struct
        tuple tuple_struct identifier ignored_any
    }
}

struct ListReader<'a> {
    list: ValueReader<'a>,
    items: std::slice::Iter<'a, Spanned<DeValue<'a>>>,
}

impl<'de> SeqAccess<'de> for ListReader<'_> {
    type Error = ReadError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let item = self.items.next().map(|item| self.list.item(item));
        item.map(|item| item.read(seed)).transpose()
    }
}

struct TableReader<'a> {
    members: std::vec::IntoIter<(&'a str, ValueReader<'a>)>,
    next_value: Option<ValueReader<'a>>,
}

impl<'de> MapAccess<'de> for TableReader<'_> {
    type Error = ReadError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some((name, value)) = self.members.next() else {
            return Ok(None);
        };
        let key = seed.deserialize(StrDeserializer::<ReadError>::new(name));
        let key = key.map_err(|error| error.at(value.line, &value.key))?;
        self.next_value = Some(value);
        Ok(Some(key))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        match self.next_value.take() {
            Some(value) => value.read(seed),
            None => Err(ReadError::custom("a value was read before its key")),
        }
    }
}
