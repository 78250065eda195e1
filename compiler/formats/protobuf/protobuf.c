/* The format protobuf: a schema's files, and which of their messages its records are. */
#include "compiler/formats/protobuf/protobuf.h"

#include <stdlib.h>

/* Reads each file once, however many others import it. */
static struct proto_file read_file(struct proto_pool *pool, const struct ks_schema *schema,
                                   struct ks_map *seen)
{
    const struct proto_file *known = ks_map_find(seen, schema->text);
    if (known)
        return *known;

    struct proto_file *file = ks_new(&pool->c->arena, struct proto_file);
    *file = proto_parse(pool, schema);
    ks_map_set(seen, &pool->c->arena, schema->text, file);
    for (const struct ks_schema *const *each = schema->references; each && *each; each++) {
        struct proto_file imported = read_file(pool, *each, seen);
        /* A file that only passes another on stands for it. */
        if (file->messages.count == 0 && file->imports.count == 1)
            file->messages = imported.messages;
    }
    return *file;
}

static struct proto_file read_schema(struct proto_pool *pool, const struct ks_schema *schema)
{
    proto_add_known(pool);
    return read_file(pool, schema, &(struct ks_map){0});
}

/* NULL when the indexes, such as "1.2", lead nowhere. */
static struct proto_definition *message_at(const struct proto_definitions *messages,
                                           const char *indexes)
{
    char *rest;
    unsigned long index = strtoul(indexes, &rest, 10);
    if (index >= messages->count)
        return NULL;
    return *rest ? message_at(&messages->items[index]->nested, rest + 1) : messages->items[index];
}

static const struct type *parse(struct compilation *c, const struct ks_schema *schema,
                                const struct spec_part *part, struct span where)
{
    struct proto_pool pool = {.c = c, .where = where};
    struct proto_file file = read_schema(&pool, schema);
    if (pool.failed)
        return type_of(TYPE_ERROR);

    const char *indexes = schema->message ? schema->message : "0";
    const struct proto_definition *message = message_at(&file.messages, indexes);
    if (message)
        return proto_type(&pool, ks_map_find(&pool.definitions, message->name), part);
    diag_error(c, where, DIAG_NO_MESSAGE, "the Protobuf schema has no message at index %s", indexes)
        ->help = "records have to be written as a message of the schema that their id names";
    return type_of(TYPE_ERROR);
}

static void list_messages(struct compilation *c, const struct proto_definitions *messages,
                          const char *prefix, struct format_records *out)
{
    for (size_t i = 0; i < messages->count; i++) {
        const char *indexes = ks_format(&c->arena, "%s%zu", prefix, i);
        ks_push(&c->arena, out, {ks_strdup(&c->arena, messages->items[i]->name), indexes});
        list_messages(c, &messages->items[i]->nested, ks_format(&c->arena, "%s.", indexes), out);
    }
}

/* This and `imports` read the schema apart, since its mistakes are for `parse` to report. */
static struct format_records records(struct compilation *c, const struct ks_schema *schema)
{
    struct compilation apart = {0};
    struct proto_pool pool = {.c = &apart};
    struct proto_file file = read_schema(&pool, schema);
    struct format_records all = {0};

    if (!pool.failed)
        list_messages(c, &file.messages, "", &all);
    ks_arena_free(&apart.arena);
    return all;
}

static struct ks_strings imports(struct compilation *c, const char *text)
{
    struct compilation apart = {0};
    struct proto_pool pool = {.c = &apart};
    struct proto_file file = proto_parse(&pool, &(struct ks_schema){.text = text});
    struct ks_strings paths = {0};

    ks_each(path, &file.imports)
        ks_push(&c->arena, &paths, ks_strdup(&c->arena, *path));
    ks_arena_free(&apart.arena);
    return paths;
}

const struct format protobuf_format = {
    .name = "protobuf",
    .home = SCHEMA_REGISTRY,
    .parse = parse,
    .decoder = &protobuf_decoder,
    .encode = protobuf_encode,
    .imports = imports,
    .records = records,
};
