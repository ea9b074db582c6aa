use super::{Arguments, Family, Recipe, Strategy};
use crate::seeds::{Coins, Stream, below};
use crate::{InputError, Position, Shape};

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
    let nanos = move |n: f64| n * (n + playouts as f64 * (60.0 + 0.8 * n));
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
    path: Vec<usize>,
    positions: u64,
}

#[derive(Clone, Copy)]
struct Node {
    slice: usize,
    /// 0 until the node is expanded.
    first_child: usize,
    visits: u32,
    /// Of the player who took `slice`; a win is 2 and a draw 1.
    half_points: u32,
}

impl Node {
    fn new(slice: usize) -> Node {
        Node {
            slice,
            first_child: 0,
            visits: 0,
            half_points: 0,
        }
    }

    /// UCB1, with the usual constant of √2.
    fn upper_bound(&self, log_parent_visits: f64) -> f64 {
        let visits = f64::from(self.visits);
        f64::from(self.half_points) / (2.0 * visits) + (2.0 * log_parent_visits / visits).sqrt()
    }
}

impl Mcts {
    /// A child not yet tried, drawn at random; once all are tried, the one with the highest UCB1.
    fn select(&mut self, parent: usize, position: &Position) -> usize {
        if self.tree[parent].first_child == 0 {
            self.tree[parent].first_child = self.tree.len();
            self.tree.extend(position.legal().map(Node::new));
        }
        let Node {
            first_child,
            visits,
            ..
        } = self.tree[parent];
        let children = &mut self.tree[first_child..][..position.legal().len()];
        // Every node but the root spent its first visit on a playout of its own.
        let tried = visits as usize - usize::from(parent != 0);
        if tried < children.len() {
            let drawn = below(&mut self.stream, (children.len() - tried) as u64);
            children.swap(tried, tried + drawn as usize);
            return first_child + tried;
        }
        let log_visits = libm::log(f64::from(visits));
        let bounds = children.iter().map(|child| child.upper_bound(log_visits));
        let best = bounds
            .enumerate()
            .reduce(|best, next| if next.1 > best.1 { next } else { best });
        first_child + best.map_or(0, |(child, _)| child)
    }

    /// Descends to a new node, plays on at random, and credits the result to the nodes passed.
    /// `lead` is the margin so far of the player to move at `root`.
    fn simulate(&mut self, root: &Position, mut lead: i64) {
        let mut position = *root;
        let mut take = |position: &mut Position, slice: usize| {
            let value = position.cake[slice];
            lead += if position.turn() == root.turn() {
                value
            } else {
                -value
            };
            *position = position.after(slice);
        };
        self.path.clear();
        let mut node = 0;
        while position.len > 0 && (node == 0 || self.tree[node].visits > 0) {
            node = self.select(node, &position);
            self.path.push(node);
            take(&mut position, self.tree[node].slice);
        }
        while position.len > 0 {
            let slice = position.end(self.coins.toss(&mut self.stream));
            take(&mut position, slice);
        }
        self.positions += root.len as u64;
        self.tree[0].visits += 1;
        let mut half_points = (lead.signum() + 1) as u32;
        for &node in &self.path {
            self.tree[node].visits += 1;
            self.tree[node].half_points += half_points;
            half_points = 2 - half_points;
        }
    }
}

impl Strategy for Mcts {
    fn begin(&mut self, _: &[i64], _: Shape, seed: u64) {
        (self.stream, self.coins, self.positions) = (Stream::new(seed), Coins::default(), 0);
    }

    fn choose(&mut self, position: &Position) -> usize {
        if position.len == 1 {
            return position.left();
        }
        let lead = position
            .moves
            .iter()
            .fold(0, |lead, &slice| -(lead + position.cake[slice]));
        self.tree.clear();
        self.tree.push(Node::new(position.left()));
        for _ in 0..self.playouts {
            self.simulate(position, lead);
        }
        let options = &self.tree[1..=position.legal().len()];
        let comes_first =
            |node: &Node| std::cmp::Reverse((node.slice != position.left(), node.slice));
        let best = options
            .iter()
            .max_by_key(|node| (node.visits, node.half_points, comes_first(node)));
        best.map_or(position.left(), |node| node.slice)
    }

    fn positions(&self) -> u64 {
        self.positions
    }
}
