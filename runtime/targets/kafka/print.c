/* Avro is read back by its schema, so what is printed is what a consumer would find. Both come from
 * kspec itself, so neither is checked. */
#include "runtime/targets/kafka/print.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#include "runtime/abi/json_write.h"
#include "runtime/base/buffer.h"
#include "runtime/base/map.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/quote.h"
#include "runtime/codecs/utf8.h"
#include "runtime/targets/kafka/row.h"

struct printer {
    struct ks_record rec;
    struct ks_avro in;
    struct ks_map named; /* schemas, by their full names */
};

static const struct {
    const char *type;
    int (*read)(KS_AVRO_VALUE);
    int (*print)(struct ks_record *rec, const struct ks_value *value);
} primitives[] = {
    {"boolean", ks_avro_boolean, ks_json_boolean}, {"int", ks_avro_int, ks_json_integer},
    {"long", ks_avro_long, ks_json_integer},       {"float", ks_avro_float, ks_json_float32},
    {"double", ks_avro_double, ks_json_float64},   {"bytes", ks_avro_bytes, ks_json_bytes},
    {"string", ks_avro_bytes, ks_json_string},
};

static void print_avro(struct printer *p, const json_t *schema);

static const char *attribute(const json_t *schema, const char *name)
{
    const char *text = json_string_value(json_object_get(schema, name));
    return text ? text : "";
}

static size_t number(const json_t *schema, const char *name)
{
    return (size_t)json_integer_value(json_object_get(schema, name));
}

/* A name may be defined in a branch that this record does not take. */
static void collect_names(struct printer *p, const json_t *schema)
{
    static const char *const holders[] = {"type", "fields", "items", "values"};
    for (size_t i = 0; i < json_array_size(schema); i++)
        collect_names(p, json_array_get(schema, i));
    for (size_t i = 0; i < KS_COUNT(holders) && json_is_object(schema); i++)
        collect_names(p, json_object_get(schema, holders[i]));
    if (json_object_get(schema, "fields") || json_object_get(schema, "symbols") ||
        json_object_get(schema, "size"))
        ks_map_set(&p->named, p->rec.scratch, attribute(schema, "name"), schema);
}

static const json_t *chosen(struct printer *p, const json_t *list)
{
    struct ks_value index;
    ks_avro_long(&p->in, &index, KS_NOT_NULL);
    return json_array_get(list, (size_t)index.i);
}

static void print_string(struct ks_buffer *json, const char *text)
{
    ks_json_quote(json, text, strlen(text));
}

static void print_name(struct ks_buffer *json, const char *name)
{
    print_string(json, name);
    ks_putc(json, ':');
}

static bool has_room(const struct printer *p)
{
    return !ks_buffer_is_overlong(&p->rec.text);
}

static void print_record(struct printer *p, const json_t *fields)
{
    ks_putc(&p->rec.text, '{');
    for (size_t i = 0; i < json_array_size(fields) && has_room(p); i++) {
        print_name(&p->rec.text, attribute(json_array_get(fields, i), "name"));
        print_avro(p, json_object_get(json_array_get(fields, i), "type"));
        ks_putc(&p->rec.text, ',');
    }
    ks_json_close(&p->rec, '}');
}

static void print_items(struct printer *p, const json_t *item, bool is_map)
{
    struct ks_value count, key;
    ks_putc(&p->rec.text, is_map ? '{' : '[');
    while (has_room(p) && ks_avro_long(&p->in, &count, KS_NOT_NULL) && count.i) {
        while (has_room(p) && count.i--) {
            if (is_map && ks_avro_bytes(&p->in, &key, KS_NOT_NULL) && ks_json_string(&p->rec, &key))
                ks_putc(&p->rec.text, ':');
            print_avro(p, item);
            ks_putc(&p->rec.text, ',');
        }
    }
    ks_json_close(&p->rec, is_map ? '}' : ']');
}

static bool print_logical(struct ks_record *rec, const json_t *schema, struct ks_value value)
{
    const char *logical = attribute(schema, "logicalType");
    enum ks_unit unit = strstr(logical, "millis")   ? KS_MILLIS
                        : strstr(logical, "micros") ? KS_MICROS
                                                    : KS_NANOS;
    struct ks_value decimal = value;
    decimal.scale = (int)number(schema, "scale");
    if (strstr(logical, "decimal"))
        return (strcmp(logical, "decimal") == 0 || ks_avro_big_decimal(rec, &decimal, &value)) &&
               ks_json_decimal(rec, &decimal);
    if (strstr(logical, "timestamp"))
        return ks_json_timestamp(rec, &value, unit);
    if (strstr(logical, "time"))
        return ks_json_time(rec, &value, unit);
    return strcmp(logical, "date") == 0 && ks_json_date(rec, &value);
}

static void print_primitive(struct printer *p, const json_t *schema, const char *type)
{
    struct ks_value value = {0};
    for (size_t i = 0; i < KS_COUNT(primitives); i++)
        if (strcmp(type, primitives[i].type) == 0 &&
            primitives[i].read(&p->in, &value, KS_NOT_NULL) &&
            !print_logical(&p->rec, schema, value))
            primitives[i].print(&p->rec, &value);
}

static void print_avro(struct printer *p, const json_t *schema)
{
    const char *type =
        json_is_string(schema) ? json_string_value(schema) : attribute(schema, "type");
    struct ks_value fixed;
    if (json_is_array(schema))
        print_avro(p, chosen(p, schema));
    else if (json_is_string(schema) && ks_map_find(&p->named, type))
        print_avro(p, ks_map_find(&p->named, type));
    else if (strcmp(type, "null") == 0)
        ks_puts(&p->rec.text, "null");
    else if (strcmp(type, "record") == 0)
        print_record(p, json_object_get(schema, "fields"));
    else if (strcmp(type, "array") == 0)
        print_items(p, json_object_get(schema, "items"), false);
    else if (strcmp(type, "map") == 0)
        print_items(p, json_object_get(schema, "values"), true);
    else if (strcmp(type, "enum") == 0)
        print_string(&p->rec.text,
                     json_string_value(chosen(p, json_object_get(schema, "symbols"))));
    else if (strcmp(type, "fixed") != 0)
        print_primitive(p, schema, type);
    else if (ks_avro_fixed(&p->in, &fixed, KS_NOT_NULL, number(schema, "size")))
        ks_json_bytes(&p->rec, &fixed);
}

static void print_body(const char *text, const struct ks_value *framed, struct ks_buffer *json)
{
    struct ks_arena arena = {0};
    struct printer p = {.rec = {.text = *json, .scratch = &arena}};
    struct ks_value body = {.p = framed->p + KS_KAFKA_PREFIX,
                            .size = framed->size - KS_KAFKA_PREFIX};
    json_t *schema = json_loads(text, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    ks_avro_open(p.in, &p.rec, body);
    collect_names(&p, schema);
    if (strcmp(text, "\"bytes\"") == 0)
        ks_json_bytes(&p.rec, &body);
    else
        print_avro(&p, schema);
    *json = p.rec.text;
    json_decref(schema);
    ks_arena_free(&arena);
}

static void print_text(const struct ks_value *text, struct ks_buffer *json)
{
    if (text->null)
        ks_puts(json, "null");
    else
        ks_json_quote(json, text->p, text->size);
}

static void print_part(const struct ks_column *column, const struct ks_value *part,
                       struct ks_buffer *json)
{
    if (!part->null && column->wire >= KS_KAFKA_BYTES &&
        (!ks_utf8_valid(part->p, part->size) || memchr(part->p, '\0', part->size))) {
        ks_printf(json, "\"%s_hex\":\"", column->name);
        ks_hex_encode(json, part->p, part->size);
        ks_putc(json, '"');
        return;
    }
    print_name(json, column->name);
    if (!part->null && column->wire == KS_KAFKA_AVRO)
        print_body(column->type, part, json);
    else if (!part->null && column->wire == KS_KAFKA_JSON)
        ks_json_put_line(json, part->p, part->size);
    else
        print_text(part, json);
}

void ks_kafka_print_row(const struct ks_write *write, const ks_u8 *bytes, size_t size,
                        struct ks_buffer *json)
{
    struct ks_kafka_row row = ks_kafka_row(bytes, size);
    ks_putc(json, '{');
    print_part(ks_kafka_column(write, KS_KAFKA_KEY), &row.key, json);
    ks_putc(json, ',');
    print_part(ks_kafka_column(write, KS_KAFKA_VALUE), &row.value, json);

    struct ks_header header;
    size_t count = 0;
    while (ks_kafka_next_header(&row, &header)) {
        ks_puts(json, count++ ? "," : ",\"headers\":{");
        print_name(json, header.name);
        print_text(&header.value, json);
    }
    ks_puts(json, count ? "}" : "");
    if (row.timestamp >= 0)
        ks_printf(json, ",\"timestamp\":%" PRId64, row.timestamp);
    ks_putc(json, '}');
}
