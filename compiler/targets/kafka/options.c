#include "compiler/targets/kafka/options.h"

#include <string.h>

static void check_producer_properties(struct compilation *c, const struct spec_sink *sink)
{
    static const struct {
        const char *name, *help;
    } owned[] = {
        {"bootstrap.servers", "use sink.brokers"},
        {"metadata.broker.list", "use sink.brokers"},
        {"transactional.id", "remove it: each worker has its own, which starts with source.group"},
    };
    ks_each(property, &sink->properties)
        for (size_t i = 0; i < KS_COUNT(owned); i++)
            if (strcmp(property->name.value, owned[i].name) == 0)
                diag_error(c, property->name.node->span, DIAG_KAFKA_PROPERTY,
                           "%s is set by kspec itself", owned[i].name)
                    ->help = owned[i].help;
}

/* The sink writes Confluent's framing, and registers through Confluent's API. */
static void require_registry(struct compilation *c, const struct spec *spec)
{
    if (spec_has_framing(spec, FRAMING_APICURIO))
        spec_refuse(c, spec, "sink", DIAG_MISSING_OPTION,
                    "kspec writes avro in Confluent's framing, and cannot register it through "
                    "Apicurio's own API",
                    "add Apicurio's Confluent API to sink, as `registry: "
                    "https://registry/apis/ccompat/v7`; or set `value: json`");
    else if (spec_has_framing(spec, FRAMING_GLUE) && !spec->source.registry.url.value)
        spec_refuse(c, spec, "sink", DIAG_MISSING_OPTION,
                    "kspec writes avro in Confluent's framing, and cannot register it in Glue",
                    "add a `registry` with Confluent's API to sink; or set `value: json`");
    else if (!spec->source.registry.url.value)
        spec_refuse(c, spec, "sink", DIAG_MISSING_OPTION, "writing avro needs a registry",
                    "add `registry: ${SCHEMA_REGISTRY_URL}` to sink");
}

void kafka_check_options(struct compilation *c, const struct spec *spec)
{
    const struct spec_sink *sink = &spec->sink;
    bool writes_avro = (sink->value.node && sink->value.value == ENCODING_AVRO) ||
                       (sink->key.node && sink->key.value == ENCODING_AVRO);
    if (sink->topic.node)
        spec_check_topic(c, sink->topic);
    check_producer_properties(c, sink);
    if (writes_avro && !sink->registry.url.value)
        require_registry(c, spec);
    if (sink->record.value && sink->value.value != ENCODING_AVRO)
        spec_refuse(c, spec, "sink.record", DIAG_OPTION_CONFLICT, "only an Avro value has a name",
                    "set `value: avro`, or remove record");
    if (sink->brokers.value && sink->delivery.value == DELIVERY_EXACTLY_ONCE)
        spec_refuse(c, spec, "sink.brokers", DIAG_OPTION_CONFLICT,
                    "a transaction cannot span two clusters, so this cannot be exactly once",
                    "add `delivery: at_least_once`; for the source's own cluster, remove brokers");
}
