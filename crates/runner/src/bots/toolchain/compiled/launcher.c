/* Plays a `choose` function in C. */

#include "launcher.h"

static void cake_arena_begin(void *cake_arena_state, const struct cake_arena_request *request,
                             struct cake_arena_game *game) {}

/* It is not inlined, so that the bot's frame is on the stack only while the bot runs. */
__attribute__((noinline)) static void cake_arena_play(void *cake_arena_state,
                                                      const struct cake_arena_request *request,
                                                      struct cake_arena_game *game) {
    Turn turn = {
        .cake = game->cake,
        .slices = game->slices,
        .legal = game->legal,
        .legal_count = game->legal_count,
        .moves = game->moves,
        .move_count = game->move_count,
        .is_ring = request->is_ring,
        .goal = request->is_least ? "least" : "most",
        .is_least = request->is_least,
        .turns = request->order,
        .head_start = game->head_start,
        .mine = request->mine,
        .first_turn = game->move_count == request->first_move,
        .game = game->number,
        .seed = game->seed,
        .params = request->params,
        .param_count = request->param_count,
        .kept_notes = &game->notes,
        .kept_bytes = &game->note_bytes,
    };
    /* C lets one kind of pointer pass for another, and the bot may have its own cake.h. */
    _Static_assert(sizeof *turn.cake == sizeof *game->cake &&
                       sizeof *turn.legal == sizeof *game->legal &&
                       sizeof *turn.moves == sizeof *game->moves,
                   "the types in Turn must stay as new-bot wrote them");
    cake_arena_random = &game->random;
    game->answer = choose(&turn);
}

int __wrap_main(void) {
    const struct cake_arena_player cake_arena_player = {0, cake_arena_begin, cake_arena_play};
    cake_arena_greet(CAKE_ARENA_INTERLEAVES);
    for (;;) {
        const struct cake_arena_request *request = cake_arena_receive();
        if (request->turns == 0) {
            cake_arena_replay(&cake_arena_player);
            continue;
        }
        for (int at = 0; at < request->turns; at++) {
            cake_arena_play(0, request, &request->games[request->places[at]]);
        }
        cake_arena_answer();
    }
}
