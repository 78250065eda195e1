/* One ODBC connection, which is always in a transaction, and the parts of ks_odbc_driver. */
#pragma once

#include "runtime/sql/session.h"
#include "runtime/targets/odbc/dml.h"
#include "runtime/targets/odbc/manager.h"

struct ks_sql_link {
    struct ks_sink *sink;
    struct ks_odbc_manager api;
    const struct ks_odbc_dialect *dialect;
    SQLHENV environment;
    SQLHDBC connection;
    bool without_arrays; /* the driver has shown that it cannot run one; outlasts a reconnection */

    /* Of the last statement, until the next. */
    SQLHSTMT statement;
    struct ks_arena arrays;
    bool met_duplicate, met_foreign_key; /* it failed on a unique key, or on a foreign one */
};

extern const struct ks_sql_reader ks_odbc_reader;

#define KS_ODBC_PART(part) extern __typeof__(*ks_odbc_driver.part) ks_odbc_##part
KS_ODBC_PART(connect);
KS_ODBC_PART(close);
KS_ODBC_PART(commit);
KS_ODBC_PART(autocommit);
KS_ODBC_PART(send);
KS_ODBC_PART(run);
KS_ODBC_PART(changed);
KS_ODBC_PART(fetch);
KS_ODBC_PART(field);
KS_ODBC_PART(describe);
KS_ODBC_PART(guard);

/* Runs a statement once. Each further argument is a string, or NULL, for one marker. */
#define ks_odbc_ask(sink, sql, ...)                           \
    ks_odbc_run((sink), (sql), (const char *[]){__VA_ARGS__}, \
                KS_COUNT(((const char *[]){__VA_ARGS__})))

/* Runs it once for each row of cells, from parameter arrays. */
void ks_odbc_execute(struct ks_sql_link *link, const struct ks_odbc_statement *statement,
                     struct ks_sql_cell *const *rows, size_t count);
void ks_odbc_close_statement(struct ks_sql_link *link);

/* Fails with what the driver says of the handle, classed by the dialect. */
void ks_odbc_diagnose(struct ks_sql_link *link, SQLSMALLINT kind, SQLHANDLE handle);

/* The same, if the call failed. Returns whether all is well. */
bool ks_odbc_check(struct ks_sql_link *link, SQLSMALLINT kind, SQLHANDLE handle, SQLRETURN code);

/* Is there more than a warning in what the driver says of the last statement? */
bool ks_odbc_has_error(struct ks_sql_link *link);
