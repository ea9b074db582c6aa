#define INTERLEAVE_GAMES 1
#include "cake.h"

int choose(const Turn &turn) {
    int best = turn.legal[0];
    for (int slice : turn.legal) {
        if (turn.cake[slice] > turn.cake[best]) best = slice;
    }
    return best;
}
