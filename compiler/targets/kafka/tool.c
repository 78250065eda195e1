#include <string.h>

#include "compiler/targets/kafka/describe.h"
#include "compiler/targets/kafka/framed_key.h"
#include "compiler/targets/tool.h"
#include "runtime/targets/kafka/abi.h"

extern const struct ks_sink_kind ks_kafka_sink;

static bool has_schema(const struct column *column)
{
    return column->wire == KS_KAFKA_AVRO;
}

static bool keeps_keys(const struct plan *plan)
{
    ks_each(table, &plan->tables)
        ks_each(column, &(*table)->columns)
            if ((*column)->wire == KS_KAFKA_KEPT && strcmp((*column)->name, "key") == 0)
                return true;
    return false;
}

static bool needs_unframed_keys(const struct plan *plan)
{
    return framed_key_is_possible(plan->spec) && keeps_keys(plan);
}

const struct target_tool kafka_tool = {
    .sink = &ks_kafka_sink,
    .describe = kafka_describe,
    .subjects = &(const struct subjects){has_schema, needs_unframed_keys, framed_key_report},
};
