// Greedy, with no library. It forgets its cake if the constructor runs again.

static volatile int no_slices = 0;

static struct Cake {
    int slices;
    bool is_ring;
    long long values[1000];
    Cake() : slices(no_slices), is_ring(false), values() {}
} cake;

__attribute__((export_name("begin"))) long long *begin(int slices, int ring, long long) {
    cake.slices = slices, cake.is_ring = ring;
    return cake.values;
}

__attribute__((export_name("choose"))) int choose(int start, int len) {
    int best = start;
    for (int at = 1; at < len && cake.slices > 0; at++) {
        int slice = (start + at) % cake.slices;
        bool is_legal = at == len - 1 || (cake.is_ring && len == cake.slices);
        if (is_legal && cake.values[slice] > cake.values[best]) best = slice;
    }
    return best;
}
