/* The search that the bots in C, C++ and WebAssembly share. */

enum { DEPTH = 1 };

/* The margin of whoever is to move between these two ends, over the next `depth` moves. */
static long long margin(const long long *cake, int slices, int left, int right, int depth) {
    if (depth == 0) return 0;
    if (left == right) return cake[left];
    int after_left = left + 1 == slices ? 0 : left + 1;
    int before_right = (right == 0 ? slices : right) - 1;
    long long by_left = cake[left] - margin(cake, slices, after_left, right, depth - 1);
    long long by_right = cake[right] - margin(cake, slices, left, before_right, depth - 1);
    return by_left > by_right ? by_left : by_right;
}

static int better_end(const long long *cake, int slices, int left, int right) {
    long long by_left = cake[left] - margin(cake, slices, (left + 1) % slices, right, DEPTH);
    int before_right = (right + slices - 1) % slices;
    return by_left >= cake[right] - margin(cake, slices, left, before_right, DEPTH) ? left : right;
}
