/* What the launchers of C and C++ begin with. They are compiled as one file with the bot, so that
   its `choose` may be static. The linker calls `__wrap_main` in place of any `main` of the bot's. */

#include "protocol.h"

#include CAKE_ARENA_BOT

#undef int
#if !defined __cplusplus && !defined true
#define true 1
#define false 0
#endif

/* A macro may be defined as nothing, which counts as true. No test tells whether a constant exists,
   so the host tries a build with CAKE_ARENA_HAS_CONSTANT if the bot has that word. */
#if defined INTERLEAVE_GAMES
#define CAKE_ARENA_INTERLEAVES (0 - INTERLEAVE_GAMES - 1 != -1)
#elif defined CAKE_ARENA_HAS_CONSTANT
#define CAKE_ARENA_INTERLEAVES (INTERLEAVE_GAMES != 0)
#else
#define CAKE_ARENA_INTERLEAVES 0
#endif
