/* This is valid C++ too. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int list(char *line, const char *key, long *numbers) {
    char *at = strchr(strstr(line, key), '[');
    int count = 0;
    while (*at != ']') numbers[count++] = strtol(at + 1, &at, 10);
    return count;
}

int main(void) {
    char line[4096];
    long cake[100], legal[100];
    puts("ready");
    while (!fflush(stdout) && fgets(line, sizeof line, stdin)) {
        list(line, "\"cake\"", cake);
        int count = list(line, "\"legal\"", legal);
        long best = legal[0];
        for (int i = 1; i < count; i++) {
            if (cake[legal[i]] > cake[best]) best = legal[i];
        }
        printf("%ld\n", best);
    }
}
