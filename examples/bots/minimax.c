// Plays perfectly, as a WebAssembly bot. To build it:
//
//     clang --target=wasm32 -O2 -mbulk-memory -nostdlib -Wl,--no-entry -o minimax.wasm minimax.c

#include <stdint.h>

#define EXPORT(name) __attribute__((export_name(#name))) name
#define PAGE_BYTES 65536

// Every game starts with fresh memory.
static int n, is_ring, is_solved;
static int64_t *cake;
// margins[len * n + start] is the margin of whoever is to move on that arc.
static int64_t *margins;

// Zeroed memory for `count` numbers. To ask for more than the bot's limit forfeits the game.
static int64_t *allocate(uint64_t count) {
    uintptr_t first_page = __builtin_wasm_memory_grow(0, count * sizeof(int64_t) / PAGE_BYTES + 1);
    if (first_page == UINTPTR_MAX) __builtin_trap();
    return (int64_t *)(first_page * PAGE_BYTES);
}

// Returns the place where the cake's values are to be written.
int64_t *EXPORT(begin)(int32_t slices, int32_t ring, int64_t seed) {
    (void)seed;
    n = slices;
    is_ring = ring;
    cake = allocate((uint64_t)n * (n + 1));
    margins = cake + n;
    return cake;
}

static int right_end(int start, int len) { return (start + len - 1) % n; }

static int64_t taking_left(int start, int len) {
    return cake[start] - margins[(len - 1) * n + (start + 1) % n];
}

static int64_t taking_right(int start, int len) {
    return cake[right_end(start, len)] - margins[(len - 1) * n + start];
}

static void solve(void) {
    for (int len = 1; len < n; len++) {
        for (int start = 0; start < n; start++) {
            int64_t left = taking_left(start, len), right = taking_right(start, len);
            margins[len * n + start] = left >= right ? left : right;
        }
    }
    is_solved = 1;
}

// What is left of the cake is `len` slices, from `start` on.
int32_t EXPORT(choose)(int32_t start, int32_t len) {
    if (!is_solved) solve();
    if (is_ring && len == n) {
        int best = 0;
        for (int opening = 1; opening < n; opening++) {
            if (taking_left(opening, n) > taking_left(best, n)) best = opening;
        }
        return best;
    }
    return taking_left(start, len) >= taking_right(start, len) ? start : right_end(start, len);
}
