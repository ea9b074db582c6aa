//! Hand-ins that are each a file, a folder or a zip, named after their student.

use super::student::Work;
use super::{DownloadError, Item, Layout, Result, Student};
use cake_runner::bots::entry::{HandInFiles, display_name, is_document};
use std::collections::HashMap;
use std::path::Path;

/// Beside a course system's hand-ins, only what holds a bot is one more.
pub fn read(mut items: Vec<Item>, layout: Layout) -> Result<Vec<Student>> {
    if items.iter().any(|item| item.name == "bots.toml") {
        return Err(DownloadError::BotsFile);
    }
    let mut uses = HashMap::<String, usize>::new();
    for item in &items {
        *uses.entry(display_name(&item.path)).or_default() += 1;
    }
    let is_report = |item: &Item| {
        let author = Path::new(&item.name).file_stem().unwrap_or_default();
        is_document(&item.name) && uses.contains_key(&*author.to_string_lossy())
    };
    items.retain(|item| item.name != "index.html" && !is_report(item));

    let mut students = Vec::new();
    for Item { name: file, path } in items {
        let plain = display_name(&path);
        let is_code_or_folder = plain != file || path.is_dir();
        if layout != Layout::Plain && !is_code_or_folder {
            continue;
        }
        // `ada.py` and `ada.zip` need their extensions.
        let name = match path
            .extension()
            .filter(|_| uses[&plain] > 1 && plain != file)
        {
            Some(extension) => format!("{plain}.{}", extension.to_string_lossy()),
            None => plain.clone(),
        };
        students.push(Student {
            entry: plain,
            name,
            file,
            is_stray: true,
            work: Work::of(HandInFiles::read(&path, &path)),
            ..Student::default()
        });
    }
    Ok(students)
}
