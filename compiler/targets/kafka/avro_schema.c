/* Derives an Avro schema. Every name in it is a full name, and null is a union's first branch. */
#include "compiler/targets/kafka/avro.h"

#include <ctype.h>
#include <string.h>

#include "runtime/base/buffer.h"

struct deriver {
    struct compilation *c;
    struct span span;
    struct ks_buffer out;
    struct ks_map names;   /* those that are taken */
    struct ks_map defined; /* the name of each type so far, by the address that identifies it */
};

/* `name` is for a type that has none of its own. */
static void put_type(struct deriver *d, const struct expr *value, const char *name);
static const char *put_present(struct deriver *d, const struct expr *value, const char *name);

static bool suits_name(const char *name, const char *at, bool with_dots)
{
    bool is_first = at == name || at[-1] == '.';
    return isalpha((unsigned char)*at) || *at == '_' ||
           (!is_first && (isdigit((unsigned char)*at) || (with_dots && *at == '.' && at[1])));
}

bool avro_is_name(const char *name, bool with_dots)
{
    for (const char *at = name; *at; at++)
        if (!suits_name(name, at, with_dots))
            return false;
    return *name;
}

/* A name without a namespace takes that of what holds it, as it would for any reader. */
static const char *full_name(struct deriver *d, const char *own, const char *place)
{
    const char *dot = strrchr(place, '.');
    int prefix = own && *own && dot && !strchr(own, '.') ? (int)(dot + 1 - place) : 0;
    char *name = ks_format(&d->c->arena, "%.*s%s", prefix, place, own && *own ? own : place);
    for (char *at = name; *at; at++)
        if (!suits_name(name, at, true))
            *at = '_';
    return name;
}

/* Starts a definition, and sets *name. Returns false if there has been one: its name stands for
 * it. A projection can give one name several sets of fields, and the later ones are numbered. */
static bool define(struct deriver *d, const char *type, const void *identity, const char **name)
{
    struct ks_arena *arena = &d->c->arena;
    const char *wanted = *name;
    if ((*name = ks_map_get(&d->defined, (const void *)&identity, sizeof identity))) {
        ks_printf(&d->out, "\"%s\"", *name);
        return false;
    }
    *name = wanted;
    for (int number = 2; ks_map_find(&d->names, *name); number++)
        *name = ks_format(arena, "%s%d", wanted, number);
    ks_map_set(&d->names, arena, *name, *name);
    ks_map_put(&d->defined, arena, (const void *)&identity, sizeof identity, *name);
    ks_printf(&d->out, "{\"type\":\"%s\",\"name\":\"%s\"", type, *name);
    return true;
}

static const char *cannot(struct deriver *d, const struct expr *value, const char *why)
{
    const char *origin = expr_origin(value);
    diag_help(d->c,
              diag_error(d->c, d->span, DIAG_AVRO_UNDERIVABLE, "%s cannot be written as Avro: %s",
                         origin ? origin : "a field", why),
              "cast it to json, leave it out, or write json");
    return "";
}

static const char *put_scalar(struct deriver *d, const struct expr *value, const char *place)
{
    struct avro_form form = avro_form_of(d->c, value);
    if (form.named) {
        const char *name = full_name(d, form.named->name, place);
        if (define(d, form.type, form.named, &name))
            ks_printf(&d->out, "%s}", form.attributes);
        return name;
    }
    if (*form.attributes)
        ks_printf(&d->out, "{\"type\":\"%s\"%s}", form.type, form.attributes);
    else
        ks_printf(&d->out, "\"%s\"", form.type);
    return form.type;
}

static void put_field(struct deriver *d, const struct field *field, const char *record)
{
    if (!avro_is_name(field->name, false))
        diag_help(d->c,
                  diag_error(d->c, d->span, DIAG_AVRO_NAME, "an Avro field cannot be named \"%s\"",
                             field->name),
                  "a name has letters, digits and \"_\": rename it with `replace_field`, or give "
                  "`flatten` the delimiter _");
    ks_printf(&d->out, "{\"name\":\"%s\",\"type\":", field->name);
    put_type(d, field->value, ks_format(&d->c->arena, "%s_%s", record, field->name));
    const char *fallback =
        field->value->type->nullable ? "null" : avro_default_of(d->c, field->value);
    if (fallback)
        ks_printf(&d->out, ",\"default\":%s", fallback);
    ks_putc(&d->out, '}');
}

static const char *put_record(struct deriver *d, const void *identity, const struct fields *fields,
                              const char *name)
{
    if (!define(d, "record", identity, &name))
        return name;
    ks_puts(&d->out, ",\"fields\":[");
    ks_each(field, fields) {
        ks_puts(&d->out, field == fields->items ? "" : ",");
        put_field(d, field, name);
    }
    ks_puts(&d->out, "]}");
    return name;
}

static const char *put_struct(struct deriver *d, const struct expr *value, const char *name)
{
    const struct slot *slot = avro_slot_of(value);
    if (!slot && type_is_recursive(d->c, value->type))
        return cannot(d, value, "it is a recursive record that an expression picks");
    struct fields fields = avro_fields_of(d->c, value);
    return put_record(d, slot ? (const void *)slot->type->members : value, &fields, name);
}

/* Avro's maps have strings for keys. Any other is an array of entries, which is encoded alike. */
static const char *put_collection(struct deriver *d, const struct expr *value, const char *place)
{
    struct compilation *c = d->c;
    bool is_map = type_is_string_map(value->type);
    ks_puts(&d->out, is_map ? "{\"type\":\"map\",\"values\":" : "{\"type\":\"array\",\"items\":");
    if (is_map || value->type->kind == TYPE_ARRAY) {
        put_type(d, expr_item(c, value), place);
    } else {
        struct field entry[] = {{"key", expr_item_key(c, value)}, {"value", expr_item(c, value)}};
        put_record(d, value, &(struct fields){.items = entry, .count = KS_COUNT(entry)},
                   full_name(d, NULL, place));
    }
    ks_putc(&d->out, '}');
    return is_map ? "map" : "array";
}

/* Returns what tells it from the other branches of a union. */
static const char *put_present(struct deriver *d, const struct expr *value, const char *name)
{
    if (type_is_scalar(value->type))
        return put_scalar(d, value, name);
    if (value->type->kind == TYPE_STRUCT)
        return put_struct(d, value, full_name(d, value->type->name, name));
    if (value->type->kind == TYPE_UNION)
        return cannot(d, value, "it is a union within a union");
    return put_collection(d, value, name);
}

static void put_branches(struct deriver *d, const struct expr *value, const char *place)
{
    struct slot *slot = avro_slot_of(value);
    struct ks_map seen = {0};
    if (!slot)
        cannot(d, value, "it is a union that an expression picks");
    for (int i = 0; slot && i < (int)slot->type->members->count; i++) {
        ks_puts(&d->out, i ? "," : "");
        const char *name = put_present(d, expr_input(d->c, slot_member(d->c, slot, i)), place);
        if (ks_map_find(&seen, name))
            cannot(d, value, ks_format(&d->c->arena, "two of its branches would be %s", name));
        ks_map_set(&seen, &d->c->arena, name, name);
    }
}

static void put_type(struct deriver *d, const struct expr *value, const char *name)
{
    const struct type *type = value->type;
    bool is_optional = type->nullable && type->kind != TYPE_NULL;
    ks_puts(&d->out, is_optional ? "[\"null\"," : type->kind == TYPE_UNION ? "[" : "");
    if (type->kind == TYPE_UNION)
        put_branches(d, value, name);
    else
        put_present(d, value, name);
    ks_puts(&d->out, is_optional || type->kind == TYPE_UNION ? "]" : "");
}

const char *avro_schema_of(struct compilation *c, const struct expr *value, const char *name,
                           struct span span)
{
    struct deriver d = {.c = c, .span = span};
    if (value->type->kind == TYPE_STRUCT)
        put_struct(&d, value, full_name(&d, NULL, name));
    else
        put_type(&d, value, name);
    return ks_buffer_finish(&d.out, &c->arena);
}
