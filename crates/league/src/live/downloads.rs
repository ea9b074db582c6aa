//! What the teacher takes away: the marks, and everyone's sources.

use super::{Live, Result};
use crate::assessment::Assessment;
use crate::cake_sets::Stage;
use crate::marking::MarkedEntry;
use cake_runner::bots::entry::{Content, id_of};
use std::io::Write;
use std::sync::Arc;
use zip::result::ZipResult;
use zip::write::{SimpleFileOptions, StreamWriter, ZipWriter};

impl Live {
    /// The table of `league mark`, with a row for every person, and columns on their uploads.
    pub fn marks_csv(&self) -> Result<String> {
        let state = self.state.lock();
        state.check_marked()?;
        let missing = Arc::new(Assessment::missing());
        let mut class = Vec::new();
        for ((own, person), alias) in state.entrants.iter().zip(&self.people).zip(&self.aliases) {
            let counted = own.counted();
            let of_counted = |show: &dyn Fn(_) -> String| counted.map(show).unwrap_or_default();
            let late_uploads = own.uploads.iter().filter(|upload| own.is_late(upload));
            class.push(MarkedEntry {
                entry: &person.entry,
                name: &person.name,
                file: counted.map_or("", |upload| &upload.file),
                alias,
                assessment: own.assessed(Stage::Final).map_or(&missing, |found| found.1),
                extra: vec![
                    ("email", person.email.clone()),
                    ("id", person.id.clone()),
                    ("upload", of_counted(&|one| one.number.to_string())),
                    ("uploaded", of_counted(&|one| one.time.to_string())),
                    (
                        "late",
                        of_counted(&|one| if own.is_late(one) { "yes" } else { "no" }.into()),
                    ),
                    ("late_uploads", late_uploads.count().to_string()),
                ],
            });
        }
        Ok(self.league.marks_csv(&class))
    }

    /// Writes a zip, in which `uploads/` has every upload, and `marked/` those that count, for `league mark`.
    pub fn write_sources(&self, out: impl Write) -> Result<()> {
        let mut zip = ZipWriter::new_stream(out);
        for (entrant, person) in self.people.iter().enumerate() {
            let view = self.entrant(entrant, true);
            for upload in view.uploads {
                let Some((file, bytes)) = self.source(entrant, upload.number)? else {
                    continue;
                };
                let late = if upload.late { "-late" } else { "" };
                let folder = format!("uploads/{}/{}{late}", person.entry, upload.number);
                let hand_in = Content::from_upload(&file, bytes.clone());
                let name = safe_name(&file);
                let mut files = vec![(&*name, &*bytes)];
                let unpacked = match &hand_in {
                    Ok(Content::Bundle(bundle)) => bundle.files().collect(),
                    Ok(Content::Module(module)) => vec![("bot.wasm", &**module.bytes())],
                    _ => files.clone(),
                };
                // What the command line sends is of no use as it is.
                if hand_in.as_ref().is_ok_and(|read| *read.bytes() == bytes) {
                    files.clone_from(&unpacked);
                }
                add(&mut zip, &folder, &files)?;
                if view.counted == Some(upload.number) {
                    add(&mut zip, &format!("marked/{}", person.entry), &unpacked)?;
                }
            }
        }
        Ok(zip.finish().map(drop)?)
    }
}

fn add(
    zip: &mut ZipWriter<StreamWriter<impl Write>>,
    folder: &str,
    files: &[(&str, &[u8])],
) -> ZipResult<()> {
    for (path, contents) in files {
        zip.start_file(format!("{folder}/{path}"), SimpleFileOptions::default())?;
        zip.write_all(contents)?;
    }
    Ok(())
}

/// An entrant's name for a file, which must lead nowhere else when it is unpacked.
pub fn safe_name(file: &str) -> String {
    match file.rsplit_once('.') {
        Some((stem, ending)) => format!("{}.{}", id_of(stem), id_of(ending)),
        None => id_of(file),
    }
}
