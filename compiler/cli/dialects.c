#include "compiler/cli/dialects.h"

#include <string.h>

#include "compiler/plan/target.h"
#include "compiler/targets/handler/handler.h"
#include "compiler/targets/tile38/describe.h"
#include "runtime/dialects/postgres/ddl.h"
#include "runtime/dialects/postgres/method.h"

static const struct dialect dialects[] = {
    {&ks_postgres_sink, ks_pg_create_table, ks_pg_alter_table, ks_pg_create_offsets,
     ks_pg_create_dead_letters, ks_pg_explain, NULL},
    {&ks_tile38_sink, .describe = tile38_describe},
    {&ks_handler_sink, .describe = handler_describe},
};

const struct dialect *dialect_of(const struct plan *plan)
{
    const struct dialect *dialect = dialects;
    while (strcmp(dialect->sink->name, plan->target->name) != 0)
        dialect++;
    return dialect;
}
