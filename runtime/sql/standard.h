/* The standard store: kspec's own tables in SQL that any database takes. */
#pragma once

#include "runtime/sql/store.h"

/* Runs a statement in which @ stands for that table of kspec's own, and " for the dialect's quote.
 * Each further argument is text, or NULL, for a ?. */
#define ks_sql_ask(sink, table, sql, ...)                                 \
    ks_sql_run_own((sink), (table), (sql), (const char *[]){__VA_ARGS__}, \
                   KS_COUNT(((const char *[]){__VA_ARGS__})))
void ks_sql_run_own(struct ks_sink *sink, const char *table, const char *sql,
                    const char *const *arguments, size_t count);

/* A marker for a whole number, and its argument. */
#define KS_SQL_NUMBER "CAST(? AS DECIMAL(19))"
const char *ks_sql_number(struct ks_sink *sink, int64_t number);

/* The parts that standard_letters.c has. */
#define KS_SQL_STORE_PART(part) \
    extern __typeof__(*ks_sql_standard_store.part) ks_sql_standard_##part
KS_SQL_STORE_PART(create_letters);
KS_SQL_STORE_PART(delete_replayed);
KS_SQL_STORE_PART(write_letters);
KS_SQL_STORE_PART(read_letters);
