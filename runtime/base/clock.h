/* Time for measuring waits: it never jumps. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t ks_now_millis(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
