//! The moves of a batch's games, as `Side::records` carries them and the store keeps them for good.
//!
//! The first byte is the format's version, 1. The games follow in order, each from a fresh byte.
//! A *number* is unsigned LEB128.
//!
//! | part | present | holds |
//! |---|---|---|
//! | one byte | always | bit 0: the cake is a ring. Bits 1 to 7: 0, or the code of a forfeit's [`Reason`] |
//! | a number | always | the slices of the cake |
//! | a number | after a forfeit | the moves made before it; the seat to move next is the one that forfeited |
//! | a number | in a ring with a move | the opening |
//! | bits, lowest first | for each other move | 0 for the left end, 1 for the right; the last slice is a 0 |
//!
//! A game on a ring of 32 slices takes 7 bytes.

use strum::{EnumString, FromRepr, IntoStaticStr, VariantArray};

const VERSION: u8 = 1;
const MAX_SLICES: usize = 10_000_000;

/// Why a game was forfeited. The discriminants are the codes in a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, FromRepr, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub enum Reason {
    Illegal = 1,
    Nonsense = 2,
    Crash = 3,
    Timeout = 4,
    Flood = 5,
    Memory = 6,
    /// The bot had timed out game after game, and was not waited for.
    Skipped = 7,
}

impl Reason {
    pub fn named(name: &str) -> Option<Reason> {
        name.parse().ok()
    }

    /// Whether a reason of this name is the bot's doing alone. The others depend on the machine too.
    pub fn is_wrong_answer(name: &str) -> bool {
        [Reason::Illegal.name(), Reason::Nonsense.name()].contains(&name)
    }

    /// The name in tallies, reports and metrics.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// One game as it was played.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameRecord {
    pub ring: bool,
    pub slices: usize,
    /// Legal moves only: one for each slice, or fewer before a forfeit.
    pub moves: Vec<usize>,
    pub forfeit: Option<Reason>,
}

impl GameRecord {
    /// Appends this game to a batch's records, which begin empty.
    pub fn write(&self, records: &mut Vec<u8>) {
        if records.is_empty() {
            records.push(VERSION);
        }
        records.push(self.forfeit.map_or(0, |reason| reason as u8) << 1 | u8::from(self.ring));
        write_number(records, self.slices);
        if self.forfeit.is_some() {
            write_number(records, self.moves.len());
        }
        let (mut left, ends) = match self.moves.split_first() {
            Some((&opening, ends)) if self.ring => {
                write_number(records, opening);
                ((opening + 1) % self.slices, ends)
            }
            _ => (0, &self.moves[..]),
        };
        for eight in ends.chunks(8) {
            let mut byte = 0;
            for (bit, &slice) in eight.iter().enumerate() {
                let is_left = slice == left;
                byte |= u8::from(!is_left) << bit;
                left += usize::from(is_left);
                if left == self.slices {
                    left = 0;
                }
            }
            records.push(byte);
        }
    }
}

fn write_number(records: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        records.push(number as u8 | 0x80);
        number >>= 7;
    }
    records.push(number as u8);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RecordError {
    #[error("the games are recorded in format {0}, and this version reads only format {VERSION}")]
    UnknownVersion(u8),
    #[error("the record of the games is damaged")]
    Damaged,
}

/// The games of one batch, in order. Nothing follows an error.
pub fn read(records: &[u8]) -> impl Iterator<Item = Result<GameRecord, RecordError>> + '_ {
    let (&version, rest) = records.split_first().unwrap_or((&VERSION, &[]));
    let mut reader = Some(Reader(rest));
    std::iter::from_fn(move || {
        let game = match reader.as_mut()? {
            _ if version != VERSION => Err(RecordError::UnknownVersion(version)),
            Reader([]) => return None,
            reader => reader.game().ok_or(RecordError::Damaged),
        };
        reader.take_if(|_| game.is_err());
        Some(game)
    })
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn game(&mut self) -> Option<GameRecord> {
        let head = *self.0.split_off_first()?;
        let ring = head & 1 == 1;
        let forfeit = match head >> 1 {
            0 => None,
            code => Some(Reason::from_repr(code)?),
        };
        let slices = self.number_below(MAX_SLICES + 1).filter(|&n| n > 0)?;
        let count = match forfeit {
            Some(_) => self.number_below(slices)?,
            None => slices,
        };
        let mut moves = Vec::new();
        if ring && count > 0 {
            moves.push(self.number_below(slices)?);
        }
        let mut left = moves.first().map_or(0, |opening| (opening + 1) % slices);
        let ends = count - moves.len();
        let bits = self.0.split_off(..ends.div_ceil(8))?;
        for end in 0..ends {
            if bits[end / 8] >> (end % 8) & 1 == 0 {
                moves.push(left);
                left = (left + 1) % slices;
            } else {
                moves.push((left + slices - moves.len() - 1) % slices);
            }
        }
        Some(GameRecord {
            ring,
            slices,
            moves,
            forfeit,
        })
    }

    fn number_below(&mut self, bound: usize) -> Option<usize> {
        let mut number = 0;
        for shift in [0, 7, 14, 21] {
            let byte = *self.0.split_off_first()?;
            number |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return (number < bound).then_some(number);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use std::collections::{BTreeSet, VecDeque};

    fn written(games: &[GameRecord]) -> Vec<u8> {
        let mut records = Vec::new();
        games.iter().for_each(|game| game.write(&mut records));
        records
    }

    #[test]
    fn the_format_is_pinned() {
        let game = |ring, slices, moves: &[usize], forfeit| GameRecord {
            ring,
            slices,
            moves: moves.to_vec(),
            forfeit,
        };
        let games = [
            game(true, 5, &[3, 2, 4, 1, 0], None),
            game(false, 3, &[2, 0, 1], None),
            game(true, 300, &[200, 201, 199], Some(Reason::Timeout)),
            game(true, 1, &[], Some(Reason::Skipped)),
        ];
        let bytes = [
            1, 1, 5, 3, 0b0101, 0, 3, 0b001, 9, 0xac, 2, 3, 0xc8, 1, 0b10, 15, 1, 0,
        ];
        assert_eq!(written(&games), bytes);
        assert_eq!(read(&bytes).collect::<Result<Vec<_>, _>>().unwrap(), games);
        assert_eq!(games[2].forfeit, Some(Reason::Timeout));
        let spelt = |&reason: &Reason| format!("{}={}", reason as u8, reason.name());
        let codes: Vec<String> = Reason::VARIANTS.iter().map(spelt).collect();
        assert_eq!(
            codes.join(" "),
            "1=illegal 2=nonsense 3=crash 4=timeout 5=flood 6=memory 7=skipped"
        );
    }

    #[test]
    fn a_newer_or_cut_record_is_one_error() {
        let all = |bytes: &[u8]| read(bytes).collect::<Vec<_>>();
        assert_eq!(all(&[]), []);
        assert_eq!(all(&[2, 0, 1, 0]), [Err(RecordError::UnknownVersion(2))]);
        assert_eq!(all(&[1, 1, 32, 3, 0]), [Err(RecordError::Damaged)]);
    }

    prop_compose! {
        fn any_game()(ring: bool, rights in prop::collection::vec(any::<bool>(), 1..300), opening: usize, cut: usize, code in 0..14usize) -> GameRecord {
            let slices = rights.len();
            let mut rest: VecDeque<usize> = (0..slices).collect();
            rest.rotate_left(if ring { opening % slices } else { 0 });
            let mut moves: Vec<usize> = rights.iter().enumerate()
                .filter_map(|(turn, &right)| if right && !(ring && turn == 0) { rest.pop_back() } else { rest.pop_front() })
                .collect();
            let forfeit = Reason::VARIANTS.get(code).copied();
            moves.truncate(forfeit.map_or(slices, |_| cut % slices));
            GameRecord { ring, slices, moves, forfeit }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn games_come_back_as_written(games in prop::collection::vec(any_game(), 0..6)) {
            prop_assert_eq!(read(&written(&games)).collect::<Result<Vec<_>, _>>(), Ok(games));
        }

        #[test]
        fn any_bytes_give_possible_games_or_an_error(bytes in prop::collection::vec(prop_oneof![0..16u8, any::<u8>()], 0..200)) {
            for game in read(&[&[VERSION], &bytes[..]].concat()).flatten() {
                let taken: BTreeSet<_> = game.moves.iter().filter(|&&slice| slice < game.slices).collect();
                prop_assert_eq!(taken.len(), game.moves.len());
            }
        }
    }
}
