/* The members of struct target_tool for a database behind ODBC, from its SQL dialect. */
#pragma once

#include "runtime/targets/odbc/ddl.h"
#include "runtime/targets/odbc/dml.h"

#define ODBC_DIALECT_FUNCTIONS(db)                                                            \
    static struct ks_strings db##_create_table(struct ks_arena *arena, const char *schema,    \
                                               const char *name, const struct ks_table *plan) \
    {                                                                                         \
        return ks_##db##_dialect.create_table(arena, &ks_##db##_dialect, schema, name, plan); \
    }                                                                                         \
    static const char *db##_alter_table(struct ks_arena *arena, const char *schema,           \
                                        const char *name, const struct ks_table *plan,        \
                                        const struct ks_live_table *live)                     \
    {                                                                                         \
        (void)schema, (void)name;                                                             \
        return ks_##db##_dialect.alter_table(arena, &ks_##db##_dialect, plan, live);          \
    }                                                                                         \
    static const char *db##_create_offsets(struct ks_arena *arena, const char *schema)        \
    {                                                                                         \
        const struct ks_table *plan = ks_odbc_offsets_table(arena, &ks_##db##_dialect);       \
        return db##_create_table(arena, schema, KS_ODBC_OFFSETS_TABLE, plan).items[0];        \
    }                                                                                         \
    static const char *db##_create_dead_letters(struct ks_arena *arena, const char *schema,   \
                                                const char *name)                             \
    {                                                                                         \
        const struct ks_table *plan = ks_odbc_letters_table(arena, &ks_##db##_dialect);       \
        return db##_create_table(arena, schema, name, plan).items[0];                         \
    }                                                                                         \
    static const char *db##_explain(struct ks_arena *arena, const struct ks_write *write,     \
                                    const struct ks_live_table *live)                         \
    {                                                                                         \
        return ks_odbc_explain(arena, &ks_##db##_dialect, write, live);                       \
    }

#define ODBC_DIALECT(db)                                                                    \
    .create_table = db##_create_table, .alter_table = db##_alter_table,                     \
    .create_offsets = db##_create_offsets, .create_dead_letters = db##_create_dead_letters, \
    .explain = db##_explain
