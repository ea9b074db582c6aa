#include "cake.h"
#include "search.h"

int choose(const Turn *turn) {
    return better_end(turn->cake, turn->slices, turn->legal[0], turn->legal[turn->legal_count - 1]);
}
