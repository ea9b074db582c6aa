//! Chooses the format of a result.

use crate::notices::Notice;
use cake_plan::text::units::listed;
use cake_report::Format;
use std::path::Path;

/// These endings promise nothing but text.
const PLAIN_ENDINGS: [&str; 5] = ["txt", "text", "log", "out", "table"];

/// Takes the format that was asked for, or else the one that the file's ending names, or else the
/// first of `formats`. It logs a warning if the ending promises something else.
pub fn choose_format(asked: Option<Format>, path: Option<&Path>, formats: &[Format]) -> Format {
    let ending = path.and_then(Path::extension);
    let ending = ending.map(|ending| ending.to_string_lossy().to_lowercase());
    let by_ending = ending.as_deref().and_then(|ending| ending.parse().ok());
    if let Some(format) = asked.or(by_ending.filter(|format| formats.contains(format))) {
        return format;
    }
    if let Some(ending) = ending.filter(|ending| !PLAIN_ENDINGS.contains(&ending.as_str())) {
        let written = if formats[0] == Format::Csv {
            "CSV"
        } else {
            "plain text"
        };
        let hint = match ending.as_str() {
            "svg" | "png" => "; `coordinator report RUN --figures DIR` writes the charts as SVG",
            "pdf" if formats.contains(&Format::Html) => "; a browser prints html as PDF",
            _ => "",
        };
        let warning = format!(
            "this command writes no .{ending} files, so the file will hold {written}. The formats are {}{hint}",
            listed(formats.iter().map(|format| format.name()))
        );
        Notice::warning(warning).log();
    }
    formats[0]
}
