//! Finds which of a hand-in's files is the bot, and how it is played.

use super::files::{Files, extension, shown, stem};
use super::language::has_launcher;
use super::source::Source;
use super::{EntryError, Style, id_of};
use cake_proto::Language;
use std::collections::HashSet;

const KINDS: &str =
    "a bot is a .py, .js, .java, .c, .cpp or .wasm file, or a folder or .zip with such files";

/// `names` are the hand-in's own, and those of its wrapping folders.
pub fn find<'a>(files: &'a Files, names: &[String]) -> Result<(&'a str, Style), EntryError> {
    let sources: Vec<Source> = (files.iter())
        .filter_map(|(path, contents)| Source::new(path, contents))
        .collect();
    let imported: Vec<Vec<usize>> = (sources.iter())
        .map(|source| (0..sources.len()).filter(|&at| source.imports(&sources[at])))
        .map(Iterator::collect)
        .collect();
    let mut bots = candidates(&sources, &imported);
    let ids: Vec<String> = (sources.iter())
        .map(|source| id_of(stem(source.path)))
        .collect();
    prefer(&mut bots, |at| !sources[at].is_test());
    for name in ["main", "bot"]
        .into_iter()
        .chain(names.iter().map(|name| &**name))
    {
        let id = id_of(name);
        prefer(&mut bots, |at| ids[at] == id);
    }
    // A script that only imports `choose` is trying it out.
    let is_user =
        |&(at, style): &(usize, Style)| style == Style::Function && !sources[at].defines_choose;
    if !bots.iter().all(is_user) {
        bots.retain(|bot| !is_user(bot));
    }
    let helpers: HashSet<&usize> = bots.iter().flat_map(|bot| &imported[bot.0]).collect();
    prefer(&mut bots, |at| !helpers.contains(&at));
    prefer(&mut bots, |at| !sources[at].path.contains('/'));
    match bots[..] {
        [(at, style)] => Ok((sources[at].path, style)),
        [] => Err(EntryError::NoBot(no_bot(files, &sources))),
        [(first, _), ..] => Err(EntryError::SeveralBots {
            candidates: listed(bots.iter().map(|bot| sources[bot.0].path)),
            extension: extension(sources[first].path),
        }),
    }
}

/// Keeps only the better ones, if there are any.
fn prefer(bots: &mut Vec<(usize, Style)>, is_better: impl Fn(usize) -> bool) {
    if bots.iter().any(|bot| is_better(bot.0)) {
        bots.retain(|bot| is_better(bot.0));
    }
}

/// The files that can be the bot. `imported` has, for each file, those that it imports.
fn candidates(sources: &[Source], imported: &[Vec<usize>]) -> Vec<(usize, Style)> {
    // Whether each file does so itself, or through its imports.
    let does = |so: fn(&Source) -> bool| {
        let mut does: Vec<bool> = sources.iter().map(so).collect();
        let mut next: Vec<usize> = (0..does.len()).filter(|&at| does[at]).collect();
        while let Some(helper) = next.pop() {
            for (at, helpers) in imported.iter().enumerate() {
                if !does[at] && helpers.binary_search(&helper).is_ok() {
                    does[at] = true;
                    next.push(at);
                }
            }
        }
        does
    };
    let says_ready = does(|one| one.says_ready);
    let reads_stdin = does(|one| one.reads_stdin);
    let style = |at: usize, source: &Source| {
        if !has_launcher(source.language) {
            source.defines_main.then_some(Style::Program)
        } else if says_ready[at] && reads_stdin[at] {
            Some(Style::Program)
        } else if source.defines_choose || source.imports_choose {
            Some(Style::Function)
        } else if sources.len() > 1 {
            None
        } else if source.says_ready {
            // The only file gets the benefit of the doubt.
            Some(Style::Program)
        } else {
            source.mentions_choose.then_some(Style::Function)
        }
    };
    let styles = sources.iter().enumerate();
    (styles.filter_map(|(at, source)| Some((at, style(at, source)?)))).collect()
}

fn no_bot(files: &Files, sources: &[Source]) -> String {
    let Some(first) = sources.first() else {
        return match files.len() {
            0 => format!("it holds no source file; {KINDS}"),
            _ => format!(
                "it holds no source file, only {}; {KINDS}",
                listed(files.keys().map(|path| &**path))
            ),
        };
    };
    let paths = listed(sources.iter().map(|source| source.path));
    let (subject, not) = match sources {
        [_] if files[first.path].trim_ascii().is_empty() => return format!("{paths} is empty"),
        [_] => (paths, ["has no", "neither defines", "nor"]),
        _ => (format!("none of {paths}"), ["has a", "defines", "or"]),
    };
    match sources.iter().any(|source| has_launcher(source.language)) {
        true => format!(
            "{subject} {} `choose(turn)` {} prints `ready` and reads its turns from stdin",
            not[1], not[2]
        ),
        false => format!("{subject} {} `main` function", not[0]),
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

/// Of `files`, those that make one program with `main`.
pub fn compiled_with<'a>(
    main: &str,
    language: Language,
    files: impl Iterator<Item = (&'a str, &'a [u8])>,
) -> Vec<&'a str> {
    let is_ours = |of: Language| of == language || (of, language) == (Language::C, Language::Cpp);
    let sources: Vec<Source> = files
        .filter_map(|(path, contents)| Source::new(path, contents))
        .filter(|source| is_ours(source.language))
        .collect();
    let main_source = sources.iter().find(|source| source.path == main);
    let main_is_test = main_source.is_some_and(Source::is_test);
    let is_part = |source: &Source| match language {
        _ if source.path == main => true,
        _ if source.is_test() && !main_is_test => false,
        // One that could not be named after its class is a second copy of that.
        Language::Java => (source.class.as_ref()).is_none_or(|class| class == stem(source.path)),
        Language::C | Language::Cpp => {
            let includes = |other: &Source| {
                other.imports(source) && (other.path == main || !other.defines_main)
            };
            !source.defines_main && !sources.iter().any(includes)
        }
        Language::Python | Language::JavaScript | Language::Rust => true,
    };
    let parts = sources.iter().filter(|source| is_part(source));
    parts.map(|source| source.path).collect()
}
