//! The modules and entries that a worker has fetched. The least recently used go first.

use cake_proto::{ContentId, ContentKind, Job, Player};
use cake_runner::bots::entry::{Bundle, Language};
use cake_runner::bots::{BotRegistry, Trust, content_hash};
use cake_telemetry::metrics::WorkerMetrics;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// However small an entry is, it has a folder, and may have a built program.
const MOST_ITEMS: usize = 1024;

/// Why fetched bytes are not kept.
#[derive(Debug, PartialEq, Eq)]
pub enum Refusal {
    WrongHash,
    /// It is what was asked for, but no entry that this worker can play.
    Unplayable(String),
}

struct Item {
    bytes: Arc<[u8]>,
    last_use: u64,
}

pub struct Cache {
    registry: Arc<BotRegistry>,
    /// Of the entries that it takes: none, unless the worker was told to accept bots.
    languages: Vec<Language>,
    capacity: usize,
    metrics: Arc<WorkerMetrics>,
    items: BTreeMap<ContentId, Item>,
    size: usize,
    uses: u64,
}

impl Cache {
    /// `capacity` is in bytes.
    pub fn new(
        registry: Arc<BotRegistry>,
        languages: Vec<Language>,
        capacity: usize,
        metrics: Arc<WorkerMetrics>,
    ) -> Self {
        Cache {
            registry,
            languages,
            capacity,
            metrics,
            items: BTreeMap::new(),
            size: 0,
            uses: 0,
        }
    }

    pub fn languages(&self) -> &[Language] {
        &self.languages
    }

    pub fn takes(&self, content: &ContentId) -> bool {
        content.kind == ContentKind::Module || !self.languages.is_empty()
    }

    pub fn has(&self, content: &ContentId) -> bool {
        self.items.contains_key(content)
    }

    /// Puts the job's modules in their places, if all that it needs is here.
    pub fn supply(&mut self, job: &mut Arc<Job>, needs: &[ContentId]) -> bool {
        if !needs.iter().all(|content| self.has(content)) {
            return false;
        }
        for content in needs {
            let Some(item) = self.items.get_mut(content) else {
                continue;
            };
            self.uses += 1;
            item.last_use = self.uses;
            for player in &mut Arc::make_mut(job).players {
                if let Player::Wasm { hash, module, .. } = player
                    && (ContentKind::Module, &*hash) == (content.kind, &content.hash)
                {
                    *module = item.bytes.clone();
                }
            }
        }
        true
    }

    pub fn insert(&mut self, content: ContentId, bytes: Arc<[u8]>) -> Result<(), Refusal> {
        if content_hash(&bytes) != content.hash {
            return Err(Refusal::WrongHash);
        }
        if content.kind == ContentKind::Entry {
            let bundle = Bundle::from_bytes(bytes.clone()).map_err(Refusal::Unplayable)?;
            if !self.languages.contains(&bundle.language()) {
                let language = bundle.language().name();
                return Err(Refusal::Unplayable(format!("it is written in {language}")));
            }
            self.registry.entries().add(bundle, Trust::SandboxOnly);
        }
        self.uses += 1;
        self.size += bytes.len();
        let last_use = self.uses;
        let replaced = self.items.insert(content, Item { bytes, last_use });
        self.size -= replaced.map_or(0, |item| item.bytes.len());
        self.metrics.cache.fetches.inc();
        self.metrics.cache.bytes.set(self.size as i64);
        Ok(())
    }

    /// Brings the cache within its bounds, as far as that spares what is `needed`.
    pub fn trim<'a>(&mut self, needed: impl Iterator<Item = &'a ContentId>) {
        if !self.is_too_full() {
            return;
        }
        let needed: BTreeSet<_> = needed.collect();
        while self.is_too_full()
            && let Some((content, item)) = self.take_oldest(&needed)
        {
            if content.kind == ContentKind::Entry {
                self.registry.entries().remove(&content.hash);
            }
            self.size -= item.bytes.len();
            self.metrics.cache.evictions.inc();
            self.metrics.cache.bytes.set(self.size as i64);
        }
    }

    fn is_too_full(&self) -> bool {
        self.size > self.capacity || self.items.len() > MOST_ITEMS
    }

    fn take_oldest(&mut self, needed: &BTreeSet<&ContentId>) -> Option<(ContentId, Item)> {
        let spare = self.items.iter().filter(|(id, _)| !needed.contains(id));
        let oldest = spare.min_by_key(|(_, item)| item.last_use)?.0.clone();
        self.items.remove_entry(&oldest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::serve::held::tests::job;

    fn cache(registry: &Arc<BotRegistry>, languages: &[Language], capacity: usize) -> Cache {
        let (registry, metrics) = (registry.clone(), WorkerMetrics::new());
        Cache::new(registry, languages.into(), capacity, metrics)
    }

    #[test]
    fn the_least_recently_used_goes_first_unless_a_job_needs_it() {
        let mut cache = cache(&Arc::default(), &[], 20);
        let modules = [0, 1, 2, 3].map(|byte| {
            let id = ContentId::new(ContentKind::Module, &content_hash(&[byte; 10]));
            cache.insert(id.clone(), [byte; 10].into()).unwrap();
            id
        });
        cache.trim(modules.iter());
        assert!(cache.supply(&mut job(0, false).into(), &modules[1..2]));
        cache.trim(modules[..1].iter());
        assert_eq!(modules.map(|id| cache.has(&id)), [true, true, false, false]);
    }

    #[test]
    fn bytes_of_another_hash_are_refused() {
        let mut cache = cache(&Arc::default(), &[], 20);
        let id = ContentId::new(ContentKind::Module, &content_hash(b"one"));
        let outcome = cache.insert(id.clone(), b"two"[..].into());
        assert_eq!((outcome, cache.has(&id)), (Err(Refusal::WrongHash), false));
    }

    #[test]
    fn an_entry_can_be_started_only_in_an_accepted_language_and_until_it_is_evicted() {
        let file = tempfile::Builder::new().suffix(".py").tempfile().unwrap();
        std::fs::write(&file, "def choose(turn):\n    return turn.legal[0]\n").unwrap();
        let (bundle, registry) = (Bundle::read(file.path()).unwrap(), Arc::default());
        let id = ContentId::new(ContentKind::Entry, bundle.hash());
        for languages in [&[][..], &[Language::C], &[Language::Python]] {
            let (mut cache, is_accepted) = (
                cache(&registry, languages, 0),
                languages == [Language::Python],
            );
            let outcome = cache.insert(id.clone(), bundle.bytes().clone());
            assert_eq!(outcome.is_ok(), is_accepted);
            assert_eq!(registry.entries().contains(&id.hash), is_accepted);
            cache.trim([].iter());
            assert!(!registry.entries().contains(&id.hash));
        }
    }
}
