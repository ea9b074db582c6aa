/* Preload this to get a kernel that reports version 6 of Landlock, and refuses its scope of signals. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdint.h>

enum { CREATE_RULESET = 444, GET_VERSION = 1, SCOPE_SIGNAL = 2 };

long syscall(long number, ...) {
    long arguments[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++) arguments[i] = va_arg(list, long);
    va_end(list);
    if (number == CREATE_RULESET) {
        const uint64_t *rules = (const uint64_t *)arguments[0];
        if (!rules && (int)arguments[2] == GET_VERSION) return 6;
        if (rules && (rules[2] & SCOPE_SIGNAL)) {
            errno = EINVAL;
            return -1;
        }
    }
    static long (*real)(long, ...);
    if (!real) real = dlsym(RTLD_NEXT, "syscall");
    return real(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4], arguments[5]);
}
