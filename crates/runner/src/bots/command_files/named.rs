//! Finds the files and folders that a command's words name.

use super::walk::{beginning, is_environment};
use crate::bots::file::Program;
use crate::bots::interpreters::{
    Interpreter, first_line_words, is_system_program, programs_on_path,
};
use cake_proto::Language;
use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

const CLASS_PATH_OPTIONS: [&str; 3] = ["-cp", "-classpath", "--class-path"];

/// What a command names. All paths are as [`locate`] gives them.
#[derive(Default)]
pub struct Named {
    /// The command's program, if that is the bot's own and not an installed interpreter.
    pub program: Option<PathBuf>,
    /// The files and folders that it needs whole, with that program among them.
    pub paths: BTreeSet<PathBuf>,
    pub interpreter: Option<&'static Interpreter>,
    /// The folders in which that interpreter looks for more source files.
    pub source_folders: BTreeSet<PathBuf>,
}

impl Named {
    /// `folder` is the bots file's, without links.
    pub fn of(declared: &Program, folder: &Path) -> Named {
        let mut named = Named::default();
        let Some((program, arguments)) = declared.command.split_first() else {
            return named;
        };
        named.add_arguments(arguments, folder);
        // Outside the sandbox, a tool such as `uv` may start the bot, and differ between machines.
        let may_be_a_tool = !declared.sandbox && !named.paths.is_empty();
        named.program = own_program(program, folder, may_be_a_tool);
        named.interpreter = match &named.program {
            Some(own) => first_line_words(&beginning(own))
                .first()
                .and_then(|word| Interpreter::called(word)),
            None => Interpreter::called(program)
                .or_else(|| named.paths.iter().find_map(|it| Interpreter::of_source(it))),
        };
        named.paths.extend(named.program.clone());
        named.add_source_folders(arguments, folder);
        named
    }

    fn add_arguments(&mut self, arguments: &[String], folder: &Path) {
        replace_paths(arguments, |text| {
            self.add_path(text, folder);
            None
        });
        for pair in arguments.windows(2).filter(|pair| pair[0] == "-m") {
            let path = pair[1].replace('.', "/");
            let forms = [format!("{path}.py"), path];
            if let Some(found) = forms.iter().find_map(|form| existing(form, folder))
                && !folder.starts_with(&found)
            {
                self.paths.insert(found);
                self.source_folders.insert(folder.to_owned());
            }
        }
    }

    fn add_path(&mut self, text: &str, folder: &Path) {
        // A class path has all jars of a folder as `lib/*`.
        if let Some(jars) = text.strip_suffix('*') {
            let entries = locate(jars, folder).read_dir().into_iter().flatten();
            let paths = entries.flatten().map(|entry| entry.path());
            self.paths
                .extend(paths.filter(|path| path.extension().is_some_and(|it| it == "jar")));
            return;
        }
        match existing(text, folder) {
            // The folder of the bots file is never taken whole, as much else lies in it.
            Some(path) if path == folder => self.source_folders.extend([path]),
            Some(path) if !folder.starts_with(&path) => self.paths.extend([path]),
            _ => {}
        }
    }

    fn add_source_folders(&mut self, arguments: &[String], folder: &Path) {
        let Some(interpreter) = self.interpreter else {
            return;
        };
        let is_java = interpreter.language == Some(Language::Java);
        // A script needs no extension, as it is the first file that its interpreter is given.
        let mut files = arguments.iter().filter_map(|word| existing(word, folder));
        let first_file = files.find(|path| path.is_file() && !is_java);
        let main = self.program.clone().or(first_file);
        let is_script = |path: &&PathBuf| interpreter.reads(path) || Some(*path) == main.as_ref();
        let scripts = self.paths.iter().filter(is_script);
        self.source_folders
            .extend(scripts.filter_map(|path| Some(path.parent()?.to_owned())));
        if self.paths.is_empty() {
            self.source_folders.insert(folder.to_owned());
        }
        if is_java && self.source_folders.contains(folder) {
            let class = |word: &String| format!("{}.class", word.replace('.', "/"));
            let mut classes = arguments.iter().map(class);
            self.paths
                .extend(classes.find_map(|file| existing(&file, folder)));
        }
    }
}

/// Calls `replace` with each part of the arguments that could be a path: a whole word, the value in
/// `--option=value`, or an item of a class path. Returns the arguments with its answers put in.
pub fn replace_paths(
    arguments: &[String],
    mut replace: impl FnMut(&str) -> Option<String>,
) -> Vec<String> {
    let mut replaced = Vec::new();
    let mut previous = "";
    for word in arguments {
        let (option, value) = match word.split_once('=') {
            Some(parts) if word.starts_with('-') => parts,
            _ => (previous, word.as_str()),
        };
        let is_class_path = CLASS_PATH_OPTIONS.contains(&option);
        let parts: Vec<String> = value
            .split(|character| is_class_path && character == ':')
            .map(|part| replace(part).unwrap_or_else(|| part.to_owned()))
            .collect();
        let before_value = &word[..word.len() - value.len()];
        replaced.push(format!("{before_value}{}", parts.join(":")));
        previous = word;
    }
    replaced
}

/// Whether a path is relative, and never goes up. It then leads to the same file in a bundle.
pub fn only_descends(text: &str) -> bool {
    let descends = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    Path::new(text).components().all(descends)
}

/// The absolute path that `text` means in `folder`, without `.` and `..`. A link at its end is kept.
pub fn locate(text: &str, folder: &Path) -> PathBuf {
    let path: PathBuf = folder.join(text).components().collect();
    let real = match (path.parent(), path.file_name()) {
        _ if only_descends(text) => return path,
        (Some(parent), Some(name)) if !path.is_dir() => {
            parent.canonicalize().map(|parent| parent.join(name))
        }
        _ => path.canonicalize(),
    };
    real.unwrap_or(path)
}

/// The file or the folder that a word names, unless it belongs to the system or to an environment.
fn existing(text: &str, folder: &Path) -> Option<PathBuf> {
    let path = locate(text, folder);
    let is_device = text.starts_with("/dev/") && !text.starts_with("/dev/shm/");
    let is_there = !text.is_empty() && (path.is_file() || path.is_dir());
    (is_there && !is_device && !is_in_environment(&path, folder)).then_some(path)
}

/// Whether a path lies in a virtual environment, other than one that holds the bots file too.
pub fn is_in_environment(path: &Path, folder: &Path) -> bool {
    let mut ancestors = path.ancestors().take_while(|it| !folder.starts_with(it));
    ancestors.any(is_environment)
}

/// Where the program lies, if it is a part of the bot. An installed program is, unless it is a known
/// interpreter, or belongs to the system or to a virtual environment.
fn own_program(program: &str, folder: &Path, may_be_a_tool: bool) -> Option<PathBuf> {
    let is_bare = !program.contains('/');
    let mut path = locate(program, folder);
    let is_installed = if is_bare {
        !path.is_file()
    } else {
        let is_in_bin = path.parent().is_some_and(|parent| parent.ends_with("bin"));
        let is_elsewhere = program.starts_with('/') && !path.starts_with(folder);
        is_in_bin && (is_elsewhere || Interpreter::called(program).is_some())
    };
    if is_installed {
        if may_be_a_tool || Interpreter::called(program).is_some() {
            return None;
        }
        if is_bare {
            path = programs_on_path(program).next()?;
        }
    }
    (!is_system_program(&path) && !is_in_environment(&path, folder)).then_some(path)
}
