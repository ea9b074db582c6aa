//! Who is asking: tokens, the sessions of browsers, and logging in and out.

use super::caller::{Caller, blocking};
use super::connections::Connection;
use super::{Service, limits};
use crate::api::{PREFIX, Problem};
use axum::extract::{Form, FromRequest, MatchedPath, Query, Request, State};
use axum::http::header::{AUTHORIZATION, COOKIE, HOST, ORIGIN, SET_COOKIE};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Extension, Router};
use cake_experiment::store::{CredentialKind, Role, Store, StoreError};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use std::sync::Arc;

const SHORTEST_SAFE_TOKEN: usize = 20;
const MOST_FORM_BYTES: usize = 16 << 10;

#[derive(Clone)]
pub struct Person {
    pub name: String,
    pub role: Role,
}

/// What a request has shown.
#[derive(Clone)]
pub struct Secret {
    text: String,
    kind: CredentialKind,
}

pub struct Gate {
    operator: String,
    /// Of the token in the environment, which is not stored.
    operator_hash: Option<Vec<u8>>,
    url: String,
    /// A browser sends a host's cookies to all its ports, so each service needs a name of its own.
    cookie: String,
}

impl Gate {
    pub fn new(operator: &str, url: &str, port: u16) -> Self {
        let token = std::env::var("CAKE_TOKEN").unwrap_or_default();
        let token = Some(token.trim()).filter(|token| !token.is_empty());
        if token.is_some_and(|token| token.len() < SHORTEST_SAFE_TOKEN) {
            tracing::warn!(
                "CAKE_TOKEN makes an administrator, and with under {SHORTEST_SAFE_TOKEN} characters it could be guessed"
            );
        }
        Gate {
            operator: operator.to_owned(),
            operator_hash: token.map(|token| Sha256::digest(token).to_vec()),
            url: url.to_owned(),
            cookie: format!("cake_session_{port}"),
        }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    fn secret_in(&self, headers: &HeaderMap) -> Option<Secret> {
        if let Some(header) = headers.get(AUTHORIZATION) {
            let (scheme, token) = header.to_str().ok()?.split_once(' ')?;
            let token = Secret::new(token, CredentialKind::Token);
            return scheme.eq_ignore_ascii_case("bearer").then_some(token);
        }
        let lines = headers.get_all(COOKIE).iter();
        let lines = lines.map(|line| String::from_utf8_lossy(line.as_bytes()));
        let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
        let session = cookies.find(|cookie| cookie.name() == self.cookie)?;
        Some(Secret::new(session.value(), CredentialKind::Session))
    }

    fn person(&self, store: &Store, secret: &Secret) -> Result<Option<Person>, StoreError> {
        // Hashes are compared, so the time taken tells nothing of the token.
        let is_operator = self.operator_hash.as_deref() == Some(&Sha256::digest(&secret.text)[..]);
        if is_operator && secret.kind == CredentialKind::Token {
            let (name, role) = (self.operator.clone(), Role::Administrator);
            return Ok(Some(Person { name, role }));
        }
        let found = store.authenticate(&secret.text, secret.kind)?;
        Ok(found.map(|found| Person {
            name: found.name,
            role: found.role,
        }))
    }

    /// A browser adds its cookie to the requests of any site, but says which site made them.
    fn check_origin(&self, headers: &HeaderMap) -> Result<(), Problem> {
        let header = |name: &str| headers.get(name)?.to_str().ok();
        let is_ours = match (header("sec-fetch-site"), header(ORIGIN.as_str())) {
            (Some(site), _) => site == "same-origin",
            (None, Some(origin)) => {
                let host = origin.split_once("://").map(|(_, host)| host);
                origin == self.url || (host.is_some() && host == header(HOST.as_str()))
            }
            (None, None) => false,
        };
        match is_ours {
            true => Ok(()),
            false => Err(Problem::forbidden(
                "only the service's own pages may act through a browser; a program sends its token",
            )),
        }
    }

    fn with_cookie(&self, session: String, seconds: u64, target: &str) -> Response {
        let cookie = Cookie::build((&self.cookie, session))
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.url.starts_with("https:"))
            .max_age(Duration::seconds(seconds as i64));
        ([(SET_COOKIE, cookie.to_string())], Redirect::to(target)).into_response()
    }
}

impl Secret {
    fn new(text: &str, kind: CredentialKind) -> Self {
        let text = text.trim().to_owned();
        Secret { text, kind }
    }
}

impl Service {
    /// An error unless the secret is valid now.
    pub async fn person(self: &Arc<Self>, secret: &Secret) -> Result<Person, Problem> {
        let (service, secret) = (self.clone(), secret.clone());
        let refusal = match secret.kind {
            CredentialKind::Link => "this link has been used, or is too old; log in with a token",
            CredentialKind::Session => "your session has ended; log in again",
            _ => "the token is wrong, or has been revoked",
        };
        let find =
            move || Ok((service.stores).with("", |store| service.gate.person(store, &secret))?);
        (blocking(find).await?).ok_or_else(|| Problem::new(StatusCode::UNAUTHORIZED, refusal))
    }

    fn check_entrant(&self, person: &Person, route: &str) -> Result<(), Problem> {
        let is_of_league = route.trim_start_matches(PREFIX).starts_with("/league");
        if self
            .class
            .as_ref()
            .and_then(|class| class.place_of(person))
            .is_none()
        {
            let detail = "you are not on the list of this service's league";
            Err(Problem::new(StatusCode::UNAUTHORIZED, detail))
        } else if is_of_league || ["/pages.css", "/pages.js", "/logout"].contains(&route) {
            Ok(())
        } else {
            Err(Problem::forbidden(
                "an entrant's token reaches only the league",
            ))
        }
    }
}

/// Lets only the requests of known people through, each with its [`Caller`].
pub async fn authenticate(
    State(service): State<Arc<Service>>,
    Extension(connection): Extension<Connection>,
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let secret = (service.gate.secret_in(request.headers()))
        .ok_or_else(|| Problem::new(StatusCode::UNAUTHORIZED, "this needs a token"))?;
    let person = service.person(&secret).await?;
    if secret.kind == CredentialKind::Session && !request.method().is_safe() {
        service.gate.check_origin(request.headers())?;
    }
    let route = request.extensions().get::<MatchedPath>();
    match (person.role, route.map_or("", MatchedPath::as_str)) {
        (Role::Entrant, "/") => return Ok(Redirect::to("/league").into_response()),
        (Role::Entrant, route) => service.check_entrant(&person, route)?,
        _ => {}
    }
    let allowance = match service.allowances.admit(&person) {
        Ok(allowance) => allowance,
        Err(refusal) => return Ok(refusal.into_response()),
    };
    connection.mark_authenticated();
    let caller = Caller::new(service, person, secret, allowance);
    request.extensions_mut().insert(caller.clone());
    Ok(next.run(request).await)
}

pub fn router() -> Router<Arc<Service>> {
    Router::new().route("/login", get(follow_link).post(log_in))
}

#[derive(Deserialize)]
struct Link {
    code: Option<String>,
    /// An entrant's, whose link lasts for the whole league.
    token: Option<String>,
}

#[derive(Deserialize)]
struct Login {
    token: String,
    /// The page that was asked for.
    next: Option<String>,
}

async fn follow_link(
    State(service): State<Arc<Service>>,
    Query(link): Query<Link>,
) -> Result<Response, Problem> {
    let secret = match (link.code, link.token) {
        (Some(code), _) => Secret::new(&code, CredentialKind::Link),
        (_, Some(token)) => Secret::new(&token, CredentialKind::Token),
        _ => return Ok(Redirect::to("/").into_response()),
    };
    let person = service.person(&secret).await?;
    if secret.kind == CredentialKind::Token && person.role != Role::Entrant {
        let detail = "this token is not for a link; give it here";
        return Err(Problem::new(StatusCode::UNAUTHORIZED, detail));
    }
    begin_session(service, person, "/").await
}

async fn log_in(
    State(service): State<Arc<Service>>,
    request: Request,
) -> Result<Response, Problem> {
    service.gate.check_origin(request.headers())?;
    let (head, body) = request.into_parts();
    let body = limits::receive(body, MOST_FORM_BYTES).await?;
    let form = Form::<Login>::from_request(Request::from_parts(head, body.into()), &()).await;
    let Form(Login { token, next }) = form.map_err(Problem::invalid)?;
    // Anything else might lead to another site.
    let is_ours = |path: &&str| {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '/';
        path.starts_with('/') && !path.contains("//") && path.chars().all(is_plain)
    };
    let target = next.as_deref().filter(is_ours).unwrap_or("/");
    let person = service
        .person(&Secret::new(&token, CredentialKind::Token))
        .await?;
    begin_session(service, person, target).await
}

async fn begin_session(
    service: Arc<Service>,
    Person { name, role }: Person,
    target: &str,
) -> Result<Response, Problem> {
    let (kind, stores) = (CredentialKind::Session, service.stores.clone());
    let add = move || Ok(stores.with("", |store| store.add_credential(&name, role, kind))?);
    let session = blocking(add).await?.unwrap_or_default();
    let seconds = kind.seconds_to_live().unwrap_or_default();
    Ok(service.gate.with_cookie(session, seconds, target))
}

pub async fn log_out(caller: Caller) -> Result<Response, Problem> {
    if caller.secret.kind == CredentialKind::Session {
        let end =
            |caller: &Caller, store: &Store| Ok(store.remove_credential(&caller.secret.text)?);
        caller.query(end).await?;
    }
    Ok(caller.service.gate.with_cookie(String::new(), 0, "/"))
}
