#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "cake.h"

/* The launcher must not take these for the library's. */
int read, write, mixed;

static void mix(long long number) { mixed = ((mixed * 31 + number) % 1009 + 1009) % 1009; }

static int choose(const Turn *turn) {
    /* The notes grow during a game, and what is added must hold zeros. */
    int *calls = cake_notes(turn, (turn->move_count + 2) * sizeof(int));
    if (getchar() != EOF || calls[turn->move_count + 1] != 0) abort();
    calls[turn->move_count + 1] = 1;
    printf("debug");
    mixed = 0;
    mix(turn->game);
    mix(turn->seed);
    mix(turn->is_ring);
    mix(++calls[0]);
    mix(cake_param(turn, "edge", 0) * 4);
    mix(cake_param(turn, "ed", 7));
    mix(strlen(turn->goal));
    mix(turn->is_least);
    mix(turn->head_start);
    mix(turn->first_turn);
    for (const char *letter = turn->turns; *letter; letter++) mix(*letter);
    for (int at = 0; at < turn->slices; at++) mix(turn->mine[at]);
    for (int at = 0; at < turn->slices; at++) mix(turn->cake[at]);
    for (int at = 0; at < turn->move_count; at++) mix(turn->moves[at]);
    for (int at = 0; at < turn->legal_count; at++) mix(turn->legal[at]);
    return turn->legal[mixed % turn->legal_count];
}

int main(void) { abort(); }
