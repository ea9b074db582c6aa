//! What a duel tests.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray, VariantNames};

/// A sequential test of "a is `elo1` stronger than b" against "`elo0` stronger".
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Duel {
    pub elo0: f64,
    pub elo1: f64,
    pub alpha: f64,
    pub beta: f64,
    pub model: EloModel,
}

/// The scale on which a duel measures a lead.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EloModel {
    Logistic,
    Normalized,
    /// This is `Normalized`, applied to the margins in place of the scores.
    Margin,
}
