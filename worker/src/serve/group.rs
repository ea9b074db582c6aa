//! A worker's group: the workers that can play the same jobs, and so share each run's queues.

use cake_proto::Offer;
use sha2::{Digest, Sha256};
use std::fmt::Debug;

/// The hex digits that stand for a part of an offer in a group's name.
const HASH_DIGITS: usize = 16;

/// The name is `ENGINE[.entries-HASH][.bots-HASH][.without-HASH]`. The best engine implies the others.
pub fn group_name(offer: &Offer) -> String {
    let mut parts = Vec::from_iter(offer.engines.last().cloned());
    if !offer.toolchains.is_empty() {
        parts.push(format!("entries-{}", digest(&offer.toolchains)));
    }
    if !offer.bots.is_empty() || !offer.bot_toolchains.is_empty() {
        parts.push(format!(
            "bots-{}",
            digest(&(&offer.bots, &offer.bot_toolchains))
        ));
    }
    if !offer.suspended.is_empty() {
        parts.push(format!("without-{}", digest(&offer.suspended)));
    }
    parts.join(".")
}

/// It is never stored, so it need only be the same for all workers of one version.
fn digest(part: &impl Debug) -> String {
    let digest = format!("{:x}", Sha256::digest(format!("{part:?}")));
    digest[..HASH_DIGITS].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use cake_proto::{Language, Toolchain};
    use std::collections::BTreeSet;

    fn python(version: &str, numpy: &str) -> Toolchain {
        Toolchain {
            language: Language::Python,
            name: "Python".into(),
            version: version.into(),
            packages: [("numpy".into(), Some(numpy.into()))].into(),
        }
    }

    #[test]
    fn offers_that_differ_in_any_part_have_different_names() {
        let plain = Offer {
            engines: vec!["plain".into(), "avx2".into()],
            ..Offer::default()
        };
        assert_eq!(group_name(&plain), "avx2");
        let changes: [fn(&mut Offer); 9] = [
            |_| {},
            |offer| offer.engines.push("avx512".into()),
            |offer| offer.toolchains.push(python("3.9", "1")),
            |offer| offer.toolchains.push(python("3.12", "1")),
            |offer| offer.toolchains.push(python("3.12", "2")),
            |offer| offer.bot_toolchains = [("ab".into(), python("3.9", "1"))].into(),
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
