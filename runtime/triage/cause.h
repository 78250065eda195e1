/* A dead letter's error, as it may be shown and as letters are counted by it. */
#pragma once

#include <stdbool.h>

#include "runtime/abi/program.h"
#include "runtime/base/arena.h"

/* The error with _ for what differs from record to record: "field count: _ is out of range". */
const char *ks_cause_of(struct ks_arena *arena, const char *error);

/* The error as the view's spec would word it. The letter may be from before that hid a field, or
 * from Kafka Connect. */
const char *ks_error_shown(struct ks_arena *arena, const struct ks_stream *view, const char *error,
                           bool is_from_kspec);
