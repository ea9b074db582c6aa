// A bot for Cake Arena. Two players take slices in turn, and the larger total wins.

#include "cake.h"

// Returns the index of the slice to take, which must be one of `turn->legal`.
// cake.h says what else a turn holds.
int choose(const Turn *turn) {
    int best = turn->legal[0];
    for (int i = 1; i < turn->legal_count; i++) {
        int index = turn->legal[i];
        if (turn->cake[index] > turn->cake[best]) best = index;
    }
    return best;
}
