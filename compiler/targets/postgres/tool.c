#include "compiler/targets/tool.h"
#include "compiler/targets/postgres/postgres.h"
#include "runtime/targets/postgres/postgres.h"

const struct target_tool postgres_tool = {
    .sink = &ks_postgres_sink,
    .sql = &ks_postgres_dialect,
    .url_mistake = ks_pg_url_mistake,
    .access = &postgres_access,
};
