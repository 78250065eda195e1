/* The window that Kafka Streams and ksqlDB put after a key's own bytes. A time window is its start.
 * A session is its end, and then its start. Each is 8 bytes of big-endian milliseconds. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/abi/record.h"

enum ks_window_kind {
    KS_WINDOW_NONE,
    KS_WINDOW_TIME,
    KS_WINDOW_SESSION,
};

struct ks_window {
    int64_t start, end;  /* a time window does not tell its end, and has its start there */
    struct ks_value key; /* what comes before it */
};

/* False unless the key ends with such a window, between the years 1970 and 9999. */
bool ks_window_split(enum ks_window_kind kind, const struct ks_value *key, struct ks_window *out);

/* What to say of a key that ks_window_split does not take. */
const char *ks_window_refusal(enum ks_window_kind kind, const struct ks_value *key);

/* The kind that the key seems to end with. Its times have to be in this century. */
enum ks_window_kind ks_window_guess(const struct ks_value *key);

void ks_window_put(struct ks_buffer *key, enum ks_window_kind kind, int64_t start, int64_t end);
