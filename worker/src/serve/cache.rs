//! The modules and entries that a worker has fetched. The least recently used go first.

use cake_proto::{ContentId, ContentKind};
use cake_runner::bots::entry::{Content, EntryError};
use cake_runner::bots::{BotRegistry, Trust, content_hash};
use cake_telemetry::metrics::WorkerMetrics;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// However small an entry is, it has a folder, and may have a built program.
const MOST_ITEMS: usize = 1024;

/// Why fetched bytes are not kept. The message follows the bot's name.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("does not match its hash")]
    WrongHash,
    #[error("cannot be read: {0}")]
    Unreadable(#[from] EntryError),
}

struct Item {
    bytes: usize,
    last_use: u64,
}

/// The content itself is in the registry, where the threads that play it look for it.
pub struct Cache {
    registry: Arc<BotRegistry>,
    accepts_entries: bool,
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
        accepts_entries: bool,
        capacity: usize,
        metrics: Arc<WorkerMetrics>,
    ) -> Self {
        Cache {
            registry,
            accepts_entries,
            capacity,
            metrics,
            items: BTreeMap::new(),
            size: 0,
            uses: 0,
        }
    }

    pub fn takes(&self, content: &ContentId) -> bool {
        content.kind == ContentKind::Module || self.accepts_entries
    }

    pub fn has(&self, content: &ContentId) -> bool {
        self.items.contains_key(content)
    }

    /// Returns whether all that a job needs is here, and if so counts it as used.
    pub fn supply(&mut self, needs: &[ContentId]) -> bool {
        if !needs.iter().all(|id| self.has(id)) {
            return false;
        }
        for id in needs {
            if let Some(item) = self.items.get_mut(id) {
                self.uses += 1;
                item.last_use = self.uses;
            }
        }
        true
    }

    pub fn insert(&mut self, id: ContentId, bytes: Arc<[u8]>) -> Result<(), Refusal> {
        if content_hash(&bytes) != id.hash {
            return Err(Refusal::WrongHash);
        }
        let size = bytes.len();
        let content = Content::received(id.kind, bytes)?;
        self.registry.add_content(content, Trust::SandboxOnly);
        self.uses += 1;
        self.size += size;
        let item = Item {
            bytes: size,
            last_use: self.uses,
        };
        let replaced = self.items.insert(id, item);
        self.size -= replaced.map_or(0, |item| item.bytes);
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
            self.registry.remove_content(&content.hash);
            self.size -= item.bytes;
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
    use cake_runner::bots::entry::Bundle;

    fn cache(registry: &Arc<BotRegistry>, accepts_entries: bool, capacity: usize) -> Cache {
        let registry = registry.clone();
        let metrics = WorkerMetrics::new();
        Cache::new(registry, accepts_entries, capacity, metrics)
    }

    #[test]
    fn the_least_recently_used_goes_first_unless_a_job_needs_it() {
        let mut cache = cache(&Arc::default(), false, 20);
        let modules = [0, 1, 2, 3].map(|byte| {
            let id = ContentId::new(ContentKind::Module, &content_hash(&[byte; 10]));
            cache.insert(id.clone(), [byte; 10].into()).unwrap();
            id
        });
        cache.trim(modules.iter());
        assert!(cache.supply(&modules[1..2]));
        cache.trim(modules[..1].iter());
        assert_eq!(modules.map(|id| cache.has(&id)), [true, true, false, false]);
    }

    #[test]
    fn bytes_of_another_hash_are_refused() {
        let mut cache = cache(&Arc::default(), false, 20);
        let id = ContentId::new(ContentKind::Module, &content_hash(b"one"));
        let outcome = cache.insert(id.clone(), b"two"[..].into());
        assert!(matches!(outcome, Err(Refusal::WrongHash)));
        assert!(!cache.has(&id));
    }

    #[test]
    fn an_entry_can_be_started_only_until_it_is_evicted() {
        let file = tempfile::Builder::new().suffix(".py").tempfile().unwrap();
        std::fs::write(&file, "def choose(turn):\n    return turn.legal[0]\n").unwrap();
        let bundle = Bundle::read(file.path()).unwrap();
        let registry = Arc::default();
        let id = ContentId::new(ContentKind::Bundle, bundle.hash());
        assert!(!cache(&registry, false, 0).takes(&id));
        let mut cache = cache(&registry, true, 0);
        cache.insert(id.clone(), bundle.bytes().clone()).unwrap();
        assert!(registry.content(&id.hash).is_some());
        cache.trim([].iter());
        assert!(registry.content(&id.hash).is_none());
    }
}
