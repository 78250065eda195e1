#include "runtime/base/jitter.h"

#include <poll.h>
#include <stddef.h>
#include <sys/random.h>

int64_t ks_jittered(int64_t millis)
{
    uint32_t random = 0;
    (void)!getrandom(&random, sizeof random, GRND_NONBLOCK);
    return millis < 2 ? millis : millis / 2 + random % (millis / 2);
}

void ks_pause_about(int64_t millis)
{
    poll(NULL, 0, (int)ks_jittered(millis));
}
