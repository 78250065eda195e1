#include "compiler/targets/tool.h"
#include "compiler/targets/handler/handler.h"

extern const struct ks_sink_kind ks_handler_sink;

const struct target_tool handler_tool = {
    .sink = &ks_handler_sink,
    .describe = handler_describe,
    .handler = &(const struct handler_interface){handler_header, handler_shape},
};
