//! The interpreter or compiler with which a bundle is played.

use crate::Language;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

/// All about an interpreter or a compiler that may change a bot's games.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Toolchain {
    pub language: Language,
    /// The major and minor version of Python, or the major version of any other toolchain.
    pub version: String,
    /// The version of each package, by the name under which it is imported. A machine lists all
    /// that it has. A player lists those that its bot imports, with `None` for any that was absent.
    pub packages: BTreeMap<String, Option<String>>,
}

impl fmt::Display for Toolchain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.language.title(), self.version)
    }
}
