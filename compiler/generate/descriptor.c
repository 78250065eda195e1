#include "compiler/generate/descriptor.h"

#include <string.h>

#include "runtime/base/buffer.h"

enum {
    STRING_WIDTH = 72
};

const char *c_long_string(struct emitter *e, const char *text, int margin)
{
    struct ks_buffer out = {0};
    do {
        size_t size = strnlen(text, STRING_WIDTH);
        const char *line_end = memchr(text, '\n', size);
        if (line_end)
            size = (size_t)(line_end - text) + 1;
        ks_printf(&out, "\n%*s%s", margin, "", c_bytes(e, text, size));
        text += size;
    } while (*text);
    return ks_buffer_finish(&out, &e->c->arena);
}

static const char *column_flags(struct emitter *e, int flags)
{
    struct ks_strings names = {0};
    if (flags & KS_COLUMN_KEY)
        ks_push(&e->c->arena, &names, "KS_COLUMN_KEY");
    if (flags & KS_COLUMN_ALWAYS)
        ks_push(&e->c->arena, &names, "KS_COLUMN_ALWAYS");
    if (flags & KS_COLUMN_NOT_NULL)
        ks_push(&e->c->arena, &names, "KS_COLUMN_NOT_NULL");
    if (flags & KS_COLUMN_PARTITION)
        ks_push(&e->c->arena, &names, "KS_COLUMN_PARTITION");
    if (flags & KS_COLUMN_RECORD_KEY)
        ks_push(&e->c->arena, &names, "KS_COLUMN_RECORD_KEY");
    if (flags & KS_COLUMN_SCALARS)
        ks_push(&e->c->arena, &names, "KS_COLUMN_SCALARS");
    if (flags & KS_COLUMN_ADDED)
        ks_push(&e->c->arena, &names, "KS_COLUMN_ADDED");
    if (flags & KS_COLUMN_NO_HISTORY)
        ks_push(&e->c->arena, &names, "KS_COLUMN_NO_HISTORY");
    if (flags & KS_COLUMN_NULL_KEY)
        ks_push(&e->c->arena, &names, "KS_COLUMN_NULL_KEY");
    if (flags & KS_COLUMN_CLOCK)
        ks_push(&e->c->arena, &names, "KS_COLUMN_CLOCK");
    return names.count ? ks_join(&e->c->arena, &names, " | ") : "0";
}

static const char *optional_member(struct emitter *e, const char *name, const char *text)
{
    return text ? ks_format(&e->c->arena, ", .%s = %s", name, c_string(e, text)) : "";
}

static const char *index_list(struct emitter *e, const short *indexes)
{
    struct ks_buffer out = {0};
    for (; *indexes >= 0; indexes++)
        ks_printf(&out, "%d, ", *indexes);
    ks_puts(&out, "-1");
    return ks_buffer_finish(&out, &e->c->arena);
}

static const char *emit_indexes(struct emitter *e, const char *hint, const short *indexes)
{
    const char *name = c_global(e, hint);
    ks_printf(&e->tables, "static const short %s[] = {%s};\n", name, index_list(e, indexes));
    return name;
}

static const char *emit_indexing(struct emitter *e, const struct ks_indexing *indexing)
{
    const char *distribute = emit_indexes(e, "distribute by", indexing->distribute);
    const char *cluster = emit_indexes(e, "cluster by", indexing->cluster);
    const char *zonemap = emit_indexes(e, "zonemap by", indexing->zonemap);
    const char *name = c_global(e, "indexing");
    ks_printf(&e->tables, "static const struct ks_indexing %s = {%s, %s, %s, %d};\n\n", name,
              distribute, cluster, zonemap, indexing->partitions);
    return name;
}

const char *emit_table(struct emitter *e, const struct table *table)
{
    bool is_new;
    const char *name = emit_helper(e, "table", table, table->name, &is_new);
    if (!is_new)
        return name;

    struct ks_buffer *out = &e->tables;
    const struct ks_table *described = plan_describe(e->c, table);
    const char *indexing = described->indexing ? emit_indexing(e, described->indexing) : NULL;
    const char *columns = emit_helper(e, "columns", table, table->name, &is_new);
    ks_printf(out, "static const struct ks_column %s[] = {\n", columns);
    for (const struct ks_column *column = described->columns; column->name; column++)
        ks_printf(out, "    {%s, %s, %d, %s, %s%s%s%s%s%s},\n", c_string(e, column->name),
                  c_string(e, column->type), column->wire, column_flags(e, column->flags),
                  c_string(e, column->base_type), column->parts ? ", " : "",
                  column->parts ? c_string(e, column->parts) : "",
                  optional_member(e, "fill", column->fill),
                  optional_member(e, "former_name", column->former_name),
                  optional_member(e, "former_type", column->former_type));
    ks_printf(out, "    {0},\n};\n\nstatic const struct ks_table %s = {\n", name);
    ks_printf(out, "    .name = %s,\n", c_string(e, table->name));
    if (table->unquoted)
        ks_printf(out, "    .unquoted = %s,\n", c_string(e, table->unquoted));
    if (table->schema)
        ks_printf(out, "    .schema = %s,\n", c_string(e, table->schema));
    ks_printf(out, "    .columns = %s,\n    .column_count = %zu,\n", columns, table->columns.count);
    if (indexing)
        ks_printf(out, "    .indexing = &%s,\n", indexing);
    if (table->is_replica)
        ks_puts(out, "    .is_replica = 1,\n");
    if (table->follows_clock)
        ks_puts(out, "    .follows_clock = 1,\n");
    if (table->deletes)
        ks_puts(out, "    .deletes = 1,\n");
    ks_printf(out, "    .inserts = %d,\n    .fixed_topic = %d,\n};\n\n", table->inserts,
              table->fixed_topic);
    return name;
}

const char *emit_write(struct emitter *e, const struct write *write)
{
    static const char *const ops[] = {
        [KS_INSERT] = "INSERT", [KS_INSERT_IGNORE] = "INSERT_IGNORE",
        [KS_UPSERT] = "UPSERT", [KS_UPDATE] = "UPDATE",
        [KS_DELETE] = "DELETE", [KS_TRUNCATE] = "TRUNCATE",
    };
    struct ks_arena *arena = &e->c->arena;
    const struct ks_write *described = plan_describe_write(e->c, write);
    const char *table = emit_table(e, write->table);
    const char *columns = index_list(e, described->columns);

    /* Versions that write alike share one description, so that their rows share statements. */
    const char *key =
        ks_format(arena, "%d %s %s %s %d %d %d %d %d", described->partial, ops[write->op], table,
                  columns, described->key_count, described->newer_by, described->may_miss,
                  described->one_of_equals, described->clears);
    const char *name = ks_map_find(&e->constants, key);
    if (name)
        return name;

    name = c_global(e, ks_format(arena, "%s %s", ops[write->op], write->table->name));
    const char *list = emit_indexes(e, ks_format(arena, "columns of %s", name), described->columns);
    ks_map_set(&e->constants, arena, key, name);
    ks_printf(&e->tables,
              "static const struct ks_write %s = {\n"
              "    .op = KS_%s,\n    .table = &%s,\n    .columns = %s,\n"
              "    .column_count = %d,\n    .key_count = %d,\n    .newer_by = %d,\n%s%s%s%s};\n\n",
              name, ops[write->op], table, list, described->column_count, described->key_count,
              described->newer_by, described->partial ? "    .partial = KS_PARTIAL,\n" : "",
              described->may_miss ? "    .may_miss = 1,\n" : "",
              described->one_of_equals ? "    .one_of_equals = 1,\n" : "",
              described->clears      ? "    .clears = 1,\n"
              : described->by_delete ? "    .by_delete = 1,\n"
                                     : "");
    return name;
}

static const char *emit_references(struct emitter *e, const struct ks_schema *schema)
{
    struct ks_arena *arena = &e->c->arena;
    struct ks_strings names = {0};
    for (const struct ks_schema *const *at = schema->references; at && *at; at++)
        ks_push(arena, &names, ks_format(arena, "&%s, ", emit_schema(e, *at)));
    if (!names.count)
        return NULL;

    const char *list = c_global(e, "references");
    ks_printf(&e->streams, "static const struct ks_schema *const %s[] = {%s0};\n", list,
              ks_join(arena, &names, ""));
    return list;
}

const char *emit_schema(struct emitter *e, const struct ks_schema *schema)
{
    bool is_new;
    const char *name = emit_helper(e, "schema", schema, schema->format, &is_new);
    if (!is_new)
        return name;

    const char *references = emit_references(e, schema);
    struct ks_buffer *out = &e->streams;
    ks_printf(out, "static const struct ks_schema %s = {\n", name);
    ks_printf(out, "    .format = %s,\n", c_string(e, schema->format));
    ks_printf(out, "    .text =%s,\n", c_long_string(e, schema->text, 8));
    ks_printf(out, "    .fingerprint = %s,\n", c_string(e, schema->fingerprint));
    if (schema->name)
        ks_printf(out, "    .name = %s,\n", c_string(e, schema->name));
    if (schema->message)
        ks_printf(out, "    .message = %s,\n", c_string(e, schema->message));
    if (schema->version)
        ks_printf(out, "    .version = %d,\n", schema->version);
    if (references)
        ks_printf(out, "    .references = %s,\n", references);
    ks_puts(out, "};\n\n");
    return name;
}
