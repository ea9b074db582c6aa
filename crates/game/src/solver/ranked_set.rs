//! A set of values known in advance, which gives the alternating sum of its largest members.

/// Ranks to a leaf of the tree. Leaves are bit sets, which keeps the tree small enough to cache.
const LEAF: usize = u16::BITS as usize;

/// Members in descending order: `a − b + c − …`, and whether their count is odd.
#[derive(Clone, Copy, Default)]
pub(super) struct Alternating {
    pub sum: i64,
    pub odd: bool,
}

impl Alternating {
    pub fn of(value: i64) -> Alternating {
        Alternating {
            sum: value,
            odd: true,
        }
    }

    pub fn then(self, smaller: Alternating) -> Alternating {
        let sum = self.sum + if self.odd { -smaller.sum } else { smaller.sum };
        Alternating {
            sum,
            odd: self.odd != smaller.odd,
        }
    }
}

/// Two equal members cancel in an alternating sum, so adding one and removing one are the same.
pub(super) struct RankedSet {
    /// The distinct values, descending.
    values: Vec<i64>,
    members: Vec<u16>,
    /// A segment tree: node `k` joins nodes `2k` and `2k + 1`; the second half are the leaves.
    tree: Vec<Alternating>,
}

impl RankedSet {
    /// An empty set that can hold the `candidates`, and the rank of each by its number. They are
    /// numbered from 0.
    pub fn new(mut candidates: Vec<(i64, u32)>) -> (RankedSet, Vec<u32>) {
        candidates.sort_unstable_by_key(|&(value, _)| std::cmp::Reverse(value));
        let mut ranks = vec![0; candidates.len()];
        for (equal, rank) in candidates.chunk_by(|a, b| a.0 == b.0).zip(0..u32::MAX) {
            for &(_, number) in equal {
                ranks[number as usize] = rank;
            }
        }
        // In place, as this is where the solver needs most memory.
        candidates.dedup_by_key(|&mut (value, _)| value);
        let mut values: Vec<i64> = candidates.into_iter().map(|(value, _)| value).collect();
        values.shrink_to_fit();
        let leaves = (values.len() / LEAF + 1).next_power_of_two();
        let tree = vec![Alternating::default(); 2 * leaves];
        (
            RankedSet {
                values,
                members: vec![0; leaves],
                tree,
            },
            ranks,
        )
    }

    pub fn toggle(&mut self, rank: u32) {
        let leaf = rank as usize / LEAF;
        self.members[leaf] ^= 1 << (rank as usize % LEAF);
        let mut node = self.members.len() + leaf;
        self.tree[node] = self.sum_in_leaf(leaf, self.members[leaf]);
        while node > 1 {
            node /= 2;
            self.tree[node] = self.tree[2 * node].then(self.tree[2 * node + 1]);
        }
    }

    /// The members greater than `floor`.
    pub fn above(&self, floor: i64) -> Alternating {
        let end = self.values.partition_point(|&value| value > floor);
        let leaf = end / LEAF;
        let mut sum = self.sum_in_leaf(leaf, self.members[leaf] & ((1 << (end % LEAF)) - 1));
        let mut node = self.members.len() + leaf;
        while node > 1 {
            if node % 2 == 1 {
                sum = self.tree[node - 1].then(sum);
            }
            node /= 2;
        }
        sum
    }

    fn sum_in_leaf(&self, leaf: usize, mut members: u16) -> Alternating {
        let mut sum = Alternating::default();
        while members != 0 {
            let rank = leaf * LEAF + members.trailing_zeros() as usize;
            sum = sum.then(Alternating::of(self.values[rank]));
            members &= members - 1;
        }
        sum
    }
}
