/* Reads and validates an Avro schema. Names are not held to the specification's alphabet, nor
 * defaults to their types: registries hold such schemas, and decoding depends on neither. */
#include <jansson.h>
#include <string.h>

#include "compiler/formats/annotations.h"
#include "compiler/formats/avro/avro.h"
#include "compiler/schema/extent.h"
#include "compiler/schema/logical.h"
#include "runtime/base/bom.h"
#include "runtime/base/buffer.h"
#include "runtime/base/map.h"

struct parser {
    struct compilation *c;
    struct span where;
    struct ks_map named, references_read;
    struct ks_strings names; /* for suggestions */
    const char *reference;   /* the one being read, if any */
};

/* Where in the schema the parser is. */
struct scope {
    const char *space;
    const char *field; /* as Record.field */
    int depth;
};

static const char *const kind_names[] = {
    "null",   "boolean", "int",  "long",  "float", "double", "bytes",
    "string", "fixed",   "enum", "array", "map",   "record", "union",
};

static const struct avro *parse_schema(struct parser *p, const json_t *json, struct scope scope);

__attribute__((format(printf, 3, 4))) static struct diagnostic *
report(struct parser *p, struct scope scope, const char *format, ...)
{
    struct ks_arena *arena = &p->c->arena;
    va_list arguments;
    va_start(arguments, format);
    const char *mistake = ks_vformat(arena, format, arguments);
    va_end(arguments);

    return diag_error(p->c, p->where, DIAG_BAD_SCHEMA, "the Avro schema%s is not valid: %s%s",
                      p->reference ? ks_format(arena, " \"%s\"", p->reference) : "",
                      scope.field ? ks_format(arena, "in %s, ", scope.field) : "", mistake);
}

/* Reports a mistake with its remedy, and gives NULL. */
#define invalid(p, scope, help, ...) \
    (diag_help((p)->c, report((p), (scope), __VA_ARGS__), "%s", (help)), NULL)

/* NULL for anything but a string that is not empty and has no NUL. */
static const char *word(struct parser *p, const json_t *json)
{
    const char *text = json_string_value(json);
    return text && *text && strlen(text) == json_string_length(json) ? ks_strdup(&p->c->arena, text)
                                                                     : NULL;
}

/* Among the first `count` kinds; -1 if it is none. */
static int kind_named(const char *name, int count)
{
    for (int kind = 0; kind < count; kind++)
        if (strcmp(name, kind_names[kind]) == 0)
            return kind;
    return -1;
}

static struct avro *new_schema(struct parser *p, enum avro_kind kind)
{
    struct avro *schema = ks_new(&p->c->arena, struct avro);
    *schema = (struct avro){.kind = kind, .name = kind_names[kind], .null_index = -1};
    return schema;
}

static const struct avro *primitive(struct parser *p, enum avro_kind kind, const json_t *attributes)
{
    struct avro *schema = new_schema(p, kind);
    const char *logical = json_string_value(json_object_get(attributes, "logicalType"));
    schema->is_local = logical && strncmp(logical, "local-", strlen("local-")) == 0;
    schema->is_empty = kind == AVRO_KIND_NULL;
    schema->type = avro_type(p->c, schema, attributes);
    return schema;
}

static const char *full_name(struct parser *p, const char *name, const char *space)
{
    if (name[0] == '.')
        return name + 1;
    return strchr(name, '.') || !*space ? name : ks_format(&p->c->arena, "%s.%s", space, name);
}

static const struct avro *refer(struct parser *p, const char *name, struct scope scope)
{
    struct avro *schema = ks_map_find(&p->named, full_name(p, name, scope.space));
    if (!schema)
        schema = ks_map_find(&p->named, name);
    if (schema)
        schema->is_shared = true;
    else
        diag_suggest(p->c, report(p, scope, "\"%s\" is not a type defined before it", name), name,
                     &p->names);
    return schema;
}

/* Names a record, enum or fixed, and moves the scope into its namespace. */
static struct avro *define(struct parser *p, struct avro *schema, const json_t *json,
                           struct scope *scope)
{
    const char *name = word(p, json_object_get(json, "name"));
    const char *space = json_string_value(json_object_get(json, "namespace"));
    if (!name)
        return invalid(p, *scope, "give it a \"name\"", "the %s has no name", schema->name);

    schema->name = full_name(p, name, space ? space : scope->space);
    if (strlen(schema->name) > SCHEMA_MAX_NAME)
        return invalid(p, *scope, "shorten it, or its namespace",
                       "a type's full name is longer than %d bytes", SCHEMA_MAX_NAME);
    if (ks_map_find(&p->named, schema->name) || kind_named(schema->name, AVRO_KIND_FIXED) >= 0)
        return invalid(p, *scope, "refer to it by name after the first time, or rename one",
                       "the type \"%s\" is defined twice", schema->name);
    ks_map_set(&p->named, &p->c->arena, schema->name, schema);
    ks_push(&p->c->arena, &p->names, schema->name);

    const char *dot = strrchr(schema->name, '.');
    scope->space = ks_strndup(&p->c->arena, schema->name, dot ? (size_t)(dot - schema->name) : 0);
    return schema;
}

/* Parses a schema within another. */
static const struct avro *parse_part(struct parser *p, const json_t *json, struct scope scope)
{
    if (++scope.depth > TYPE_MAX_LEVELS)
        return invalid(p, scope, "write these records with a smaller schema",
                       "types are nested more than %d deep", TYPE_MAX_LEVELS);
    return parse_schema(p, json, scope);
}

static bool is_repeat(struct parser *p, struct ks_map *seen, const char *name)
{
    bool repeats = ks_map_find(seen, name);
    ks_map_set(seen, &p->c->arena, name, name);
    return repeats;
}

static int append(const char *bytes, size_t size, void *out)
{
    ks_put(out, bytes, size);
    return 0;
}

static const char *default_text(struct parser *p, const json_t *field)
{
    struct ks_buffer text = {0};
    const json_t *value = json_object_get(field, "default");
    if (!value)
        return NULL;
    json_dump_callback(value, append, &text, JSON_ENCODE_ANY);
    return ks_buffer_finish(&text, &p->c->arena);
}

static struct ks_strings aliases_of(struct parser *p, const json_t *field)
{
    struct ks_strings aliases = {0};
    const json_t *list = json_object_get(field, "aliases");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *alias = word(p, json_array_get(list, i));
        if (alias)
            ks_push(&p->c->arena, &aliases, alias);
    }
    return aliases;
}

static const struct avro *parse_fields(struct parser *p, struct avro *record, const json_t *fields,
                                       struct scope scope)
{
    struct ks_map seen = {0};
    bool is_empty = true;

    for (size_t i = 0; i < json_array_size(fields); i++) {
        const json_t *field = json_array_get(fields, i);
        const char *name = word(p, json_object_get(field, "name"));
        if (!name || !json_object_get(field, "type"))
            return invalid(p, scope, "write it as {\"name\": \"id\", \"type\": \"long\"}",
                           "field %zu of %s lacks a name or a type", i + 1, record->name);
        if (is_repeat(p, &seen, name))
            return invalid(p, scope, "rename or remove one", "%s has two fields named \"%s\"",
                           record->name, name);

        struct scope inner = scope;
        inner.field = ks_format(&p->c->arena, "%s.%s", record->name, name);
        const struct avro *schema = parse_part(p, json_object_get(field, "type"), inner);
        if (!schema)
            return NULL;
        is_empty &= schema->is_empty;
        ks_push(&p->c->arena, &record->fields, {name, schema, .fallback = default_text(p, field)});
        struct member *member = ks_push(&p->c->arena, record->type->members,
                                        {name, schema->type, .aliases = aliases_of(p, field)});
        annotate_default(p->c, member, json_object_get(field, "default"), BYTES_AS_CHARACTERS);
    }
    record->is_empty = is_empty;
    return record;
}

static bool is_entry(struct parser *p, const struct avro *record, const json_t *json)
{
    const char *mark = word(p, json_object_get(json, "connect.internal.type"));
    return (strcmp(record->name, "io.confluent.connect.avro.MapEntry") == 0 ||
            (mark && strcmp(mark, "MapEntry") == 0)) &&
           record->fields.count == 2 && strcmp(record->fields.items[0].name, "key") == 0 &&
           strcmp(record->fields.items[1].name, "value") == 0;
}

static const struct avro *parse_record(struct parser *p, struct avro *record, const json_t *json,
                                       struct scope scope)
{
    const json_t *fields = json_object_get(json, "fields");
    if (!json_is_array(fields))
        return invalid(p, scope, "list them under \"fields\"", "%s has no fields", record->name);

    record->type = avro_type(p->c, record, json);
    if (!parse_fields(p, record, fields, scope))
        return NULL;
    record->is_entry = is_entry(p, record, json);

    const char *name = word(p, json_object_get(json, "connect.name"));
    const struct type *logical = logical_by_name(p->c, name ? name : record->name, record->type);
    if (logical->stored)
        record->type = logical;
    return record;
}

static struct avro *parse_symbols(struct parser *p, struct avro *schema, const json_t *symbols,
                                  struct scope scope)
{
    static const char help[] = "list different strings under \"symbols\"";
    struct ks_map seen = {0};

    if (!json_is_array(symbols))
        return invalid(p, scope, help, "%s has no symbols", schema->name);
    for (size_t i = 0; i < json_array_size(symbols); i++) {
        const char *symbol = word(p, json_array_get(symbols, i));
        if (!symbol || is_repeat(p, &seen, symbol))
            return invalid(p, scope, help, "symbol %zu of %s is %s", i + 1, schema->name,
                           symbol ? "a repeat" : "not a name");
        ks_push(&p->c->arena, &schema->symbols, symbol);
    }
    return schema;
}

static struct avro *parse_size(struct parser *p, struct avro *schema, const json_t *size,
                               struct scope scope)
{
    json_int_t bytes = json_is_integer(size) ? json_integer_value(size) : -1;
    if (bytes < 0 || bytes > INT32_MAX)
        return invalid(p, scope, "give its number of bytes as \"size\"", "%s has no valid size",
                       schema->name);
    schema->size = (size_t)bytes;
    schema->is_empty = bytes == 0;
    return schema;
}

static struct avro *parse_items(struct parser *p, struct avro *schema, const json_t *json,
                                struct scope scope)
{
    const char *key = schema->kind == AVRO_KIND_MAP ? "values" : "items";
    if (!json_object_get(json, key))
        return invalid(p, scope, "give their type", "the %s has no \"%s\"", schema->name, key);
    const struct avro *item = schema->item = parse_part(p, json_object_get(json, key), scope);

    if (schema->kind == AVRO_KIND_MAP) {
        schema->key = primitive(p, AVRO_KIND_STRING, NULL);
    } else if (item && item->is_entry) {
        schema->kind = AVRO_KIND_MAP;
        schema->key = item->fields.items[0].schema;
        schema->item = item->fields.items[1].schema;
    }
    return item ? schema : NULL;
}

static const struct avro *parse_complex(struct parser *p, enum avro_kind kind, const json_t *json,
                                        struct scope scope)
{
    struct avro *schema = new_schema(p, kind);
    if (kind == AVRO_KIND_ARRAY || kind == AVRO_KIND_MAP)
        schema = parse_items(p, schema, json, scope);
    else if (!define(p, schema, json, &scope))
        return NULL;
    else if (kind == AVRO_KIND_RECORD)
        return parse_record(p, schema, json, scope);
    else if (kind == AVRO_KIND_ENUM)
        schema = parse_symbols(p, schema, json_object_get(json, "symbols"), scope);
    else
        schema = parse_size(p, schema, json_object_get(json, "size"), scope);

    if (schema)
        schema->type = avro_type(p->c, schema, json);
    return schema;
}

static const struct avro *parse_union(struct parser *p, const json_t *json, struct scope scope)
{
    struct avro *schema = new_schema(p, AVRO_KIND_UNION);
    struct ks_map seen = {0};

    for (size_t i = 0; i < json_array_size(json); i++) {
        const struct avro *branch = parse_part(p, json_array_get(json, i), scope);
        if (!branch)
            return NULL;
        if (branch->kind == AVRO_KIND_UNION)
            return invalid(p, scope, "merge the two lists", "a union holds a union");
        if (is_repeat(p, &seen, branch->name))
            return invalid(p, scope, "remove one", "a union has \"%s\" twice", branch->name);
        if (branch->kind == AVRO_KIND_NULL)
            schema->null_index = (int)i;
        ks_push(&p->c->arena, &schema->branches, branch);
    }
    schema->type = avro_type(p->c, schema, NULL);
    return schema;
}

static const struct avro *parse_schema(struct parser *p, const json_t *json, struct scope scope)
{
    if (json_is_array(json))
        return parse_union(p, json, scope);

    bool is_object = json_is_object(json);
    const char *name = word(p, is_object ? json_object_get(json, "type") : json);
    if (!name)
        return invalid(p, scope,
                       "write a name such as \"null\", a list of types, or an object whose "
                       "\"type\" is a name",
                       "something that is not a type stands where one should");

    int kind = kind_named(name, is_object ? AVRO_KIND_UNION : AVRO_KIND_FIXED);
    if (is_object && strcmp(name, "error") == 0)
        kind = AVRO_KIND_RECORD;
    if (kind >= AVRO_KIND_FIXED)
        return parse_complex(p, kind, json, scope);
    if (kind >= 0)
        return primitive(p, kind, json);
    if (kind_named(name, AVRO_KIND_UNION) >= 0 && !ks_map_find(&p->named, name) &&
        !ks_map_find(&p->named, full_name(p, name, scope.space)))
        return invalid(p, scope, "nest it: \"type\": {\"type\": \"array\", \"items\": \"long\"}",
                       "\"%s\" needs an object of its own", name);
    return refer(p, name, scope);
}

/* 0 when none starts here, or it does not end. */
static size_t comment_size(const char *at)
{
    const char *close = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
    if (close)
        return (size_t)(close + 2 - at);
    return strncmp(at, "//", 2) == 0 ? strcspn(at, "\n") : 0;
}

/* Java's parser takes comments, so schema files have them. Lines and columns stay as they are. */
static const char *without_comments(struct parser *p, const char *text)
{
    char *copy = ks_strdup(&p->c->arena, text);
    bool in_string = false;

    for (char *at = copy; *at; at++) {
        if (*at == '"') {
            in_string = !in_string;
        } else if (in_string) {
            at += at[0] == '\\' && at[1];
        } else if (*at == '/') {
            for (size_t i = comment_size(at); i-- > 0;)
                at[i] = at[i] == '\n' ? '\n' : ' ';
            if (*at == '/')
                break;
        }
    }
    return copy;
}

static const struct avro *parse_text(struct parser *p, const char *text)
{
    struct scope top = {.space = ""};
    if (strnlen(text, (SCHEMA_MAX_MIB << 20) + 1) > SCHEMA_MAX_MIB << 20)
        return invalid(p, top, "write these records with a smaller schema",
                       "it is larger than %d MiB", SCHEMA_MAX_MIB);

    json_error_t error;
    json_t *json = json_loads(without_comments(p, ks_after_bom(text)),
                              JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &error);
    if (!json)
        return invalid(p, top, "an Avro schema is JSON, in UTF-8", "line %d, column %d: %s",
                       error.line, error.column, error.text);
    const struct avro *schema = parse_schema(p, json, top);
    json_decref(json);
    return schema;
}

/* Its references first, each of them once, for the names that they define. */
static const struct avro *parse_with_references(struct parser *p, const struct ks_schema *schema)
{
    for (const struct ks_schema *const *each = schema->references; each && *each; each++)
        if (!is_repeat(p, &p->references_read, (*each)->text) && !parse_with_references(p, *each))
            return NULL;
    p->reference = schema->name;
    return parse_text(p, schema->text);
}

const struct avro *avro_parse(struct compilation *c, const struct ks_schema *schema,
                              struct span where)
{
    struct parser p = {.c = c, .where = where};
    for (int kind = 0; kind < AVRO_KIND_FIXED; kind++)
        ks_push(&c->arena, &p.names, kind_names[kind]);
    return parse_with_references(&p, schema);
}
