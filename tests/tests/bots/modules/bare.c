// Greedy, with what makes a compiler call memcpy and memset, and more than 64 KiB of stack.

typedef struct {
    int slices, is_ring;
    long long values[1000];
} Cake;

static Cake cake;

__attribute__((export_name("begin"))) long long *begin(int slices, int ring, long long seed) {
    cake = (Cake){slices, ring};
    return cake.values;
}

__attribute__((noinline)) static int best(Cake *copy, long long *is_legal, int start, int len) {
    for (int slice = 0; slice < copy->slices; slice++) is_legal[slice] += copy->is_ring && len == copy->slices;
    is_legal[(start + len - 1) % copy->slices] = 1;
    for (int slice = 0; slice < copy->slices; slice++) {
        if (is_legal[slice] && copy->values[slice] > copy->values[start]) start = slice;
    }
    return copy->slices = start;
}

__attribute__((export_name("choose"))) int choose(int start, int len) {
    Cake copy = cake;
    long long is_legal[10000] = {0};
    return best(&copy, is_legal, start, len);
}
