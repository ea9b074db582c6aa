// A bot for Cake Arena. Two players take slices in turn, and the larger total wins.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    long long *items;
    int count;
} List;

typedef struct {
    List cake;      // the value of every slice, taken or not
    int is_ring;    // otherwise it is a row
    List moves;     // the indexes taken so far, by both players in turn
    List legal;     // any index to open a ring; otherwise the left end and the right end
    long long game; // the game's number; a game is new when `moves` has fewer than two items
    long long seed; // seed your random numbers with this, and your games can be repeated
} Turn;

// Returns the index of the slice to take: one of `turn->legal`.
// `coordinator play` shows what you print to stderr. Do not print to stdout.
static long long choose(const Turn *turn) {
    long long best = turn->legal.items[0];
    for (int i = 0; i < turn->legal.count; i++) {
        long long index = turn->legal.items[i];
        if (turn->cake.items[index] > turn->cake.items[best]) best = index;
    }
    return best;
}

// The rest talks to the arena: each turn comes as a line of JSON, and is answered with a line.

static void *resized(void *memory, size_t bytes) {
    memory = realloc(memory, bytes);
    if (memory == NULL) abort();
    return memory;
}

// NULL at the end of the input. The line lasts until the next call.
static char *read_line(void) {
    static char *line;
    static size_t room;
    for (size_t length = 0;; length += strlen(line + length)) {
        if (length > 0 && line[length - 1] == '\n') return line;
        if (room - length < 2) {
            room = 2 * room + 1024;
            line = resized(line, room);
        }
        if (fgets(line + length, (int)(room - length), stdin) == NULL) return NULL;
    }
}

static char *after(char *line, const char *key) { return strstr(line, key) + strlen(key); }

// `text` begins with the list's bracket.
static List read_list(char *text) {
    // A number takes at least two characters, with its comma.
    List list = {resized(NULL, (strcspn(text, "]") / 2 + 1) * sizeof(long long)), 0};
    while (text[0] != ']' && text[1] != ']') {
        list.items[list.count++] = strtoll(text + 1, &text, 10);
    }
    return list;
}

int main(void) {
    puts("ready");
    fflush(stdout);
    for (char *line = read_line(); line != NULL; line = read_line()) {
        Turn turn = {
            .cake = read_list(after(line, "\"cake\":")),
            .is_ring = strstr(line, "\"ring\"") != NULL,
            .moves = read_list(after(line, "\"moves\":")),
            .legal = read_list(after(line, "\"legal\":")),
            .game = strtoll(after(line, "\"game\":"), NULL, 10),
            .seed = strtoll(after(line, "\"seed\":"), NULL, 10),
        };
        printf("%lld\n", choose(&turn));
        fflush(stdout);
        free(turn.cake.items);
        free(turn.moves.items);
        free(turn.legal.items);
    }
    return 0;
}
