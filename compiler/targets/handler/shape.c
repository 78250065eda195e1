/* From types to one shape, and from a value to a given shape. */
#include "compiler/targets/handler/handler.h"

#include <string.h>

#include "compiler/expr/cast.h"
#include "compiler/expr/zoning.h"
#include "runtime/base/buffer.h"

#define TEXT "struct kspec_text"

static const struct handler_scalar scalars[] = {
    {KS_SHAPE_BOOLEAN, TYPE_BOOLEAN, 0, "bool", NULL},
    {KS_SHAPE_INT8, TYPE_INT8, 0, "int8_t", NULL},
    {KS_SHAPE_INT16, TYPE_INT16, 0, "int16_t", NULL},
    {KS_SHAPE_INT32, TYPE_INT32, 0, "int32_t", NULL},
    {KS_SHAPE_INT64, TYPE_INT64, 0, "int64_t", NULL},
    {KS_SHAPE_FLOAT32, TYPE_FLOAT32, 0, "float", NULL},
    {KS_SHAPE_FLOAT64, TYPE_FLOAT64, 0, "double", NULL},
    {KS_SHAPE_DATE, TYPE_DATE, 0, "int64_t", "days since 1970"},
    {KS_SHAPE_TIME, TYPE_TIME, KS_MICROS, "int64_t", "microseconds since midnight"},
    {KS_SHAPE_TIME_NANOS, TYPE_TIME, KS_NANOS, "int64_t", "nanoseconds since midnight"},
    {KS_SHAPE_TIMESTAMP, TYPE_TIMESTAMP, KS_MICROS, "int64_t", "microseconds since 1970"},
    {KS_SHAPE_TIMESTAMP_NANOS, TYPE_TIMESTAMP, KS_NANOS, "int64_t", "nanoseconds since 1970"},
    {KS_SHAPE_STRING, TYPE_STRING, 0, TEXT, NULL},
    {KS_SHAPE_BYTES, TYPE_BYTES, 0, "struct kspec_bytes", NULL},
    {KS_SHAPE_DECIMAL, TYPE_DECIMAL, 0, TEXT, "a decimal, with every digit"},
    {KS_SHAPE_UUID, TYPE_UUID, 0, TEXT, "a uuid"},
    {KS_SHAPE_JSON, TYPE_JSON, 0, TEXT, "JSON"},
};

const struct handler_scalar *handler_scalar_of(const struct ks_shape *shape)
{
    for (size_t i = 0; i < KS_COUNT(scalars); i++)
        if (scalars[i].shape == shape->kind)
            return &scalars[i];
    return NULL;
}

static enum ks_shape_kind letter_of(const struct type *type)
{
    for (size_t i = 0; i < KS_COUNT(scalars); i++)
        if (scalars[i].kind == type->kind && scalars[i].unit >= type->unit)
            return scalars[i].shape;
    return KS_SHAPE_JSON;
}

/* The types that one place has in different records; NULL where a record lacks it. */
struct types {
    const struct type **items;
    size_t count, capacity;
};

struct merger {
    struct compilation *c;
    struct span span;
    struct ks_buffer text;
};

static void merge(struct merger *m, const struct types *types, const char *path);

static bool is_missing(const struct type *type)
{
    return !type || type->kind == TYPE_NULL;
}

/* Versions mostly have a member at the same position. */
static int index_of(const struct type *type, const char *name, size_t likely)
{
    const struct members *members = type->members;
    return likely < members->count && strcmp(members->items[likely].name, name) == 0
               ? (int)likely
               : type_member_index(type, name);
}

static void merge_member(struct merger *m, const struct types *structs, const char *name,
                         size_t position, const char *path)
{
    struct types types = {0};
    ks_each(type, structs) {
        int index = is_missing(*type) ? -1 : index_of(*type, name, position);
        if (!is_missing(*type))
            ks_push(&m->c->arena, &types, index < 0 ? NULL : (*type)->members->items[index].type);
    }
    ks_printf(&m->text, "%zu:%s", strlen(name), name);
    merge(m, &types, ks_format(&m->c->arena, "%s%s%s", path, *path ? "." : "", name));
}

/* In the order of first sight, so that a new version only adds to the end. */
static void merge_structs(struct merger *m, const struct types *types, const char *path)
{
    struct ks_map seen = {0};
    ks_putc(&m->text, '{');
    ks_each(type, types) {
        for (size_t i = 0; !is_missing(*type) && i < (*type)->members->count; i++) {
            const char *name = (*type)->members->items[i].name;
            if (!ks_map_find(&seen, name))
                merge_member(m, types, name, i, path);
            ks_map_set(&seen, &m->c->arena, name, name);
        }
    }
    ks_putc(&m->text, '}');
}

static void merge_collections(struct merger *m, const struct types *types, bool is_map,
                              const char *path)
{
    struct types keys = {0}, items = {0};
    ks_each(type, types) {
        if (is_missing(*type))
            continue;
        ks_push(&m->c->arena, &keys, (*type)->key);
        ks_push(&m->c->arena, &items, (*type)->item);
    }
    ks_puts(&m->text, is_map ? "<{3:key" : "[");
    if (is_map) {
        merge(m, &keys, path);
        ks_puts(&m->text, "5:value");
    }
    merge(m, &items, ks_format(&m->c->arena, "%s[]", path));
    ks_puts(&m->text, is_map ? "}>" : "]");
}

/* A union, and a struct that holds itself, have no fixed layout; they are given as JSON. */
static enum type_kind kind_in_c(struct compilation *c, const struct type *type)
{
    bool is_json = type->kind == TYPE_UNION || type_is_recursive(c, type);
    return is_json ? TYPE_JSON : type->kind;
}

static void merge_scalars(struct merger *m, const struct types *types, const char *path)
{
    const struct type *joined = type_of(TYPE_NULL);
    ks_each(type, types) {
        const struct type *wider = *type ? type_join(m->c, joined, *type) : joined;
        if (!wider)
            diag_help(m->c,
                      diag_error(m->c, m->span, DIAG_VERSIONS_DISAGREE,
                                 "the handler's %s would have to hold both %s and %s", path,
                                 type_print(m->c, joined), type_print(m->c, *type)),
                      "`cast` or rename the field; if the older versions are gone from the topic, "
                      "set `min_version`");
        joined = wider ? wider : joined;
    }
    ks_putc(&m->text, (int)letter_of(joined));
}

static void merge(struct merger *m, const struct types *types, const char *path)
{
    enum type_kind common = TYPE_NULL;
    bool optional = false;
    ks_each(type, types) {
        optional |= !*type || (*type)->nullable;
        enum type_kind kind = is_missing(*type) ? common : kind_in_c(m->c, *type);
        common = common == TYPE_NULL || common == kind ? kind : TYPE_JSON;
    }
    ks_puts(&m->text, optional ? "?" : "");
    if (common == TYPE_STRUCT)
        merge_structs(m, types, path);
    else if (common == TYPE_ARRAY || common == TYPE_MAP)
        merge_collections(m, types, common == TYPE_MAP, path);
    else
        merge_scalars(m, types, path);
}

const char *handler_shape_for(struct compilation *c, const struct exprs *records, struct span span)
{
    struct merger m = {.c = c, .span = span};
    struct types types = {0};
    ks_each(record, records)
        ks_push(&c->arena, &types, (*record)->type);
    merge_structs(&m, &types, "");
    const char *text = ks_buffer_finish(&m.text, &c->arena);
    return diag_error_count(c) ? NULL : text;
}

static const struct expr *misfit(struct compilation *c, struct span span, const char *path,
                                 const char *why)
{
    diag_help(
        c,
        diag_error(c, span, DIAG_COLUMN_TYPE, "the handler's %s cannot take this: %s", path, why),
        "build again with the new schema, and mend the handler to suit its struct");
    return expr_error(c);
}

static const struct expr *fit_scalar(struct compilation *c, const struct expr *value,
                                     const struct handler_scalar *scalar, struct span span)
{
    if (scalar->kind == TYPE_JSON)
        return expr_json(c, value);
    const struct type *type =
        scalar->unit ? type_in_unit(c, scalar->kind, scalar->unit) : type_of(scalar->kind);
    if (!type_join(c, value->type, type))
        return NULL;
    value = cast_try(c, zoning_for_epoch(c, value, span), type, span);
    bool as_text = value && (scalar->kind == TYPE_DECIMAL || scalar->kind == TYPE_UUID);
    return as_text ? cast_try(c, value, type_of(TYPE_STRING), span) : value;
}

static const struct expr *fit_struct(struct compilation *c, const struct expr *value,
                                     const struct ks_shape *shape, const char *path,
                                     struct span span)
{
    struct fields given = expr_members(c, value), fields = {0};
    ks_each(member, &shape->members) {
        int index = type_member_index(value->type, member->name);
        const struct expr *field =
            index < 0 ? expr_null(c, type_of(TYPE_NULL)) : given.items[index].value;
        const char *within = ks_format(&c->arena, "%s%s%s", path, *path ? "." : "", member->name);
        ks_push(&c->arena, &fields, {member->name, handler_fit(c, field, member, within, span)});
    }
    return expr_struct(c, value, &fields);
}

const struct expr *handler_fit(struct compilation *c, const struct expr *value,
                               const struct ks_shape *shape, const char *path, struct span span)
{
    const struct handler_scalar *scalar = handler_scalar_of(shape);
    enum type_kind kind = value->type->kind;
    if (value->type->nullable && !shape->optional)
        return misfit(c, span, path, "it may be missing");
    if (value->kind == EXPR_NULL)
        return value;

    const struct expr *fitted = scalar ? fit_scalar(c, value, scalar, span) : NULL;
    if (shape->kind == KS_SHAPE_STRUCT && kind == TYPE_STRUCT)
        fitted = fit_struct(c, value, shape, path, span);
    if (shape->kind == KS_SHAPE_ARRAY && kind == TYPE_ARRAY)
        fitted = expr_each(c, value, handler_fit(c, expr_item(c, value), shape->item, path, span));
    if (shape->kind == KS_SHAPE_MAP && kind == TYPE_MAP) {
        struct fields entry = {0};
        ks_push(&c->arena, &entry, {"key", expr_item_key(c, value)});
        ks_push(&c->arena, &entry, {"value", expr_item(c, value)});
        fitted = expr_each(c, value,
                           fit_struct(c, expr_struct(c, NULL, &entry), shape->item, path, span));
    }
    return fitted ? fitted
                  : misfit(c, span, path,
                           ks_format(&c->arena, "it is %s", type_print(c, value->type)));
}
