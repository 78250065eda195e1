/* What PostgreSQL's partitioning and indexes take. */
#include "compiler/targets/postgres/postgres.h"

#include "compiler/plan/indexing.h"
#include "runtime/targets/postgres/indexing.h"

enum {
    MAX_INDEX_COLUMNS = 32
};

void postgres_check_indexing(struct compilation *c, const struct indexing *indexing)
{
    static const char help[] = "use a column of numbers, text, times or uuids";
    indexing_limit(c, &indexing->distribute, MAX_INDEX_COLUMNS, "PARTITION BY HASH");
    indexing_limit(c, &indexing->cluster, MAX_INDEX_COLUMNS, "a bloom index");
    ks_each(indexed, &indexing->distribute)
        if ((indexed->column->wire & KS_PG_ELEMENT) == KS_PG_JSON)
            indexing_refuse(c, indexed, "PARTITION BY HASH", help);
    ks_each(indexed, &indexing->cluster)
        if (!ks_pg_brin_family(indexed->column->wire))
            indexing_refuse(c, indexed, "a bloom index", help);
    ks_each(indexed, &indexing->zonemap)
        if (!ks_pg_brin_family(indexed->column->wire))
            indexing_refuse(c, indexed, "a BRIN index", help);
}
