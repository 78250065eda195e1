#include "compiler/targets/tool.h"
#include "compiler/targets/postgres/postgres.h"
#include "runtime/targets/postgres/ddl.h"
#include "runtime/targets/postgres/link.h"
#include "runtime/targets/postgres/method.h"

extern const struct ks_sink_kind ks_postgres_sink;

const struct target_tool postgres_tool = {
    .sink = &ks_postgres_sink,
    .create_table = ks_pg_create_table,
    .alter_table = ks_pg_alter_table,
    .create_offsets = ks_pg_create_offsets,
    .create_dead_letters = ks_pg_create_dead_letters,
    .explain = ks_pg_explain,
    .url_mistake = ks_pg_url_mistake,
    .access = &postgres_access,
};
