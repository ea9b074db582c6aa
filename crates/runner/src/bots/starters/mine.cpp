// A bot for Cake Arena. Two players take slices in turn, and the larger total wins.

#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

struct Turn {
    std::vector<long long> cake; // the value of every slice, taken or not
    bool is_ring;                // otherwise it is a row
    std::vector<int> moves;      // the indexes taken so far, by both players in turn
    std::vector<int> legal;      // any index to open a ring; otherwise the left end and the right end
    long long game;              // the game's number; a game is new when `moves` has fewer than two
    long long seed;              // seed your random numbers with this, and your games can be repeated
};

// Returns the index of the slice to take: one of `turn.legal`.
// `coordinator play` shows what you print to std::cerr. Do not print to std::cout.
int choose(const Turn &turn) {
    int best = turn.legal[0];
    for (int index : turn.legal) {
        if (turn.cake[index] > turn.cake[best]) best = index;
    }
    return best;
}

// The rest talks to the arena: each turn comes as a line of JSON, and is answered with a line.

// The number, or the list of numbers, that `key` has.
template <typename Number>
std::vector<Number> numbers(std::string &line, const std::string &key) {
    std::vector<Number> found;
    char *text = &line[line.find('"' + key + "\":") + key.size() + 3];
    while (*text != '"' && *text != '\0') {
        if (*text == '-' || (*text >= '0' && *text <= '9')) {
            found.push_back(static_cast<Number>(std::strtoll(text, &text, 10)));
        } else {
            text++;
        }
    }
    return found;
}

int main() {
    std::ios::sync_with_stdio(false);
    std::cout << "ready" << std::endl;
    for (std::string line; std::getline(std::cin, line);) {
        Turn turn;
        turn.cake = numbers<long long>(line, "cake");
        turn.is_ring = line.find("\"ring\"") != std::string::npos;
        turn.moves = numbers<int>(line, "moves");
        turn.legal = numbers<int>(line, "legal");
        turn.game = numbers<long long>(line, "game")[0];
        turn.seed = numbers<long long>(line, "seed")[0];
        std::cout << choose(turn) << std::endl;
    }
}
