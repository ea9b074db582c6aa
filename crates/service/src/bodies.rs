//! Reads the bodies of requests within limits of size and time, and names the types of answers.

use crate::error::{ApiError, Result};
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use cake_plan::text::units::size;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use std::time::Duration;

pub const CSV: &str = "text/csv; charset=utf-8";
pub const HTML: &str = "text/html; charset=utf-8";
pub const JSON: &str = "application/json";
pub const PROBLEM: &str = "application/problem+json";

const MOST_JSON_BYTES: usize = 1 << 20;
/// A body has this long to arrive, and as long again for each MiB of its limit.
const BODY_TIME: Duration = Duration::from_secs(10);

/// Reads a whole body, unless it is too large or too slow.
pub async fn receive(body: Body, most_bytes: usize) -> Result<Bytes> {
    let too_large = || {
        let detail = format!("the body is past the limit of {}", size(most_bytes as f64));
        ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, detail)
    };
    let stated_size = body.size_hint();
    if stated_size.lower() > most_bytes as u64 {
        return Err(too_large());
    }
    let time = BODY_TIME * (1 + (most_bytes >> 20) as u32);
    match tokio::time::timeout(time, axum::body::to_bytes(body, most_bytes)).await {
        Ok(Ok(bytes)) => Ok(bytes),
        Ok(Err(_)) if stated_size.upper().is_none() => Err(too_large()),
        Ok(Err(cause)) => Err(ApiError::new(StatusCode::BAD_REQUEST, cause)),
        Err(_) => Err(ApiError::new(
            StatusCode::REQUEST_TIMEOUT,
            format!("the body did not arrive within {} s", time.as_secs()),
        )),
    }
}

/// Reads an uploaded file, which may not be empty.
pub async fn receive_file(body: Body, most_bytes: usize) -> Result<Bytes> {
    let bytes = receive(body, most_bytes).await?;
    if bytes.is_empty() {
        return Err(ApiError::invalid("the file is empty"));
    }
    Ok(bytes)
}

pub type JsonObject = Map<String, Value>;

/// A body that is a JSON object, whatever content type the request states.
pub struct JsonBody<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for JsonBody<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let bytes = receive(request.into_body(), MOST_JSON_BYTES).await?;
        // The body is read as an object first, because serde would also take a list for a struct.
        let object: JsonObject = serde_json::from_slice(&bytes).map_err(|cause| {
            let detail = format!("the body is no JSON object: {cause}");
            ApiError::new(StatusCode::BAD_REQUEST, detail)
        })?;
        let value = T::deserialize(object).map_err(ApiError::invalid)?;
        Ok(JsonBody(value))
    }
}
