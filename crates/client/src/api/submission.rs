//! The body of a request for a run.

use cake_plan::grid::GridError;
use cake_plan::request::RunRequest;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// A request for a run, with the uploads that stand in for the user's files. `{}` is the paper's grid.
#[derive(Default, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub struct Submission {
    #[serde(flatten)]
    pub request: RunRequest,
    /// The request can name each of these bots as a strategy.
    #[serde(default)]
    pub bots: Vec<SubmittedBot>,
    /// A file of cakes, in place of `cakes`.
    pub cakes_upload: Option<SubmittedCakes>,
    /// The run is refused unless its bots have this hash, as in the `command` of a report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bots_hash: Option<String>,
    /// The run is refused unless its cakes have this hash, as in the `command` of a report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cakes_hash: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct SubmittedBot {
    /// One of your uploads: a source file, a zip or a WebAssembly module.
    pub upload: Option<String>,
    /// Why the bot could not be read, in place of `upload`.
    pub broken: Option<String>,
    /// The name by which the request calls the bot. The default is the upload's `bot`.
    pub name: Option<String>,
    pub display_name: Option<String>,
    /// Where you have the bot. The path is shown in commands, and never opened.
    pub path: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct SubmittedCakes {
    /// One of your uploads.
    pub upload: String,
    /// Where you have the file. The path is shown in commands, and never opened. The default is the
    /// upload's name.
    pub path: Option<String>,
}

/// Why a JSON object is not a [`Submission`].
#[derive(Debug, thiserror::Error)]
pub enum SubmissionError {
    /// The value of a key that tells of the uploads has the wrong form.
    #[error("{cause}")]
    Uploads {
        key: &'static str,
        cause: serde_json::Error,
    },
    #[error(transparent)]
    Request(#[from] GridError),
}

impl Submission {
    /// Reads a body. Unlike serde's errors, these tell which key is at fault.
    pub fn from_json(mut keys: Map<String, Value>) -> Result<Self, SubmissionError> {
        let bots = take(&mut keys, "bots")?;
        let cakes_upload = take(&mut keys, "cakes-upload")?;
        let bots_hash = take(&mut keys, "bots-hash")?;
        let cakes_hash = take(&mut keys, "cakes-hash")?;
        Ok(Submission {
            request: RunRequest::from_json(keys)?,
            bots,
            cakes_upload,
            bots_hash,
            cakes_hash,
        })
    }
}

fn take<T: DeserializeOwned + Default>(
    keys: &mut Map<String, Value>,
    key: &'static str,
) -> Result<T, SubmissionError> {
    let Some(value) = keys.remove(key) else {
        return Ok(T::default());
    };
    serde_json::from_value(value).map_err(|cause| SubmissionError::Uploads { key, cause })
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn read(body: Value) -> Result<Submission, SubmissionError> {
        Submission::from_json(body.as_object().unwrap().clone())
    }

    #[test]
    fn what_the_client_writes_is_what_the_service_reads() {
        let sent = read(json!({
            "duel": {"a": "mine", "b": "greedy"},
            "label": "first try",
            "seed": 7,
            "bots": [{"upload": "ab", "name": "mine"}],
            "cakes-upload": {"upload": "cd"},
        }))
        .unwrap();
        let received = read(json!(sent)).unwrap();
        assert_eq!(received.request, sent.request);
        assert_eq!(received.request.label.as_deref(), Some("first try"));
        assert_eq!(received.bots[0].upload.as_deref(), Some("ab"));
        assert_eq!(received.cakes_upload.unwrap().upload, "cd");
    }

    #[test]
    fn a_malformed_upload_is_blamed_on_its_key() {
        for wrong_key in ["bots", "cakes-upload"] {
            let error = read(json!({wrong_key: "a file's name"})).err();
            assert!(
                matches!(error, Some(SubmissionError::Uploads { key, .. }) if key == wrong_key),
                "{error:?}"
            );
        }
    }
}
