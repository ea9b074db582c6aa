// Plays a `choose` function in C++.

#include "launcher.h"

namespace cake_arena {

struct Game {
    ::Turn turn;
    std::any notes;
};

// The compiler takes the first of these two if it can. A bot that may change its turn gets a copy.
template <typename Given>
auto call(const Given &turn, int) -> decltype(choose(turn)) {
    return choose(turn);
}

template <typename Given> auto call(Given turn, long) { return choose(turn); }

// The vectors are kept from game to game, so that few games need new memory.
static void begin_game(const cake_arena_request &request, const cake_arena_game &game, Game &kept) {
    ::Turn &turn = kept.turn;
    turn.cake.assign(game.cake, game.cake + game.slices);
    turn.moves.clear();
    turn.is_ring = request.is_ring;
    turn.goal = request.is_least ? "least" : "most";
    turn.is_least = request.is_least;
    turn.turns = request.order;
    turn.head_start = game.head_start;
    turn.mine = static_cast<const bool *>(request.mine);
    turn.game = game.number;
    turn.seed = game.seed;
    turn.params = static_cast<const CakeParam *>(request.params);
    turn.param_count = request.param_count;
    turn.kept_notes = &kept.notes;
    kept.notes.reset();
}

static void begin_games(const cake_arena_request &request, std::vector<Game> &games) {
    games.resize(request.new_games);
    for (int place = 0; place < request.new_games; place++) {
        cake_arena::begin_game(request, request.games[place], games[place]);
    }
}

// It is not inlined, so that the bot's frame is on the stack only while the bot runs.
__attribute__((noinline)) static void play(const cake_arena_request &request, cake_arena_game &game,
                                           ::Turn &turn) {
    turn.first_turn = game.move_count == request.first_move;
    for (int at = turn.moves.size(); at < game.move_count; at++) {
        turn.moves.push_back(game.moves[at]);
    }
    turn.legal.resize(game.legal_count);
    for (int at = 0; at < game.legal_count; at++) turn.legal[at] = game.legal[at];
    cake_arena_random = &game.random;
    game.answer = cake_arena::call(turn, 0);
}

// An exception in a replay ends the process, which leaves the bot without a figure.

static void begin_recorded(void *kept, const cake_arena_request *request,
                           cake_arena_game *game) noexcept {
    cake_arena::begin_game(*request, *game, *static_cast<Game *>(kept));
    static_cast<Game *>(kept)->turn.moves.reserve(game->slices);
    static_cast<Game *>(kept)->turn.legal.reserve(game->slices);
}

static void play_recorded(void *kept, const cake_arena_request *request,
                          cake_arena_game *game) noexcept {
    cake_arena::play(*request, *game, static_cast<Game *>(kept)->turn);
}

static void serve(const cake_arena_request &request, std::vector<Game> &games) {
    if (request.turns == 0) {
        games.resize(1);
        const cake_arena_player player = {&games[0], begin_recorded, play_recorded};
        return cake_arena_replay(&player);
    }
    try {
        if (request.new_games > 0) cake_arena::begin_games(request, games);
        for (int at = 0; at < request.turns; at++) {
            int place = request.places[at];
            cake_arena::play(request, request.games[place], games[place].turn);
        }
        cake_arena_answer();
    } catch (const std::exception &error) {
        cake_arena_fail("an exception: ", error.what());
    } catch (const std::string &message) {
        cake_arena_fail("an exception: ", message.c_str());
    } catch (const char *message) {
        cake_arena_fail("an exception: ", message);
    } catch (...) {
        cake_arena_fail("an exception", " that is no std::exception");
    }
}

} // namespace cake_arena

extern "C" int __wrap_main() {
    std::vector<cake_arena::Game> games;
    cake_arena_greet(CAKE_ARENA_INTERLEAVES);
    for (;;) cake_arena::serve(*cake_arena_receive(), games);
}
