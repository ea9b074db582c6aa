//! Lists a Python's packages from what their installers left beside them. No package is imported.

use crate::bots::content_hash;
use crate::bots::sandbox::OWN_PACKAGE;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

/// The version of a module that was copied into place, and not installed, begins with this.
const UNVERSIONED: &str = "unversioned";
/// So many hex digits of a version stand for the packages that it depends on.
const DIGEST_DIGITS: usize = 6;

/// One thing that was installed. It may be imported under several names.
struct Distribution {
    version: String,
    modules: BTreeSet<String>,
    /// The names of the distributions that it depends on.
    requirements: Vec<String>,
}

/// The distributions, by their [`normalised`] names.
type Distributions = BTreeMap<String, Distribution>;

/// Gives the version of each name that can be imported from `folders`, of which the first wins.
/// The modules of the `standard_library` hide any of the same name.
pub fn list(folders: &[PathBuf], standard_library: &Path) -> BTreeMap<String, Option<String>> {
    let mut distributions = Distributions::new();
    for path in folders.iter().flat_map(|folder| contents(folder)) {
        if let Some((name, distribution)) = read_distribution(&path) {
            distributions.entry(name).or_insert(distribution);
        }
    }
    let mut hidden = modules_in(standard_library);
    hidden.insert(OWN_PACKAGE.to_owned());
    let modules = folders.iter().flat_map(|folder| modules_in(folder));
    modules
        .filter(|module| !hidden.contains(module))
        .map(|module| {
            let version = version_of(&module, &distributions)
                .unwrap_or_else(|| version_of_copy(&module, folders));
            (module, Some(version))
        })
        .collect()
}

fn contents(folder: &Path) -> BTreeSet<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

fn modules_in(folder: &Path) -> BTreeSet<String> {
    contents(folder)
        .iter()
        .filter_map(|path| module_at(path))
        .collect()
}

fn module_at(path: &Path) -> Option<String> {
    module_of(path.file_name()?.to_str()?)
}

/// The name under which a file or a folder is imported. Private modules are left out.
fn module_of(file_name: &str) -> Option<String> {
    let name = match file_name.split_once('.') {
        None => file_name,
        Some((stem, _)) if file_name.ends_with(".py") || file_name.ends_with(".so") => stem,
        Some(_) => return None,
    };
    let is_public = name.starts_with(char::is_alphabetic);
    let is_identifier = name.chars().all(|c| c.is_alphanumeric() || c == '_');
    (is_public && is_identifier).then(|| name.to_owned())
}

/// Gives a text such as `2.2.3+4f09c1`, whose ending changes with any package that this one needs.
fn version_of(module: &str, distributions: &Distributions) -> Option<String> {
    let owners = distributions
        .iter()
        .filter(|(_, distribution)| distribution.modules.contains(module));
    let mut unvisited: Vec<&String> = owners.map(|(name, _)| name).collect();
    let version = &distributions[*unvisited.first()?].version;
    let mut used = BTreeMap::new();
    while let Some(name) = unvisited.pop() {
        if let Some(distribution) = distributions.get(name)
            && used.insert(name, &distribution.version).is_none()
        {
            unvisited.extend(&distribution.requirements);
        }
    }
    if used.len() == 1 {
        return Some(version.clone());
    }
    let lines: Vec<String> = used
        .iter()
        .map(|(name, version)| format!("{name} {version}"))
        .collect();
    let digest = content_hash(lines.join("\n").as_bytes());
    Some(format!("{version}+{}", &digest[..DIGEST_DIGITS]))
}

/// The version of a module that no installer knows changes with its Python code, and with the size
/// of any other file in it.
fn version_of_copy(module: &str, folders: &[PathBuf]) -> String {
    let is_module = |path: &PathBuf| module_at(path).as_deref() == Some(module);
    let in_folders = folders.iter().flat_map(|folder| contents(folder));
    let mut unvisited: Vec<PathBuf> = in_folders.filter(is_module).collect();
    let mut marks = Vec::new();
    while let Some(path) = unvisited.pop() {
        if path.extension().is_some_and(|extension| extension == "py") {
            marks.push(content_hash(&fs::read(&path).unwrap_or_default()));
        } else if path.is_file() {
            marks.extend(path.metadata().map(|file| file.len().to_string()));
        } else if !path.ends_with("__pycache__") && !path.is_symlink() {
            unvisited.extend(contents(&path));
        }
    }
    let digest = content_hash(marks.join(" ").as_bytes());
    format!("{UNVERSIONED}+{}", &digest[..DIGEST_DIGITS])
}

/// Reads a `.dist-info` folder, or the `.egg-info` folder or file that older installers write.
fn read_distribution(path: &Path) -> Option<(String, Distribution)> {
    let metadata = match path.extension()?.to_str()? {
        "dist-info" => path.join("METADATA"),
        "egg-info" if path.is_dir() => path.join("PKG-INFO"),
        "egg-info" => path.to_owned(),
        _ => return None,
    };
    let lines = BufReader::new(File::open(metadata).ok()?).split(b'\n');
    let headers: Vec<String> = lines
        .map_while(Result::ok)
        .take_while(|line| !matches!(&line[..], b"" | b"\r"))
        .map(|line| String::from_utf8_lossy(&line).into_owned())
        .collect();
    let values = |key: &'static str| {
        headers
            .iter()
            .filter_map(move |line| line.strip_prefix(key))
    };
    let name = normalised(values("Name:").next()?);
    // An extra is installed only on request, so the package does not depend on it.
    let required = values("Requires-Dist:").filter(|line| !line.contains("extra =="));
    let older_list = fs::read_to_string(path.join("requires.txt")).unwrap_or_default();
    let required_of_old = older_list.lines().take_while(|line| !line.starts_with('['));
    let distribution = Distribution {
        version: values("Version:").next()?.trim().to_owned(),
        modules: modules_of(path).unwrap_or_else(|| [name.clone()].into()),
        requirements: required.chain(required_of_old).map(normalised).collect(),
    };
    Some((name, distribution))
}

/// Both files begin each line with a top-level name. Some installers write neither.
fn modules_of(folder: &Path) -> Option<BTreeSet<String>> {
    let read = |name| fs::read_to_string(folder.join(name));
    let list = read("top_level.txt").or_else(|_| read("RECORD")).ok()?;
    let module = |line: &str| module_of(line.split(['/', ',']).next()?);
    let modules: BTreeSet<String> = list.lines().filter_map(module).collect();
    (!modules.is_empty()).then_some(modules)
}

/// The name that a text begins with, in the one spelling by which distributions are compared.
fn normalised(text: &str) -> String {
    let is_in_name = |c: &char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
    let name: String = text.trim().chars().take_while(is_in_name).collect();
    name.to_ascii_lowercase().replace(['-', '.'], "_")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(folder: &Path, files: &[(&str, &str)]) {
        for (path, text) in files {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }

    #[test]
    fn a_version_changes_with_what_the_package_needs_and_with_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let site = folder.path().join("site");
        let standard = folder.path().join("standard");
        write(&standard, &[("typing.py", "")]);
        let learning = "Name: Sci-Kit.Learn\nVersion: 1.5\nRequires-Dist: Num-Py (>=1)\n\
                        Requires-Dist: plots; extra == \"docs\"\n\nVersion: 9";
        write(
            &site,
            &[
                ("learn/__init__.py", ""),
                ("learn-1.5.dist-info/METADATA", learning),
                (
                    "learn-1.5.dist-info/RECORD",
                    "learn/__init__.py,,\n../../bin/x,,",
                ),
                ("num_py.cpython-311-x86_64-linux-gnu.so", ""),
                ("num_py.egg-info", "Name: num_py\nVersion: 2.0\n"),
                ("plots.py", ""),
                ("plots.egg-info/PKG-INFO", "Name: plots\nVersion: 3\n"),
                ("plots.egg-info/top_level.txt", "plots\n"),
                ("copied.py", ""),
                ("typing.py", ""),
                ("_private.py", ""),
                ("cake_arena/__init__.py", ""),
                ("paths.pth", ""),
            ],
        );
        let folders = [site.clone(), folder.path().join("absent")];
        let version = |name: &str| list(&folders, &standard)[name].clone().unwrap();
        let names = Vec::from_iter(list(&folders, &standard).into_keys());
        assert_eq!(names, ["copied", "learn", "num_py", "plots"]);
        assert_eq!(["num_py", "plots"].map(version), ["2.0", "3"]);
        let copied = version("copied");
        write(&site, &[("copied.py", "edited = True")]);
        assert!(copied.starts_with(UNVERSIONED) && copied != version("copied"));
        let before = version("learn");
        assert!(before.starts_with("1.5+"), "{before}");

        write(
            &site,
            &[("plots.egg-info/PKG-INFO", "Name: plots\nVersion: 4\n")],
        );
        assert_eq!(version("learn"), before);
        write(
            &site,
            &[("num_py.egg-info", "Name: num_py\nVersion: 2.1\n")],
        );
        assert_ne!(version("learn"), before);
    }
}
