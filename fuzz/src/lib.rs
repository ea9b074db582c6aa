//! What must hold of each parser, whatever its input. The tests try every file in `inputs/`.

mod classes;
mod messages;

use cake_league::live::read_people;
use cake_league::{LiveRules, Rules};
use cake_runner::bots::entry::Content;
use cake_runner::bots::reply::{self, BatchReply, Output};
use std::collections::HashSet;
use std::path::{Component, Path};

/// Panics on a fault, and else says whether the input was accepted.
pub type Target = fn(&[u8]) -> bool;

pub const TARGETS: [(&str, Target); 8] = [
    ("zips", |bytes| hand_in("bot.zip", bytes)),
    ("sources", source),
    ("replies", bot_reply),
    ("rules", rules),
    ("people", people),
    ("downloads", classes::download),
    ("gradebooks", classes::gradebook),
    ("messages", messages::check),
];

fn source(bytes: &[u8]) -> bool {
    let names = ["bot.py", "bot.js", "Bot.java", "bot.c", "bot.cpp", "bot.rs"];
    names.map(|name| hand_in(name, bytes)).contains(&true)
}

fn hand_in(name: &str, bytes: &[u8]) -> bool {
    let Ok(read) = Content::from_upload(name, bytes.into()) else {
        return false;
    };
    if let Content::Bundle(bundle) = &read {
        assert_eq!(
            Content::from_upload(name, read.bytes().clone()).as_ref(),
            Ok(&read)
        );
        let paths = HashSet::<&str>::from_iter(bundle.files().map(|(path, _)| path));
        assert!(bundle.sources().iter().all(|path| paths.contains(path)));
        for path in paths.iter().map(Path::new) {
            assert!(
                path.components()
                    .all(|part| matches!(part, Component::Normal(_)))
            );
            let mut folders = path.ancestors().skip(1).filter_map(Path::to_str);
            assert!(!folders.any(|folder| paths.contains(folder)), "{path:?}");
        }
    }
    true
}

/// What a bot printed when it was asked about two games. Whatever is said of it is one short line.
fn bot_reply(output: &[u8]) -> bool {
    let mut said = vec![
        reply::describe_nonsense(output, "an index"),
        reply::describe_unasked(output),
        reply::describe_silence(output, Default::default()),
    ];
    let batch = match reply::classify(output) {
        Output::Line(line) => reply::batch(line, 2),
        _ => None,
    };
    match &batch {
        Some(BatchReply::Answers(answers)) => {
            assert_eq!(answers.len(), 2);
            said.extend(answers.iter().map(reply::describe_answer));
        }
        Some(BatchReply::Error(cause)) => said.push(reply::describe_error(cause)),
        None => {}
    }
    for text in said {
        assert!(
            text.len() < 1000 && !text.contains(char::is_control),
            "{text:?}"
        );
    }
    batch.is_some()
}

fn rules(bytes: &[u8]) -> bool {
    match Rules::read(bytes) {
        Ok(rules) => {
            assert!(rules.full_marks() > 0.0 && rules.full_marks().is_finite());
            let written = rules.to_toml();
            assert_eq!(Rules::parse(&written).expect(&written).to_toml(), written);
            true
        }
        Err(error) => {
            assert!(
                error
                    .line()
                    .is_none_or(|line| (1..=bytes.len() + 1).contains(&line))
            );
            false
        }
    }
}

fn people(bytes: &[u8]) -> bool {
    let Ok(people) = read_people(bytes, &LiveRules::default()) else {
        return false;
    };
    let keys = HashSet::<_>::from_iter(people.iter().map(|person| person.key()));
    let entries = HashSet::<_>::from_iter(people.iter().map(|person| &person.entry));
    assert_eq!([keys.len(), entries.len()], [people.len(); 2], "{people:?}");
    true
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_kept_input_passes_and_each_target_accepts_some() {
        for (name, target) in super::TARGETS {
            let folder = format!("{}/inputs/{name}", env!("CARGO_MANIFEST_DIR"));
            let passes = std::fs::read_dir(folder).unwrap().map(|file| {
                let path = file.unwrap().path();
                println!("{}", path.display());
                target(&std::fs::read(path).unwrap())
            });
            assert!(Vec::from_iter(passes).contains(&true), "{name}");
        }
    }
}
