//! The programs that call a `choose` function for the host.
//!
//! A launcher greets the host with the line `ready choose`, or `ready choose interleaved` if its bot
//! sets `INTERLEAVE_GAMES`. What it then reads is binary, so that no language needs a JSON parser.
//! Every number is little-endian, and an `i32` unless it says otherwise.
//!
//! A *request* is its length in bytes, without those four, and then these fields:
//!
//! | field | holds |
//! |---|---|
//! | `new_games` | How many games begin, in place of all earlier ones. With 0, the same games go on |
//! | `turns` | How many turns it holds. With 0, the request is a replay |
//! | `new_moves` | How many moves each of those games has had since the launcher last heard of it, the bot's own included |
//!
//! If games begin, they follow. Up to here and in each part, the size is a multiple of eight bytes,
//! counted from the request's length on.
//!
//! | field | holds |
//! |---|---|
//! | `is_ring`, `is_least` | 1 for rings or 0 for rows; 1 if the smaller sum wins or else 0 |
//! | `first_move`, `mine_count` | How many moves go before the bot's first; how many bytes `mine` has |
//! | `order` | The order of turns in 72 bytes, padded with zeros |
//! | `mine` | A byte for each move, which is 1 if the move is the bot's. No game has more moves |
//! | `param_count` | As an `i64`, how many parameters follow |
//! | each parameter | Its name in 40 bytes, padded with zeros, and its value as an `f64` |
//! | each game | As `i64`s: its number, its seed, its head start, its count of slices, and each slice's value |
//!
//! Then come the turns, column by column:
//!
//! | column | holds |
//! |---|---|
//! | `places` | For each turn, the place of its game among those that began together |
//! | `moves` | For each turn, its `new_moves` moves |
//! | `left`, `right` | For each turn, its two legal slices. Both are -1 at a ring's opening, where all are legal |
//!
//! A move that is forced is never asked for. The *reply* is a line of the batch protocol: a JSON
//! list with an index for each turn, or a JSON string that says why there is none. After such a
//! string, games that began together are played again one by one, and only that counts.
//!
//! A *replay* asks what `choose` costs on recorded games, which it plays one after another. In place
//! of `new_moves` it has `stretch`: the most turns that are made ready and timed together, or 0 to ask
//! for the memory of its one game. These fields take the place of the columns, and a zero pads them
//! to a multiple of eight bytes.
//!
//! | field | holds |
//! |---|---|
//! | `lead` | How many of the first games only warm the caches |
//! | each game | All its moves; its count of turns; and for each turn, the count of the moves before it, `left` and `right` |
//!
//! The reply is a JSON list: the CPU nanoseconds of all calls and of the slowest stretch, or the
//! bytes. Any other reply says that the launcher has no figure.

pub const PYTHON: &str = include_str!("launcher.py");
pub const JAVASCRIPT: &str = include_str!("launcher.cjs");

// The launchers load these only for a replay.
pub const PYTHON_REPLAY: &str = include_str!("cake_arena_replay.py");
pub const JAVASCRIPT_REPLAY: &str = include_str!("replay.cjs");
