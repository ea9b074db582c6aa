//! The two seats, and the order in which they move.

use crate::error::InputError;
use crate::wording::quoted;
use std::fmt;
use std::str::FromStr;

const MOST_LETTERS: usize = u64::BITS as usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Seat {
    First,
    Second,
}

impl Seat {
    pub const BOTH: [Seat; 2] = [Seat::First, Seat::Second];

    /// 0 for the first player, 1 for the second.
    #[inline]
    pub fn index(self) -> usize {
        self as usize
    }

    #[inline]
    pub fn other(self) -> Seat {
        Seat::BOTH[1 - self.index()]
    }

    /// A margin times this is the seat's own advantage.
    #[inline]
    pub fn sign(self) -> i64 {
        1 - 2 * self as i64
    }
}

/// Who takes each slice: a pattern such as `ABBA`, which repeats. `A` is the first player.
///
/// A move is known by the number of moves that were `made` before it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Turns {
    /// Bit `k` is set if the second player makes move `k`.
    seconds: u64,
    /// The length of the shortest pattern that gives this order.
    period: u8,
}

impl Turns {
    /// The players take one slice each in turn.
    pub const ALTERNATE: Turns = Turns {
        seconds: 0xaaaa_aaaa_aaaa_aaaa,
        period: 2,
    };

    /// The order that repeats these letters, which have been checked.
    fn repeating(letters: &[u8]) -> Turns {
        let repeats = |&period: &usize| {
            letters
                .chunks(period)
                .all(|part| part == &letters[..period])
        };
        let period = (1..letters.len()).find(repeats).unwrap_or(letters.len());
        let bits = (0..u64::BITS).zip(letters.iter().cycle());
        Turns {
            seconds: bits
                .map(|(bit, &letter)| u64::from(letter == b'B') << bit)
                .sum(),
            period: period as u8,
        }
    }

    #[inline]
    pub fn alternate(self) -> bool {
        // Every pattern begins with an `A` and has a `B`.
        self.period == 2
    }

    /// Has `work` compiled twice, once with the alternate turns as a constant. The standard game then
    /// does not look up the pattern at each move.
    #[inline(always)]
    pub(crate) fn specialised<T>(self, work: impl FnOnce(Turns) -> T) -> T {
        match self.alternate() {
            true => work(Turns::ALTERNATE),
            false => work(self),
        }
    }

    /// The seat of each move of the pattern.
    pub fn pattern(self) -> impl Iterator<Item = Seat> + Clone {
        self.seats().take(self.period.into())
    }

    /// The seat that makes a move.
    #[inline]
    pub fn seat(self, made: usize) -> Seat {
        Seat::BOTH[match self.alternate() {
            true => made % 2,
            false => (self.seconds >> self.place(made) & 1) as usize,
        }]
    }

    /// Whether the player who makes this move makes the next one too.
    #[inline]
    pub(crate) fn moves_again(self, made: usize) -> bool {
        !self.alternate() && self.seat(made) == self.seat(made + 1)
    }

    /// The next mover's margin times this is the margin of whoever makes this move.
    #[inline]
    pub(crate) fn carry(self, made: usize) -> i64 {
        if self.moves_again(made) { 1 } else { -1 }
    }

    /// The seat of each move, from the opening on. It never ends.
    pub fn seats(self) -> impl Iterator<Item = Seat> + Clone {
        (0..).map(move |made| self.seat(made))
    }

    /// The items that belong to one seat, given an item for each move.
    pub fn of_seat<T>(
        self,
        seat: Seat,
        items: impl IntoIterator<Item = T>,
    ) -> impl Iterator<Item = T> {
        let seated = items.into_iter().zip(self.seats());
        seated.filter_map(move |(item, mover)| (mover == seat).then_some(item))
    }

    /// Tells for each move of a game whether it is this seat's.
    pub fn mine(self, seat: Seat, slices: usize) -> impl ExactSizeIterator<Item = bool> {
        (0..slices).map(move |made| self.seat(made) == seat)
    }

    /// How many of the first `moves` moves a seat makes.
    #[inline]
    pub fn count(self, seat: Seat, moves: usize) -> usize {
        let period = usize::from(self.period);
        let among = |first: usize| {
            let later = u64::MAX.unbounded_shl(first as u32);
            (self.seconds & !later).count_ones() as usize
        };
        let seconds = moves / period * among(period) + among(moves % period);
        [moves - seconds, seconds][seat.index()]
    }

    /// A seat's first move from `made` on.
    #[inline]
    pub fn next(self, seat: Seat, made: usize) -> usize {
        let seconds = self.seconds_from(made);
        made + [!seconds, seconds][seat.index()].trailing_zeros() as usize
    }

    /// The latest earlier move of whoever makes this one.
    #[inline]
    pub fn previous(self, made: usize) -> Option<usize> {
        (0..made).rfind(|&earlier| self.seat(earlier) == self.seat(made))
    }

    /// Bit `k` is set if the move `made + k` and the one before it have different players.
    #[inline]
    pub(crate) fn changes_from(self, made: usize) -> u64 {
        match self.alternate() {
            true => u64::MAX,
            false => {
                self.seconds_from(made) ^ self.seconds_from(made + usize::from(self.period) - 1)
            }
        }
    }

    /// Bit `k` is set if the second player makes the move `made + k`.
    #[inline]
    fn seconds_from(self, made: usize) -> u64 {
        let place = self.place(made) as u32;
        let repeat = self.seconds.unbounded_shl(u32::from(self.period) - place);
        self.seconds >> place | repeat
    }

    #[inline]
    fn place(self, made: usize) -> usize {
        let period = usize::from(self.period);
        // A division would take as long as a quick strategy's whole move.
        match period.is_power_of_two() {
            true => made & (period - 1),
            false => made % period,
        }
    }
}

impl Default for Turns {
    fn default() -> Self {
        Turns::ALTERNATE
    }
}

impl fmt::Display for Turns {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.pattern()).try_for_each(|seat| formatter.write_str(["A", "B"][seat.index()]))
    }
}

impl fmt::Debug for Turns {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl FromStr for Turns {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let text = text.trim();
        let letters = text.to_ascii_uppercase().into_bytes();
        let fault = if letters.iter().any(|letter| !b"AB".contains(letter)) {
            "has only the letters A and B, such as ABBA"
        } else if letters.len() > MOST_LETTERS {
            "has at most 64 letters"
        } else if letters.first() != Some(&b'A') {
            "begins with A, which stands for the first player"
        } else if !letters.contains(&b'B') {
            "needs a B, or the second player would never move"
        } else {
            return Ok(Turns::repeating(&letters));
        };
        let shown = quoted(text);
        Err(InputError(format!(
            "an order of turns {fault}; not {shown}"
        )))
    }
}
