/* One ODBC connection, which is always in a transaction. The first failure sticks: every later
 * call does nothing, so a caller checks once, in ks_odbc_end. */
#pragma once

#include "runtime/targets/odbc/dml.h"
#include "runtime/targets/odbc/manager.h"

struct ks_odbc_link {
    struct ks_odbc_manager api;
    struct ks_odbc_dialect dialect;
    SQLHENV environment;
    SQLHDBC connection;

    struct ks_arena arena; /* until ks_odbc_end */
    enum ks_status status;
    struct ks_error *error;
    int patience; /* seconds that a statement may take; 0 for any */

    /* Of the last statement, until the next. */
    SQLHSTMT statement;
    struct ks_arena arrays;
};

/* connect.c */
enum ks_status ks_odbc_connect(struct ks_odbc_link *link, const struct ks_odbc_dialect *dialect,
                               const struct ks_setting *settings, struct ks_error *error);
void ks_odbc_disconnect(struct ks_odbc_link *link);

/* link.c. These two bracket an operation; the second commits it, or after a failure rolls back. */
void ks_odbc_start(struct ks_odbc_link *link, struct ks_error *error);
enum ks_status ks_odbc_end(struct ks_odbc_link *link);

void ks_odbc_commit(struct ks_odbc_link *link);

/* Works after a failure too, and leaves the status alone. */
void ks_odbc_roll_back(struct ks_odbc_link *link);

void ks_odbc_fail(struct ks_odbc_link *link, enum ks_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Fails with what the driver says of the handle, classed by the dialect. */
void ks_odbc_diagnose(struct ks_odbc_link *link, SQLSMALLINT kind, SQLHANDLE handle);

/* The same, if the call failed. Returns whether all is well. */
bool ks_odbc_check(struct ks_odbc_link *link, SQLSMALLINT kind, SQLHANDLE handle, SQLRETURN code);

/* Is there more than a warning in what the driver says of the last statement? */
bool ks_odbc_has_error(struct ks_odbc_link *link);

/* statement.c. Runs it once for each row of cells, from parameter arrays. */
void ks_odbc_execute(struct ks_odbc_link *link, const struct ks_odbc_statement *statement,
                     struct ks_odbc_cell *const *rows, size_t count);

/* Runs it once. Each argument is a string, or NULL, for one marker. */
void ks_odbc_run(struct ks_odbc_link *link, const char *sql, const char *const *arguments,
                 size_t count);
#define ks_odbc_ask(link, sql, ...)                           \
    ks_odbc_run((link), (sql), (const char *[]){__VA_ARGS__}, \
                sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *))

static inline void ks_odbc_do(struct ks_odbc_link *link, const char *sql)
{
    ks_odbc_run(link, sql, NULL, 0);
}

/* A marker for a whole number, and its argument. */
#define KS_ODBC_NUMBER "CAST(? AS NUMERIC(19))"
const char *ks_odbc_number(struct ks_odbc_link *link, int64_t number);

void ks_odbc_close_statement(struct ks_odbc_link *link);

/* How many rows the last statement changed. Fails if the driver cannot tell. */
int64_t ks_odbc_changed(struct ks_odbc_link *link);

/* Moves to the last query's next row. Its fields are then read from left to right. */
bool ks_odbc_fetch(struct ks_odbc_link *link);
const char *ks_odbc_get_text(struct ks_odbc_link *link, int field, struct ks_arena *arena);
struct ks_value ks_odbc_get_number(struct ks_odbc_link *link, int field);
void ks_odbc_append_bytes(struct ks_odbc_link *link, int field, struct ks_buffer *out);
