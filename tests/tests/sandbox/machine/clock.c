/* A library to preload. Its clock jumps ahead by 1,000 s when the file `later` appears. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time) {
    int result = syscall(SYS_clock_gettime, clock, time);
    /* It is behind until the jump, and true afterwards, so that no deadline is far off for the kernel. */
    if (clock == CLOCK_MONOTONIC && access("later", F_OK) != 0) {
        time->tv_sec -= 1000;
    }
    return result;
}
