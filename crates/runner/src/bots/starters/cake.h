/* What Cake Arena gives to `choose`, in C and in C++.
   This copy is for your editor and your own tests. The arena has its own. */

#ifndef CAKE_ARENA_H
#define CAKE_ARENA_H

/* Some programs define `int` as `long long`, which must not change a turn. */
#pragma push_macro("int")
#undef int

#include <stddef.h>

/* One of the bot's parameters, such as depth in `mine.c:depth=3`. */
typedef struct CakeParam {
    char name[40];
    double value;
} CakeParam;

static __inline double cake_find_param(const CakeParam *params, int count, const char *name,
                                       double fallback) {
    for (; count > 0; count--, params++) {
        int at = 0;
        while (name[at] != '\0' && name[at] == params->name[at]) at++;
        if (name[at] == params->name[at]) return params->value;
    }
    return fallback;
}

#ifdef __cplusplus

#include <any>
#include <string>
#include <string_view>
#include <vector>

struct Turn {
    std::vector<long long> cake; // The value of every slice, taken or not.
    std::vector<int> legal;      // Any index to open a ring; otherwise the left end and the right end.
    std::vector<int> moves;      // The indexes that both players have taken so far, in order.
    bool is_ring = true;         // Otherwise the cake is a row.
    long long game = 0;          // The game's number.
    long long seed = 0;          // The arena seeds rand() with this. Seed other generators yourself.
    std::string_view goal = "most"; // "most" if the larger sum wins, and "least" if the smaller does.
    bool is_least = false;          // Whether the goal is "least".
    std::string_view turns = "AB";  // The order of turns, which repeats. A is the first player.
    long long head_start = 0;       // Points in the second player's favour.
    const bool *mine = nullptr;     // For each move of the game, whether it is yours.
    bool first_turn = false;        // Whether this is your first move of the game.
    const CakeParam *params = nullptr;
    int param_count = 0;
    std::any *kept_notes = nullptr;

    // The value of a parameter, or `fallback` if the bot was not given it.
    double param(const char *name, double fallback) const {
        return cake_find_param(params, param_count, name, fallback);
    }

    // A value that is new in each game, and lasts for that game. Always ask for the same type:
    //     auto &seen = turn.notes<std::vector<int>>();
    template <typename Notes> Notes &notes() const {
        if (!kept_notes->has_value()) kept_notes->emplace<Notes>();
        return std::any_cast<Notes &>(*kept_notes);
    }
};

#else

typedef struct Turn {
    const long long *cake; /* The value of every slice, taken or not. */
    int slices;
    const int *legal; /* Any index to open a ring; otherwise the left end and the right end. */
    int legal_count;
    const int *moves; /* The indexes that both players have taken so far, in order. */
    int move_count;
    int is_ring;    /* Otherwise the cake is a row. */
    long long game; /* The game's number. */
    long long seed; /* The arena seeds rand() with this. */
    const char *goal;          /* "most" if the larger sum wins, and "least" if the smaller does. */
    int is_least;              /* Whether the goal is "least". */
    const char *turns;         /* The order of turns, which repeats. A is the first player. */
    long long head_start;      /* Points in the second player's favour. */
    const unsigned char *mine; /* For each move of the game, whether it is yours. */
    int first_turn;            /* Whether this is your first move of the game. */
    const CakeParam *params;
    int param_count;
    void **kept_notes;
    size_t *kept_bytes;
} Turn;

/* The value of a parameter, or `fallback` if the bot was not given it. */
static __inline double cake_param(const Turn *turn, const char *name, double fallback) {
    return cake_find_param(turn->params, turn->param_count, name, fallback);
}

/* Memory that holds zeros when a game begins, and lasts for that game. Do not free it:
       int *seen = cake_notes(turn, turn->slices * sizeof(int));
   It may move when you ask for more bytes than before. */
static __inline void *cake_notes(const Turn *turn, size_t bytes) {
    extern void *realloc(void *, size_t);
    extern void *memset(void *, int, size_t);
    size_t kept = *turn->kept_bytes;
    if (bytes > kept) {
        char *notes = realloc(*turn->kept_notes, bytes);
        if (notes == NULL) return NULL;
        memset(notes + kept, 0, bytes - kept);
        *turn->kept_notes = notes;
        *turn->kept_bytes = bytes;
    }
    return *turn->kept_notes;
}

#endif

#pragma pop_macro("int")

#endif
