//! Writes a search's cakes as a file that can be played.

use crate::error::{ErrorKind, Result, RunsError};
use cake_report::Format;
use cake_report::csv::{self, Field};
use serde::Deserialize;
use serde_json::json;

pub const FOUND_CAKES_FORMATS: &[Format] = &[Format::Csv, Format::Json];

/// Takes the cakes out of a search's JSON report, and names each by its rank.
pub fn found_cakes(report: &str, format: Format) -> Result<String> {
    #[derive(Deserialize)]
    struct Report {
        cakes: Option<Vec<Found>>,
        shape: Option<String>,
    }
    #[derive(Deserialize)]
    struct Found {
        cake: Vec<i64>,
    }
    let report: Report = serde_json::from_str(report)
        .map_err(|cause| RunsError::of_kind(ErrorKind::Failed, cause))?;
    let (Some(found), Some(shape)) = (report.cakes, report.shape) else {
        return Err(RunsError::at_key(
            "save-cakes",
            "only a run of `worst` finds cakes",
        ));
    };
    let names = (0..).map(|rank| format!("worst_{rank}"));
    let cakes = names.zip(found.iter().map(|found| &found.cake));
    if format == Format::Json {
        let objects = cakes
            .map(|(name, cake)| json!({"name": name, "cake": cake, "shape": shape}).to_string());
        return Ok(format!("[\n{}\n]\n", Vec::from_iter(objects).join(",\n")));
    }
    let rows =
        cakes.map(|(name, cake)| [Field::from(name), Field::list(cake), Field::from(&shape)]);
    Ok(csv::to_string(["name", "cake", "shape"], rows))
}
