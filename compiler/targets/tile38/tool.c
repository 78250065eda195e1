#include "compiler/targets/tool.h"
#include "compiler/targets/tile38/describe.h"
#include "runtime/targets/tile38/link.h"

extern const struct ks_sink_kind ks_tile38_sink;

const struct target_tool tile38_tool = {
    .sink = &ks_tile38_sink,
    .describe = tile38_describe,
    .url_mistake = ks_tile38_url_mistake,
};
