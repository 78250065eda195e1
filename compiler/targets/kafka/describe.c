#include "compiler/targets/kafka/describe.h"

#include "runtime/base/buffer.h"
#include "runtime/base/printable.h"
#include "runtime/targets/kafka/row.h"

static const char *const wire_names[] = {
    [KS_KAFKA_AVRO] = "avro ",  [KS_KAFKA_JSON] = "json", [KS_KAFKA_STRING] = "string",
    [KS_KAFKA_BYTES] = "bytes", [KS_KAFKA_KEPT] = "kept", [KS_KAFKA_DROPPED] = "dropped",
};

static const char *line_of(struct compilation *c, const struct write *write, size_t index)
{
    const struct column *column = write->cells.items[index].column;
    if (index >= KS_KAFKA_HEADERS)
        return ks_format(&c->arena, "header %s: %s", column->name,
                         column->wire == KS_KAFKA_DROPPED ? "dropped" : "added");
    if (index == KS_KAFKA_VALUE && write->op == KS_DELETE)
        return "tombstones: passed on";
    return ks_format(&c->arena, "%s: %s%s", column->name, wire_names[column->wire],
                     column->sql_type);
}

static void describe_topic(struct compilation *c, const struct table *table, struct ks_buffer *out)
{
    struct ks_map said = {0};
    ks_printf(out, "Topic %s\n\n", table->name);
    ks_each(write, &table->writes) {
        for (size_t i = KS_KAFKA_KEY; i < (*write)->cells.count; i++) {
            const char *line = line_of(c, *write, i);
            if (ks_map_find(&said, line))
                continue;
            ks_map_set(&said, &c->arena, line, line);
            ks_printf(out, "  %s\n", ks_printable(&c->arena, line));
        }
    }
    ks_putc(out, '\n');
}

void kafka_describe(struct compilation *c, const struct plan *plan, struct ks_buffer *out)
{
    ks_each(table, &plan->tables)
        describe_topic(c, *table, out);
    ks_puts(out,
            plan->spec->sink.delivery.value == DELIVERY_EXACTLY_ONCE
                ? "Exactly once: offsets are committed in the messages' transaction.\n"
                : "At least once: offsets are committed after the brokers have the messages.\n");
}
