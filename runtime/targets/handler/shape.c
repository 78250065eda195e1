/* Reads a shape's text, and lays it out as C does. */
#include "runtime/targets/handler/shape.h"

#include <stdlib.h>
#include <string.h>

bool ks_shape_is_span(const struct ks_shape *shape)
{
    return strchr("syngj[<", (int)shape->kind);
}

static size_t scalar_size(enum ks_shape_kind kind)
{
    switch (kind) {
    case KS_SHAPE_BOOLEAN:
    case KS_SHAPE_INT8:
        return 1;
    case KS_SHAPE_INT16:
        return 2;
    case KS_SHAPE_INT32:
    case KS_SHAPE_FLOAT32:
        return 4;
    default:
        return 8;
    }
}

static size_t round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static struct ks_shape parse(struct ks_arena *arena, const char **at);

static void parse_members(struct ks_arena *arena, const char **at, struct ks_shape *shape)
{
    shape->alignment = 1;
    while (**at != '}') {
        char *colon;
        size_t length = strtoul(*at, &colon, 10);
        *at = colon + 1 + length;
        struct ks_shape member = parse(arena, at);
        size_t alignment = member.optional ? sizeof(void *) : member.alignment;
        member.name = ks_strndup(arena, colon + 1, length);
        member.offset = round_up(shape->size, alignment);
        shape->size = member.offset + (member.optional ? sizeof(void *) : member.size);
        shape->alignment = alignment > shape->alignment ? alignment : shape->alignment;
        ks_push(arena, &shape->members, member);
    }
    /* C has no empty struct, so the header gives one a byte. */
    shape->size = round_up(shape->size ? shape->size : 1, shape->alignment);
}

static struct ks_shape parse(struct ks_arena *arena, const char **at)
{
    struct ks_shape shape = {.optional = **at == '?'};
    *at += shape.optional;
    char letter = *(*at)++;
    shape.kind = (enum ks_shape_kind)letter;
    if (shape.kind == KS_SHAPE_STRUCT) {
        parse_members(arena, at, &shape);
    } else {
        shape.alignment = scalar_size(shape.kind);
        shape.size = ks_shape_is_span(&shape) ? sizeof(struct ks_span) : shape.alignment;
    }
    if (shape.kind == KS_SHAPE_ARRAY || shape.kind == KS_SHAPE_MAP) {
        struct ks_shape item = parse(arena, at);
        shape.item = ks_copy(arena, &item, sizeof item);
    }
    *at += shape.item || shape.kind == KS_SHAPE_STRUCT; /* the closing bracket */
    return shape;
}

const struct ks_shape *ks_shape_parse(struct ks_arena *arena, const char *text)
{
    struct ks_shape shape = parse(arena, &text);
    return ks_copy(arena, &shape, sizeof shape);
}
