//! A small map that forgets what was used longest ago.

use std::collections::VecDeque;

/// It holds at most `CAPACITY` values.
pub struct Recent<K, V, const CAPACITY: usize> {
    /// The pair that was used last comes first.
    pairs: VecDeque<(K, V)>,
}

impl<K, V, const CAPACITY: usize> Default for Recent<K, V, CAPACITY> {
    fn default() -> Self {
        Recent {
            pairs: VecDeque::new(),
        }
    }
}

impl<K: PartialEq, V: Clone, const CAPACITY: usize> Recent<K, V, CAPACITY> {
    pub fn get(&mut self, key: &K) -> Option<V> {
        let index = self.pairs.iter().position(|(known, _)| known == key)?;
        let (key, value) = self.pairs.remove(index)?;
        self.pairs.push_front((key, value.clone()));
        Some(value)
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.pairs.retain(|(known, _)| *known != key);
        self.pairs.push_front((key, value));
        self.pairs.truncate(CAPACITY);
    }
}

#[cfg(test)]
mod tests {
    use super::Recent;

    #[test]
    fn the_value_that_was_used_longest_ago_is_forgotten() {
        let mut recent = Recent::<char, u8, 2>::default();
        recent.insert('a', 1);
        recent.insert('b', 2);
        assert_eq!(recent.get(&'a'), Some(1));
        recent.insert('c', 3);
        recent.insert('c', 4);
        let values = ['a', 'b', 'c'].map(|key| recent.get(&key));
        assert_eq!(values, [Some(1), None, Some(4)]);
    }
}
