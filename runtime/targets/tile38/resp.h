/* A row for Tile38 is one command in RESP, ready to send. */
#pragma once

#include <stddef.h>

#include "runtime/abi/program.h"

/* Reads it back as {"command": [...]}. */
void ks_resp_print_row(const struct ks_write *write, const ks_u8 *bytes, size_t size,
                       struct ks_buffer *json);

/* The key and id of a SET or DEL. */
struct ks_cursor ks_resp_row_key(const struct ks_write *write, const ks_u8 *bytes);

/* Appends a row as it is sent: a SET first clears each field that the server might leave stale. */
void ks_resp_put_command(struct ks_buffer *out, const ks_u8 *bytes, size_t size);
