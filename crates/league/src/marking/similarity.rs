//! Finds entries with the same files, or the same unusual mistakes. It proves no copying.

use super::games::Games;
use super::marks::MarkedEntry;
use crate::assessment::Assessment;
use cake_game::{Position, Referee, Spec};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// What students write on their own, and so make the same mistakes with.
const TEXTBOOK: &str = "greedy parity dp dfs lookahead:2 lookahead:3 lookahead:4 lookahead:5 \
    lookahead:6 lookahead:7 lookahead:8 lookahead:9 lookahead:10";
/// A textbook strategy that takes longer for a game is not asked.
const MOST_NANOS: f64 = 5e6;
/// With fewer unexplained mistakes than this share, an entry is a textbook one with its own tie-breaks.
const LEAST_UNEXPLAINED: f64 = 0.15;
/// A mistake is common if more entries make it than this many, and than a quarter of the class.
const FEW_ENTRIES: usize = 5;
const FEWEST_SHARED: usize = 5;
/// The least Dice coefficient of two entries' unusual mistakes.
const LEAST_OVERLAP: f64 = 0.8;

/// The other entries that one resembles, as places in the list that was given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resemblance {
    /// Only source files count, and they are the same even if their names and white space differ.
    pub same_files: Vec<usize>,
    /// This leaves out the entries that have the same files.
    pub same_mistakes: Vec<usize>,
}

/// The entry's mistakes that are not those of the textbook strategy that explains most of them.
pub(super) fn unusual_mistakes(games: &Games) -> BTreeSet<u32> {
    let specs = TEXTBOOK
        .split(' ')
        .flat_map(|name| name.parse::<Spec>()?.under(games.set.rules));
    let quick = specs.filter(|spec| spec.estimated_nanos(games.set.most_slices()) <= MOST_NANOS);
    let mut strategies = Vec::from_iter(quick.map(|spec| spec.build()));
    let ends = |position: &Position| [position.legal().next(), position.legal().next_back()];
    // For each strategy, and for always taking the first or the last option.
    let mut unexplained = vec![BTreeSet::new(); strategies.len() + 2];
    let mut all = BTreeSet::new();
    for game in games.all.iter().filter(|game| !game.mistakes.is_empty()) {
        let rules = games.set.rules.for_cake(game.cake);
        (strategies.iter_mut()).for_each(|strategy| strategy.begin(game.cake, rules, 0));
        for &(turn, _) in &game.mistakes {
            let referee = Referee::after(game.cake, rules, &game.moves[..turn]);
            let position = referee.position();
            let taken = game.moves[turn];
            // The same slices may be left after other moves.
            let mistake = format!("{} {turn} {:?} {taken}", game.index, ends(&position));
            let mistake = crc32fast::hash(mistake.as_bytes());
            all.insert(mistake);
            let choices = strategies.iter_mut().map(|one| Some(one.choose(&position)));
            for (choice, unexplained) in choices.chain(ends(&position)).zip(&mut unexplained) {
                unexplained.extend((choice != Some(taken)).then_some(mistake));
            }
        }
    }
    let fewest = unexplained.into_iter().min_by_key(BTreeSet::len);
    let are_many = |rest: &BTreeSet<u32>| rest.len() as f64 >= LEAST_UNEXPLAINED * all.len() as f64;
    fewest.filter(are_many).unwrap_or_default()
}

/// Returns one for each entry, in their order. The members of a team share a hand-in, and are not told.
pub fn resemblances(entries: &[MarkedEntry]) -> Vec<Resemblance> {
    let class = Vec::from_iter(entries.iter().map(|entry| &*entry.outcome.assessment));
    let are_a_team = |one: usize, other: usize| {
        one == other || (entries[one].team.is_some() && entries[one].team == entries[other].team)
    };
    let mut by_files = HashMap::new();
    let mut by_mistake = HashMap::new();
    for (entry, assessment) in class.iter().enumerate() {
        for hash in assessment.contents_hash.iter() {
            by_files.entry(hash).or_insert_with(Vec::new).push(entry);
        }
        for mistake in mistakes(assessment) {
            by_mistake
                .entry(mistake)
                .or_insert_with(Vec::new)
                .push(entry);
        }
    }
    by_mistake.retain(|_, entries| entries.len() <= FEW_ENTRIES.max(class.len() / 4));
    let makers = |entry: usize| mistakes(class[entry]).filter_map(|one| by_mistake.get(one));
    let rare: Vec<usize> = (0..class.len())
        .map(|entry| makers(entry).count())
        .collect();
    let resemblance = |entry: usize| {
        let hash = class[entry].contents_hash.as_ref();
        let twins = hash.map_or(&[][..], |hash| &by_files[hash]);
        let mut shared = BTreeMap::<usize, usize>::new();
        for &other in makers(entry)
            .flatten()
            .filter(|other| !twins.contains(other))
        {
            *shared.entry(other).or_default() += 1;
        }
        shared.retain(|&other, &mut count| {
            let overlap = 2.0 * count as f64 / (rare[entry] + rare[other]) as f64;
            other != entry && count >= FEWEST_SHARED && overlap >= LEAST_OVERLAP
        });
        Resemblance {
            same_files: twins
                .iter()
                .copied()
                .filter(|&twin| !are_a_team(entry, twin))
                .collect(),
            same_mistakes: shared.into_keys().collect(),
        }
    };
    (0..class.len()).map(resemblance).collect()
}

fn mistakes(assessment: &Assessment) -> impl Iterator<Item = &u32> {
    (assessment.results.iter()).flat_map(|results| &results.unusual_mistakes)
}
