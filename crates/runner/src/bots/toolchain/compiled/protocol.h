/* The launchers' protocol, as the parts for C, C++ and Rust use it. launcher.rs repeats these types.
   This file comes before a bot's own code, so it includes nothing, and its names have a prefix. */

#ifdef __cplusplus
extern "C" {
#endif

struct cake_arena_game {
    const long long *cake;
    int *moves;
    const int *legal;
    long long number;
    long long seed;
    long long head_start;
    /* The state of this game's random numbers. */
    unsigned long long random;
    /* What `cake_notes` gives to a bot in C. The memory goes on to later games. */
    void *notes;
    __SIZE_TYPE__ note_bytes;
    /* The launcher sets this to the slice that the bot takes. */
    long long answer;
    int slices;
    int move_count;
    int legal_count;
    /* `legal` points here, except at a ring's opening. */
    int ends[2];
};

struct cake_arena_request {
    struct cake_arena_game *games;
    /* For each turn, the place of its game in `games`. */
    const int *places;
    /* Each is a name in 40 bytes, and a `double`. */
    const void *params;
    /* The order of turns. */
    const char *order;
    /* A byte for each move, which is 1 if the move is the bot's. */
    const void *mine;
    /* How many games have just begun, in place of all earlier ones. */
    int new_games;
    /* It is 0 in a replay, which `cake_arena_replay` answers. */
    int turns;
    int is_ring;
    int is_least;
    /* How many moves go before the bot's first. */
    int first_move;
    int param_count;
};

/* How a launcher plays the games of a replay, which come one after another. */
struct cake_arena_player {
    /* The two functions get this as their first argument. */
    void *state;
    /* Begins a game. It takes all the memory that the launcher will need for that game. */
    void (*begin)(void *, const struct cake_arena_request *, struct cake_arena_game *);
    /* Calls `choose`. */
    void (*play)(void *, const struct cake_arena_request *, struct cake_arena_game *);
};

/* `rand` and its relatives draw from this state. A launcher points it at the game that it plays. */
extern unsigned long long *cake_arena_random;

void cake_arena_greet(int interleaves);
/* Waits for the next request, and ends the process if the host has gone. */
const struct cake_arena_request *cake_arena_receive(void);
/* Replies with the `answer` of each turn's game. */
void cake_arena_answer(void);
/* Plays a replay, and replies with its figures. */
void cake_arena_replay(const struct cake_arena_player *player);
/* Replies that the bot has no answer. The cause is the two texts, one after the other. */
void cake_arena_fail(const char *kind, const char *message);

#ifdef __cplusplus
}
#endif
