/* Packs values into a row, and unpacks a row into structs. */
#include "runtime/targets/handler/abi.h"

#include <stdint.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/utf8.h"
#include "runtime/targets/handler/shape.h"

int ks_pack_presence(struct ks_record *rec, const struct ks_value *value)
{
    ks_putc(&rec->out, !value->null);
    return !value->null;
}

void ks_pack_number(struct ks_record *rec, const struct ks_value *value)
{
    ks_put(&rec->out, &value->i, sizeof value->i);
}

void ks_pack_bytes(struct ks_record *rec, const struct ks_value *value)
{
    ks_put(&rec->out, &(uint32_t){(uint32_t)value->size}, sizeof(uint32_t));
    ks_put(&rec->out, value->p, value->size);
    ks_putc(&rec->out, '\0');
}

int ks_pack_text(struct ks_record *rec, const struct ks_value *value)
{
    ks_pack_bytes(rec, value);
    return ks_utf8_check(rec, value);
}

ks_size ks_pack_items(struct ks_record *rec)
{
    ks_put(&rec->out, &(uint32_t){0}, sizeof(uint32_t));
    return ks_buffer_size(&rec->out) - sizeof(uint32_t);
}

void ks_pack_item(struct ks_record *rec, ks_size count_at)
{
    uint32_t count;
    memcpy(&count, rec->out.start + count_at, sizeof count);
    count++;
    memcpy(rec->out.start + count_at, &count, sizeof count);
}

struct unpacker {
    struct ks_arena *arena;
    const ks_u8 *at;
};

static void take(struct unpacker *u, void *out, size_t size)
{
    memcpy(out, u->at, size);
    u->at += size;
}

static void unpack(struct unpacker *u, const struct ks_shape *shape, char *place);

static void unpack_number(struct unpacker *u, const struct ks_shape *shape, void *place)
{
    struct ks_value value = {0};
    take(u, &value.i, sizeof value.i);
    if (shape->kind == KS_SHAPE_FLOAT32)
        *(float *)place = (float)value.f;
    else if (shape->size == sizeof(int8_t))
        *(int8_t *)place = (int8_t)value.i;
    else if (shape->size == sizeof(int16_t))
        *(int16_t *)place = (int16_t)value.i;
    else if (shape->size == sizeof(int32_t))
        *(int32_t *)place = (int32_t)value.i;
    else
        memcpy(place, &value.i, sizeof value.i);
}

static struct ks_span unpack_span(struct unpacker *u, const struct ks_shape *shape)
{
    uint32_t count;
    take(u, &count, sizeof count);
    if (!shape->item) {
        u->at += count + 1;
        return (struct ks_span){u->at - count - 1, count};
    }
    size_t stride = shape->item->optional ? sizeof(void *) : shape->item->size;
    char *items = ks_alloc(u->arena, count * stride);
    for (size_t i = 0; i < count; i++)
        unpack(u, shape->item, items + i * stride);
    return (struct ks_span){items, count};
}

static void unpack(struct unpacker *u, const struct ks_shape *shape, char *place)
{
    if (shape->optional) {
        if (!*u->at++)
            return;
        place = *(char **)place = ks_alloc(u->arena, shape->size);
    }
    if (shape->kind == KS_SHAPE_STRUCT)
        ks_each(member, &shape->members)
            unpack(u, member, place + member->offset);
    else if (ks_shape_is_span(shape))
        *(struct ks_span *)place = unpack_span(u, shape);
    else
        unpack_number(u, shape, place);
}

const void *ks_shape_unpack(struct ks_arena *arena, const struct ks_shape *shape, const ks_u8 *row)
{
    char *record = ks_alloc(arena, shape->size);
    unpack(&(struct unpacker){arena, row}, shape, record);
    return record;
}
