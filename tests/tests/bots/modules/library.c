// Greedy, with the C library.

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static long long *cake;
static int n, is_ring;

__attribute__((export_name("begin"))) long long *begin(int slices, int ring, long long seed) {
    n = slices, is_ring = ring;
    return cake = calloc(slices, sizeof *cake);
}

__attribute__((export_name("choose"))) int choose(int start, int len) {
    long long *copy = memcpy(malloc(n * sizeof *cake), cake, n * sizeof *cake);
    assert(len > 0);
    int best = start, step = is_ring && len == n ? 1 : fmax(len - 1, 1);
    for (int at = step; at < len; at += step) {
        if (copy[(start + at) % n] > copy[best]) best = (start + at) % n;
    }
    free(copy);
    return best;
}
