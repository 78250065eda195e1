/* A row's cells as the server takes them. Each function appends the values of one row. */
#pragma once

#include "runtime/targets/mysql/dml.h"

/* The statement's pieces, with literals in them. */
void ks_mysql_put_literals(struct ks_buffer *out, const struct ks_mysql_statement *statement,
                           const struct ks_sql_cell *cells);

/* The most that it may append, for a row of that size. */
size_t ks_mysql_literals_size(const struct ks_mysql_statement *statement, size_t row_size);

/* MariaDB's COM_STMT_BULK_EXECUTE: its start, and then the parameters of each row. */
void ks_mysql_start_array(struct ks_buffer *out, const struct ks_mysql_statement *statement,
                          uint32_t statement_id);
void ks_mysql_put_parameters(struct ks_buffer *out, const struct ks_mysql_statement *statement,
                             const struct ks_sql_cell *cells);
