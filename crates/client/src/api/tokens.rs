//! Asking for a token, and the answer that holds an entrant's link.

use cake_experiment::store::Role;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct TokenRequest {
    pub name: String,
    pub role: Role,
}

/// An entrant's way in. Only the token's hash is kept, so the link is never shown again.
#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EntrantLink {
    pub schema: u32,
    /// This link logs a browser in, any number of times.
    pub link: String,
    pub token: String,
}
