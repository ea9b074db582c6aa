/* Measures a `choose` function on recorded games. It is a part of protocol.c, which includes it. */

#include "footprint.c"
#include <time.h>

/* What a replay holds of one game. */
struct recording {
    const int *moves;
    /* Each step is the count of the moves before a turn, and that turn's two legal slices. */
    const int *steps;
    const int *end;
};

static struct recording recording_at(const int *words, int slices) {
    const int *steps = words + slices + 1;
    return (struct recording){words, steps, steps + 3 * (size_t)words[slices]};
}

/* The notes' memory goes on from game to game, as it does in play. */
static void begin_recorded(struct cake_arena_game *game, int place, const int *moves) {
    void *notes = game->notes;
    *game = request.games[place];
    game->notes = notes;
    game->moves = (int *)moves;
}

/* `all` lists every slice. */
static inline void go_to(struct cake_arena_game *game, const int *step, const int *all) {
    int is_opening = step[1] < 0;
    game->move_count = step[0];
    game->legal = is_opening ? all : step + 1;
    game->legal_count = is_opening ? game->slices : 2;
}

/* The CPU time of all the bot's threads. */
static long long cpu_nanos(void) {
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

struct stopwatch {
    /* The least that passes between two readings of the clock. */
    long long reading;
    long long last;
    long long total;
    long long slowest;
};

static void lap(struct stopwatch *stopwatch) {
    long long now = cpu_nanos();
    long long nanos = now - stopwatch->last - stopwatch->reading;
    stopwatch->last = now;
    if (nanos > 0) stopwatch->total += nanos;
    if (nanos > stopwatch->slowest) stopwatch->slowest = nanos;
}

static struct stopwatch start_stopwatch(void) {
    struct stopwatch stopwatch = {.reading = __LONG_LONG_MAX__, .last = cpu_nanos()};
    for (int count = 0; count < 16; count++) {
        long long now = cpu_nanos();
        if (now - stopwatch.last < stopwatch.reading) stopwatch.reading = now - stopwatch.last;
        stopwatch.last = now;
    }
    return stopwatch;
}

/* Times the games from `place` up to `end`. `words` begins with the recording of the first, and is
   left at that of the next. */
static struct stopwatch time_games(const struct cake_arena_player *player,
                                   struct cake_arena_game *game, int place, int end,
                                   const int **words) {
    struct stopwatch stopwatch = start_stopwatch();
    /* No turn needs to be made beforehand, so only single moves need stretches. */
    int is_each_move_timed = replay_stretch == 1;
    for (; place < end; place++) {
        struct recording recording = recording_at(*words, request.games[place].slices);
        const int *all = request.games[place].legal;
        begin_recorded(game, place, recording.moves);
        player->begin(player->state, &request, game);
        for (const int *step = recording.steps; step < recording.end; step += 3) {
            go_to(game, step, all);
            player->play(player->state, &request, game);
            if (is_each_move_timed) lap(&stopwatch);
        }
        *words = recording.end;
    }
    if (!is_each_move_timed) lap(&stopwatch);
    return stopwatch;
}

/* Returns the most bytes that the bot held in the first game, or -1 if that cannot be told. */
static long long weigh_game(const struct cake_arena_player *player, const int *words) {
    struct cake_arena_game game = {0};
    struct recording recording = recording_at(words, request.games[0].slices);
    struct footprint footprint;
    begin_recorded(&game, 0, recording.moves);
    player->begin(player->state, &request, &game);
    if (!begin_footprint(&footprint)) return -1;
    for (const int *step = recording.steps; step < recording.end; step += 3) {
        go_to(&game, step, request.games[0].legal);
        player->play(player->state, &request, &game);
    }
    return end_footprint(&footprint);
}

void cake_arena_replay(const struct cake_arena_player *player) {
    static struct cake_arena_game game;
    char line[2 * LONGEST_ANSWER + 3] = "[]\n";
    int lead = request.places[0];
    const int *words = request.places + 1;
    for (int place = 0; place < request.new_games; place++) allow_all(&request.games[place]);
    if (replay_stretch == 0) {
        long long bytes = weigh_game(player, words);
        if (bytes >= 0) snprintf(line, sizeof line, "[%lld]\n", bytes);
    } else {
        time_games(player, &game, 0, lead, &words);
        struct stopwatch timed = time_games(player, &game, lead, request.new_games, &words);
        snprintf(line, sizeof line, "[%lld,%lld]\n", timed.total, timed.slowest);
    }
    cake_arena_random = &state_before_games;
    send_line(line, strlen(line));
}
