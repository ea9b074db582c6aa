//! Lets only the requests of known people through.

use super::connections::Connection;
use crate::caller::Caller;
use crate::error::{ApiError, Result};
use crate::state::{Person, Service};
use axum::Extension;
use axum::extract::{MatchedPath, Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use cake_client::api::PREFIX;
use cake_store::{CredentialKind, Role};
use std::sync::Arc;

/// An entrant needs these routes besides those of the league.
const ALSO_FOR_ENTRANTS: [&str; 4] = ["/pages.css", "/pages.js", "/logout", "/play"];

/// Gives each request that it lets through a [`Caller`].
pub async fn authenticate(
    State(service): State<Arc<Service>>,
    Extension(connection): Extension<Connection>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let Some(proof) = service.gate.proof_in(request.headers()) else {
        return Err(ApiError::new(
            StatusCode::UNAUTHORIZED,
            "this needs a token",
        ));
    };
    let person = service.identify(&proof).await?;
    if proof.kind == CredentialKind::Session && !request.method().is_safe() {
        service.gate.check_origin(request.headers())?;
    }
    if person.role == Role::Entrant {
        let route = request.extensions().get::<MatchedPath>();
        match route.map_or("", MatchedPath::as_str) {
            "/" => return Ok(Redirect::to("/league").into_response()),
            route => check_entrant(&service, &person, route)?,
        }
    }
    let caller = Caller::admit(service, person, proof)?;
    connection.mark_authenticated();
    // The caller here keeps the request in progress, even if the handler drops its own clone.
    request.extensions_mut().insert(caller.clone());
    Ok(next.run(request).await)
}

fn check_entrant(service: &Service, entrant: &Person, route: &str) -> Result<()> {
    if service.place_of(entrant).is_none() {
        let detail = "you are not on the list of this service's league";
        return Err(ApiError::new(StatusCode::UNAUTHORIZED, detail));
    }
    let route = route.trim_start_matches(PREFIX);
    if route.starts_with("/league") || ALSO_FOR_ENTRANTS.contains(&route) {
        return Ok(());
    }
    Err(ApiError::forbidden(
        "an entrant's token reaches only the league, and Play",
    ))
}
