//! Seeded fuzzing of everything that is parsed. `PROPTEST_CASES` makes it run longer, and
//! `PROPTEST_RNG_SEED` elsewhere.

mod cake_forms;
mod cakes;
mod grids;
mod messages;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// A sample after a few edits, each of which puts a word, a byte, a piece of the sample or nothing
/// in place of some bytes. Random bytes alone would rarely get past a parser's first check.
fn mutated(samples: Vec<Vec<u8>>, words: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let edit = (
        any::<Index>(),
        0..4_usize,
        0..6_u8,
        select(words),
        any::<u8>(),
        any::<Index>(),
    );
    (select(samples), prop::collection::vec(edit, 0..6)).prop_map(|(mut bytes, edits)| {
        for (at, removed, kind, word, byte, from) in edits {
            let (at, from) = (at.index(bytes.len() + 1), from.index(bytes.len() + 1));
            let new = match kind {
                0 => Vec::new(),
                1 => vec![byte],
                2 => bytes[from..]
                    .iter()
                    .copied()
                    .take(usize::from(byte % 32))
                    .collect(),
                _ => word,
            };
            bytes.splice(at..bytes.len().min(at + removed), new);
        }
        bytes
    })
}

/// As [`mutated`], decoded as a file would be. Spaces part the `words`.
fn mutated_text(samples: &[&str], words: &str) -> impl Strategy<Value = String> + use<> {
    let blanks = [" ", "\t", "\n", "\r", "\u{a0}", "\u{2003}", "é", "𝟛", "İ"];
    let words = words.split(' ').chain(blanks).map(Vec::from).collect();
    let bytes = mutated(samples.iter().copied().map(Vec::from).collect(), words);
    bytes.prop_map(|bytes| cake_runner::text::decode(bytes).unwrap_or_default())
}
