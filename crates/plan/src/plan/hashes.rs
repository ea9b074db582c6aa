//! Short hashes of the bots and the cakes that a command names by their paths.
//!
//! A path can come to mean other files, and a name another bot. So a printed command carries these
//! hashes, and is refused unless it finds the same files. People publish such commands, so the
//! hashes may never change.

use super::Plan;
use cake_proto::Player;
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;

/// Covers each bot's name and files. It is `None` if all the players are built in.
pub fn bots_hash<'a>(players: impl IntoIterator<Item = &'a Player>) -> Option<String> {
    let line = |player: &Player| Some(format!("{} {}\n", player.bot_hash()?, player.name));
    let lines = BTreeSet::from_iter(players.into_iter().filter_map(line));
    (!lines.is_empty()).then(|| short(Sha256::new_with_prefix(String::from_iter(lines))))
}

impl Plan {
    /// Covers the user's own cakes in their order. It is `None` if the cakes are generated.
    pub fn cakes_hash(&self) -> Option<String> {
        let mut hash = Sha256::new();
        let mut bytes = Vec::new();
        for cake in &self.own_cakes()?.cakes {
            bytes.clear();
            push_number(&mut bytes, cake.len() as i64);
            for &slice in cake {
                push_number(&mut bytes, slice);
            }
            hash.update(&bytes);
        }
        Some(short(hash))
    }
}

/// Writes a number in zigzag LEB128. Each report hashes all its cakes, and small slices then give
/// a fraction of the bytes.
fn push_number(bytes: &mut Vec<u8>, number: i64) {
    let mut rest = ((number << 1) ^ (number >> 63)) as u64;
    while rest >= 0x80 {
        bytes.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    bytes.push(rest as u8);
}

fn short(hash: Sha256) -> String {
    format!("{:.12x}", hash.finalize())
}

#[cfg(test)]
mod tests {
    use super::*;
    use cake_game::Shape;
    use cake_proto::PlayerKind;
    use std::sync::Arc;

    /// The figures come from Python's `hashlib`.
    #[test]
    fn the_hashes_of_published_commands_never_change() {
        let hash = "ab".to_owned();
        let players = vec![
            Player::new("mine", PlayerKind::Function { hash }),
            Player::builtin("dp"),
        ];
        assert_eq!(bots_hash(&players).unwrap(), "65a0cb04de14");
        assert_eq!(bots_hash(&players[1..]), None);
        let cakes = Arc::new(vec![vec![3, -1], vec![300]].into());
        let plan = Plan::on_cakes(Shape::Row, cakes, 0, players, vec![[0, 1]]);
        assert_eq!(plan.cakes_hash().unwrap(), "812c118a5adb");
    }
}
