/* What the files of the PostgreSQL target share. */
#pragma once

#include "compiler/plan/target.h"
#include "runtime/targets/postgres/types.h"

/* The type whose rules the column's values follow: its own, or its domain's. */
struct ks_pg_type postgres_column_type(struct compilation *c, const struct column *column);

const char *postgres_default_type(struct compilation *c, const struct type *type);
const struct expr *postgres_convert(struct compilation *c, const struct table *table,
                                    const struct column *column, const struct expr *value);
struct capacity postgres_capacity(struct compilation *c, const char *sql_type);
struct widening postgres_widen(struct compilation *c, const char *sql_type, struct capacity wanted);
void postgres_check_indexing(struct compilation *c, const struct indexing *indexing);

void postgres_emit_cell(struct emitter *e, const struct cell *cell);
bool postgres_emit_one_pass(struct emitter *e, const struct version *version);

extern const struct access postgres_access;
