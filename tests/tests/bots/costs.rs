//! What a bot's algorithm itself costs. How near its time is to the truth is a benchmark's question.

use crate::support::*;
use cake_proto::{Cakes, Job, ListedSample, OwnCost, Player, ROUNDS};
use cake_runner::bots::entry::Content;
use cake_runner::bots::{Arena, BotRegistry, Trust};
use cake_runner::matchup::PlayedSide;
use cake_tests::repo_root;
use std::sync::Arc;

/// Entries that play in this process.
struct Entries {
    registry: Arc<BotRegistry>,
    arena: Arena,
}

impl Entries {
    fn new() -> Entries {
        let registry = Arc::new(BotRegistry::empty());
        let arena = Arena::new(registry.clone());
        Entries { registry, arena }
    }

    fn add(&self, file: &str, source: impl AsRef<[u8]>) -> Player {
        let content = Content::from_upload(file, source.as_ref().into()).unwrap();
        let player = content.player("bot");
        self.registry.add_content(content, Trust::SandboxOnly);
        player
    }

    /// The first batch of a cell, which has one game and a cost sample of sixteen.
    fn job(&self, players: [&Player; 2], slices: u32) -> Job {
        Job {
            players: players.map(Player::clone),
            cakes: Cakes::Generated {
                slices,
                values: "uniform:1..100".into(),
            },
            cost_games: ROUNDS,
            ..job(&self.registry, ["greedy"; 2], 0..1)
        }
    }

    fn play(&mut self, job: &Job) -> PlayedSide {
        let played = play(&mut self.arena, job).unwrap();
        for forfeits in &played.side.tally.forfeits {
            assert_eq!(forfeits.first, None);
        }
        played
    }

    /// What the bot costs in the first seat, against `greedy`.
    fn cost(&mut self, bot: &Player, slices: u32) -> OwnCost {
        let job = self.job([bot, &Player::builtin("greedy")], slices);
        self.play(&job).side.seats[0].own.clone()
    }
}

#[track_caller]
fn assert_is_timed(cost: &OwnCost) {
    let total = cost.total();
    assert!(total.cpu_nanos > 0 && total.yardstick_nanos > 0, "{cost:?}");
    assert!(cost.slowest_move_nanos.is_some(), "{cost:?}");
}

/// Each bot fills a table of a word for each pair of slices, if it is the first player.
fn weighs_a_table(file: &str, source: &str) {
    let mut entries = Entries::new();
    let bot = entries.add(file, source);
    let job = entries.job([&bot; 2], 128);
    let [first, second] = entries.play(&job).side.seats.map(|seat| seat.own);
    assert_is_timed(&first);
    let table = 128 * 128 * 8;
    let [first, second] = [first, second].map(|cost| cost.peak_bytes.unwrap());
    assert!(
        (table * 31 / 32..table * 9 / 8).contains(&first),
        "{source}: {first}"
    );
    assert!(second < 2_000, "{source}: {second}");
}

#[test]
fn a_table_in_c_is_weighed_wherever_it_lies() {
    for (global, local) in [
        ("", "volatile long *table = malloc(n * n * 8);"),
        ("", "volatile long *table = cake_notes(turn, n * n * 8);"),
        ("", "volatile long table[n * n];"),
        ("volatile long table[1000 * 1000];", ""),
    ] {
        let source = format!(
            "#include <stdlib.h>\n#include \"cake.h\"\n{global}
            int choose(const Turn *turn) {{
                int n = turn->slices;
                if (turn->move_count > 0) return turn->legal[0];
                {local}
                for (int at = 0; at < n * n; at++) table[at] = at + 1;
                return 0;
            }}"
        );
        weighs_a_table("bot.c", &source);
    }
}

#[test]
fn a_table_that_is_made_for_each_move_counts_once() {
    let cpp = "#include \"cake.h\"
        long *volatile seen;
        int choose(const Turn &turn) {
            std::vector<long> table(turn.moves.size() % 2 ? 0 : turn.cake.size() * turn.cake.size());
            seen = table.data();
            return turn.legal[0];
        }";
    let rust = "pub fn choose(turn: &cake::Turn) -> usize {
            let words = (1 - turn.moves.len() % 2) * turn.cake.len().pow(2);
            let table = vec![1_u64; words];
            unsafe { std::ptr::read_volatile(&table.as_ptr()) };
            turn.legal[0]
        }";
    let python = "def choose(turn):
    table = [0] * ((1 - len(turn.moves) % 2) * len(turn.cake) ** 2)
    return turn.legal[0]";
    for (file, source) in [("bot.cpp", cpp), ("bot.rs", rust), ("bot.py", python)] {
        weighs_a_table(file, source);
    }
}

#[test]
fn a_cache_and_a_late_import_do_not_change_the_memory() {
    let source = "import functools

@functools.lru_cache(maxsize=None)
def table(cake):
    return [0] * len(cake) ** 2

def choose(turn):
    import decimal
    if len(turn.moves) % 2 == 0:
        table(tuple(turn.cake))
    return turn.legal[0]";
    let mut entries = Entries::new();
    let bot = entries.add("bot.py", source);
    let bytes = entries.cost(&bot, 128).peak_bytes.unwrap();
    assert!((128 * 128 * 8..128 * 128 * 9).contains(&bytes), "{bytes}");
}

#[test]
fn the_memory_of_minimax_is_quadratic_in_python_and_in_a_module() {
    let mut entries = Entries::new();
    for path in ["benches/src/costs/minimax.py", "examples/bots/minimax.wasm"] {
        let file = path.rsplit('/').next().unwrap();
        let bot = entries.add(file, std::fs::read(repo_root().join(path)).unwrap());
        let [small, large] = [16, 128].map(|slices| entries.cost(&bot, slices));
        assert_is_timed(&small);
        let growth = large.peak_bytes.unwrap() as f64 / small.peak_bytes.unwrap() as f64;
        assert!((1.8..2.1).contains(&growth.log(8.0)), "{file}: {growth}");
    }
}

#[test]
fn java_and_javascript_are_timed_but_not_weighed() {
    // Each fails if its notes or its moves are not those of the game.
    let java = "class Bot { static int choose(Turn turn) {
            int calls = (Integer) turn.notes.merge(0, 1, (a, b) -> (Integer) a + 1);
            if (turn.moves.length != 2 * calls - 2) throw new IllegalStateException();
            return turn.legal[0];
        } }";
    let javascript = "async function choose(turn) {
            turn.notes = { calls: (turn.notes.calls ?? 0) + 1 };
            if (turn.moves.length !== 2 * turn.notes.calls - 2) throw new Error();
            return turn.legal[0];
        }";
    let mut entries = Entries::new();
    for (file, source) in [("Bot.java", java), ("bot.js", javascript)] {
        let bot = entries.add(file, source);
        let cost = entries.cost(&bot, 12);
        assert_is_timed(&cost);
        assert_eq!(cost.peak_bytes, None);
    }
}

#[test]
fn a_bot_is_timed_on_its_own_moves_and_never_twice_on_a_game() {
    let source = "played = set()

def choose(turn):
    mine = turn.notes.setdefault('mine', [])
    assert turn.moves[::2] == mine
    if turn.game < 16:
        assert (turn.game, len(turn.moves)) not in played
        played.add((turn.game, len(turn.moves)))
    mine.append(min(turn.legal, key=turn.cake.__getitem__))
    return mine[-1]";
    let mut entries = Entries::new();
    let bot = entries.add("bot.py", source);
    let cost = entries.cost(&bot, 12);
    assert_is_timed(&cost);
    assert!(cost.peak_bytes.is_some());
}

#[test]
fn a_bot_that_does_not_repeat_its_moves_is_timed() {
    let mut entries = Entries::new();
    let source = "import os\ndef choose(turn):\n    return turn.legal[os.urandom(1)[0] % 2]";
    let bot = entries.add("bot.py", source);
    assert_is_timed(&entries.cost(&bot, 12));
}

#[test]
fn a_program_has_no_cost_of_its_own_but_its_cpu_counts() {
    let mut entries = Entries::new();
    let source = std::fs::read(repo_root().join("examples/bots/minimax.py")).unwrap();
    let program = entries.add("bot.py", source);
    let job = entries.job([&program, &Player::builtin("dp")], 100);
    let side = entries.play(&job).side;
    assert_eq!(side.seats[0].own, OwnCost::default());
    assert_is_timed(&side.seats[1].own);
    assert!(side.play_nanos > side.seats[0].plain().unwrap().cpu_nanos);
}

#[test]
fn only_the_first_batch_measures_and_a_files_sample_comes_with_it() {
    let mut entries = Entries::new();
    let source =
        "def choose(turn):\n    table = [0] * 100 * len(turn.cake)\n    return turn.legal[0]";
    let bot = entries.add("bot.py", source);
    let mut job = Job {
        cakes: Cakes::Listed(vec![vec![1; 4]]),
        listed_sample: Some(ListedSample {
            listed_games: 100,
            cakes: vec![(0, vec![1; 4]), (13, vec![]), (34, vec![1; 50])],
        }),
        ..entries.job([&bot, &Player::builtin("greedy")], 0)
    };
    for seat in entries.play(&job).side.seats {
        assert!(seat.own.rounds.keys().eq(&[0, 34 % ROUNDS as u8]));
    }
    let bytes = entries.play(&job).side.seats[0].own.peak_bytes.unwrap();
    assert!((40_000..42_000).contains(&bytes), "{bytes}");
    job.ticket.games = 1..2;
    for seat in entries.play(&job).side.seats {
        assert_eq!(seat.own, OwnCost::default());
    }
}

#[test]
fn what_a_bot_does_in_a_replay_costs_it_only_its_figures() {
    for act in [
        "raise ValueError",
        "os._exit(0)",
        "replay.measure = lambda *_: [2**64 - 1] * 2",
        "replay.measure = lambda *_: [-1, 0.5]",
        "replay.measure = lambda *_: []",
    ] {
        let source = format!(
            "import os, sys

def choose(turn):
    if replay := sys.modules.get('cake_arena_replay'):
        {act}
    return turn.legal[0]"
        );
        let mut entries = Entries::new();
        let bot = entries.add("bot.py", source);
        let job = entries.job([&bot, &Player::builtin("greedy")], 8);
        let [seat, _] = entries.play(&job).side.seats;
        assert_eq!(seat.own, OwnCost::default(), "{act}");
        assert!(seat.plain().is_some() && seat.peak_bytes > 1 << 20, "{act}");
        assert_eq!(entries.registry.suspended(), [""; 0]);
    }
}
