#include "runtime/topics/tables.h"

#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/catalogue/identifier.h"
#include "runtime/catalogue/obstacle.h"
#include "runtime/offsets/belonging.h"
#include "runtime/run/spellings.h"

struct name {
    const char *schema, *table;
    const char *key;   /* in by_name */
    const char *label; /* for people */
};

static enum ks_status check_length(const struct ks_tables *tables, const char *what,
                                   const char *name, struct ks_error *error)
{
    const struct ks_table_ops *ops = tables->run->host->sink->tables;
    if (name && !*name)
        return ks_fail(error, KS_FAULT, "the %s's name is empty", what);
    if (name && ops && strlen(name) > ops->longest_name)
        return ks_fail(error, KS_FAULT,
                       "the %s name \"%s\" has %zu bytes, and the database keeps only %zu; "
                       "shorten it with sink.%s or a regex_router",
                       what, name, strlen(name), ops->longest_name, what);
    return KS_OK;
}

static enum ks_status resolve(const struct ks_tables *tables, const struct ks_table *plan,
                              const char *topic, struct ks_arena *arena, struct name *out,
                              struct ks_error *error)
{
    struct ks_settings settings = {.list = tables->run->settings, .arena = arena, .error = error};
    const char *option = tables->run->host->sink->capabilities.name_option ?: "sink.table";
    const char *table = ks_resolve_name(&settings, option, plan->name, topic);
    const char *schema = ks_resolve_name(&settings, "sink.schema", plan->schema, topic);
    *out = (struct name){
        .schema = schema,
        .table = table,
        .key = ks_format(arena, "%zu:%s%s", strlen(table), table, schema ? schema : ""),
        .label = schema ? ks_format(arena, "\"%s\".\"%s\"", schema, table)
                        : ks_format(arena, "\"%s\"", table),
    };
    ks_spellings_check(tables->run->spellings, &settings, plan, topic);
    KS_TRY(settings.status);
    KS_TRY(check_length(tables, "schema", schema, error));
    return check_length(tables, "table", table, error);
}

static enum ks_status refuse_overwriting(const struct ks_run *run, const struct ks_write *write,
                                         const struct name *name, struct ks_error *error)
{
    if (!run->revisits || run->options.force || run->options.dry_run)
        return KS_OK;
    const char *what = run->options.command == KS_COMMAND_REPLAY ? "replay" : "backfill";
    if (write->op == KS_DELETE || write->op == KS_TRUNCATE)
        return ks_fail(error, KS_FAULT,
                       "this %s would delete from table %s, perhaps rows that are newer than the "
                       "record; pass --force to allow that",
                       what, name->label);
    if ((write->op == KS_UPSERT || write->op == KS_UPDATE) && write->newer_by < 0)
        return ks_fail(error, KS_FAULT,
                       "this %s could overwrite rows of table %s with older records; set "
                       "sink.newer_by, or pass --force",
                       what, name->label);
    if (write->op != KS_UPDATE && write->table->deletes)
        return ks_fail(error, KS_FAULT,
                       "this %s could bring back rows that have since been deleted from table %s; "
                       "pass --force to allow that",
                       what, name->label);
    return KS_OK;
}

enum ks_status ks_tables_admit(const struct ks_write *write, const struct ks_live_table *live,
                               struct ks_error *error)
{
    struct ks_arena arena = {0};
    struct ks_obstacle obstacle = ks_find_obstacle(&arena, write, live);
    enum ks_status status =
        obstacle.kind ? ks_fail(error, KS_FAULT, "%s; %s", obstacle.why, obstacle.help) : KS_OK;
    ks_arena_free(&arena);
    return status;
}

static enum ks_status make_target(struct ks_tables *tables, const struct ks_write *write,
                                  const struct ks_value *topic, struct ks_target **out,
                                  struct ks_error *error)
{
    struct ks_arena *arena = &tables->target_arena;
    struct name name;
    KS_TRY(resolve(tables, write->table, ks_strndup(arena, topic->p, topic->size), arena, &name,
                   error));
    KS_TRY(refuse_overwriting(tables->run, write, &name, error));

    const char *why;
    const struct ks_live_table *live = ks_map_find(&tables->by_name, name.key);
    if (tables->ops &&
        (!live || ks_table_fit(write->table, live, tables->run->evolve, arena, &why) != KS_FITS))
        return KS_OK;
    if (live)
        KS_TRY(ks_tables_admit(write, live, error));
    tables->changes_rows |= write->op != KS_INSERT && write->op != KS_INSERT_IGNORE;
    *out = ks_new(arena, struct ks_target);
    **out = (struct ks_target){
        .write = write, .schema = name.schema, .table = name.table, .live = live};
    return KS_OK;
}

enum ks_status ks_tables_target(struct ks_tables *tables, const struct ks_write *write,
                                const struct ks_value *topic, struct ks_target **out,
                                struct ks_error *error)
{
    struct ks_buffer *key = &tables->key;
    key->at = key->start;
    ks_put(key, (const void *)&write, sizeof write);
    ks_put(key, topic->p, topic->size);
    *out = ks_map_get(&tables->targets, key->start, ks_buffer_size(key));
    if (*out)
        return KS_OK;
    KS_TRY(make_target(tables, write, topic, out, error));
    if (*out)
        ks_map_put(&tables->targets, &tables->target_arena, key->start, ks_buffer_size(key), *out);
    return KS_OK;
}

static enum ks_status describe(struct ks_tables *tables, struct ks_sink *sink,
                               const struct name *name, const struct ks_live_table **live,
                               struct ks_error *error)
{
    KS_TRY(tables->ops->describe(sink, name->schema, name->table, &tables->arena, live, error));
    if (*live)
        ks_map_set(&tables->by_name, &tables->arena, name->key, *live);
    return KS_OK;
}

static enum ks_status check_qualifier(struct ks_tables *tables, struct ks_sink *sink,
                                      const struct ks_table *plan, const struct name *name,
                                      struct ks_error *error)
{
    struct ks_arena *arena = &tables->arena;
    struct ks_settings settings = {.list = tables->run->settings, .arena = arena, .error = error};
    const char *whole,
        *qualifier = ks_resolve_qualifier(&settings, plan->unquoted, name->schema, &whole);
    bool exists = false;
    if (qualifier)
        KS_TRY(tables->ops->has_schema(sink, qualifier, &exists, error));
    if (!exists)
        return settings.status;
    return ks_fail(error, KS_FAULT,
                   "table \"%s\" would be one name, but it starts with that of a schema; %s", whole,
                   ks_qualified_name_help(arena, whole));
}

static enum ks_status create(struct ks_tables *tables, struct ks_sink *sink,
                             const struct ks_table *plan, const struct name *name,
                             const struct ks_live_table **live, struct ks_error *error)
{
    KS_TRY(ks_belonging_check_missing(tables->run, tables->kafka, sink,
                                      (struct ks_destination){name->schema, name->table}, error));
    if (!tables->run->create)
        return ks_fail(error, KS_FAULT,
                       "table %s does not exist; create it (`kspec plan --sql` prints the DDL), or "
                       "set sink.create",
                       name->label);
    bool created;
    KS_TRY(tables->ops->create(sink, name->schema, name->table, plan, &created, error));
    KS_TRY(describe(tables, sink, name, live, error));
    if (!*live)
        return ks_fail(error, KS_FAULT, "table %s is not there after its creation", name->label);
    if (created)
        ks_log(KS_INFO, "created table %s", name->label);
    return KS_OK;
}

enum ks_status ks_tables_look(struct ks_tables *tables, struct ks_sink *sink,
                              const struct ks_table *plan, const char *topic, bool needed,
                              struct ks_sighting *out, struct ks_error *error)
{
    struct ks_arena *arena = &tables->arena;
    bool evolve = tables->run->evolve;
    struct name name;
    KS_TRY(resolve(tables, plan, topic, arena, &name, error));
    *out = (struct ks_sighting){.live = ks_map_find(&tables->by_name, name.key)};
    if (out->live)
        ks_tables_doubt(tables, out->live);
    KS_TRY(ks_tables_verify(tables, sink, error));
    if (!out->live) {
        KS_TRY(check_qualifier(tables, sink, plan, &name, error));
        KS_TRY(describe(tables, sink, &name, &out->live, error));
    }
    if (!out->live && needed)
        KS_TRY(create(tables, sink, plan, &name, &out->live, error));
    if (!out->live)
        return KS_OK;

    const char *why;
    enum ks_fit fit = ks_table_fit(plan, out->live, evolve, arena, &why);
    if (fit == KS_FITS_EVOLVED) {
        ks_log(KS_INFO, "evolving table %s: %s", name.label, why);
        ks_tables_forget_targets(tables);
        KS_TRY(tables->ops->evolve(sink, name.schema, name.table, plan, error));
        KS_TRY(describe(tables, sink, &name, &out->live, error));
        if (!out->live)
            return ks_fail(error, KS_STALE, "table %s was dropped", name.label);
        fit = ks_table_fit(plan, out->live, evolve, arena, &why);
    }
    if (fit != KS_FITS)
        out->difference = ks_format(arena, "table %s: %s", name.label, why);
    return KS_OK;
}

void ks_tables_doubt(struct ks_tables *tables, const struct ks_live_table *live)
{
    ks_each(doubted, &tables->doubted)
        if (*doubted == live)
            return;
    ks_push(&tables->arena, &tables->doubted, live);
}

static bool same_columns(const struct ks_live_table *a, const struct ks_live_table *b)
{
    ks_each(column, &a->columns) {
        const struct ks_live_column *other = ks_live_column(b, column->name);
        if (!other || strcmp(column->type, other->type) != 0 ||
            ks_column_required(column) != ks_column_required(other) ||
            column->not_null != other->not_null)
            return false;
    }
    return a->columns.count == b->columns.count;
}

enum ks_status ks_tables_verify(struct ks_tables *tables, struct ks_sink *sink,
                                struct ks_error *error)
{
    enum ks_status status = KS_OK;
    struct ks_arena arena = {0};
    while (tables->doubted.count && status == KS_OK) {
        const struct ks_live_table *known = tables->doubted.items[--tables->doubted.count], *now;
        status = tables->ops->describe(sink, known->schema, known->name, &arena, &now, error);
        if (status == KS_OK && !(now && same_columns(known, now)))
            status = ks_fail(error, KS_STALE, "table \"%s\" has changed", known->name);
    }
    ks_arena_free(&arena);
    return status;
}

void ks_tables_forget_targets(struct ks_tables *tables)
{
    ks_arena_free(&tables->target_arena);
    ks_buffer_free(&tables->key);
    tables->targets = (struct ks_map){0};
}

void ks_tables_forget(struct ks_tables *tables)
{
    ks_tables_forget_targets(tables);
    ks_arena_free(&tables->arena);
    *tables = (struct ks_tables){.run = tables->run, .ops = tables->ops, .kafka = tables->kafka};
}
