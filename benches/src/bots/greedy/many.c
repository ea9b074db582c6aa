#define INTERLEAVE_GAMES 1
#include "cake.h"

int choose(const Turn *turn) {
    int best = turn->legal[0];
    for (int i = 1; i < turn->legal_count; i++) {
        if (turn->cake[turn->legal[i]] > turn->cake[best]) best = turn->legal[i];
    }
    return best;
}
