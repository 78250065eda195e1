#include "compiler/check/spec_check.h"

#include <string.h>

#include "compiler/check/spec_encoding.h"
#include "compiler/check/spec_registry.h"
#include "compiler/check/spec_writes.h"
#include "compiler/formats/format.h"
#include "compiler/spec/pattern.h"
#include "compiler/targets/targets.h"
#include "runtime/base/address.h"
#include "runtime/base/variable.h"
#include "runtime/run/budget.h"
#include "runtime/source/group_protocol.h"
#include "runtime/source/mechanism.h"

static void check_topics(struct compilation *c, const struct spec *spec)
{
    const struct spec_source *source = &spec->source;
    if (source->topics.count && source->topics_regex.value)
        spec_refuse(c, spec, "source.topics_regex", DIAG_OPTION_CONFLICT,
                    "source has both topics and topics_regex", "keep one of the two");
    if (!source->topics.count && !source->topics_regex.value)
        spec_refuse(c, spec, "source.topics", DIAG_MISSING_OPTION, "source names no topic",
                    "add `topics: [orders]`, or a pattern as topics_regex");
    if (source->topics_regex.value && !ks_has_variables(source->topics_regex.value))
        pattern_check(c, source->topics_regex);
    ks_each(topic, &source->topics)
        spec_check_topic(c, *topic);
}

static void check_property(struct compilation *c, struct text name)
{
    static const char owned[] = "is set by kspec itself";
    static const char java[] = "belongs to Kafka's Java client, not to librdkafka";
    static const char commits[] = "remove it: offsets move only when their records are settled";
    static const struct {
        const char *name, *why, *help;
    } refused[] = {
        {"bootstrap.servers", owned, "use source.brokers"},
        {"metadata.broker.list", owned, "use source.brokers"},
        {"group.id", owned, "use source.group"},
        {"auto.offset.reset", owned, "use source.start"},
        {"enable.auto.commit", owned, commits},
        {"auto.commit.enable", owned, commits},
        {"enable.auto.offset.store", owned, commits},
        {"enable.partition.eof", owned, "remove it; --until-end stops at the end of the topics"},
        {"isolation.level", owned, "remove it: only committed records are ever read"},
        {"sasl.jaas.config", java, "use sasl.username and sasl.password"},
        {"ssl.truststore.location", java, "use ssl.ca.location, with a PEM file"},
        {"ssl.truststore.password", java, "use ssl.ca.location, with a PEM file"},
        {"max.poll.records", java, "use runtime.batch.records"},
        {"key.deserializer", java, "use source.key"},
        {"value.deserializer", java, "use source.value"},
        {"schema.registry.url", java, "use source.registry"},
    };
    for (size_t i = 0; i < KS_COUNT(refused); i++)
        if (strcmp(name.value, refused[i].name) == 0)
            diag_error(c, name.node->span, DIAG_KAFKA_PROPERTY, "%s %s", name.value, refused[i].why)
                ->help = refused[i].help;
}

static void check_protocol(struct compilation *c, const struct spec *spec)
{
    const char *protocol = NULL;
    ks_each(property, &spec->source.properties)
        if (strcmp(property->name.value, "group.protocol") == 0)
            protocol = property->value.value;
    if (protocol && ks_has_variables(protocol))
        return;
    bool is_consumer = ks_is_consumer_protocol(protocol);
    ks_each(property, &spec->source.properties) {
        struct text name = property->name;
        if (is_consumer && ks_is_classic_property(name.value))
            diag_error(c, name.node->span, DIAG_KAFKA_PROPERTY,
                       "under the consumer protocol, the brokers decide on %s", name.value)
                ->help = "remove it, or remove group.protocol";
        if (!is_consumer && strcmp(name.value, "group.remote.assignor") == 0)
            diag_error(c, name.node->span, DIAG_KAFKA_PROPERTY,
                       "the classic protocol has no remote assignor")
                ->help = "add `group.protocol: consumer`";
    }
}

static bool routes_name_records(const struct spec *spec)
{
    ks_each(route, &spec->route_list)
        if (route->record.count)
            return true;
    return false;
}

static void check_schema_home(struct compilation *c, const struct spec *spec,
                              const struct spec_part *part, enum schema_home home)
{
    const char *format = part->format.value;
    if (part->schema.value && home == SCHEMA_NONE)
        diag_error(c, node_label(part->schema.node), DIAG_OPTION_CONFLICT,
                   "the format %s takes no schema file", format)
            ->help = "remove schema, or name the format that the file is for";
    bool may_type_documents =
        part == &spec->source.value && spec_has_changes(spec) && home > SCHEMA_OPTIONAL;
    if (part->fields.count && home != SCHEMA_OPTIONAL && !may_type_documents)
        diag_error(c, part->fields.items[0].name.node->span, DIAG_OPTION_CONFLICT,
                   "the format %s takes no fields", format)
            ->help = "fields types schemaless json; to change a type, use the cast transform";
    else if (part->fields.count && part->schema.value && !may_type_documents)
        diag_error(c, node_label(part->schema.node), DIAG_OPTION_CONFLICT,
                   "both fields and a schema file would type this JSON")
            ->help = "keep one of the two";
    if (part->ids.count && (home != SCHEMA_REGISTRY || !part->schema.value))
        diag_error(c, part->ids.items[0].node->span, DIAG_OPTION_CONFLICT,
                   "ids is for a schema file whose records carry schema ids")
            ->help = "remove it";
    const struct node *of_protobuf = part->message.node ? part->message.node : part->nanos.node;
    if (of_protobuf && strcmp(format, "protobuf") != 0)
        diag_error(c, node_label(of_protobuf), DIAG_OPTION_CONFLICT,
                   "the format %s takes neither message nor nanos", format)
            ->help = "they are for protobuf: remove it";
    if (home != SCHEMA_REGISTRY || part->schema.value || part->framing.value == FRAMING_NONE)
        return;
    spec_require_registry(c, spec, part);
    if (part->strategy.value == STRATEGY_RECORD && !part->subjects.count &&
        !(part == &spec->source.value && routes_name_records(spec)))
        diag_error(c, part->strategy.node->span, DIAG_MISSING_OPTION,
                   "with the strategy record, a topic does not tell its subjects")
            ->help = "list the records' full names, as in `subjects: [com.example.Order]`";
}

static void check_part(struct compilation *c, const struct spec *spec, const struct spec_part *part)
{
    const struct format *format = format_find(part->format.value);
    if (format) {
        check_schema_home(c, spec, part, format->home);
        spec_check_encoding(c, spec, part, format);
    } else if (part->format.node) {
        struct ks_strings names = format_names(c);
        struct diagnostic *d = diag_error(c, part->format.node->span, DIAG_OPTION_VALUE,
                                          "there is no format \"%s\"", part->format.value);
        diag_suggest(c, d, part->format.value, &names);
    }
}

void spec_check_source(struct compilation *c, const struct spec *spec)
{
    check_topics(c, spec);
    check_protocol(c, spec);
    ks_each(property, &spec->source.properties) {
        if (!strstr(property->value.value, KS_MSK_JAVA_PACKAGE)) /* which has advice of its own */
            check_property(c, property->name);
        if (strcmp(property->name.value, "group.instance.id") == 0 &&
            spec->runtime.workers.value > 1)
            diag_error(c, property->name.node->span, DIAG_OPTION_CONFLICT,
                       "several workers with one group.instance.id would fence each other")
                ->help = "remove it, or run several copies with `workers: 1` and an id each";
    }
    check_part(c, spec, &spec->source.key);
    check_part(c, spec, &spec->source.value);
    spec_check_registry(c, spec);
}

static bool replaces(const struct spec_route *route)
{
    return route->mode.value == KS_UPSERT || route->mode.value == KS_UPDATE;
}

static void check_keys(struct compilation *c, const struct spec *spec,
                       const struct spec_route *route)
{
    const struct spec_sink *sink = &spec->sink;
    bool keyless = !route->keys.count && sink->keys_from.value == KEYS_FROM_VALUE;
    bool deletes = route->tombstones == TOMBSTONES_DELETE;
    if (replaces(route) && keyless)
        diag_error(c, spec_route_span(spec, route, "mode"), DIAG_MISSING_OPTION,
                   "this mode needs keys, to find the row that a record replaces")
            ->help = "add `keys: [id]`, or `keys_from: key` for the fields of the record's key";
    if (deletes && !route->delete_keys.count && sink->keys_from.value == KEYS_FROM_KAFKA)
        spec_refuse(c, spec, "sink.tombstones", DIAG_OPTION_CONFLICT,
                    "a tombstone's own coordinates match no row, so it could delete nothing",
                    "add delete_keys, the columns that the record's key is matched against");
    if (sink->keys_from.value == KEYS_FROM_ALL && route->keys.count)
        diag_error(c, spec_route_span(spec, route, "keys"), DIAG_OPTION_CONFLICT,
                   "under `keys_from: all` every column is a key, not only these")
            ->help = "remove `keys` or `keys_from`";
    if (deletes && !route->delete_keys.count && keyless)
        spec_refuse(c, spec, "sink.tombstones", DIAG_MISSING_OPTION,
                    "deleting needs keys, to find the row that a tombstone means",
                    "add `keys: [id]`, `delete_keys: [id]` or `keys_from: key`");
    if (route->replaces_children && sink->newer_by.value)
        spec_refuse(c, spec, "sink.newer_by", DIAG_OPTION_CONFLICT,
                    "newer_by compares single rows, so an old record would still replace the "
                    "items of a newer one",
                    "remove newer_by; a parent's latest record wins if all have one key");
    /* delete_keys serve these too. */
    if (spec_has_changes(spec) || route->replaces_children || route->delete_when)
        return;
    bool skips_unasked = route->tombstones == TOMBSTONES_SKIP && !sink->tombstones.node;
    if (!deletes && route->delete_keys.count)
        (skips_unasked ? diag_error : diag_warning)(
            c, spec_route_span(spec, route, "delete_keys"), DIAG_OPTION_UNUSED,
            "delete_keys has no effect, because tombstones delete nothing")
            ->help = "add `tombstones: delete`, or remove delete_keys";
}

static void check_modes(struct compilation *c, const struct spec *spec)
{
    bool any_replaces = false;
    ks_each(route, &spec->route_list) {
        if (route->drop.value)
            continue;
        check_keys(c, spec, route);
        any_replaces |= replaces(route);
    }
    if (spec->sink.newer_by.value && !any_replaces)
        spec_refuse(c, spec, "sink.newer_by", DIAG_OPTION_CONFLICT,
                    "newer_by guards rows against being replaced, which this mode never does",
                    "set `mode: upsert` or `mode: update`, or remove newer_by");
    if (spec->sink.payload_namespaces.value && !spec->sink.payload.value)
        spec_refuse(c, spec, "sink.payload_namespaces", DIAG_OPTION_CONFLICT, "there is no payload",
                    "add `payload: true`, or remove payload_namespaces");
}

static const char *targets_taking(struct compilation *c, const struct option *option)
{
    struct ks_strings names = {0};
    for (const struct target *const *target = all_targets; *target; target++)
        if (option_is_for(option, (*target)->takes))
            ks_push(&c->arena, &names, (*target)->name);
    return ks_join(&c->arena, &names, " ");
}

static void check_dialect_options(struct compilation *c, const struct target *target,
                                  const struct option *table, const struct node *section)
{
    for (const struct option *option = table; option->name; option++) {
        if (!option->group)
            continue;
        const struct node *given = node_get(section, option->name);
        bool takes = option_is_for(option, target->takes);
        if (given && !takes)
            diag_help(c,
                      diag_error(c, node_label(given), DIAG_OPTION_CONFLICT,
                                 "the dialect %s takes no \"%s\"", target->name, option->name),
                      "remove it; it is for %s", targets_taking(c, option));
        else if (!given && takes && option->flags & OPTION_REQUIRED)
            diag_help(c,
                      diag_error(c, node_label(section), DIAG_MISSING_OPTION, "sink needs \"%s\"",
                                 option->name),
                      "add \"%s\": %s", option->name, option->help);
    }
}

static void check_dead_letter_table(struct compilation *c, struct text table, size_t longest)
{
    if (table.value && !ks_has_variables(table.value) && strlen(table.value) > longest)
        diag_help(c,
                  diag_error(c, table.node->span, DIAG_BAD_NAME,
                             "errors.table has a name of %zu bytes", strlen(table.value)),
                  "shorten it: the database keeps only %zu", longest);
}

void spec_check_sink(struct compilation *c, const struct spec *spec)
{
    struct text dialect = spec->sink.dialect;
    const struct target *target = spec->target;
    if (!target) {
        struct ks_strings names = target_names(c);
        struct diagnostic *d = diag_error(c, dialect.node->span, DIAG_OPTION_VALUE,
                                          "there is no dialect \"%s\"", dialect.value);
        diag_suggest(c, d, dialect.value, &names);
        return;
    }
    check_dialect_options(c, target, option_find(spec_options, "sink")->options,
                          node_get(spec->root, "sink"));
    ks_each(route, &spec->route_list)
        check_dialect_options(c, target, route_options, route->node);
    if (!target->has_tables && spec->errors.table.value)
        spec_refuse(
            c, spec, "errors.table", DIAG_OPTION_CONFLICT, "this sink has no tables",
            "send dead letters to a topic: `errors: {action: dead_letter, topic: rejected}`");
    if (target->check_options)
        target->check_options(c, spec);
    spec_check_writes(c, spec);
    if (!target->has_tables)
        return;

    if (spec->sink.url.value && strncmp(spec->sink.url.value, "jdbc:", strlen("jdbc:")) == 0)
        spec_refuse(c, spec, "sink.url", DIAG_OPTION_VALUE, "sink.url is a JDBC URL",
                    "remove \"jdbc:\", as in postgresql://host:5432/database");
    if (spec->sink.evolve.value == EVOLVE_WIDEN && !target->widen)
        spec_refuse(c, spec, "sink.evolve", DIAG_OPTION_CONFLICT,
                    "kspec widens no column in this database",
                    "set `evolve: true`, and alter a column when `check --target` warns of it");
    check_dead_letter_table(c, spec->errors.table, target->max_identifier);
    check_modes(c, spec);
}

static void check_dead_letter_topic(struct compilation *c, const struct spec *spec)
{
    spec_check_topic(c, spec->errors.topic);
    ks_each(topic, &spec->source.topics)
        if (strcmp(topic->value, spec->errors.topic.value) == 0)
            spec_refuse(c, spec, "errors.topic", DIAG_OPTION_CONFLICT,
                        "dead letters would go to a topic that this spec reads, again and again",
                        "give them a topic of their own");
}

void spec_check_runtime(struct compilation *c, const struct spec *spec)
{
    const char *metrics = spec->runtime.metrics.value;
    struct ks_address address;
    if (metrics && !ks_has_variables(metrics) && !ks_address_parse(metrics, &address))
        spec_refuse(c, spec, "runtime.metrics", DIAG_OPTION_VALUE,
                    "runtime.metrics is not an address", KS_ADDRESS_HELP);

    size_t memory = (size_t)spec->runtime.memory.value;
    const char *help = ks_budget_shortfall(&c->arena, memory, (int)spec->runtime.workers.value);
    if (memory && help)
        spec_refuse(c, spec, "runtime.memory", DIAG_OPTION_CONFLICT,
                    "runtime.memory is too small for so many workers", help);
}

void spec_check_errors(struct compilation *c, const struct spec *spec)
{
    const struct spec_errors *errors = &spec->errors;
    int places = (errors->table.value != NULL) + (errors->topic.value != NULL);
    if (errors->action.value != ACTION_DEAD_LETTER && places)
        spec_refuse(c, spec, errors->table.value ? "errors.table" : "errors.topic",
                    DIAG_OPTION_CONFLICT,
                    "nothing would be written here, because errors.action is not dead_letter",
                    "set `action: dead_letter`, or remove this");
    else if (errors->action.value == ACTION_DEAD_LETTER && !places)
        spec_refuse(
            c, spec, "errors.action", DIAG_MISSING_OPTION, "dead letters have nowhere to go",
            "add a table or a topic, as in `errors: {action: dead_letter, table: rejected}`");
    else if (places > 1)
        spec_refuse(c, spec, "errors.topic", DIAG_OPTION_CONFLICT,
                    "dead letters go to a table or to a topic, not to both", "keep one of the two");
    else if (errors->topic.value)
        check_dead_letter_topic(c, spec);
}
