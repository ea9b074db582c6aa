//! Moodle has a folder `Full Name_number_assignsubmission_PLUGIN` for each student and plug-in. In a
//! download without folders, each file's name begins with that.

use super::student::Work;
use super::{Item, Reading, Student, pattern};
use cake_runner::bots::entry::HandInFiles;
use regex_lite::Regex;
use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::path::PathBuf;
use std::sync::LazyLock;
use zip::result::ZipResult;
use zip::write::{SimpleFileOptions, ZipWriter};

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<name>.*?)_(?<id>\d+)_assignsubmission_(?<plugin>[a-z]+)(?:_(?<file>.*))?$")
});

#[derive(Default)]
struct Found {
    name: String,
    folder: Option<Item>,
    files: Vec<(String, PathBuf)>,
}

pub fn has_name(item: &Item) -> bool {
    NAME.is_match(&item.name)
}

pub fn read(items: Vec<Item>) -> Reading {
    let mut reading = Reading::default();
    let mut by_id = BTreeMap::<String, Found>::new();
    for item in items {
        let Some(parts) = NAME.captures(&item.name) else {
            reading.strays.push(item);
            continue;
        };
        let found = by_id.entry(parts["id"].to_owned()).or_default();
        parts["name"].clone_into(&mut found.name);
        match parts.name("file").map_or("", |file| file.as_str()) {
            _ if &parts["plugin"] != "file" => {}
            "" => found.folder = Some(item.clone()),
            file => found.files.push((file.to_owned(), item.path.clone())),
        }
    }
    for (
        id,
        Found {
            name,
            folder,
            files,
        },
    ) in by_id
    {
        let mut student = Student::named(&name, &id).with_loose_files(&files);
        student.feedback_folder = Some(format!("{name}_{id}_assignsubmission_file_"));
        if let Some(Item { name, path }) = folder {
            student.work = Work::of(HandInFiles::read(&path, &path));
            student.feedback_folder = Some(name.clone());
            student.file = name;
        }
        reading.students.push(student);
    }
    reading
}

/// The zip that Moodle takes under "Upload multiple feedback files". Each page is for one student.
pub fn feedback_zip<'a>(pages: impl Iterator<Item = (&'a Student, &'a str)>) -> ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (student, page) in pages {
        if let Some(folder) = &student.feedback_folder {
            zip.start_file(
                format!("{folder}/feedback.html"),
                SimpleFileOptions::default(),
            )?;
            zip.write_all(page.as_bytes())?;
        }
    }
    Ok(zip.finish()?.into_inner())
}
