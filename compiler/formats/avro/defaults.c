/* Avro's resolution gives a record the default of each field that its reader has and its writer
 * lacked. The reader here is the newest version that has the field. Such a field is added to the
 * older schema along with its encoded default, which the decoder reads in place of the record's
 * bytes. To all else it is a field like any other. */
#include <string.h>

#include "compiler/formats/avro/avro.h"
#include "runtime/base/buffer.h"
#include "runtime/base/map.h"

struct resolution {
    struct compilation *c;
    struct ks_map done; /* pairs of records, which can recur */
};

static const char *simple_name(const struct avro *schema)
{
    const char *dot = strrchr(schema->name, '.');
    return dot ? dot + 1 : schema->name;
}

static bool has_alias(const struct member *member, const char *name)
{
    ks_each(alias, &member->aliases)
        if (strcmp(*alias, name) == 0)
            return true;
    return false;
}

/* The older record's field for the later one's member, under any of its names. */
static const struct avro_field *counterpart(const struct avro *older, const struct member *member)
{
    const struct avro_field *renamed = NULL;
    ks_each(field, &older->fields) {
        if (strcmp(field->name, member->name) == 0)
            return field;
        if (has_alias(member, field->name))
            renamed = field;
    }
    return renamed;
}

/* A record with a logical type is one value, whose parts are fixed. */
static struct members *members_of(const struct avro *record)
{
    return record->type->stored ? NULL : record->type->members;
}

static void add_default(struct resolution *r, struct avro *older, struct avro_field field,
                        const struct member *member)
{
    struct ks_buffer bytes = {0};
    if (field.fallback && strcmp(field.fallback, "null") != 0 && !member->is_dubious &&
        avro_encode_default(r->c, &field, &bytes)) {
        field.constant_size = ks_buffer_size(&bytes);
        field.constant = ks_buffer_finish(&bytes, &r->c->arena);
        ks_push(&r->c->arena, &older->fields, field);
        ks_push(&r->c->arena, members_of(older), *member)->is_default = true;
    }
    ks_buffer_free(&bytes);
}

static void resolve(struct resolution *r, const struct avro *older, const struct avro *later);

static void resolve_records(struct resolution *r, const struct avro *older,
                            const struct avro *later)
{
    const struct avro *pair[] = {older, later};
    if (older == later || !members_of(older) || !members_of(later) ||
        ks_map_get(&r->done, (const void *)pair, sizeof pair))
        return;
    ks_map_put(&r->done, &r->c->arena, (const void *)pair, sizeof pair, older);

    for (size_t i = 0; i < later->fields.count; i++) {
        const struct avro_field *field = &later->fields.items[i];
        const struct member *member = &members_of(later)->items[i];
        const struct avro_field *own = counterpart(older, member);
        if (!own && !field->constant)
            add_default(r, (struct avro *)older, *field, member);
        else if (own && !own->constant)
            resolve(r, own->schema, field->schema);
    }
}

static void resolve(struct resolution *r, const struct avro *older, const struct avro *later)
{
    if (older->kind == AVRO_KIND_UNION) {
        ks_each(branch, &older->branches)
            resolve(r, *branch, later);
    } else if (later->kind == AVRO_KIND_UNION) {
        ks_each(branch, &later->branches)
            resolve(r, older, *branch);
    } else if (older->item && later->item) {
        resolve(r, older->item, later->item);
    } else if (older->kind == AVRO_KIND_RECORD && later->kind == AVRO_KIND_RECORD &&
               strcmp(simple_name(older), simple_name(later)) == 0) {
        resolve_records(r, older, later);
    }
}

void avro_add_defaults(struct compilation *c, const struct type *older, const struct type *later)
{
    resolve(&(struct resolution){.c = c}, older->wire, later->wire);
}
