/* A message as JSON, for dry runs and tests. */
#pragma once

#include <stddef.h>

#include "runtime/abi/program.h"

/* It has the members of a line of `--input`: key, value, headers and timestamp. */
void ks_kafka_print_row(const struct ks_write *write, const ks_u8 *bytes, size_t size,
                        struct ks_buffer *json);
