/* A handler's struct as JSON, for `--dry-run` and tests. */
#include "runtime/targets/handler/shape.h"

#include <stdint.h>
#include <string.h>

#include "runtime/abi/json_write.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/quote.h"

static struct ks_value value_at(const struct ks_shape *shape, const void *place)
{
    const struct ks_span *span = place;
    if (ks_shape_is_span(shape))
        return (struct ks_value){.p = span->data, .size = span->size};
    if (shape->kind == KS_SHAPE_FLOAT32)
        return (struct ks_value){.f = *(const float *)place};
    struct ks_value value = {0};
    if (shape->size == sizeof(int64_t))
        memcpy(&value.i, place, sizeof value.i);
    else
        value.i = shape->size == sizeof(int8_t)    ? *(const int8_t *)place
                  : shape->size == sizeof(int16_t) ? *(const int16_t *)place
                                                   : *(const int32_t *)place;
    return value;
}

static int print_scalar(struct ks_record *rec, enum ks_shape_kind kind,
                        const struct ks_value *value)
{
    switch (kind) {
    case KS_SHAPE_BOOLEAN:
        return ks_json_boolean(rec, value);
    case KS_SHAPE_FLOAT32:
        return ks_json_float32(rec, value);
    case KS_SHAPE_FLOAT64:
        return ks_json_float64(rec, value);
    case KS_SHAPE_DATE:
        return ks_json_date(rec, value);
    case KS_SHAPE_TIME:
    case KS_SHAPE_TIME_NANOS:
        return ks_json_time(rec, value, kind == KS_SHAPE_TIME ? KS_MICROS : KS_NANOS);
    case KS_SHAPE_TIMESTAMP:
    case KS_SHAPE_TIMESTAMP_NANOS:
        return ks_json_timestamp(rec, value, kind == KS_SHAPE_TIMESTAMP ? KS_MICROS : KS_NANOS);
    case KS_SHAPE_STRING:
    case KS_SHAPE_UUID:
        return ks_json_string(rec, value);
    case KS_SHAPE_BYTES:
        return ks_json_bytes(rec, value);
    case KS_SHAPE_DECIMAL:
    case KS_SHAPE_JSON:
        return ks_json_text(rec, value);
    default:
        return ks_json_integer(rec, value);
    }
}

static void print(struct ks_record *rec, const struct ks_shape *shape, const char *place)
{
    place = shape->optional ? *(const char *const *)place : place;
    if (!place) {
        ks_puts(&rec->text, "null");
    } else if (shape->kind == KS_SHAPE_STRUCT) {
        ks_putc(&rec->text, '{');
        ks_each(member, &shape->members) {
            ks_json_quote(&rec->text, member->name, strlen(member->name));
            ks_putc(&rec->text, ':');
            print(rec, member, place + member->offset);
            ks_putc(&rec->text, ',');
        }
        ks_json_close(rec, '}');
    } else if (shape->item) {
        const struct ks_span *items = (const struct ks_span *)place;
        size_t stride = shape->item->optional ? sizeof(void *) : shape->item->size;
        ks_putc(&rec->text, '[');
        for (size_t i = 0; i < items->size && !ks_buffer_is_overlong(&rec->text); i++) {
            print(rec, shape->item, (const char *)items->data + i * stride);
            ks_putc(&rec->text, ',');
        }
        ks_json_close(rec, ']');
    } else {
        struct ks_value value = value_at(shape, place);
        print_scalar(rec, shape->kind, &value);
    }
}

void ks_shape_print_row(const struct ks_write *write, const ks_u8 *bytes, size_t size,
                        struct ks_buffer *json)
{
    (void)size;
    struct ks_arena arena = {0};
    struct ks_record rec = {.text = *json, .scratch = &arena};
    const struct ks_shape *shape = ks_shape_parse(&arena, write->table->columns[0].type);
    print(&rec, shape, ks_shape_unpack(&arena, shape, bytes));
    *json = rec.text;
    ks_arena_free(&arena);
}
