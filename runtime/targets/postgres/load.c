/* A load is one binary COPY. */
#include "runtime/targets/postgres/dml.h"
#include "runtime/targets/postgres/link.h"

bool ks_pg_can_load(const struct ks_sql_kind *kind)
{
    return ((const struct ks_pg_dml *)kind->statements)->copy;
}

void ks_pg_start_load(struct ks_sink *sink, const struct ks_sql_kind *kind)
{
    const struct ks_pg_dml *dml = kind->statements;
    struct ks_sql_step *step = ks_new(&sink->arena, struct ks_sql_step);
    step->kind = kind;
    if (ks_pg_copy_start(sink, (struct ks_pg_command){.sql = dml->copy, .step = step}))
        ks_pg_copy_data(sink, ks_pg_copy_header, sizeof ks_pg_copy_header);
}

void ks_pg_end_load(struct ks_sink *sink)
{
    ks_pg_copy_data(sink, ks_pg_copy_trailer, sizeof ks_pg_copy_trailer);
    ks_pg_copy_end(sink);
}
