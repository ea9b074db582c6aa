#include "search.h"

static long long cake[1000];
static int count;

__attribute__((export_name("begin"))) long long *begin(int slices, int ring, long long seed) {
    count = slices;
    return cake;
}

__attribute__((export_name("choose"))) int choose(int start, int len) {
    return len == 1 ? start : better_end(cake, count, start, (start + len - 1) % count);
}
