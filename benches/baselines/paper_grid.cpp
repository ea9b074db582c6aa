// The paper's grid as a competent user would write it without Cake Arena: one thread and plain
// tables, left to the compiler (-O3 -march=native) to vectorise.
// Usage: paper_grid FIRST SECOND GAMES   ->  "<ns per game> <win %> <draw %>"
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

constexpr int N = 32;
enum Kind { Greedy, Dfs, Dp, Minimax };
static int a[2 * N];

static uint64_t next_random() {
    static uint64_t state = 1;
    uint64_t z = state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

struct Node { int start, len, own, root; bool mine; };

static int walk(Node* stack, int top) {
    static unsigned seen[N][N], stamp;
    ++stamp;
    int best = -1, choice = 0;
    while (top) {
        Node x = stack[--top];
        if (x.len == 1) {
            int total = x.own + (x.mine ? a[x.start] : 0);
            if (total > best) best = total, choice = x.root;
            continue;
        }
        Node children[] = {
            {(x.start + 1) % N, x.len - 1, x.own + (x.mine ? a[x.start] : 0), x.root, !x.mine},
            {x.start, x.len - 1, x.own + (x.mine ? a[x.start + x.len - 1] : 0), x.root, !x.mine}};
        for (Node& c : children)
            if (seen[c.len][c.start] != stamp) seen[c.len][c.start] = stamp, stack[top++] = c;
    }
    return choice;
}

struct Player {
    Kind kind;
    int after[N][N + 1];  // worth, to the one who just moved, of the arc [len][start]

    void prepare() {
        if (kind != Dp && kind != Minimax) return;
        int mine[N + 1] = {};
        std::fill(after[0], after[0] + N + 1, 0);
        for (int len = 1; len < N; len++) {
            int best[N + 1];
            for (int i = 0; i < N; i++)
                best[i] = std::max(a[i] + after[len - 1][i + 1], a[i + len - 1] + after[len - 1][i]);
            best[N] = best[0];
            if (kind == Minimax) {
                for (int i = 0; i < N; i++) after[len][i] = -best[i];
            } else {
                for (int i = 0; i < N; i++) after[len][i] = std::max(mine[i + 1], mine[i]);
                std::copy(best, best + N + 1, mine);
            }
            after[len][N] = after[len][0];
        }
    }
    int open() const {
        if (kind == Dfs) {
            Node stack[3 * N];
            for (int i = 0; i < N; i++) stack[i] = {(i + 1) % N, N - 1, a[i], i, false};
            return walk(stack, N);
        }
        int choice = 0, best = INT32_MIN;
        for (int i = 0; i < N; i++) {
            int worth = a[i] + (kind == Greedy ? 0 : after[N - 1][i + 1]);
            if (worth > best) best = worth, choice = i;
        }
        return choice;
    }
    bool takes_left(int i, int len) const {
        int j = i + len - 1;
        if (len == 1) return true;
        if (kind == Greedy) return a[i] >= a[j];
        if (kind != Dfs) return a[i] + after[len - 1][i + 1] >= a[j] + after[len - 1][i];
        Node stack[3 * N] = {{(i + 1) % N, len - 1, a[i], 1, false}, {i, len - 1, a[j], 0, false}};
        return walk(stack, 2);
    }
};

static Kind parse(const char* name) {
    const char* names[] = {"greedy", "dfs", "dp", "minimax"};
    for (int k = 0; k < 4; k++)
        if (!strcmp(name, names[k])) return Kind(k);
    exit(2);
}

int main(int, char** argv) {
    static Player players[2];
    players[0].kind = parse(argv[1]);
    players[1].kind = parse(argv[2]);
    long games = atol(argv[3]), wins = 0, draws = 0;
    clock_t began = clock();
    for (long g = 0; g < games; g++) {
        for (int i = 0; i < N; i++) a[i] = a[N + i] = 1 + ((next_random() >> 32) * 100 >> 32);
        for (Player& p : players) p.prepare();
        int opening = players[0].open(), margin = a[opening], start = (opening + 1) % N;
        for (int len = N - 1, seat = 1; len; len--, seat ^= 1) {
            bool left = players[seat].takes_left(start, len);
            int slice = a[left ? start : start + len - 1];
            margin += seat ? -slice : slice;
            start = (start + left) % N;
        }
        wins += margin > 0;
        draws += margin == 0;
    }
    printf("%.1f %.3f %.3f\n", 1e9 * (clock() - began) / CLOCKS_PER_SEC / games, 100. * wins / games, 100. * draws / games);
}
