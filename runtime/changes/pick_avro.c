/* Avro names no field in its values, so the schema becomes a tree of just enough to pass over each:
 * its layout. Types that hold a pick get a copy of their own, which says where that goes. */
#include <jansson.h>
#include <string.h>

#include "runtime/base/map.h"
#include "runtime/changes/pick.h"
#include "runtime/formats/varint.h"

enum encoding {
    FIXED, /* null, boolean, float and double too */
    VARINT,
    BYTES,
    RECORD,
    UNION,
    ARRAY,
    MAP,
};

struct part {
    const char *name; /* of a record's field */
    const struct ks_avro_layout *layout;
};

struct ks_avro_layout {
    enum encoding encoding;
    size_t size;                /* of FIXED */
    KS_LIST(struct part) parts; /* fields, branches, or the one item */
    const struct ks_pick *pick;
};

struct parser {
    struct ks_arena *arena;
    struct ks_map named; /* by full name */
    bool failed;
};

static const char *text_of(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static const struct ks_avro_layout *by_name(struct parser *p, const char *name, const char *space)
{
    static const struct {
        const char *name;
        struct ks_avro_layout layout;
    } primitives[] = {
        {"null", {FIXED, .size = 0}},    {"boolean", {FIXED, .size = 1}},
        {"float", {FIXED, .size = 4}},   {"double", {FIXED, .size = 8}},
        {"int", {.encoding = VARINT}},   {"long", {.encoding = VARINT}},
        {"string", {.encoding = BYTES}}, {"bytes", {.encoding = BYTES}},
    };
    for (size_t i = 0; i < KS_COUNT(primitives); i++)
        if (strcmp(primitives[i].name, name) == 0)
            return &primitives[i].layout;
    const struct ks_avro_layout *found =
        ks_map_find(&p->named, ks_format(p->arena, "%s.%s", space, name));
    found = found ? found : ks_map_find(&p->named, name);
    p->failed |= !found;
    return found;
}

/* Returns the namespace of what the type holds. */
static const char *declare(struct parser *p, const json_t *type, const char *space,
                           const struct ks_avro_layout *layout)
{
    const char *name = text_of(type, "name"), *own = text_of(type, "namespace");
    if (!name)
        return space;
    const char *dot = strrchr(name, '.');
    space = dot ? ks_strndup(p->arena, name, (size_t)(dot - name)) : own ? own : space;
    ks_map_set(&p->named, p->arena,
               dot || !*space ? name : ks_format(p->arena, "%s.%s", space, name), layout);
    return space;
}

static const struct ks_avro_layout *parse(struct parser *p, const json_t *type, const char *space)
{
    if (json_is_string(type))
        return by_name(p, json_string_value(type), space);
    struct ks_avro_layout *layout = ks_new(p->arena, struct ks_avro_layout);
    size_t i;
    const json_t *part;
    if (json_is_array(type)) {
        layout->encoding = UNION;
        json_array_foreach(type, i, part)
            ks_push(p->arena, &layout->parts, {NULL, parse(p, part, space)});
        return layout;
    }

    const char *kind = text_of(type, "type");
    if (!kind) {
        p->failed |= !json_object_get(type, "type");
        return p->failed ? NULL : parse(p, json_object_get(type, "type"), space);
    }
    if (strcmp(kind, "array") == 0 || strcmp(kind, "map") == 0) {
        layout->encoding = *kind == 'a' ? ARRAY : MAP;
        part = json_object_get(type, *kind == 'a' ? "items" : "values");
        ks_push(p->arena, &layout->parts, {NULL, parse(p, part, space)});
    } else if (strcmp(kind, "enum") == 0 || strcmp(kind, "fixed") == 0) {
        layout->encoding = *kind == 'e' ? VARINT : FIXED;
        layout->size = (size_t)json_integer_value(json_object_get(type, "size"));
        declare(p, type, space, layout);
    } else if (strcmp(kind, "record") == 0 || strcmp(kind, "error") == 0) {
        layout->encoding = RECORD;
        space = declare(p, type, space, layout);
        json_array_foreach(json_object_get(type, "fields"), i, part)
        {
            const char *name = text_of(part, "name");
            ks_push(p->arena, &layout->parts,
                    {ks_strdup(p->arena, name ? name : ""),
                     parse(p, json_object_get(part, "type"), space)});
        }
    } else {
        return by_name(p, kind, space);
    }
    return layout;
}

static const struct ks_avro_layout *parse_schema(struct parser *p, const struct ks_schema *schema)
{
    for (const struct ks_schema *const *at = schema->references; at && *at; at++)
        parse_schema(p, *at);
    json_t *document = json_loads(schema->text, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    const struct ks_avro_layout *layout = parse(p, document, "");
    json_decref(document);
    return layout;
}

static const struct ks_avro_layout *
with_pick(struct ks_arena *arena, const struct ks_avro_layout *layout, const struct ks_pick *pick)
{
    if (!pick)
        return layout;
    struct ks_avro_layout *copy = ks_new(arena, struct ks_avro_layout);
    *copy = (struct ks_avro_layout){layout->encoding, layout->size, .pick = pick};
    ks_each(part, &layout->parts) {
        const struct ks_pick *inner =
            part->name ? ks_pick_named(pick->members, part->name, strlen(part->name)) : pick;
        ks_push(arena, &copy->parts, {part->name, with_pick(arena, part->layout, inner)});
    }
    return copy;
}

const struct ks_avro_layout *ks_avro_layout(struct ks_arena *arena, const struct ks_schema *schema,
                                            const struct ks_pick *picks)
{
    struct parser p = {.arena = arena};
    const struct ks_avro_layout *layout = parse_schema(&p, schema);
    struct ks_pick *whole = ks_new(arena, struct ks_pick);
    *whole = (struct ks_pick){.as = KS_PICK_STRUCT, .members = picks};
    return p.failed ? NULL : with_pick(arena, layout, whole);
}

struct reader {
    const ks_u8 *at, *end;
    struct ks_picked *out;
    int depth;
};

static inline bool read_long(struct reader *in, int64_t *number)
{
    uint64_t bits;
    const ks_u8 *after = ks_varint(in->at, in->end, &bits);
    if (!after)
        return false;
    in->at = after;
    *number = ks_unzigzag(bits);
    return true;
}

static inline bool pass(struct reader *in, uint64_t size)
{
    if (size > (uint64_t)(in->end - in->at))
        return false;
    in->at += size;
    return true;
}

static bool read_value(struct reader *in, const struct ks_avro_layout *layout);

static bool read_blocks(struct reader *in, const struct ks_avro_layout *layout)
{
    for (int64_t count, size; read_long(in, &count);) {
        if (!count)
            return true;
        if (count < 0 && !read_long(in, &size))
            return false;
        for (; count; count += count < 0 ? 1 : -1) {
            const ks_u8 *start = in->at;
            if (layout->encoding == MAP && !(read_long(in, &size) && pass(in, (uint64_t)size)))
                return false;
            if (!read_value(in, layout->parts.items->layout))
                return false;
            if (in->at == start) /* so the others take no bytes either */
                break;
            if (layout->pick && layout->pick->as == KS_PICK_LIST)
                in->out->item(in->out);
        }
    }
    return false;
}

static bool read_parts(struct reader *in, const struct ks_avro_layout *layout)
{
    if (layout->encoding != RECORD)
        return read_blocks(in, layout);
    ks_each(field, &layout->parts)
        if (!read_value(in, field->layout))
            return false;
    return true;
}

static bool read_value(struct reader *in, const struct ks_avro_layout *layout)
{
    int64_t number;
    while (layout->encoding == UNION) {
        if (!read_long(in, &number) || (uint64_t)number >= layout->parts.count)
            return false;
        layout = layout->parts.items[number].layout;
    }
    const struct ks_pick *pick = layout->pick;
    switch (layout->encoding) {
    case FIXED:
        return pass(in, layout->size);
    case VARINT:
        if (!read_long(in, &number))
            return false;
        if (pick && pick->as == KS_PICK_INTEGER)
            in->out->slots[pick->slot] = (struct ks_value){.i = number};
        return true;
    case BYTES:
        if (!read_long(in, &number) || !pass(in, (uint64_t)number))
            return false;
        if (pick && pick->as == KS_PICK_TEXT)
            in->out->slots[pick->slot] =
                (struct ks_value){.p = in->at - number, .size = (ks_size)number};
        return true;
    default:
        break;
    }
    bool is_whole = ++in->depth <= KS_MAX_DEPTH && read_parts(in, layout);
    in->depth--;
    return is_whole;
}

bool ks_pick_avro(const struct ks_avro_layout *layout, const struct ks_value *body,
                  struct ks_picked *out)
{
    return read_value(&(struct reader){body->p, body->p + body->size, out, 0}, layout);
}
