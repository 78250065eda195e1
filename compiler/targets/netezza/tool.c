#include "compiler/targets/tool.h"
#include "runtime/targets/netezza/netezza.h"

extern const struct ks_sink_kind ks_netezza_sink;

const struct target_tool netezza_tool = {
    .sink = &ks_netezza_sink,
    .sql = &ks_netezza_dialect.sql,
    .zonemap_note = "Netezza keeps zone maps by itself: `zonemap` takes no DDL",
};
