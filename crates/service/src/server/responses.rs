//! What every answer gets: errors in one form, headers that keep a browser safe, and a count.

use crate::bodies::{HTML, PROBLEM};
use crate::pages;
use crate::state::Service;
use axum::body::{self, Body, HttpBody};
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::{CONNECTION, CONTENT_LENGTH, CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use cake_client::api::Problem;
use cake_plan::text::escape::json_line;
use std::sync::Arc;
use std::time::Instant;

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
const MOST_REFUSAL_BYTES: usize = 64 << 10;

pub async fn finish(State(service): State<Arc<Service>>, request: Request, next: Next) -> Response {
    let began = Instant::now();
    let method = request.method().clone();
    let uri = request.uri().clone();
    let route = request.extensions().get::<MatchedPath>().cloned();
    let has_body = !request.body().is_end_stream();

    let mut response = next.run(request).await;
    let status = response.status();
    if status.is_client_error() || status.is_server_error() {
        response = with_problem_as_body(response, &method, uri.path()).await;
    }
    let headers = response.headers_mut();
    for (name, value) in HEADERS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    // After a body that is left unread, hyper may close the connection unannounced, and the client's
    // next request would be lost.
    if has_body {
        headers.insert(CONNECTION, HeaderValue::from_static("close"));
    }
    let route = route.as_ref().map(MatchedPath::as_str);
    service
        .metrics
        .count_request(route, &method, status, began.elapsed());
    response
}

/// A program gets the problem as JSON, and a browser gets it as a page.
async fn with_problem_as_body(response: Response, method: &Method, path: &str) -> Response {
    let (mut head, body) = response.into_parts();
    let problem = match head.extensions.remove::<Problem>() {
        Some(problem) => problem,
        None => problem_of_axum(head.status, body).await,
    };
    if head.status == StatusCode::INTERNAL_SERVER_ERROR {
        tracing::warn!("{method} {path}: {problem}");
    } else if head.status == StatusCode::UNAUTHORIZED {
        let scheme = HeaderValue::from_static("Bearer");
        head.headers.insert(WWW_AUTHENTICATE, scheme);
    }
    let is_for_program = path.starts_with("/api/") || path == "/readyz";
    let (content_type, text) = if is_for_program {
        (PROBLEM, json_line(&problem))
    } else {
        (HTML, pages::problem(&problem, path))
    };
    head.headers.remove(CONTENT_LENGTH);
    let content_type = HeaderValue::from_static(content_type);
    head.headers.insert(CONTENT_TYPE, content_type);
    Response::from_parts(head, text.into())
}

/// The body of one of axum's own refusals is a line of text, or nothing.
async fn problem_of_axum(status: StatusCode, body: Body) -> Problem {
    match body::to_bytes(body, MOST_REFUSAL_BYTES).await {
        Ok(text) if !text.is_empty() => Problem::new(status, String::from_utf8_lossy(&text)),
        _ => Problem::new(status, status),
    }
}
