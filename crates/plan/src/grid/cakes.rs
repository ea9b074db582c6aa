//! The key `cakes`: the name of a file, or the cakes themselves.

use super::spelling::EMPTY;
use crate::input::{CakeList, deserialize_cakes};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Cakes {
    /// The caller has still to read this file.
    File(PathBuf),
    Given(Arc<CakeList>),
    /// The cakes came through a pipe, so they cannot be read again.
    Piped(Arc<CakeList>),
    /// The cakes are those of an earlier run.
    Stored(Arc<CakeList>),
    /// The cakes are those of an earlier duel, in the order in which it drew them.
    Drawn(Arc<CakeList>),
}

impl Cakes {
    /// Gives the cakes, unless their file has still to be read.
    pub fn list(&self) -> Option<&Arc<CakeList>> {
        match self {
            Cakes::File(_) => None,
            Cakes::Given(list) | Cakes::Piped(list) | Cakes::Stored(list) | Cakes::Drawn(list) => {
                Some(list)
            }
        }
    }

    pub fn list_mut(&mut self) -> Option<&mut Arc<CakeList>> {
        match self {
            Cakes::File(_) => None,
            Cakes::Given(list) | Cakes::Piped(list) | Cakes::Stored(list) | Cakes::Drawn(list) => {
                Some(list)
            }
        }
    }

    pub fn is_from_earlier_run(&self) -> bool {
        matches!(self, Cakes::Stored(_) | Cakes::Drawn(_))
    }
}

impl Serialize for Cakes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Cakes::File(path) => path.serialize(serializer),
            read => read.list().serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Cakes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(CakesVisitor)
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
        let list = deserialize_cakes(SeqAccessDeserializer::new(list))?;
        Ok(Cakes::Given(list.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Cakes, A::Error> {
        let list = deserialize_cakes(MapAccessDeserializer::new(map))?;
        Ok(Cakes::Given(list.into()))
    }
}
