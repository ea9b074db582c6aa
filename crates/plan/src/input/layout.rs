//! The layouts that a user can name for a file of cakes.

use super::value::{ValueError, variant};
use serde::{Deserialize, Serialize};
use std::str::FromStr;
use strum::{Display, VariantArray, VariantNames};

/// How a table holds its cakes.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantArray, VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Layout {
    /// Each row is a cake.
    Rows,
    /// Each cake is a count and then that many values, over any lines. A 0 may close the file.
    Counted,
    /// Each column is a cake.
    Columns,
}

impl FromStr for Layout {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        variant(text, "layout")
    }
}
