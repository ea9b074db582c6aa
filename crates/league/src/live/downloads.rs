//! What the teacher takes away: the marks, and everyone's sources.

use super::{Live, Result};
use crate::assessment::{Assessment, Status};
use crate::cake_sets::Stage;
use crate::marking::MarkedEntry;
use cake_runner::bots::entry::{Content, id_of};
use std::borrow::Cow;
use std::io::Write;
use zip::result::ZipResult;
use zip::write::{SimpleFileOptions, StreamWriter, ZipWriter};

impl Live {
    /// The table of `league mark`, with a row for every person, and columns on their uploads.
    pub fn marks_csv(&self) -> Result<String> {
        let state = self.state.lock();
        state.check_marked()?;
        let missing = || {
            let cause = "nothing was uploaded".to_owned();
            Cow::Owned(Assessment::without_games(
                Stage::Final,
                Status::Missing,
                cause,
            ))
        };
        let marked = |own| state.assessment(own, Stage::Final).unwrap_or_else(missing);
        let assessments = Vec::from_iter(state.entrants.iter().map(marked));
        let mut class = Vec::new();
        for (place, (own, person)) in state.entrants.iter().zip(&self.people).enumerate() {
            let counted = own.counted();
            let of_counted = |show: &dyn Fn(_) -> String| counted.map(show).unwrap_or_default();
            let late_uploads = own.uploads.iter().filter(|upload| own.is_late(upload));
            class.push(MarkedEntry {
                entry: &person.entry,
                name: &person.name,
                id: &person.id,
                email: &person.email,
                is_late: counted.map(|upload| own.is_late(upload)),
                file: counted.map_or("", |upload| &upload.file),
                alias: &self.aliases[place],
                assessment: &assessments[place],
                extra: vec![
                    ("upload", of_counted(&|one| one.number.to_string())),
                    ("uploaded", of_counted(&|one| one.time.to_string())),
                    ("late_uploads", late_uploads.count().to_string()),
                ],
            });
        }
        Ok(self.league.marks_csv(&class))
    }

    /// Writes a zip, in which `uploads/` has every upload, and `marked/` those that count, for `league mark`.
    pub fn write_sources(&self, out: impl Write) -> Result<()> {
        let mut zip = ZipWriter::new_stream(out);
        let store = self.store.lock().for_another_thread()?;
        for (entrant, person) in self.people.iter().enumerate() {
            let view = self.entrant(entrant, true);
            let uploads = self.state.lock().entrants[entrant].uploads.clone();
            for (upload, shown) in uploads.iter().zip(&view.uploads) {
                let bytes = self.rows(&store).bytes(person.key(), upload.number)?;
                let hand_in = self.hand_in(upload, bytes.clone(), &store)?.hand_in;
                let late = if shown.late { "-late" } else { "" };
                let folder = format!("uploads/{}/{}{late}", person.entry, upload.number);
                let name = safe_name(&upload.file);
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
