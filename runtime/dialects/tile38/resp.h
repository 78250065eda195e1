/* A row for Tile38 is one command in RESP, ready to send. */
#pragma once

#include <stddef.h>

#include "runtime/abi/program.h"

/* Reads it back as {"command": [...]}. */
void ks_resp_print_row(const struct ks_write *write, const ks_u8 *bytes, size_t size,
                       struct ks_buffer *json);
