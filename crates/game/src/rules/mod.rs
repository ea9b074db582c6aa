//! The rules of a game, and what they make of the players' sums.

mod choices;
mod turns;

pub use choices::{Goal, HeadStart, Shape};
pub use turns::{Seat, Turns};

use crate::InputError;
use crate::limits::MAX_TABLE_SLICES;
use crate::wording::{grouped, quoted};
use std::fmt;
use std::str::FromStr;

/// How a cake is played. The default is the paper's game, and a [`Shape`] converts into its rules.
///
/// ```
/// use cake_game::{HeadStart, Rules, solve};
///
/// let rules = Rules {
///     turns: "ABBA".parse()?,
///     head_start: HeadStart::Fair,
///     ..Rules::default()
/// };
/// assert_eq!(solve(&[2, 8, 1, 10, 9], rules).margin(), 0);
/// # Ok::<(), cake_game::InputError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rules<H = HeadStart> {
    pub shape: Shape,
    pub goal: Goal,
    pub turns: Turns,
    pub head_start: H,
}

/// The rules of one game, whose cake has made the head start a number.
pub type GameRules = Rules<i64>;

impl<H> Rules<H> {
    #[inline]
    pub fn with_head_start<Other>(self, head_start: Other) -> Rules<Other> {
        Rules {
            shape: self.shape,
            goal: self.goal,
            turns: self.turns,
            head_start,
        }
    }

    /// Refuses a cake that is too large to solve. The quick solver needs alternate turns.
    pub fn check_solvable(&self, slices: usize) -> Result<(), InputError> {
        if self.turns.alternate() || slices <= MAX_TABLE_SLICES {
            return Ok(());
        }
        Err(InputError(format!(
            "with the turns {}, perfect play is known for up to {} slices, not {}",
            self.turns,
            grouped(MAX_TABLE_SLICES as u64),
            grouped(slices as u64),
        )))
    }

    /// Roughly what it costs to judge the moves of one game. It is a formula, not a measurement.
    pub fn solver_nanos(&self, slices: usize) -> f64 {
        let slices = slices as f64;
        let table = if self.turns.alternate() { 0.0 } else { slices };
        slices * (500.0 + 2.0 * table)
    }
}

impl Rules {
    /// Reads the shape, the goal, the turns and the head start, as users spell them.
    pub fn named([shape, goal, turns, head_start]: [&str; 4]) -> Result<Rules, InputError> {
        Ok(Rules {
            shape: shape.parse()?,
            goal: goal.parse()?,
            turns: turns.parse()?,
            head_start: head_start.parse()?,
        })
    }

    /// Whether all but the shape is as in the paper.
    #[inline]
    pub fn is_standard(self) -> bool {
        self == self.shape.into()
    }

    #[inline]
    pub fn is_fair(self) -> bool {
        self.head_start == HeadStart::Fair
    }

    /// The key and the value of each rule but the shape, as users spell them.
    pub fn keyed(self) -> [(&'static str, String); 3] {
        [
            ("goal", self.goal.to_string()),
            ("turns", self.turns.to_string()),
            ("head-start", self.head_start.to_string()),
        ]
    }

    /// Those of [`Self::keyed`] that are not as in the paper.
    pub fn changes(self) -> impl Iterator<Item = (&'static str, String)> {
        let both = self.keyed().into_iter().zip(Rules::default().keyed());
        both.filter_map(|(ours, usual)| (ours != usual).then_some(ours))
    }

    /// Refuses a size of cake whose head start could not be worked out.
    pub fn check_size(self, slices: usize) -> Result<(), InputError> {
        match self.head_start {
            HeadStart::Fair => self.check_solvable(slices),
            HeadStart::Points(_) => Ok(()),
        }
    }

    /// Roughly what the head start of one cake costs to work out.
    pub fn head_start_nanos(self, slices: usize) -> f64 {
        f64::from(self.is_fair()) * self.solver_nanos(slices)
    }
}

impl GameRules {
    /// Turns the players' sums into points, of which more is better. The margin is their difference.
    #[inline]
    pub fn points(self, totals: [i64; 2]) -> [i64; 2] {
        let [first, second] = totals.map(|total| self.goal.worth(total));
        [first, second + self.head_start]
    }

    /// The first player's advantage, given both players' sums. It is positive if that player wins.
    #[inline]
    pub fn margin(self, totals: [i64; 2]) -> i64 {
        let [first, second] = self.points(totals);
        first - second
    }

    /// The margin of a game that `seat` forfeits. No game on this cake can end worse for that seat.
    pub fn forfeit_margin(self, cake: &[i64], seat: Seat) -> i64 {
        -seat.sign() * weight(cake) - self.head_start
    }
}

/// The sum of a cake's absolute values. The players' sums cannot differ by more.
#[inline]
pub fn weight(cake: &[i64]) -> i64 {
    cake.iter().map(|value| value.abs()).sum()
}

impl Default for Rules {
    fn default() -> Self {
        Shape::default().into()
    }
}

impl From<Shape> for Rules {
    #[inline]
    fn from(shape: Shape) -> Self {
        Rules {
            shape,
            goal: Goal::default(),
            turns: Turns::default(),
            head_start: HeadStart::default(),
        }
    }
}

impl From<GameRules> for Rules {
    #[inline]
    fn from(rules: GameRules) -> Self {
        rules.with_head_start(HeadStart::Points(rules.head_start))
    }
}

/// Standard rules are spelt as their shape, and others as `ring least ABBA fair`. Digests and the
/// keys of leagues hold this text, so it may never change.
impl fmt::Display for Rules {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.shape)?;
        if self.is_standard() {
            return Ok(());
        }
        write!(
            formatter,
            " {} {} {}",
            self.goal, self.turns, self.head_start
        )
    }
}

impl FromStr for Rules {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        match Vec::from_iter(text.split(' '))[..] {
            [shape] => shape.parse::<Shape>().map(Rules::from),
            [shape, goal, turns, head_start] => Rules::named([shape, goal, turns, head_start]),
            _ => Err(InputError(format!("{} names no rules", quoted(text)))),
        }
    }
}
