#include "compiler/driver/dialects.h"

#include <string.h>

#include "compiler/driver/access.h"
#include "compiler/driver/odbc_dialects.h"
#include "compiler/targets/handler/handler.h"
#include "compiler/targets/kafka/describe.h"
#include "compiler/targets/target.h"
#include "compiler/targets/tile38/describe.h"
#include "runtime/targets/postgres/ddl.h"
#include "runtime/targets/postgres/link.h"
#include "runtime/targets/postgres/method.h"
#include "runtime/targets/tile38/link.h"

ODBC_DIALECT_FUNCTIONS(oracle)
ODBC_DIALECT_FUNCTIONS(netezza)

static const struct dialect dialects[] = {
    {&ks_postgres_sink, ks_pg_create_table, ks_pg_alter_table, ks_pg_create_offsets,
     ks_pg_create_dead_letters, .explain = ks_pg_explain, .url_mistake = ks_pg_url_mistake,
     .access = &postgres_access},
    {ODBC_DIALECT(oracle)},
    {ODBC_DIALECT(netezza),
     .zonemap_note = "Netezza keeps zone maps by itself: `zonemap` takes no DDL"},
    {&ks_tile38_sink, .describe = tile38_describe, .url_mistake = ks_tile38_url_mistake},
    {&ks_handler_sink, .describe = handler_describe},
    {&ks_kafka_sink, .describe = kafka_describe},
};

const struct dialect *dialect_named(const char *name)
{
    const struct dialect *dialect = dialects;
    while (strcmp(dialect->sink->name, name) != 0)
        dialect++;
    return dialect;
}

const struct dialect *dialect_of(const struct plan *plan)
{
    return dialect_named(plan->target->name);
}
