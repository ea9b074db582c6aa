//! Recognises a request that is sent again, so that it makes no second run.

use crate::bodies::JsonObject;
use crate::error::{ApiError, Result};
use axum::http::HeaderMap;
use cake_client::api::IDEMPOTENCY_KEY;
use cake_store::{Acceptance, RunKey, Store};
use serde_json::Value;
use sha2::{Digest, Sha256};

const LONGEST_KEY: usize = 255;

/// What the store keeps of a request. The order of the body's keys and its spacing do not count.
pub fn acceptance_of(headers: &HeaderMap, body: &JsonObject) -> Result<Acceptance> {
    let key = headers.get(IDEMPOTENCY_KEY).filter(|key| !key.is_empty());
    if key.is_some_and(|key| key.len() > LONGEST_KEY) {
        return Err(ApiError::invalid(format!(
            "an Idempotency-Key has at most {LONGEST_KEY} bytes"
        )));
    }
    let mut body = Value::Object(body.clone());
    body.sort_all_objects();
    Ok(Acceptance {
        key: key.map(|key| key.as_bytes().escape_ascii().to_string()),
        body_hash: format!("{:x}", Sha256::digest(body.to_string())),
    })
}

/// The run that the same request has made, if it has a key. Another request with that key is refused.
pub fn run_made_before(store: &Store, acceptance: &Acceptance) -> Result<Option<RunKey>> {
    let Some(key) = &acceptance.key else {
        return Ok(None);
    };
    match store.find_acceptance(key)? {
        None => Ok(None),
        Some((run, earlier)) if earlier.matches(acceptance) => Ok(Some(run)),
        Some((run, _)) => Err(ApiError::invalid(format!(
            "this Idempotency-Key has made run {}, from another request",
            run.id
        ))),
    }
}
