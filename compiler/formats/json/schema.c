/* The type that a JSON Schema gives its values. What has no single type is json. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/formats/annotations.h"
#include "compiler/formats/json/rules.h"
#include "compiler/schema/extent.h"
#include "compiler/schema/logical.h"

struct typer {
    struct compilation *c;
    struct rules_reader reader;
    bool open;
    struct ks_map containers; /* types, by the addresses of the schemas that define them */
};

struct property {
    const char *name;
    struct rules rules;
    double index; /* Connect's, where its converter wrote the schema */
    size_t position;
};

struct properties {
    struct property *items;
    size_t count, capacity;
};

static const struct type *type_of_rules(struct typer *t, const struct rules *rules);

/* Empty for one that is too long to be a name. */
static const char *text_of(const struct rules *rules, const char *keyword)
{
    const json_t *text = rules_get(rules, keyword);
    return json_is_string(text) && json_string_length(text) <= SCHEMA_MAX_NAME
               ? json_string_value(text)
               : "";
}

/* The rules of a part, such as the items, from all the schemas that have some. */
static struct rules rules_within(struct typer *t, const struct rules *outer, const char *keyword,
                                 const char *name)
{
    struct rules rules = {0};
    if (!rules_spend(&t->reader, outer->schemas.count))
        return rules;
    ks_each(schema, &outer->schemas) {
        json_t *part = json_object_get(*schema, keyword);
        rules_add(&t->reader, &rules, name ? json_object_get(part, name) : part);
    }
    return rules;
}

static const struct type *type_within(struct typer *t, const struct rules *outer,
                                      const char *keyword)
{
    struct rules rules = rules_within(t, outer, keyword, NULL);
    return type_of_rules(t, &rules);
}

static int compare_properties(const void *left, const void *right)
{
    const struct property *a = left, *b = right;
    if (a->index != b->index)
        return a->index < b->index ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

static struct properties list_properties(struct typer *t, const struct rules *object)
{
    struct ks_arena *arena = &t->c->arena;
    struct properties list = {0};
    struct ks_map seen = {0};
    ks_each(schema, &object->schemas) {
        json_t *properties = json_object_get(*schema, "properties");
        for (void *at = json_object_iter(properties); at;
             at = json_object_iter_next(properties, at)) {
            const char *name = json_object_iter_key(at);
            if (!rules_spend(&t->reader, 1 + strlen(name)))
                return list;
            if (ks_map_find(&seen, name))
                continue;
            ks_map_set(&seen, arena, name, name);
            struct rules rules = rules_within(t, object, "properties", name);
            const json_t *index = json_object_get(json_object_iter_value(at), "connect.index");
            ks_push(arena, &list,
                    {ks_strdup(arena, name), rules,
                     json_is_number(index) ? json_number_value(index) : INFINITY, list.count});
        }
    }
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, compare_properties);
    return list;
}

static struct ks_map required_names(struct typer *t, const struct rules *object)
{
    struct ks_map names = {0};
    ks_each(schema, &object->schemas) {
        const json_t *required = json_object_get(*schema, "required");
        for (size_t i = 0; i < json_array_size(required); i++) {
            const char *name = json_string_value(json_array_get(required, i));
            if (!rules_spend(&t->reader, 1 + (name ? strlen(name) : 0)))
                return names;
            if (name)
                ks_map_set(&names, &t->c->arena, name, name);
        }
    }
    return names;
}

/* Unless the schema tells of other members, a registered schema's path is taken for a slip. */
static bool is_open(const struct typer *t, const struct rules *object)
{
    const json_t *others = rules_get(object, "additionalProperties");
    if (object->has_alternatives || rules_get(object, "patternProperties"))
        return true;
    return others ? !json_is_false(others) : t->open;
}

/* Connect's schemas list every member, and spell dates and decimals in ways of their own. */
static bool is_from_connect(const struct properties *properties)
{
    ks_each(property, properties)
        if (isfinite(property->index) || rules_get(&property->rules, "connect.type"))
            return true;
    return false;
}

static void fill_struct(struct typer *t, struct type *type, const struct rules *object,
                        const struct properties *properties)
{
    struct ks_map required = required_names(t, object);
    ks_each(property, properties) {
        const struct type *member = type_of_rules(t, &property->rules);
        if (!ks_map_find(&required, property->name))
            member = type_nullable(t->c, member, true);
        annotate_default(t->c,
                         ks_push(&t->c->arena, type->members, {property->name, .type = member}),
                         rules_get(&property->rules, "default"), BYTES_IN_BASE64);
    }
}

/* A container's identity: a $ref and its target have the same. */
struct identity {
    KS_LIST(const json_t *) schemas;
    size_t size;
};

static struct identity identify(struct typer *t, const struct rules *rules)
{
    static const char *const keywords[] = {"properties", "required", "additionalProperties",
                                           "items"};
    struct identity identity = {0};
    ks_each(schema, &rules->schemas)
        for (size_t i = 0; i < KS_COUNT(keywords); i++)
            if (json_object_get(*schema, keywords[i]))
                ks_push(&t->c->arena, &identity.schemas, json_object_get(*schema, keywords[i]));
    identity.size = identity.schemas.count * sizeof(json_t *);
    return identity;
}

static const struct type *note(struct typer *t, const struct identity *identity,
                               const struct type *type)
{
    ks_map_put(&t->containers, &t->c->arena, (const void *)identity->schemas.items, identity->size,
               type);
    return type;
}

static const struct type *type_of_object(struct typer *t, const struct rules *object,
                                         const struct identity *identity)
{
    struct properties properties = list_properties(t, object);
    if (properties.count == 0) {
        if (!json_is_object(rules_get(object, "additionalProperties")) ||
            rules_get(object, "patternProperties") || object->has_alternatives)
            return &type_untyped;
        return type_map(t->c, type_of(TYPE_STRING), type_within(t, object, "additionalProperties"));
    }
    const char *title = text_of(object, "title");
    struct type *type = type_struct(t->c, *title ? ks_strdup(&t->c->arena, title) : NULL);
    type->open = is_open(t, object);
    type->verbatim = !is_from_connect(&properties);
    type->exhaustive = !type->open && json_is_false(rules_get(object, "additionalProperties"));
    note(t, identity, type);
    fill_struct(t, type, object, &properties);
    return type;
}

static const struct type *type_of_array(struct typer *t, const struct rules *array)
{
    bool is_tuple = rules_get(array, "prefixItems") || json_is_array(rules_get(array, "items"));
    return type_array(t->c, is_tuple ? &type_untyped : type_within(t, array, "items"));
}

static const struct type *type_of_container(struct typer *t, const struct rules *rules,
                                            bool is_object)
{
    struct identity identity = identify(t, rules);
    if (identity.size == 0)
        return is_object ? &type_untyped : type_array(t->c, &type_untyped);
    const struct type *type =
        ks_map_get(&t->containers, (const void *)identity.schemas.items, identity.size);
    if (type)
        return type;

    if (t->containers.count == TYPE_MAX_RECORDS)
        rules_refuse(&t->reader, ks_format(&t->c->arena, "has more than %d objects and arrays",
                                           TYPE_MAX_RECORDS));

    /* Only a struct can contain itself. An array or map that does finds this. */
    note(t, &identity, &type_untyped);
    return note(t, &identity,
                is_object ? type_of_object(t, rules, &identity) : type_of_array(t, rules));
}

/* A `time` has an offset, which no type here could keep, so it stays a string. */
static const struct type *type_of_string(const struct rules *rules)
{
    /* It should have an offset, but few writers validate formats. */
    static const struct type date_time = {
        .kind = TYPE_TIMESTAMP, .unit = KS_MICROS, .zoning = ZONING_EITHER, .says_instant = true};
    static const struct {
        const char *keyword, *value;
        enum type_kind kind;
    } spellings[] = {
        {"format", "date", TYPE_DATE},
        {"format", "uuid", TYPE_UUID},
        {"contentEncoding", "base64", TYPE_BYTES},
        {"connect.type", "bytes", TYPE_BYTES},
    };
    if (strcmp(text_of(rules, "format"), "date-time") == 0)
        return &date_time;
    for (size_t i = 0; i < KS_COUNT(spellings); i++)
        if (strcmp(text_of(rules, spellings[i].keyword), spellings[i].value) == 0)
            return type_of(spellings[i].kind);
    return type_of(TYPE_STRING);
}

/* Only a decimal keeps every digit of any number. */
static const struct type *type_of_number(const struct rules *rules, bool is_integer)
{
    const struct type *named = connect_scalar(text_of(rules, "connect.type"));
    if (named && type_is_number(named))
        return named;
    return type_of(is_integer ? TYPE_INT64 : TYPE_DECIMAL);
}

static const struct type *type_of_kind(struct typer *t, const struct rules *rules, unsigned kinds)
{
    switch (kinds) {
    case RULE_BOOLEAN:
        return type_of(TYPE_BOOLEAN);
    case RULE_INTEGER:
    case RULE_NUMBER:
        return type_of_number(rules, kinds == RULE_INTEGER);
    case RULE_STRING:
        return type_of_string(rules);
    case RULE_ARRAY:
    case RULE_OBJECT:
        return type_of_container(t, rules, kinds == RULE_OBJECT);
    default:
        return &type_untyped;
    }
}

/* Connect puts a logical type's name in the title. */
static const struct type *apply_title(struct typer *t, const struct rules *rules,
                                      const struct type *type)
{
    const char *title = text_of(rules, "title");
    if (strcmp(title, LOGICAL_DECIMAL) != 0)
        return strchr(title, '.') ? logical_by_name(t->c, ks_strdup(&t->c->arena, title), type)
                                  : type;
    const struct type *decimal = connect_decimal(t->c, rules_get(rules, "connect.parameters"));
    if (decimal)
        return decimal;
    diag_error(t->c, t->reader.references.where, DIAG_BAD_SCHEMA,
               "the JSON Schema has a Decimal whose scale or precision is not a number in range")
        ->help = "give it a scale and precision as whole numbers";
    t->reader.failed = true;
    return type;
}

static const struct type *type_of_rules(struct typer *t, const struct rules *rules)
{
    if (!rules_enter(&t->reader))
        return &type_untyped;
    unsigned kinds = rules_kinds(rules);
    const struct type *type = apply_title(t, rules, type_of_kind(t, rules, kinds & ~RULE_NULL));
    rules_leave(&t->reader);
    return type_nullable(t->c, type, kinds & RULE_NULL || type->kind == TYPE_JSON);
}

/* A body of null is a tombstone, and never decoded. */
const struct type *json_type_of_schema(struct compilation *c, const struct ks_schema *schema,
                                       bool open, struct span where)
{
    struct typer t = {.c = c, .reader.references = {.c = c, .where = where}, .open = open};
    const struct type *type = NULL;
    json_t *root = references_load(&t.reader.references, schema);
    if (json_is_object(root) || json_is_boolean(root)) {
        struct rules rules = {0};
        rules_add(&t.reader, &rules, root);
        type = type_of_rules(&t, &rules);
    } else if (root) {
        diag_error(c, where, DIAG_BAD_SCHEMA, "the JSON Schema is not an object")->help =
            "write it as {\"type\": \"object\", \"properties\": {...}}";
    }
    references_free(&t.reader.references);
    return type && !t.reader.failed ? type_nullable(c, type, false) : type_of(TYPE_ERROR);
}
