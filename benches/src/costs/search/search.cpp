#include "cake.h"
#include "search.h"

int choose(const Turn &turn) {
    return better_end(turn.cake.data(), turn.cake.size(), turn.legal.front(), turn.legal.back());
}
