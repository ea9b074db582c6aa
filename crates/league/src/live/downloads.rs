//! The files of a live league: the marks and everyone's sources for the teacher, and the kit for all.

use super::{Live, Result};
use crate::download::sources::{FOLDER, INDEX, Index, Listing, MODULE_FILE, Played};
use crate::marking::MarkedEntry;
use cake_plan::players::Unplayable;
use cake_plan::text::escape::json_line;
use cake_proto::Toolchain;
use cake_runner::bots::entry::{Content, id_of};
use std::io::Write;
use zip::result::{ZipError, ZipResult};
use zip::write::{SimpleFileOptions, StreamWriter, ZipWriter};

impl Live {
    /// The table of `league mark`, with a row for every person, and columns on their uploads.
    pub fn marks_csv(&self) -> Result<String> {
        let state = self.state.lock();
        state.check_marked()?;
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
                team: None,
                file: counted.map_or("", |upload| &upload.file),
                alias: &self.aliases[place],
                outcome: state.outcome(own, &self.league.rules),
                extra: vec![
                    ("upload", of_counted(&|one| one.number.to_string())),
                    ("uploaded", of_counted(&|one| one.time.to_string())),
                    ("late_uploads", late_uploads.count().to_string()),
                ],
            });
        }
        Ok(self.league.marks_csv(&class))
    }

    /// Writes a zip of the students' kit. `toolchains` are those that play the bots.
    pub fn write_kit(&self, toolchains: &[Toolchain], out: impl Write) -> Result<()> {
        let mut zip = ZipWriter::new_stream(out);
        for (path, text) in self.league.rules.kit(toolchains) {
            add(&mut zip, "kit", &[(&path, text.as_bytes())])?;
        }
        Ok(zip.finish().map(drop)?)
    }

    /// Writes a zip, in which `uploads/` has every upload, and `marked/` those that count, for `league mark`.
    /// It also has the rules that hold.
    pub fn write_sources(&self, out: impl Write) -> Result<()> {
        let mut zip = ZipWriter::new_stream(out);
        let store = self.store.lock().for_another_thread()?;
        let mut people = Vec::new();
        for (entrant, person) in self.people.iter().enumerate() {
            let state = self.state.lock();
            let own = &state.entrants[entrant];
            let uploads =
                Vec::from_iter(own.uploads.iter().map(|it| (it.clone(), own.is_late(it))));
            let outcome = state.outcome(own, &self.league.rules);
            // An upload that waits for its check is the reason why they have no mark.
            let has_no_mark = outcome.assessment.mark().is_none();
            let upload = own.undecided().filter(|_| has_no_mark).or(own.counted());
            let counted = upload.map(|upload| upload.number);
            let mut listing = Listing {
                entry: person.entry.clone(),
                name: person.name.clone(),
                id: person.id.clone(),
                email: person.email.clone(),
                lateness: upload.map(|it| own.lateness(it)).unwrap_or_default(),
                adjustment: state.decisions.adjustment(&own.key, counted),
                played: Played::Nothing,
                remarkings: state.decisions.remarkings_of(&own.key),
                released_mark: outcome.mark().filter(|_| state.is_released(own)),
            };
            drop(state);
            for (upload, is_late) in &uploads {
                let bytes = self.rows(&store).bytes(person.key(), upload.number)?;
                let hand_in = self
                    .hand_in(entrant, upload, bytes.clone(), &store)?
                    .hand_in;
                let late = if *is_late { "-late" } else { "" };
                let folder = format!("uploads/{}/{}{late}", person.entry, upload.number);
                let name = safe_name(&upload.file);
                let mut files = vec![(&*name, &*bytes)];
                let unpacked = match &hand_in {
                    Ok(Content::Bundle(bundle)) => bundle.files().collect(),
                    Ok(Content::Module(module)) => vec![(MODULE_FILE, &**module.bytes())],
                    _ => files.clone(),
                };
                // What the command line sends is of no use as it is.
                if hand_in.as_ref().is_ok_and(|read| *read.bytes() == bytes) {
                    files.clone_from(&unpacked);
                }
                add(&mut zip, &folder, &files)?;
                if counted == Some(upload.number) {
                    add(&mut zip, &format!("{FOLDER}/{}", person.entry), &unpacked)?;
                    listing.played = as_played(&hand_in);
                }
            }
            people.push(listing);
        }
        let rules = self.league.rules.to_toml();
        zip.start_file("rules.toml", SimpleFileOptions::default())?;
        zip.write_all(rules.as_bytes()).map_err(ZipError::Io)?;
        let index = Index { rules, people };
        add(&mut zip, FOLDER, &[(INDEX, json_line(&index).as_bytes())])?;
        Ok(zip.finish().map(drop)?)
    }
}

fn as_played(hand_in: &std::result::Result<Content, Unplayable>) -> Played {
    match hand_in {
        Ok(Content::Bundle(bundle)) => Played::Bundle {
            files: bundle.files().map(|(path, _)| path.to_owned()).collect(),
            main: bundle.main().to_owned(),
            style: bundle.style(),
        },
        Ok(_) => Played::Module,
        Err(cause) => Played::NoBot {
            cause: cause.to_string(),
        },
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
