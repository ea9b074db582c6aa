#include "cake.h"
#include <string.h>

static long long cake[100];

int choose(const Turn *turn) {
    if (turn->move_count < 2) memcpy(cake, turn->cake, turn->slices * sizeof *cake);
    int best = turn->legal[0];
    for (int i = 1; i < turn->legal_count; i++) {
        if (cake[turn->legal[i]] > cake[best]) best = turn->legal[i];
    }
    return best;
}
