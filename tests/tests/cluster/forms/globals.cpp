#include "cake.h"
using namespace std;

vector<long long> cake;

int choose(const Turn &turn) {
    if (turn.moves.size() < 2) cake = turn.cake;
    int best = turn.legal[0];
    for (int index : turn.legal) {
        if (cake[index] > cake[best]) best = index;
    }
    return best;
}
