/* Pauses between retries, of uneven length so that copies of a program fall out of step. */
#pragma once

#include <stdint.h>

/* Between half of `millis` and all of it. */
int64_t ks_jittered(int64_t millis);

/* Sleeps for that long. */
void ks_pause_about(int64_t millis);
