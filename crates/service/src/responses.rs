//! What every answer gets: errors in one form, headers that keep a browser safe, and a count.

use super::{Service, pages};
use crate::api::{PREFIX, Problem};
use axum::body::HttpBody;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::{CONNECTION, CONTENT_LENGTH, CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Extension, body};
use cake_experiment::report::escape::json_line;
use std::sync::Arc;
use std::time::Instant;

pub const PROBLEM: &str = "application/problem+json";
pub const HTML: &str = "text/html; charset=utf-8";

/// Styles may be inline, as charts give their sizes that way. Scripts may not.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// [`finish`] writes the body, as it knows who will read it.
impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or_default();
        (status, Extension(self)).into_response()
    }
}

pub async fn not_found() -> Problem {
    let detail = format!("there is nothing here; {PREFIX}/openapi.json lists the routes");
    Problem::new(StatusCode::NOT_FOUND, detail)
}

pub async fn finish(State(service): State<Arc<Service>>, request: Request, next: Next) -> Response {
    let (began, method, uri) = (
        Instant::now(),
        request.method().clone(),
        request.uri().clone(),
    );
    let route = request.extensions().get::<MatchedPath>().cloned();
    let has_body = !request.body().is_end_stream();
    let (mut head, mut body) = next.run(request).await.into_parts();
    if head.status.is_client_error() || head.status.is_server_error() {
        let problem = match head.extensions.remove::<Problem>() {
            Some(problem) => problem,
            // One of axum's own refusals, which are a line of text or nothing.
            None => match body::to_bytes(body, 1 << 16).await.unwrap_or_default() {
                text if text.is_empty() => Problem::new(head.status, head.status),
                text => Problem::new(head.status, String::from_utf8_lossy(&text)),
            },
        };
        if head.status == StatusCode::INTERNAL_SERVER_ERROR {
            tracing::warn!("{method} {}: {}", uri.path(), problem.detail);
        } else if head.status == StatusCode::UNAUTHORIZED {
            (head.headers).insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        let (kind, text) = match uri.path().starts_with("/api/") || uri.path() == "/readyz" {
            true => (PROBLEM, json_line(&problem)),
            false => (HTML, pages::problem(&problem, uri.path())),
        };
        head.headers.remove(CONTENT_LENGTH);
        (head.headers).insert(CONTENT_TYPE, HeaderValue::from_static(kind));
        body = text.into();
    }
    for (name, value) in HEADERS {
        head.headers.insert(name, HeaderValue::from_static(value));
    }
    // After a body that is left unread, hyper may close the connection unannounced, and the client's
    // next request would be lost.
    if has_body {
        (head.headers).insert(CONNECTION, HeaderValue::from_static("close"));
    }
    let route = route.as_ref().map(MatchedPath::as_str);
    (service.metrics).count(route, &method, head.status, began.elapsed());
    Response::from_parts(head, body)
}
