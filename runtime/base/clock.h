/* The two clocks. */
#pragma once

#include <stdint.h>
#include <time.h>

/* For measuring waits: it never jumps. */
static inline int64_t ks_now_millis(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Since 1970. This one can be set back or forward. */
static inline int64_t ks_wall_nanos(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline int64_t ks_wall_millis(void)
{
    return ks_wall_nanos() / 1000000;
}

/* So long from now, as the timed calls of pthreads take it. */
static inline struct timespec ks_wall_deadline(int64_t millis)
{
    int64_t nanos = ks_wall_nanos() + millis * 1000000;
    return (struct timespec){nanos / 1000000000, nanos % 1000000000};
}
