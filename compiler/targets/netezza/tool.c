#include "compiler/targets/odbc/tool.h"
#include "compiler/targets/tool.h"

extern const struct ks_sink_kind ks_netezza_sink;

ODBC_DIALECT_FUNCTIONS(netezza)

const struct target_tool netezza_tool = {
    .sink = &ks_netezza_sink,
    ODBC_DIALECT(netezza),
    .zonemap_note = "Netezza keeps zone maps by itself: `zonemap` takes no DDL",
};
