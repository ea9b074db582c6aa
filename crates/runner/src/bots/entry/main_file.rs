//! Finds which of a hand-in's files is the bot, and how it is played. Where several files could
//! be the bot, only a name decides.

use super::files::{Files, extension, file_name, is_header, shown, stem};
use super::source::{Facts, Source};
use super::supplied::{is_support_file, is_unchanged_starter};
use super::{EntryError, Style, language_of_file};
use cake_proto::Language;

const KINDS: &str =
    "a bot is a .py, .js, .java, .c, .cpp, .rs or .wasm file, or a folder or .zip with such files";
/// Among several candidates, the first of these names decides.
const DECIDING_NAMES: [&str; 3] = [OWN_NAME, "main", "bot"];
/// Students are told to give their bot this name.
const OWN_NAME: &str = "mine";

#[derive(Clone, Copy)]
struct Candidate<'a> {
    source: &'a Source<'a>,
    style: Style,
}

/// Returns the path of the file that plays.
pub fn find(files: &Files) -> Result<(String, Style), EntryError> {
    find_among(files, |hand_in| hand_in.eligible())
}

/// How the file of this path is played, if it is a bot.
pub fn style_of(files: &Files, main: &str) -> Result<Style, EntryError> {
    let only_main = |hand_in: &HandIn| {
        let place = hand_in
            .sources
            .iter()
            .position(|source| source.path == main);
        Vec::from_iter(place)
    };
    Ok(find_among(files, only_main)?.1)
}

/// The path of the source file or module that a person means by `typed`.
pub fn path_named(files: &Files, typed: &str) -> Result<String, EntryError> {
    let is_code = |path: &&str| language_of_file(path).is_some() || extension(path) == "wasm";
    let sources: Vec<&str> = files.keys().map(String::as_str).filter(is_code).collect();
    let path = typed.replace('\\', "/");
    if sources.contains(&path.as_str()) {
        return Ok(path);
    }
    let has_name = |source: &&&str| file_name(source).eq_ignore_ascii_case(file_name(&path));
    match sources.iter().filter(has_name).collect::<Vec<_>>()[..] {
        [only] => Ok((*only).to_owned()),
        _ if sources.is_empty() => Err(EntryError::NoBot(format!(
            "it holds no source file; {KINDS}"
        ))),
        _ => Err(EntryError::NoSuchMain {
            typed: typed.to_owned(),
            sources: listed(sources.into_iter()),
        }),
    }
}

fn find_among(
    files: &Files,
    eligible: impl Fn(&HandIn) -> Vec<usize>,
) -> Result<(String, Style), EntryError> {
    let sources: Vec<Source> = files
        .iter()
        .filter_map(|(path, contents)| Source::new(path, contents))
        .collect();
    let entry = HandIn::new(files, &sources);
    let eligible = eligible(&entry);
    let mut candidates = entry.candidates(&eligible);
    let importers = entry.importers(&eligible, &candidates);
    // If no file defines `choose`, an import gives that name to another function.
    if !eligible.iter().any(|&at| sources[at].facts.defines_choose) {
        candidates.extend(&importers);
    } else if candidates.iter().all(|it| it.style == Style::Function) {
        candidates.extend(importers.iter().filter(|it| has_own_name(it.source)));
    }
    let bot = match (&candidates[..], &eligible[..]) {
        ([only], _) => *only,
        ([], &[only]) => only_file(&sources[only]).ok_or_else(|| entry.no_bot(&eligible))?,
        ([], _) => return Err(entry.no_bot(&eligible)),
        _ => by_name(&candidates, &importers).ok_or_else(|| several_bots(&candidates))?,
    };
    match entry.meant_for_the_bot(&eligible) {
        Some(meant) if !has_own_name(bot.source) && !is_among(&sources[meant], &importers) => {
            Err(entry.no_bot(&[meant]))
        }
        _ => Ok((bot.source.path.to_owned(), bot.style)),
    }
}

fn has_own_name(source: &Source) -> bool {
    stem(source.path).eq_ignore_ascii_case(OWN_NAME)
}

/// A hand-in's source files. The other fields have an item for each, in the same order.
struct HandIn<'a> {
    files: &'a Files,
    sources: &'a [Source<'a>],
    /// Whether it can be run: it defines `main`, or it is a script that reads stdin.
    is_runnable: Vec<bool>,
    /// Whether it greets the host, itself or in a file that is a part of it.
    says_ready: Vec<bool>,
}

impl<'a> HandIn<'a> {
    fn new(files: &'a Files, sources: &'a [Source<'a>]) -> Self {
        // A script that is a program by itself does not make one of a file that imports it.
        let reads_stdin = through_imports(sources, |it| it.reads_stdin, |it| !it.defines_main);
        let script_says_ready = through_imports(sources, |it| it.says_ready, |_| true);
        let is_in_any_part = has_greeting_in_a_part(files, sources);
        let mut hand_in = HandIn {
            files,
            sources,
            is_runnable: reads_stdin,
            says_ready: script_says_ready,
        };
        for (at, source) in sources.iter().enumerate() {
            if !source.is_script() {
                hand_in.is_runnable[at] = source.facts.defines_main;
                hand_in.says_ready[at] |= is_in_any_part;
            }
        }
        hand_in
    }

    /// The files that may be candidates. Tests and unchanged starters are not, beside another file.
    fn eligible(&self) -> Vec<usize> {
        let mut eligible: Vec<usize> = (0..self.sources.len()).collect();
        let exclusions: [&dyn Fn(&Source) -> bool; 3] =
            [&is_support_file, &|source| source.is_test(), &|source| {
                is_unchanged_starter(source, &self.files[source.path])
            }];
        for is_excluded in exclusions {
            if !eligible.iter().all(|&at| is_excluded(&self.sources[at])) {
                eligible.retain(|&at| !is_excluded(&self.sources[at]));
            }
        }
        eligible
    }

    fn candidates(&self, eligible: &[usize]) -> Vec<Candidate<'a>> {
        let is_whole_program = |at: usize| self.is_runnable[at] && self.says_ready[at];
        // Such a program calls the `choose` of another file, which is then a part of it.
        let callers: Vec<Language> = eligible
            .iter()
            .filter(|&&at| is_whole_program(at))
            .map(|&at| &self.sources[at])
            .filter(|source| source.facts.mentions_choose && !source.facts.defines_choose)
            .map(|source| source.language)
            .collect();
        // Beside a function, a script that reads stdin and never greets is for playing by hand.
        let has_function = eligible
            .iter()
            .any(|&at| self.sources[at].facts.defines_choose);
        let is_for_people =
            |source: &Source| has_function && source.is_script() && !has_own_name(source);
        let candidate = |&at: &usize| {
            let source = &self.sources[at];
            let style = if is_whole_program(at) {
                Style::Program
            } else if source.facts.defines_choose && !callers.contains(&source.language) {
                Style::Function
            } else if self.is_runnable[at] && !source.facts.defines_choose && !is_for_people(source)
            {
                Style::Program
            } else {
                return None;
            };
            Some(Candidate { source, style })
        };
        eligible.iter().filter_map(candidate).collect()
    }

    /// The scripts that are no candidates, but import `choose`.
    fn importers(&self, eligible: &[usize], candidates: &[Candidate]) -> Vec<Candidate<'a>> {
        let sources = eligible.iter().map(|&at| &self.sources[at]);
        sources
            .filter(|source| source.facts.imports_choose && !is_among(source, candidates))
            .map(|source| Candidate {
                source,
                style: Style::Function,
            })
            .collect()
    }

    /// A script named `mine` that is no part of another file.
    fn meant_for_the_bot(&self, eligible: &[usize]) -> Option<usize> {
        eligible.iter().copied().find(|&at| {
            let source = &self.sources[at];
            let is_part = || self.sources.iter().any(|other| other.imports(source));
            has_own_name(source) && source.is_script() && !source.facts.defines_choose && !is_part()
        })
    }

    fn no_bot(&self, eligible: &[usize]) -> EntryError {
        let paths = listed(eligible.iter().map(|&at| self.sources[at].path));
        let is_script = eligible.iter().any(|&at| self.sources[at].is_script());
        let (choose, program) = match is_script {
            true => ("`choose(turn)`", "reads its turns from stdin"),
            false => ("`choose` with a `Turn`", "has a `main` function"),
        };
        let mut cause = match eligible {
            [] if self.files.is_empty() => format!("it holds no source file; {KINDS}"),
            [] => {
                let others = listed(self.files.keys().map(String::as_str));
                format!("it holds no source file, only {others}; {KINDS}")
            }
            &[only] if self.files[self.sources[only].path].trim_ascii().is_empty() => {
                format!("{paths} is empty")
            }
            [_] => format!("{paths} neither defines {choose} nor {program}"),
            _ => format!("none of {paths} defines {choose} or {program}"),
        };
        let usually_eligible = self.eligible();
        let passed_over: Vec<&str> = (0..self.sources.len())
            .filter(|at| !usually_eligible.contains(at) && !is_support_file(&self.sources[*at]))
            .map(|at| self.sources[at].path)
            .collect();
        if !passed_over.is_empty() {
            let passed_over = listed(passed_over.into_iter());
            cause += &format!("; tests and unchanged starters are passed over: {passed_over}");
        }
        EntryError::NoBot(cause)
    }
}

/// Tells for each file whether it has a fact, itself or from a file that it imports and that
/// `passes_on` what it has.
fn through_imports(
    sources: &[Source],
    has: fn(&Facts) -> bool,
    passes_on: fn(&Facts) -> bool,
) -> Vec<bool> {
    let mut found: Vec<bool> = sources.iter().map(|source| has(&source.facts)).collect();
    let mut unvisited: Vec<usize> = (0..sources.len()).filter(|&at| found[at]).collect();
    while let Some(helper) = unvisited.pop() {
        let helper = &sources[helper];
        for (at, source) in sources.iter().enumerate() {
            if !found[at] && passes_on(&helper.facts) && source.imports(helper) {
                found[at] = true;
                unvisited.push(at);
            }
        }
    }
    found
}

/// Whether the greeting stands in a header, or in a compiled file that is no program itself.
fn has_greeting_in_a_part(files: &Files, sources: &[Source]) -> bool {
    let is_part =
        |source: &&Source| !source.is_script() && !source.facts.defines_main && !source.is_test();
    let mut parts = sources.iter().filter(is_part);
    let mut headers = files.iter().filter(|(path, _)| is_header(path));
    parts.any(|part| part.facts.says_ready)
        || headers.any(|(_, header)| Facts::of(Language::Cpp, header).says_ready)
}

/// With one file there is nothing to choose from, so a looser sign tells how to play it.
fn only_file<'a>(source: &'a Source<'a>) -> Option<Candidate<'a>> {
    let style = if source.facts.says_ready {
        Style::Program
    } else if source.facts.mentions_choose && source.is_script() {
        Style::Function
    } else {
        return None;
    };
    Some(Candidate { source, style })
}

/// A file that only imports `choose` may also have the deciding name, and so tell which one plays.
fn by_name<'a>(candidates: &[Candidate<'a>], importers: &[Candidate<'a>]) -> Option<Candidate<'a>> {
    let others = importers
        .iter()
        .filter(|it| !is_among(it.source, candidates));
    let all: Vec<Candidate> = candidates.iter().chain(others).copied().collect();
    for name in DECIDING_NAMES {
        let has_name = |it: &&Candidate| stem(it.source.path).eq_ignore_ascii_case(name);
        match all.iter().filter(has_name).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => return Some(*only),
            _ => return None,
        }
    }
    None
}

fn is_among(source: &Source, candidates: &[Candidate]) -> bool {
    candidates.iter().any(|it| it.source.path == source.path)
}

fn several_bots(candidates: &[Candidate]) -> EntryError {
    EntryError::SeveralBots {
        candidates: listed(candidates.iter().map(|it| it.source.path)),
    }
}

fn listed<'a>(paths: impl ExactSizeIterator<Item = &'a str>) -> String {
    const MOST: usize = 5;
    let more = paths.len().saturating_sub(MOST);
    let paths = paths.take(MOST).map(shown).collect::<Vec<_>>().join(", ");
    match more {
        0 => paths,
        _ => format!("{paths} and {more} more"),
    }
}
