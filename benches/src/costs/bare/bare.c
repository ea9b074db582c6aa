/* The bare loop of C and C++. `mod.rs` says what it reads and prints. */

#include BOT
#include <stdio.h>
#include <time.h>

enum { SLICES = 32, MOST_GAMES = 1 << 12 };

static long long cakes[MOST_GAMES][SLICES];
static int ends[MOST_GAMES][SLICES];
static volatile int answer;
/* The compiler must not know the size of the cake, as it does not in a bot. */
static volatile int slices = SLICES;

static void play(int game) {
    static Turn turn;
#ifdef __cplusplus
    turn.cake.assign(cakes[game], cakes[game] + slices);
    turn.legal.resize(2);
    for (int at = 0; at < SLICES; at += 2) {
        turn.legal[0] = ends[game][at];
        turn.legal[1] = ends[game][at + 1];
        answer = choose(turn);
    }
#else
    turn = (Turn){.cake = cakes[game], .slices = slices, .legal_count = 2};
    for (turn.legal = ends[game]; turn.legal < ends[game] + SLICES; turn.legal += 2) {
        answer = choose(&turn);
    }
#endif
}

int main(void) {
    FILE *file = fopen("games.txt", "r");
    int games = 0;
    for (; fscanf(file, "%lld", &cakes[games][0]) == 1; games++) {
        for (int at = 1; at < SLICES; at++) fscanf(file, "%lld", &cakes[games][at]);
        for (int at = 0; at < SLICES; at++) fscanf(file, "%d", &ends[games][at]);
    }
    while (clock() < CLOCKS_PER_SEC / 4) {
        clock_t began = clock();
        for (int game = 0; game < games; game++) play(game);
        printf("%f\n", (double)(clock() - began) / CLOCKS_PER_SEC);
    }
}
