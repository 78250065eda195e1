/* Rows as JSON, for --dry-run and `kspec test`. */
#pragma once

#include "runtime/sql/kind.h"

/* The cell has a value, and `wire` is its column's. */
typedef void ks_sql_value_printer(int wire, struct ks_sql_cell cell, struct ks_buffer *json);

/* Appends an object with a member for each of the write's cells, but for the unchanged ones. */
void ks_sql_print_cells(const struct ks_write *write, const struct ks_sql_cell *cells,
                        ks_sql_value_printer *print_value, struct ks_buffer *json);
