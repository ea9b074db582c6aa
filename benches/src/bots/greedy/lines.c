/* Plays as greedy by the line protocol. It reads only cakes with no negative value. */
#include <stdio.h>
#include <string.h>

#define MOST_SLICES 64

/* Reads the list that follows `key`, and returns its length. */
static int read_list(const char *line, const char *key, long *numbers) {
    const char *at = strstr(line, key) + strlen(key);
    int count = 0;
    do {
        long number = 0;
        while (*at >= '0' && *at <= '9') number = 10 * number + (*at++ - '0');
        numbers[count++] = number;
    } while (*at++ == ',' && count < MOST_SLICES);
    return count;
}

int main(void) {
    static char line[4096];
    long cake[MOST_SLICES];
    long legal[MOST_SLICES];
    puts("ready");
    while (fflush(stdout) == 0 && fgets(line, sizeof line, stdin)) {
        read_list(line, "\"cake\":[", cake);
        int count = read_list(line, "\"legal\":[", legal);
        long best = legal[0];
        for (int i = 1; i < count; i++) {
            if (cake[legal[i]] > cake[best]) best = legal[i];
        }
        printf("%ld\n", best);
    }
}
