#include "compiler/targets/odbc/tool.h"
#include "compiler/targets/tool.h"

extern const struct ks_sink_kind ks_oracle_sink;

ODBC_DIALECT_FUNCTIONS(oracle)

const struct target_tool oracle_tool = {
    .sink = &ks_oracle_sink,
    ODBC_DIALECT(oracle),
};
