#include "compiler/sample/message.h"

#include <string.h>

#include "compiler/formats/format.h"
#include "compiler/formats/sample.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"
#include "runtime/formats/window.h"

struct description {
    struct text topic, key_hex, value_hex, record;
    struct number partition, offset, version;
    const struct node *key, *value, *headers, *timestamp, *window_start, *window_end;
};

static const struct option description_options[] = {
    {OPTION(description, topic, TEXT, "Default: the spec's first.")},
    {OPTION(description, key, NODE, "Plain JSON.")},
    {OPTION(description, value, NODE, "Plain JSON; null is a tombstone.")},
    {OPTION(description, key_hex, TEXT, "Kafka's raw bytes, in place of `key`."),
     .flags = OPTION_EMPTY},
    {OPTION(description, value_hex, TEXT, "Kafka's raw bytes, in place of `value`."),
     .flags = OPTION_EMPTY},
    {OPTION(description, headers, NODE, "An object of strings.")},
    {OPTION(description, timestamp, NODE, "Milliseconds since 1970, or ISO 8601.")},
    {OPTION(description, window_start, NODE, "Of a windowed `key`; spelled as `timestamp` is.")},
    {OPTION(description, window_end, NODE, "Of a session.")},
    {OPTION(description, partition, NUMBER, "Default: 0."), .max = INT32_MAX},
    {OPTION(description, offset, NUMBER, "Default: the record's number."), .max = INT64_MAX},
    {OPTION(description, record, TEXT, "The value's record type.")},
    {OPTION(description, version, NUMBER, "The value's schema version."), .max = INT32_MAX},
    {0},
};

struct builder {
    struct compilation *c;
    const struct plan *plan;
    struct ks_arena *arena;
    struct ks_message *message;
    struct description given;
};

static void mistake(const struct builder *b, struct span span, const char *what, const char *help)
{
    diag_help(b->c, diag_error(b->c, span, DIAG_BAD_SAMPLE, "%s", what), "%s", help);
}

static bool is_given(const struct node *node)
{
    return node && node->kind != NODE_NULL;
}

static struct ks_value kept(const struct builder *b, const void *bytes, size_t size)
{
    return (struct ks_value){.p = ks_copy(b->arena, bytes, size), .size = size};
}

static struct ks_value finished(const struct builder *b, struct ks_buffer *bytes)
{
    struct ks_value value = kept(b, bytes->start, ks_buffer_size(bytes));
    ks_buffer_free(bytes);
    return value;
}

static const struct stream *stream_of(const struct builder *b)
{
    struct ks_strings names = {0};
    ks_each(stream, &b->plan->streams) {
        const char *name = (*stream)->name;
        if (!name || strcmp(name, b->message->topic) == 0)
            return *stream;
        ks_push(&b->c->arena, &names, name);
    }
    diag_suggest(b->c,
                 diag_error(b->c, b->given.topic.node->span, DIAG_BAD_SAMPLE,
                            "the spec does not read topic \"%s\"", b->message->topic),
                 b->message->topic, &names);
    return NULL;
}

/* The latest version that is what the description asks for. */
static const struct version *choose(const struct versions *versions, const char *record,
                                    int64_t number)
{
    const struct version *chosen = NULL;
    ks_each(version, versions)
        if ((!record || type_is_called(version->type->name, record)) &&
            (!number || version->schema->version == number))
            chosen = version;
    return chosen;
}

static bool may_quote(const struct plan *plan, const char *field)
{
    ks_each(quotable, &plan->quotable)
        if (strcmp(*quotable, field) == 0)
            return true;
    return !plan->discreet;
}

static struct ks_value encoded(const struct builder *b, const struct spec_part *part,
                               const struct version *version, const struct node *node,
                               const struct ks_schema **schema)
{
    const struct format *format = format_find(part->format.value);
    bool brings_schema = format->home == SCHEMA_EMBEDDED;
    if (!version && !brings_schema) {
        mistake(b, node->span, "no known schema is the one for this",
                "check `record` and `version`");
        return (struct ks_value){.null = KS_NULL};
    }

    struct ks_buffer bytes = {0};
    const char *field = NULL;
    const char *cause = format->encode(b->c, version ? version->type : NULL, node, &bytes, &field);
    if (cause && !b->message->bad_cause) {
        bool is_key = node == b->given.key;
        bool has_path = field && *field;
        b->message->bad_field = ks_format(b->arena, "%s%s%s",
                                          is_key     ? "$key"
                                          : has_path ? ""
                                                     : "$value",
                                          is_key && has_path ? "." : "", has_path ? field : "");
        if (!may_quote(b->plan, b->message->bad_field)) {
            b->c->discreet = true;
            cause = format->encode(b->c, version ? version->type : NULL, node, &bytes, &field);
            b->c->discreet = false;
        }
        b->message->bad_cause = ks_strdup(b->arena, cause);
    }
    *schema = brings_schema ? NULL : version->schema;
    return finished(b, &bytes);
}

static struct ks_value from_hex(const struct builder *b, const struct text *hex)
{
    struct ks_buffer bytes = {0};
    if (!ks_hex_decode(&bytes, hex->value, strlen(hex->value)))
        mistake(b, hex->node->span, "this is not hexadecimal", "write two digits for each byte");
    return finished(b, &bytes);
}

static struct ks_value millis_of(const struct builder *b, const struct node *node)
{
    struct ks_value millis = {0};
    if (sample_scalar(b->c, type_in_unit(b->c, TYPE_TIMESTAMP, KS_MILLIS), node, &millis))
        mistake(b, node->span, "this is not a timestamp",
                "write milliseconds since 1970, or \"2020-03-27T23:53:37.910Z\"");
    return millis;
}

static void add_window(const struct builder *b)
{
    static const char *const helps[] = {
        [KS_WINDOW_NONE] =
            "window_start and window_end go with `key`, where source.key has `window`",
        [KS_WINDOW_TIME] = "give it `window_start`, and no `window_end`",
        [KS_WINDOW_SESSION] = "give it `window_start` and `window_end`",
    };
    const struct node *start = b->given.window_start, *end = b->given.window_end;
    bool is_encoded = is_given(b->given.key) && !b->given.key_hex.value;
    enum ks_window_kind kind = is_encoded ? b->plan->spec->source.key.window.value : KS_WINDOW_NONE;
    if (is_given(start) != (kind != KS_WINDOW_NONE) ||
        is_given(end) != (kind == KS_WINDOW_SESSION)) {
        mistake(b,
                (is_given(end)     ? end
                 : is_given(start) ? start
                                   : b->given.key)
                    ->span,
                "the record's window is not the one that source.key has", helps[kind]);
    } else if (kind) {
        struct ks_buffer key = {0};
        ks_put(&key, b->message->key.p, b->message->key.size);
        ks_window_put(&key, kind, millis_of(b, start).i, is_given(end) ? millis_of(b, end).i : 0);
        b->message->key = finished(b, &key);
    }
}

static void read_parts(const struct builder *b, const struct stream *stream)
{
    const struct spec_source *source = &b->plan->spec->source;
    const struct description *given = &b->given;
    struct ks_message *message = b->message;
    if (given->key_hex.value)
        message->key = from_hex(b, &given->key_hex);
    else if (is_given(given->key))
        message->key = encoded(b, &source->key, choose(&stream->keys, NULL, 0), given->key,
                               &message->key_schema);
    add_window(b);

    const struct version *version =
        choose(&stream->values, given->record.value, given->version.value);
    if (given->value_hex.value)
        message->value = from_hex(b, &given->value_hex);
    else if (is_given(given->value))
        message->value = encoded(b, &source->value, version, given->value, &message->value_schema);
}

static void read_headers(const struct builder *b, const struct node *headers)
{
    static const char help[] = "write them as {\"name\": \"text\"}";
    if (headers->kind != NODE_MAP)
        mistake(b, headers->span, "the headers are not an object", help);
    ks_each(pair, &headers->pairs) {
        struct ks_header header = {ks_strdup(b->arena, pair->key->text), {.null = KS_NULL}};
        if (pair->value->kind == NODE_SCALAR)
            header.value = kept(b, pair->value->text, pair->value->size);
        else if (is_given(pair->value))
            mistake(b, pair->value->span, "a header's value is not text", help);
        ks_push(b->arena, &b->message->headers, header);
    }
}

struct ks_message message_blank(const struct plan *plan, int64_t offset)
{
    struct ks_message message = {.topic = plan->streams.items[0]->name, .offset = offset};
    message.key.null = message.value.null = message.timestamp.null = KS_NULL;
    return message;
}

void message_from_node(struct compilation *c, const struct plan *plan, const struct node *node,
                       struct ks_arena *arena, struct ks_message *message)
{
    struct builder b = {.c = c, .plan = plan, .arena = arena, .message = message};
    if (!options_read(c, description_options, node, "a record", &b.given))
        return;
    if (!node_get(node, "value") && !b.given.value_hex.value) {
        mistake(&b, node->span, "the record has no \"value\"", "a tombstone is \"value\": null");
        return;
    }
    if (b.given.topic.value)
        message->topic = ks_strdup(arena, b.given.topic.value);
    if (!message->topic) {
        mistake(&b, node->span, "the record has no \"topic\"", "name one that the spec reads");
        return;
    }

    message->partition = (int32_t)b.given.partition.value;
    if (b.given.offset.node)
        message->offset = b.given.offset.value;
    if (is_given(b.given.timestamp))
        message->timestamp = millis_of(&b, b.given.timestamp);
    if (is_given(b.given.headers))
        read_headers(&b, b.given.headers);
    const struct stream *stream = stream_of(&b);
    if (stream)
        read_parts(&b, stream);
}
