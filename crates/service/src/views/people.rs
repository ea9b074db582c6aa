//! A league's people, as their teacher sees them.

use cake_league::live::{EntrantView, Live};
use cake_report::SCHEMA;
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct People {
    schema: u32,
    /// The people come in the order of their file.
    pub people: Vec<EntrantView>,
}

impl People {
    pub fn of(live: &Live) -> Self {
        let places = 0..live.people().len();
        People {
            schema: SCHEMA,
            people: places.map(|place| live.entrant(place, true)).collect(),
        }
    }
}
