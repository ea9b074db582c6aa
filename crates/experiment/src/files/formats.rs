//! Chooses the format of a result, and refuses a file whose name promises another kind of contents.

use crate::error::{Result, RunsError};
use cake_plan::text::units::listed;
use cake_report::Format;
use cake_runner::bots::entry::language_of_file;
use std::path::Path;

/// These endings promise nothing but text.
const PLAIN_ENDINGS: &str = "txt text log out table";
/// No format makes a file of these kinds: documents, pictures, archives, data, and our own inputs.
const FOREIGN_ENDINGS: &str = "pdf doc docx odt rtf ppt pptx odp xls xlsx xlsm xlsb ods numbers ipynb \
    svg png jpg jpeg gif webp eps zip gz bz2 xz zst tar 7z parquet feather arrow pkl npy npz h5 mat rds \
    xml yaml yml db sqlite toml wasm jar h hpp secret aliases";

/// Takes the format that was asked for, or else the one that the file's ending names, or else the
/// first of `formats`. An unknown ending, such as that of a temporary file, needs a format asked for.
pub fn choose_format(
    asked: Option<Format>,
    path: Option<&Path>,
    formats: &[Format],
) -> Result<Format> {
    let Some((path, ending)) = path.and_then(|path| Some((path, path.extension()?))) else {
        return Ok(asked.unwrap_or(formats[0]));
    };
    let ending = ending.to_string_lossy().to_lowercase();
    let is_among = |endings: &str| endings.split(' ').any(|one| one == ending);
    let is_foreign =
        is_among(FOREIGN_ENDINGS) || language_of_file(&path.to_string_lossy()).is_some();
    let by_ending = ending
        .parse()
        .ok()
        .filter(|format| formats.contains(format));
    let plain = is_among(PLAIN_ENDINGS).then_some(formats[0]);
    match asked.or(by_ending).or(plain) {
        // A file of this ending may well be the paper itself.
        Some(format) if ending == "tex" && format != Format::Latex => {
            Err(unwritable(path, &ending, formats))
        }
        Some(format) if !is_foreign => Ok(format),
        _ => Err(unwritable(path, &ending, formats)),
    }
}

/// Refuses a chart's file if it has an ending, and that is not `.svg`.
pub fn refuse_unless_svg(path: &Path) -> Result<()> {
    match path.extension() {
        Some(ending) if !ending.eq_ignore_ascii_case("svg") => Err(RunsError::Unwritable {
            path: path.to_owned(),
            cause: std::io::Error::other(
                "a chart is written as a .svg file, which `rsvg-convert` turns into PDF or PNG",
            ),
        }),
        _ => Ok(()),
    }
}

fn unwritable(path: &Path, ending: &str, formats: &[Format]) -> RunsError {
    let has = |format| formats.contains(&format);
    let hint = match ending {
        "svg" | "png" if has(Format::Html) => {
            "; `coordinator report RUN --figures DIR` writes the charts as SVG, and --figure NAME one of them"
        }
        "tex" if has(Format::Latex) => "; only latex goes into a .tex file",
        "pdf" if has(Format::Html) => "; a browser prints html as PDF",
        "xlsx" | "xls" | "ods" if has(Format::Csv) => "; a spreadsheet opens csv",
        _ => "",
    };
    let names = listed(formats.iter().map(|format| format.name()));
    let cause = format!("this result cannot be a .{ending} file. Its formats are {names}{hint}");
    RunsError::Unwritable {
        path: path.to_owned(),
        cause: std::io::Error::other(cause),
    }
}
