//! A worker's group: the workers that can play the same jobs, and so share each run's queues.

use cake_game::Engine;
use cake_proto::{Language, Offer};
use cake_runner::bots::BotRegistry;
use sha2::{Digest, Sha256};

/// The hex digits that stand for a set of bots in a group's name.
const HASH_DIGITS: usize = 16;

/// What this worker can play at present.
pub fn current_offer(registry: &BotRegistry, languages: &[Language]) -> Offer {
    Offer {
        engines: Engine::available().iter().map(Engine::to_string).collect(),
        bots: registry.hashes().into_iter().collect(),
        languages: languages.to_vec(),
        suspended: registry.suspended().into_iter().collect(),
        ..Offer::default()
    }
}

/// The name is `ENGINE[.entries-LANGUAGES][.bots-HASH][.without-HASH]`. The best engine implies
/// the others.
pub fn group_name(offer: &Offer) -> String {
    let mut parts = Vec::from_iter(offer.engines.last().cloned());
    if !offer.languages.is_empty() {
        let names = Vec::from_iter(offer.languages.iter().map(|language| language.name()));
        parts.push(format!("entries-{}", names.join("-")));
    }
    for (label, hashes) in [("bots", &offer.bots), ("without", &offer.suspended)] {
        if !hashes.is_empty() {
            let listed = Vec::from_iter(hashes.iter().map(String::as_str)).join(" ");
            let digest = format!("{:x}", Sha256::digest(listed));
            parts.push(format!("{label}-{}", &digest[..HASH_DIGITS]));
        }
    }
    parts.join(".")
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn offers_that_differ_in_any_part_have_different_names() {
        let plain = Offer {
            engines: vec!["plain".into(), "avx2".into()],
            ..Offer::default()
        };
        assert_eq!(group_name(&plain), "avx2");
        let changes: [fn(&mut Offer); 6] = [
            |_| {},
            |offer| offer.engines.push("avx512".into()),
            |offer| offer.languages.push(Language::C),
            |offer| offer.bots = ["ab".into()].into(),
            |offer| offer.bots = ["a".into(), "b".into()].into(),
            |offer| offer.suspended = ["ab".into()].into(),
        ];
        let names = changes.map(|change| {
            let mut offer = plain.clone();
            change(&mut offer);
            group_name(&offer)
        });
        assert_eq!(BTreeSet::from(names).len(), changes.len());
    }
}
