/* PostgreSQL for the SQL engine, and the parts that its files lend each other. */
#pragma once

#include "runtime/base/map.h"
#include "runtime/sql/session.h"

extern const struct ks_sink_kind ks_postgres_sink;
extern const struct ks_sql_dialect ks_postgres_dialect;

/* What is wrong with a URL, as the rest of a sentence, or NULL. Contacts nothing. */
const char *ks_pg_url_mistake(const char *url);

/* The `detail` of a live table. */
struct ks_pg_table {
    struct ks_sql_traits traits;
    int64_t oid;
    bool partitioned, is_view;
    bool rewritten;           /* has rules or row security, which COPY does not honour */
    const char *signature;    /* changes with anything that was read about the table */
    struct ks_map partitions; /* their signatures, by the text of their OIDs */
    struct ks_pg_column {
        const char *bare; /* the base type without its modifier: a cast to it changes no value */
        bool domain;      /* in an array's element too */
        bool modified;    /* the base type has a modifier */
        const char *collation; /* as SQL; NULL for the default one */
        bool partitions;       /* the table is partitioned by ranges or lists of it */
        const char *fallback;  /* its own DEFAULT, as SQL; or NULL */
    } * columns;
};

static inline const struct ks_pg_table *ks_pg_table(const struct ks_live_table *live)
{
    return live->detail;
}

static inline const struct ks_pg_column *ks_pg_column(const struct ks_sql_kind *kind, int cell)
{
    return &ks_pg_table(kind->live)->columns[kind->columns[cell] - kind->live->columns.items];
}

/* Each is the member of that name, in the driver, the dialect or the store. */
#define KS_PG_PART(owner, part) extern __typeof__(*((struct owner *)0)->part) ks_pg_##part
KS_PG_PART(ks_sql_driver, connect);
KS_PG_PART(ks_sql_driver, send);
KS_PG_PART(ks_sql_driver, blame);
KS_PG_PART(ks_sql_driver, precheck);
KS_PG_PART(ks_sql_driver, ask);
KS_PG_PART(ks_sql_driver, word_refusal);
KS_PG_PART(ks_sql_driver, turn);
KS_PG_PART(ks_sql_driver, lost_patience);
KS_PG_PART(ks_sql_driver, describe);
KS_PG_PART(ks_sql_driver, describe_all);
KS_PG_PART(ks_sql_driver, guard);
KS_PG_PART(ks_sql_driver, can_load);
KS_PG_PART(ks_sql_driver, start_load);
KS_PG_PART(ks_sql_driver, end_load);
KS_PG_PART(ks_sql_dialect, comparison);
KS_PG_PART(ks_sql_dialect, prepare);
KS_PG_PART(ks_sql_dialect, explain);
KS_PG_PART(ks_sql_dialect, create_table);
KS_PG_PART(ks_sql_dialect, alter_table);
KS_PG_PART(ks_sql_dialect, add_label);
KS_PG_PART(ks_sql_store, create_letters);
KS_PG_PART(ks_sql_store, delete_replayed);
KS_PG_PART(ks_sql_store, write_letters);
KS_PG_PART(ks_sql_store, read_letters);
extern const struct ks_sql_store ks_pg_store;
extern const struct ks_sql_reader ks_pg_reader;

/* policies.c. The rest of the table has been read. The next wait completes its quirks. */
void ks_pg_ask_policies(struct ks_sink *sink, struct ks_live_table *live, struct ks_arena *arena);

/* views.c. Likewise, and its traits. */
void ks_pg_ask_view(struct ks_sink *sink, struct ks_live_table *live, struct ks_pg_table *table,
                    struct ks_arena *arena);

/* equals.c. The statement for deletes that are `one_of_equals`. `rows` is a FROM item `u`, with the
 * columns c0, c1... and n. It returns the n of each that matches no row. */
const char *ks_pg_delete_equals(struct ks_arena *arena, const struct ks_sql_kind *kind,
                                const char *rows);
