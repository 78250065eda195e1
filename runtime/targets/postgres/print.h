/* Reads back what the encoders wrote. */
#pragma once

#include <stddef.h>

#include "runtime/abi/program.h"

/* A row as a JSON object with every digit. Unchanged cells are left out. */
void ks_pg_print_row(const struct ks_write *write, const ks_u8 *bytes, size_t size,
                     struct ks_buffer *json);

/* Appends the text that the server reads as the same value, in any session. `bytes` follow the
 * length of a cell that is not null. An array becomes a literal: {"a",NULL}, unless `out` gets
 * overlong. */
void ks_pg_cell_text(int wire, const ks_u8 *bytes, size_t size, struct ks_buffer *out);
