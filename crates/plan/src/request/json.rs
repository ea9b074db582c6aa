//! Reads and writes a request as JSON.

use super::{DuelOptions, Result, RunKind, RunRequest, TuningOptions, WorstOptions};
use crate::grid::{Grid, GridError, parse_switch, spelling};
use crate::players::split_names;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};
use serde_path_to_error::Segment;

impl RunRequest {
    /// Reads a request from the members of a JSON object, and [checks](Self::check) it. A value may
    /// be spelt as after its flag, and `null` sets nothing. An error names the key at fault.
    pub fn from_json(mut members: Map<String, Value>) -> Result<Self> {
        let duel = take_options(&mut members, "duel")?.map(RunKind::Duel);
        let worst = take_options(&mut members, "worst")?.map(RunKind::Worst);
        let tuning = take_options(&mut members, "tune")?.map(RunKind::Tuning);
        let mut kinds = [duel, worst, tuning].into_iter().flatten();
        let kind = kinds.next().unwrap_or_default();
        if kinds.next().is_some() {
            return Err(GridError::SeveralKindsOfRun);
        }
        let request = RunRequest {
            kind,
            label: take(&mut members, "label")?,
            like: take(&mut members, "like")?,
            reuse: take(&mut members, "reuse")?,
            skip_broken: take_switch(&mut members, "skip-broken")?.unwrap_or(false),
            share: take_switch(&mut members, "share")?,
            grid: read(Value::Object(members), None)?,
        };
        request.check()?;
        Ok(request)
    }

    /// Does what [`Self::from_json`] does, for a request that was made on this machine. There a
    /// player's name that is a path, such as `Lovelace, Ada.zip`, keeps its commas.
    pub fn from_local_json(members: Map<String, Value>) -> Result<Self> {
        let seats = ["strategies", "first", "second"].map(|key| (key, texts(members.get(key))));
        let opponents = texts(members.get("tune").and_then(|tune| tune.get("against")));
        let mut request = Self::from_json(members)?;
        for (key, texts) in seats {
            request.grid.set(key, &texts)?;
        }
        if let RunKind::Tuning(tuning) = &mut request.kind {
            tuning.against = split_names(&opponents);
        }
        Ok(request)
    }
}

/// Takes a member that is true or false out of the object.
fn take_switch(members: &mut Map<String, Value>, key: &'static str) -> Result<Option<bool>> {
    let value = members.shift_remove(key).unwrap_or_default();
    spelling::one(value, |text| parse_switch(text, key)).map_err(|cause| GridError::Malformed {
        key: Some(key.to_owned()),
        cause,
    })
}

/// Takes a member out of the object, and reads it.
fn take<T: DeserializeOwned>(members: &mut Map<String, Value>, key: &str) -> Result<Option<T>> {
    match members.shift_remove(key) {
        Some(value) => read(value, Some(key)),
        None => Ok(None),
    }
}

/// Does what [`take`] does, but only for an object. serde would also read options from a list.
fn take_options<T: DeserializeOwned>(
    members: &mut Map<String, Value>,
    key: &str,
) -> Result<Option<T>> {
    take(members, key)?
        .map(|options| read(Value::Object(options), Some(key)))
        .transpose()
}

/// An error names the member of `value` in which it arose, or else `own_key`.
fn read<T: DeserializeOwned>(value: Value, own_key: Option<&str>) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let key = match error.path().iter().next() {
            Some(Segment::Map { key }) => Some(key.clone()),
            _ => own_key.map(str::to_owned),
        };
        let cause = error.into_inner();
        GridError::Malformed { key, cause }
    })
}

/// A value, or each item of a list, as the text that would follow its flag.
fn texts(value: Option<&Value>) -> Vec<String> {
    match value {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::String(text)) => vec![text.clone()],
        Some(Value::Array(items)) => items.iter().flat_map(|item| texts(Some(item))).collect(),
        Some(other) => vec![other.to_string()],
    }
}

impl<'de> Deserialize<'de> for RunRequest {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        RunRequest::from_json(Map::deserialize(from)?).map_err(|error| match error.key() {
            Some(key) => D::Error::custom(format!("{key}: {error}")),
            None => D::Error::custom(error),
        })
    }
}

/// A request as its JSON has it, with a key for each kind.
#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
struct Members<'a> {
    #[serde(flatten)]
    grid: &'a Grid,
    #[serde(flatten)]
    kind: Option<KindMember<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    like: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reuse: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    skip_broken: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    share: Option<bool>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum KindMember<'a> {
    Duel(&'a DuelOptions),
    Worst(&'a WorstOptions),
    Tune(&'a TuningOptions),
}

impl Serialize for RunRequest {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let members = Members {
            grid: &self.grid,
            kind: match &self.kind {
                RunKind::Grid => None,
                RunKind::Duel(options) => Some(KindMember::Duel(options)),
                RunKind::Worst(options) => Some(KindMember::Worst(options)),
                RunKind::Tuning(options) => Some(KindMember::Tune(options)),
            },
            label: self.label.as_deref(),
            like: self.like.as_deref(),
            reuse: self.reuse.as_deref(),
            skip_broken: self.skip_broken,
            share: self.share,
        };
        members.serialize(to)
    }
}
