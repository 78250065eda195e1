#include "compiler/targets/tool.h"
#include "runtime/targets/oracle/oracle.h"

extern const struct ks_sink_kind ks_oracle_sink;

const struct target_tool oracle_tool = {
    .sink = &ks_oracle_sink,
    .sql = &ks_oracle_dialect.sql,
};
