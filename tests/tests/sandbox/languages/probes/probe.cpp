#include <bits/stdc++.h>
using namespace std;
#define int long long
#include "cake.h"

struct Game {
    Game() { cout << "debug" << endl; }
} games;

static int choose(Turn &turn) {
    if (string line; getline(cin, line)) abort();
    cout << "debug" << flush;
    vector<int> numbers = {turn.game, turn.seed, turn.is_ring, ++turn.notes<int>()};
    numbers.push_back(turn.param("edge", 0) * 4);
    numbers.push_back(turn.param("ed", 7));
    numbers.insert(numbers.end(), {(int)turn.goal.size(), turn.is_least, turn.head_start, turn.first_turn});
    numbers.insert(numbers.end(), turn.turns.begin(), turn.turns.end());
    numbers.insert(numbers.end(), turn.mine, turn.mine + turn.cake.size());
    numbers.insert(numbers.end(), turn.cake.begin(), turn.cake.end());
    numbers.insert(numbers.end(), turn.moves.begin(), turn.moves.end());
    numbers.insert(numbers.end(), turn.legal.begin(), turn.legal.end());
    int mixed = 0;
    for (int number : numbers) mixed = ((mixed * 31 + number) % 1009 + 1009) % 1009;
    // A bot that takes a turn which it may change gets a copy.
    turn.cake.clear();
    return turn.legal[mixed % turn.legal.size()];
}

signed main() { abort(); }
