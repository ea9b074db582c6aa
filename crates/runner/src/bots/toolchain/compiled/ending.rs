// The arena adds this to a bot's main file, so that `choose` may be private.
mod cake_arena_names {
    pub use ::cake;
}
use cake_arena_names::*;

#[export_name = "main"]
extern "C" fn cake_arena_main() {
    const INTERLEAVE_GAMES: bool = false;
    {
        // The bot's own constant hides the one above.
        use crate::*;
        // `cake` is the bot's own module, if it has one.
        ::cake::serve_the_arena(INTERLEAVE_GAMES, |cake_arena_turn| {
            choose(&cake::Turn {
                cake: cake_arena_turn.cake,
                legal: cake_arena_turn.legal,
                moves: cake_arena_turn.moves,
                is_ring: cake_arena_turn.is_ring,
                goal: cake_arena_turn.goal,
                is_least: cake_arena_turn.is_least,
                turns: cake_arena_turn.turns,
                head_start: cake_arena_turn.head_start,
                mine: cake_arena_turn.mine,
                first_turn: cake_arena_turn.first_turn,
                game: cake_arena_turn.game,
                seed: cake_arena_turn.seed,
                params: cake_arena_turn.params,
                kept_notes: cake_arena_turn.kept_notes,
            })
        })
    }
}
