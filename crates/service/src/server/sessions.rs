//! Logs browsers in and out.

use crate::bodies;
use crate::caller::Caller;
use crate::error::{ApiError, Result};
use crate::state::{Person, Proof, Service};
use axum::extract::{Form, FromRequest, Query, Request, State};
use axum::http::StatusCode;
use axum::http::header::SET_COOKIE;
use axum::response::{IntoResponse, Redirect, Response};
use cake_store::{CredentialKind, Role, Store};
use serde::Deserialize;
use std::sync::Arc;

const MOST_FORM_BYTES: usize = 16 << 10;

#[derive(Deserialize)]
pub struct LinkQuery {
    /// The operator's link has a code, which works once.
    code: Option<String>,
    /// An entrant's link has their token, which lasts for the whole league.
    token: Option<String>,
}

#[derive(Deserialize)]
struct LoginForm {
    token: String,
    /// The page that the browser had asked for.
    next: Option<String>,
}

pub async fn follow_link(
    State(service): State<Arc<Service>>,
    Query(link): Query<LinkQuery>,
) -> Result<Response> {
    let proof = match (link.code, link.token) {
        (Some(code), _) => Proof::new(&code, CredentialKind::Link),
        (None, Some(token)) => Proof::new(&token, CredentialKind::Token),
        (None, None) => return Ok(Redirect::to("/").into_response()),
    };
    let person = service.identify(&proof).await?;
    if proof.kind == CredentialKind::Token && person.role != Role::Entrant {
        let detail = "this token is not for a link; give it here";
        return Err(ApiError::new(StatusCode::UNAUTHORIZED, detail));
    }
    begin_session(&service, person, "/").await
}

pub async fn log_in(State(service): State<Arc<Service>>, request: Request) -> Result<Response> {
    service.gate.check_origin(request.headers())?;
    let (head, body) = request.into_parts();
    let body = bodies::receive(body, MOST_FORM_BYTES).await?;
    let form = Form::<LoginForm>::from_request(Request::from_parts(head, body.into()), &()).await;
    let Form(form) = form.map_err(ApiError::invalid)?;
    let target = form.next.as_deref().filter(|path| is_own_page(path));
    let proof = Proof::new(&form.token, CredentialKind::Token);
    let person = service.identify(&proof).await?;
    begin_session(&service, person, target.unwrap_or("/")).await
}

/// Any other path might lead a browser to another site.
fn is_own_page(path: &str) -> bool {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || character == '/';
    path.starts_with('/') && !path.contains("//") && path.chars().all(is_plain)
}

async fn begin_session(service: &Arc<Service>, person: Person, target: &str) -> Result<Response> {
    let add = move |_: &Service, store: &Store| Ok(store.add_session(&person.name, person.role)?);
    let session = service.with_store(service.gate.operator(), add).await?;
    let seconds = CredentialKind::Session.seconds_to_live();
    let cookie = service.gate.cookie(&session, seconds.unwrap_or_default());
    Ok(redirect_with_cookie(cookie, target))
}

pub async fn log_out(caller: Caller) -> Result<Response> {
    if caller.proof.kind == CredentialKind::Session {
        caller
            .query(|caller, store| Ok(store.remove_credential(&caller.proof.secret)?))
            .await?;
    }
    let expired_cookie = caller.service.gate.cookie("", 0);
    Ok(redirect_with_cookie(expired_cookie, "/"))
}

fn redirect_with_cookie(cookie: String, target: &str) -> Response {
    ([(SET_COOKIE, cookie)], Redirect::to(target)).into_response()
}
