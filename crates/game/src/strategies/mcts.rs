use super::{Arguments, Family, Recipe, Strategy};
use crate::seeds::{Coins, Stream, below};
use crate::{GameRules, InputError, Position};
use std::hint::select_unpredictable;
use std::sync::LazyLock;

pub(super) const FAMILY: Family = Family {
    name: "mcts",
    syntax: "mcts:N",
    description: "Monte Carlo tree search (UCT) with N playouts a move",
    example: "mcts:100",
    has_vector_form: false,
    recipe,
};

const MAX_PLAYOUTS: usize = 1_000_000;

fn recipe(arguments: &mut Arguments) -> Result<Recipe, InputError> {
    let playouts = arguments.count('N', MAX_PLAYOUTS)?;
    let build = move || Mcts {
        playouts,
        ..Mcts::default()
    };
    let nanos = move |n: f64| n * (n + playouts as f64 * (30.0 + 0.4 * n));
    Ok(Recipe {
        deterministic: false,
        ..Recipe::new(build, nanos)
    })
}

#[derive(Default)]
struct Mcts {
    playouts: usize,
    stream: Stream,
    coins: Coins,
    /// The root comes first; a node's children lie side by side.
    tree: Vec<Node>,
    positions: u64,
}

#[derive(Clone, Copy, Default)]
struct Node {
    slice: u32,
    /// The left end of the arc that taking it leaves.
    start: u32,
    parent: u32,
    /// 0 until the node is expanded.
    first_child: u32,
    /// The child with the highest UCB1; 0 while one is untried.
    best_child: u32,
    visits: u32,
    /// Of the player who took `slice`; a win is 2 and a draw 1.
    half_points: u32,
    /// The share of the points, kept because it is read more often than it changes.
    score: f64,
    /// The first player's margin so far.
    margin: i64,
}

impl Node {
    fn credit(&mut self, half_points: u32) {
        self.visits += 1;
        self.half_points += half_points;
        self.score = f64::from(self.half_points) / (2.0 * f64::from(self.visits));
    }
}

/// What UCB1 adds to a child's score, with the usual constant of √2.
fn bonus(log_parent_visits: f64, visits: u32) -> f64 {
    (2.0 * log_parent_visits / f64::from(visits)).sqrt()
}

/// Most nodes have few visits, and a look-up takes a fraction of the time.
const FEW_VISITS: usize = 128;

/// The bonuses for few visits, by the parent's visits and then by the child's.
static BONUSES: LazyLock<[[f64; FEW_VISITS]; FEW_VISITS]> = LazyLock::new(|| {
    let logs: [f64; FEW_VISITS] = std::array::from_fn(|visits| libm::log(visits as f64));
    logs.map(|log| std::array::from_fn(|visits| bonus(log, visits as u32)))
});

/// The first of those with the highest UCB1.
#[inline(always)]
fn best_of(children: &[Node], bonus: impl Fn(u32) -> f64) -> usize {
    let bound = |child: &Node| child.score + bonus(child.visits);
    if let [a, b] = children {
        return usize::from(bound(b) > bound(a));
    }
    let bounds = children.iter().map(bound).enumerate();
    let best = bounds.reduce(|best, next| if next.1 > best.1 { next } else { best });
    best.map_or(0, |(child, _)| child)
}

impl Mcts {
    /// The children that a node has had a playout of. Every node but the root spent its first
    /// visit on a playout of its own.
    fn tried(&self, node: usize) -> usize {
        self.tree[node].visits as usize - usize::from(node != 0)
    }

    /// Draws a child that is not yet tried.
    #[inline(always)]
    fn expand(&mut self, parent: usize, position: &Position) -> usize {
        let margin = self.tree[parent].margin;
        if self.tree[parent].first_child == 0 {
            self.tree[parent].first_child = self.tree.len() as u32;
            self.tree.extend(position.legal().map(|slice| Node {
                slice: slice as u32,
                start: position.after(slice).start as u32,
                parent: parent as u32,
                margin: margin + position.turn().sign() * position.worth(slice),
                ..Node::default()
            }));
        }
        let tried = self.tried(parent);
        let next = self.tree[parent].first_child as usize + tried;
        let drawn = below(&mut self.stream, (position.legal().len() - tried) as u64);
        self.tree.swap(next, next + drawn as usize);
        next
    }

    /// What is added to the first player's margin when both play on at random.
    #[inline(always)]
    fn play_out(&mut self, arc: &Position) -> i64 {
        let mut taken_left = 0;
        let mut len = arc.len;
        // This is the lead of whoever has just moved.
        let mut lead = 0;
        while len > 0 {
            let (mut coins, count) = self.coins.toss_many(&mut self.stream, len);
            let mut changes = arc.rules.turns.changes_from(arc.cake.len() - len);
            for _ in 0..count {
                len -= 1;
                let offset = taken_left + select_unpredictable(coins & 1 == 1, 0, len);
                let value = arc.cake[arc.slice_at(offset)];
                lead = value + if changes & 1 == 1 { -lead } else { lead };
                taken_left += (coins & 1) as usize;
                coins >>= 1;
                changes = changes.rotate_right(1);
            }
        }
        arc.rules.goal.worth(arc.arc(0, 1).turn().sign() * lead)
    }

    /// Descends to a new node, plays on at random, and credits the result to the nodes passed.
    ///
    /// A node's next choice is worked out on the way back, where no level waits for another.
    #[inline(always)]
    fn simulate(&mut self, root: &Position) {
        let (mut node, mut len) = (0, root.len);
        while self.tree[node].best_child != 0 {
            (node, len) = (self.tree[node].best_child as usize, len - 1);
        }
        if len > 0 {
            node = self.expand(node, &root.arc(self.tree[node].start as usize, len));
            len -= 1;
        }
        let Node { start, margin, .. } = self.tree[node];
        let outcome = (margin + self.play_out(&root.arc(start as usize, len))).signum();
        // A node's points are those of the player who has left `len` slices. The root's are never read.
        let half_points = |len: usize| {
            let taker = root.arc(0, root.len.min(len + 1)).turn();
            (1 + taker.sign() * outcome) as u32
        };
        self.tree[node].credit(half_points(len));
        while node != 0 {
            (node, len) = (self.tree[node].parent as usize, len + 1);
            self.tree[node].credit(half_points(len));
            self.choose_child(node, root.arc(0, len).legal().len());
        }
        self.positions += root.len as u64;
    }

    #[inline(always)]
    fn choose_child(&mut self, parent: usize, children: usize) {
        if self.tried(parent) < children {
            return;
        }
        let Node {
            first_child,
            visits,
            ..
        } = self.tree[parent];
        let children = &self.tree[first_child as usize..][..children];
        let best = match BONUSES.get(visits as usize) {
            Some(bonuses) => best_of(children, |visits| bonuses[visits as usize]),
            None => {
                let log = libm::log(f64::from(visits));
                best_of(children, |visits| bonus(log, visits))
            }
        };
        self.tree[parent].best_child = first_child + best as u32;
    }
}

impl Strategy for Mcts {
    fn begin(&mut self, _: &[i64], _: GameRules, seed: u64) {
        (self.stream, self.coins, self.positions) = (Stream::new(seed), Coins::default(), 0);
    }

    fn choose(&mut self, position: &Position) -> usize {
        if position.len == 1 {
            return position.left();
        }
        self.tree.clear();
        self.tree.push(Node {
            start: position.start as u32,
            margin: position.margin(),
            ..Node::default()
        });
        position.specialised(
            #[inline(always)]
            |position| {
                for _ in 0..self.playouts {
                    self.simulate(position);
                }
            },
        );
        let options = &self.tree[1..=position.legal().len()];
        let comes_first =
            |node: &Node| std::cmp::Reverse((node.slice as usize != position.left(), node.slice));
        let best = options
            .iter()
            .max_by_key(|node| (node.visits, node.half_points, comes_first(node)));
        best.map_or(position.left(), |node| node.slice as usize)
    }

    fn positions(&self) -> u64 {
        self.positions
    }
}
