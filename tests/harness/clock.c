/* Preloaded into a desk's programs: adds the size of the file PW_TEST_CLOCK, as seconds, to the time that they see. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static int is_moved(clockid_t id) {
    if (id == CLOCK_REALTIME || id == CLOCK_REALTIME_COARSE) return 1;
    /* Claude Code's timers run on the steady clocks. Other programs hand the kernel deadlines on those. */
    int is_steady = id == CLOCK_MONOTONIC || id == CLOCK_MONOTONIC_RAW || id == CLOCK_MONOTONIC_COARSE || id == CLOCK_BOOTTIME;
    return is_steady && strncmp(program_invocation_short_name, "claude", 6) == 0;
}

int clock_gettime(clockid_t id, struct timespec *out) {
    if (syscall(SYS_clock_gettime, id, out) != 0) return -1;
    const char *path = getenv("PW_TEST_CLOCK");
    struct stat file;
    if (path && is_moved(id) && stat(path, &file) == 0) out->tv_sec += file.st_size;
    return 0;
}

int gettimeofday(struct timeval *out, void *zone) {
    (void)zone;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    TIMESPEC_TO_TIMEVAL(out, &now);
    return 0;
}
