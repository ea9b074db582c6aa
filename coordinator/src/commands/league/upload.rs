//! `league upload`: hands a bot in to a live league, and shows the check's verdict.

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::Destination;
use cake_league::live::{Check, EntrantView, UploadView};
use cake_plan::text::escape::{json_line, printable};
use cake_report::Format;
use std::path::Path;

pub fn run(bot: &Path, format: Format, context: &Context) -> Result<()> {
    let service = context.service()?.ok_or_else(|| {
        Failure::bad_input("name the league's service with --server URL or CAKE_SERVER")
    })?;
    let (entrant, upload) = service.upload_to_league(bot)?;
    Destination::Stdout.write(&match format {
        Format::Json => json_line(&entrant),
        _ => verdict(&entrant, &upload, service.url()),
    })?;
    let number = upload.number;
    match upload.check {
        Check::Passed => Ok(()),
        Check::Failed => Err(Failure::failed(format!(
            "upload {number} did not pass its check"
        ))),
        Check::Waiting => Err(Failure::failed(format!(
            "upload {number} is stored, and will be checked as soon as that is possible"
        ))),
    }
}

fn verdict(entrant: &EntrantView, upload: &UploadView, url: &str) -> String {
    let findings = upload.findings.lines();
    let mut text: String = findings.map(|line| printable(line) + "\n").collect();
    if upload.check == Check::Passed {
        text += &format!("Upload {} passed its check.\n", upload.number);
    }
    if let Some(cause) = &upload.waiting_for {
        let cause = printable(cause);
        text += &format!("Upload {} waits for its check: {cause}\n", upload.number);
    }
    if let Some(main) = &upload.main {
        text += &format!("The file that plays is {}.\n", printable(main));
    }
    if upload.late {
        text += "It came after your deadline, so it is late.\n";
    }
    if let Some(counted) = entrant.counted {
        text += &format!(
            "Upload {counted} is the one that will be marked. Your feedback is at {url}/league\n"
        );
    }
    text
}
