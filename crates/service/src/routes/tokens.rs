//! Listing, making and revoking tokens, which only administrators may do.

use crate::bodies::JsonBody;
use crate::caller::Caller;
use crate::error::{ApiError, Result};
use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use cake_client::api::TokenRequest;
use cake_experiment::tokens::{NewToken, Revoked, TokenList};
use cake_store::Role;

/// List who has a token (administrators)
#[utoipa::path(get, path = "/tokens", operation_id = "list_tokens", responses((status = OK, description = "Oldest first", body = TokenList)))]
pub async fn list(caller: Caller) -> Result<Json<TokenList>> {
    caller.require_administrator()?;
    caller
        .query(|_, store| Ok(Json(TokenList::of(store)?)))
        .await
}

/// Make a person's token (administrators)
#[utoipa::path(post, path = "/tokens", operation_id = "add_token", request_body = TokenRequest, responses((status = CREATED, description = "It is shown this once", body = NewToken)))]
pub async fn add(
    caller: Caller,
    JsonBody(request): JsonBody<TokenRequest>,
) -> Result<(StatusCode, Json<NewToken>)> {
    caller.require_administrator()?;
    if request.role == Role::Entrant {
        let detail = "an entrant's token comes from the league's list of people";
        return Err(ApiError::invalid(detail).at("role"));
    }
    let token =
        caller.query(move |_, store| Ok(NewToken::add(store, &request.name, request.role)?));
    Ok((StatusCode::CREATED, Json(token.await?)))
}

/// End a person's token and sessions (administrators)
#[utoipa::path(delete, path = "/tokens/{name}", params(("name" = String, Path)), responses((status = OK, description = "Their runs stay", body = Revoked)))]
pub async fn revoke(caller: Caller, Path(name): Path<String>) -> Result<Json<Revoked>> {
    caller.require_administrator()?;
    caller
        .query(move |_, store| Ok(Json(Revoked::revoke(store, &name)?)))
        .await
}
