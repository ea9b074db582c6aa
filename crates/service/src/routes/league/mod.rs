//! The live league: what entrants may use, and what only their teacher may.

pub mod entrants;
pub mod teacher;

use crate::api::Problem;
use crate::service::caller::{Caller, Result};
use crate::service::league::Class;
use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use cake_game::wording::quoted;

impl Caller {
    pub fn class(&self) -> Result<&Class> {
        let none = || Problem::new(StatusCode::NOT_FOUND, "this service has no league");
        self.service.class.as_deref().ok_or_else(none)
    }

    /// The caller's own place among the league's people.
    pub fn place(&self) -> Option<usize> {
        self.service.class.as_ref()?.place_of(&self.person)
    }

    /// `entry` is `me`, or a person's. Only an administrator learns whether there is such a person.
    fn find_entrant(&self, entry: &str) -> Result<usize> {
        let people = self.class()?.live.people();
        if !self.is_administrator() {
            let own = self
                .place()
                .filter(|&own| entry == "me" || entry == people[own].entry);
            return own.ok_or_else(|| {
                Problem::forbidden("only that entrant or an administrator may do this")
            });
        }
        people
            .iter()
            .position(|person| person.entry == entry)
            .ok_or_else(|| {
                let detail = format!("the league has no entry {}", quoted(entry));
                Problem::new(StatusCode::NOT_FOUND, detail)
            })
    }
}

/// `name` is plain ASCII.
fn download(kind: &str, name: &str, body: impl Into<Body>) -> Response {
    let disposition = format!("attachment; filename=\"{name}\"");
    (
        [(CONTENT_TYPE, kind), (CONTENT_DISPOSITION, &disposition)],
        body.into(),
    )
        .into_response()
}
