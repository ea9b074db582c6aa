//! The live league: what entrants may use, and what only their teacher may.

pub mod entrants;
pub mod teacher;

use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};

/// An answer that a browser saves as a file. `name` must be plain ASCII.
fn download(content_type: &str, name: &str, body: impl Into<Body>) -> Response {
    let disposition = format!("attachment; filename=\"{name}\"");
    let headers = [
        (CONTENT_TYPE, content_type),
        (CONTENT_DISPOSITION, &disposition),
    ];
    (headers, body.into()).into_response()
}
