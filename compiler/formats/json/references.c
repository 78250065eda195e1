/* Resolves $ref among a schema's own documents. Nothing is ever fetched from a URI. */
#include "compiler/formats/json/references.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/schema/extent.h"
#include "runtime/codecs/binary.h"

struct scope {
    const char *uri; /* of the nearest schema that has one */
    json_t *document;
};

/* A URI without its fragment, made absolute as far as `base` is. */
static const char *resolve(struct ks_arena *arena, const char *base, const char *uri)
{
    uri = ks_strndup(arena, uri, strcspn(uri, "#"));
    if (!*uri || uri[strcspn(uri, ":/")] == ':')
        return *uri ? uri : base;

    const char *host = strstr(base, "://");
    size_t origin = host ? (size_t)(strchrnul(host + 3, '/') - base) : 0;
    const char *slash = *uri == '/' ? NULL : strrchr(base + origin, '/');
    size_t kept = slash ? (size_t)(slash - base) : origin;
    for (uri += *uri == '/'; *uri == '.'; uri = strchr(uri, '/') + 1) {
        if (strncmp(uri, "../", 3) == 0 && kept > origin) {
            slash = memrchr(base + origin, '/', kept - origin);
            kept = slash ? (size_t)(slash - base) : origin;
        } else if (strncmp(uri, "./", 2) != 0) {
            break;
        }
    }
    return ks_format(arena, "%.*s%s%s", (int)kept, base, kept ? "/" : "", uri);
}

static void add_target(struct references *r, const char *uri, const char *anchor, json_t *schema)
{
    const char *key = ks_format(&r->c->arena, "%s#%s", uri, anchor);
    if (!ks_map_find(&r->targets, key))
        ks_map_set(&r->targets, &r->c->arena, key, schema);
}

static json_t *find_target(struct references *r, const char *uri, const char *anchor)
{
    return ks_map_find(&r->targets, ks_format(&r->c->arena, "%s#%s", uri, anchor));
}

static const char *text_of(const json_t *schema, const char *keyword, const char *older_keyword)
{
    const char *text = json_string_value(json_object_get(schema, keyword));
    return text ? text : json_string_value(json_object_get(schema, older_keyword));
}

/* Notes every id, anchor and $ref. jansson has bounded the depth. False after a diagnostic. */
static bool survey(struct references *r, json_t *schema, struct scope scope)
{
    struct ks_arena *arena = &r->c->arena;
    const char *id = text_of(schema, "$id", "id");
    const char *anchor = text_of(schema, "$anchor", "$dynamicAnchor");
    if (id && *id && *id != '#') {
        scope.uri = resolve(arena, scope.uri, id);
        add_target(r, scope.uri, "", schema);
    }
    if (strnlen(scope.uri, SCHEMA_MAX_NAME + 1) > SCHEMA_MAX_NAME) {
        diag_error(r->c, r->where, DIAG_BAD_SCHEMA,
                   "the JSON Schema has a URI that is longer than %d bytes", SCHEMA_MAX_NAME)
            ->help = "shorten its \"$id\"";
        return false;
    }
    if (anchor || (id && *id == '#' && id[1]))
        add_target(r, scope.uri, anchor ? anchor : id + 1, schema);
    if (json_is_string(json_object_get(schema, "$ref")))
        ks_map_put(&r->scopes, arena, (const void *)&schema, sizeof(json_t *),
                   ks_copy(arena, &scope, sizeof scope));

    for (size_t i = 0; i < json_array_size(schema); i++)
        if (!survey(r, json_array_get(schema, i), scope))
            return false;
    for (void *at = json_object_iter(schema); at; at = json_object_iter_next(schema, at))
        if (!survey(r, json_object_iter_value(at), scope))
            return false;
    return true;
}

json_t *references_load(struct references *r, const struct ks_schema *schema)
{
    const char *uri = resolve(&r->c->arena, "", schema->name ? schema->name : "");
    json_t *root = find_target(r, uri, "");
    if (root)
        return root;
    if (!(root = json_load_schema(r->c, schema, r->where)))
        return NULL;
    ks_push(&r->c->arena, &r->documents, root);
    add_target(r, uri, "", root);
    if (!survey(r, root, (struct scope){uri, root}))
        return NULL;

    for (const struct ks_schema *const *each = schema->references; each && *each; each++)
        if (!references_load(r, *each))
            return NULL;
    return root;
}

void references_free(struct references *r)
{
    ks_each(document, &r->documents)
        json_decref(*document);
}

/* One step of a JSON Pointer in a URI, without its two kinds of escape. */
static const char *next_step(struct ks_arena *arena, const char **pointer)
{
    char *step = ks_alloc(arena, strcspn(*pointer + 1, "/") + 1), *out = step;
    const char *at = *pointer + 1;
    for (; *at && *at != '/'; out++) {
        if (*at == '%' && ks_hex_digit(at[1]) >= 0 && ks_hex_digit(at[2]) >= 0) {
            *out = (char)(ks_hex_digit(at[1]) * 16 + ks_hex_digit(at[2]));
            at += 3;
        } else if (*at == '~' && (at[1] == '0' || at[1] == '1')) {
            *out = at[1] == '0' ? '~' : '/';
            at += 2;
        } else {
            *out = *at++;
        }
    }
    *pointer = at;
    return step;
}

static json_t *follow_pointer(struct ks_arena *arena, json_t *schema, const char *pointer)
{
    while (schema && *pointer) {
        const char *step = next_step(arena, &pointer);
        char *end;
        size_t index = strtoul(step, &end, 10);
        schema = json_is_array(schema) && *step && !*end ? json_array_get(schema, index)
                                                         : json_object_get(schema, step);
    }
    return schema;
}

static json_t *find(struct references *r, const char *uri, const char *fragment)
{
    if (*fragment != '/')
        return find_target(r, uri, fragment);
    return follow_pointer(&r->c->arena, find_target(r, uri, ""), fragment);
}

json_t *references_follow(struct references *r, const json_t *referrer)
{
    struct ks_arena *arena = &r->c->arena;
    const struct scope *scope = ks_map_get(&r->scopes, (const void *)&referrer, sizeof(json_t *));
    const char *ref = json_string_value(json_object_get(referrer, "$ref"));
    const char *hash = strchrnul(ref, '#'), *fragment = hash + (*hash == '#');

    json_t *target = find(r, resolve(arena, scope->uri, ref), fragment);
    /* A registry names a reference as the $ref spells it. */
    if (!target && hash != ref)
        target = find(r, resolve(arena, "", ref), fragment);
    /* Generators give every subschema an id, and still count from the top of the file. */
    if (!target && hash == ref && *fragment == '/')
        target = follow_pointer(arena, scope->document, fragment);
    if (!target)
        diag_help(r->c,
                  diag_error(r->c, r->where, DIAG_BAD_SCHEMA,
                             "in the JSON Schema, \"$ref\": \"%s\" leads nowhere", ref),
                  hash == ref ? "check it against the names under \"definitions\" or \"$defs\""
                              : "register that schema as a reference, or move it under \"$defs\"");
    return target;
}
