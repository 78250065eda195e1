/* A row's cells as the server takes them. */
#pragma once

#include "runtime/targets/mysql/dml.h"

/* The statement's pieces, with one row's literals in them. */
void ks_mysql_put_literals(struct ks_buffer *out, const struct ks_mysql_statement *statement,
                           const struct ks_sql_cell *cells);

/* The most that it may append, for a row of that size. */
size_t ks_mysql_literals_size(const struct ks_mysql_statement *statement, size_t row_size);

/* MariaDB's COM_STMT_BULK_EXECUTE: its start, and then the parameters of each row. */
void ks_mysql_start_array(struct ks_buffer *out, const struct ks_mysql_statement *statement,
                          uint32_t statement_id);
void ks_mysql_put_parameters(struct ks_buffer *out, const struct ks_mysql_statement *statement,
                             const struct ks_sql_cell *cells);

/* A whole COM_STMT_EXECUTE, of an INSERT that takes all the cells of so many rows. */
void ks_mysql_put_execution(struct ks_buffer *out, const struct ks_mysql_statement *statement,
                            uint32_t statement_id, struct ks_sql_row *const *rows, size_t count);

/* The most that a row adds to that. A cell's size takes 4 bytes, and a parameter's type and
 * size 11. */
static inline size_t ks_mysql_execution_size(const struct ks_sql_row *row)
{
    return row->size + 7 * (size_t)row->kind->write->column_count;
}
