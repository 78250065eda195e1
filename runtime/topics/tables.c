/* Several topics may write to one table, so its description is shared, and lists the topics that
 * use it. A target joins a kind of row in a topic's code to a table that such rows have been found
 * to fit. Topics that run the same code share theirs, so that the sink writes their rows together.
 *
 * Nothing watches the database. A change shows when the sink fails a batch with KS_STALE, or when
 * a record is refused and its table is checked. The tables concerned are then described again, and
 * only the topics of those that really differ lose their code. */
#include "runtime/topics/tables.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/catalogue/identifier.h"
#include "runtime/catalogue/obstacle.h"
#include "runtime/offsets/belonging.h"
#include "runtime/run/spellings.h"
#include "runtime/topics/compare.h"
#include "runtime/topics/growth.h"

struct name {
    const char *schema, *table;
    const char *key;   /* in by_key */
    const char *label; /* for people */
};

struct table_target {
    struct ks_target target; /* first: it is all that batches hold */
    struct ks_known_table *table;
};

/* Takes an item out of a list whose order does not matter. */
#define REMOVE(list, item)                                      \
    for (size_t i_ = (list)->count; i_-- > 0;)                  \
        if ((list)->items[i_] == (item)) {                      \
            (list)->items[i_] = (list)->items[--(list)->count]; \
            break;                                              \
        }

static void use(struct ks_known_table *table, struct ks_topic_tables *user)
{
    ks_each(other, &table->users)
        if (*other == user)
            return;
    ks_push(KS_HEAP, &table->users, user);
    ks_push(KS_HEAP, &user->used, table);
}

void ks_tables_drop_targets(struct ks_topic_tables *user)
{
    ks_arena_free(&user->target_arena);
    user->targets = (struct ks_map){0};
}

static void forget(struct ks_tables *tables, struct ks_known_table *table)
{
    REMOVE(&tables->needs_check, table)
    REMOVE(&tables->stale, table)
    ks_map_remove(&tables->by_key, table->key);
    ks_arena_free(&table->arena);
    free((void *)table->users.items);
    free(table);
}

void ks_tables_release(struct ks_tables *tables, struct ks_topic_tables *user)
{
    ks_tables_drop_targets(user);
    ks_each(table, &user->used) {
        REMOVE(&(*table)->users, user)
        if (!(*table)->users.count)
            forget(tables, *table);
    }
    free((void *)user->used.items);
    *user = (struct ks_topic_tables){0};
}

void ks_tables_close(struct ks_tables *tables)
{
    ks_map_free(&tables->by_key);
    free((void *)tables->needs_check.items);
    free((void *)tables->stale.items);
    ks_arena_free(&tables->scratch);
    ks_buffer_free(&tables->target_key);
}

static enum ks_status check_length(const struct ks_tables *tables, const char *what,
                                   const char *name, struct ks_error *error)
{
    const struct ks_sink_kind *kind = tables->run->host->sink;
    if (name && !*name)
        return ks_fail(error, KS_FAULT, "the %s's name is empty", what);
    if (name && kind->capabilities.has_columns && strlen(name) > kind->tables->longest_name)
        return ks_fail(error, KS_FAULT,
                       "the %s name \"%s\" has %zu bytes, and the database keeps only %zu; "
                       "shorten it with sink.%s or a regex_router",
                       what, name, strlen(name), kind->tables->longest_name, what);
    return KS_OK;
}

static enum ks_status resolve(const struct ks_tables *tables, const struct ks_table *plan,
                              const char *topic, struct ks_arena *arena, struct name *out,
                              struct ks_error *error)
{
    struct ks_settings settings = {.list = tables->run->settings, .arena = arena, .error = error};
    const char *option = tables->run->host->sink->capabilities.name_option;
    option = option ? option : "sink.table";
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
    bool revives = write->op != KS_UPDATE && write->table->deletes; /* whatever newer_by says */
    if ((write->op == KS_UPSERT || write->op == KS_UPDATE) && write->newer_by < 0)
        return ks_fail(error, KS_FAULT,
                       "this %s could overwrite rows of table %s with older records%s", what,
                       name->label,
                       revives ? ", and bring back deleted ones; pass --force to allow that"
                               : "; set sink.newer_by, or pass --force");
    if (revives)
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

/* A run that only reads takes the table as it is, where another would evolve it. */
static enum ks_fit fit_of(struct ks_tables *tables, const struct ks_table *plan,
                          const struct ks_live_table *live, const char **why)
{
    enum ks_fit fit = ks_table_fit(plan, live, tables->run->evolve, &tables->scratch, why);
    return fit == KS_FITS_EVOLVED && tables->run->only_reads ? KS_FITS : fit;
}

static struct ks_target *new_target(struct ks_arena *arena, const struct ks_write *write,
                                    const struct name *name, struct ks_known_table *table)
{
    struct table_target *made = ks_new(arena, struct table_target);
    made->table = table;
    made->target =
        (struct ks_target){.write = write,
                           .schema = name->schema ? ks_strdup(arena, name->schema) : NULL,
                           .table = ks_strdup(arena, name->table),
                           .live = table ? table->live : NULL};
    return &made->target;
}

static enum ks_status make_target(struct ks_tables *tables, struct ks_topic_tables *user,
                                  const struct ks_write *write, const struct ks_value *topic,
                                  struct ks_target **out, struct ks_error *error)
{
    struct ks_arena *scratch = &tables->scratch;
    ks_arena_reset(scratch);
    struct name name;
    KS_TRY(resolve(tables, write->table, ks_strndup(scratch, topic->p, topic->size), scratch, &name,
                   error));
    KS_TRY(refuse_overwriting(tables->run, write, &name, error));

    struct ks_known_table *table = ks_map_find(&tables->by_key, name.key);
    if (tables->ops) {
        const char *why;
        if (!table || fit_of(tables, write->table, table->live, &why) != KS_FITS)
            return KS_OK;
        KS_TRY(ks_tables_admit(write, table->live, error));
        use(table, user);
    }
    tables->changes_rows |= write->op != KS_INSERT && write->op != KS_INSERT_IGNORE;
    if (!table || user->has_own_code) {
        *out = new_target(&user->target_arena, write, &name, table);
        return KS_OK;
    }
    *out = ks_map_get(&table->shared_targets, (const void *)&write, sizeof write);
    if (!*out) {
        *out = new_target(&table->arena, write, &name, table);
        ks_map_put(&table->shared_targets, &table->arena, (const void *)&write, sizeof write, *out);
    }
    return KS_OK;
}

enum ks_status ks_tables_target(struct ks_tables *tables, struct ks_topic_tables *user,
                                const struct ks_write *write, const struct ks_value *topic,
                                struct ks_target **out, struct ks_error *error)
{
    struct ks_buffer *key = &tables->target_key;
    key->at = key->start;
    ks_put(key, (const void *)&write, sizeof write);
    ks_put(key, topic->p, topic->size);
    *out = ks_map_get(&user->targets, key->start, ks_buffer_size(key));
    if (*out)
        return KS_OK;
    KS_TRY(make_target(tables, user, write, topic, out, error));
    if (*out)
        ks_map_put(&user->targets, &user->target_arena, key->start, ks_buffer_size(key), *out);
    return KS_OK;
}

struct ks_known_table *ks_table_of(const struct ks_target *target)
{
    return ((const struct table_target *)target)->table;
}

/* A table as it is now, in an arena of its own. */
struct description {
    const struct ks_live_table *live; /* NULL if there is no such table; the arena is empty then */
    struct ks_arena arena;
};

struct ks_foreseen_table {
    struct name name;
    struct description found;
};

static enum ks_status describe(const struct ks_tables *tables, struct ks_sink *sink,
                               const char *schema, const char *name, struct description *out,
                               struct ks_error *error)
{
    *out = (struct description){0};
    enum ks_status status =
        tables->ops->describe(sink, schema, name, &out->arena, &out->live, error);
    if (status != KS_OK)
        out->live = NULL;
    if (!out->live)
        ks_arena_free(&out->arena);
    return status;
}

void ks_tables_foresee(struct ks_tables *tables, const struct ks_table *plan, const char *topic)
{
    struct ks_foresight *sight = &tables->foresight;
    struct ks_foreseen_table *table = ks_new(&sight->arena, struct ks_foreseen_table);
    struct ks_error comes_again;
    if (!tables->ops || !tables->run->host->sink->capabilities.has_tables ||
        resolve(tables, plan, topic, &sight->arena, &table->name, &comes_again) != KS_OK ||
        ks_map_find(&tables->by_key, table->name.key) ||
        ks_map_find(&sight->by_key, table->name.key))
        return;
    ks_map_set(&sight->by_key, &sight->arena, table->name.key, table);
    ks_push(&sight->arena, &sight->tables, table);
}

void ks_tables_forget_foreseen(struct ks_tables *tables)
{
    ks_each(table, &tables->foresight.tables)
        ks_arena_free(&(*table)->found.arena);
    ks_arena_free(&tables->foresight.arena);
    tables->foresight = (struct ks_foresight){0};
}

enum ks_status ks_tables_describe_foreseen(struct ks_tables *tables, struct ks_sink *sink,
                                           struct ks_error *error)
{
    struct ks_foresight *sight = &tables->foresight;
    KS_LIST(struct ks_table_request) requests = {0};
    ks_each(table, &sight->tables)
        ks_push(&sight->arena, &requests,
                {(*table)->name.schema, (*table)->name.table, .arena = &(*table)->found.arena});
    if (!requests.count)
        return KS_OK;
    enum ks_status status = tables->ops->describe_all(sink, requests.items, requests.count, error);
    for (size_t i = 0; i < requests.count; i++)
        sight->tables.items[i]->found.live = requests.items[i].live;
    if (status != KS_FAULT)
        return status;
    ks_tables_forget_foreseen(tables); /* the fault comes again, in its table's turn */
    return KS_OK;
}

/* Takes the description over. */
static void redescribe(struct ks_known_table *table, struct description *now)
{
    table->key = ks_strdup(&now->arena, table->key);
    ks_arena_free(&table->arena);
    table->arena = now->arena;
    table->live = now->live;
    table->shared_targets = (struct ks_map){0};
    ks_each(user, &table->users)
        ks_tables_drop_targets(*user);
}

/* Sets *out only if there is such a table. */
static enum ks_status discover(struct ks_tables *tables, struct ks_sink *sink,
                               const struct name *name, struct ks_known_table **out,
                               struct ks_error *error)
{
    struct ks_foreseen_table *foreseen = ks_map_find(&tables->foresight.by_key, name->key);
    struct description found;
    if (!foreseen) {
        KS_TRY(describe(tables, sink, name->schema, name->table, &found, error));
    } else {
        found = foreseen->found;
        if (found.live)
            foreseen->found = (struct description){0};
    }
    if (!found.live)
        return KS_OK;
    *out = ks_resize(NULL, sizeof **out);
    **out = (struct ks_known_table){.key = name->key};
    redescribe(*out, &found);
    ks_map_set(&tables->by_key, KS_HEAP, name->key, *out);
    return KS_OK;
}

static enum ks_status check_qualifier(struct ks_tables *tables, struct ks_sink *sink,
                                      const struct ks_table *plan, const struct name *name,
                                      struct ks_error *error)
{
    struct ks_arena *arena = &tables->scratch;
    struct ks_settings settings = {.list = tables->run->settings, .arena = arena, .error = error};
    const char *whole,
        *qualifier = ks_resolve_qualifier(&settings, plan->unquoted, name->schema, &whole);
    bool exists = false;
    struct ks_foresight *sight = &tables->foresight;
    if (qualifier && !ks_same_text(qualifier, sight->no_schema)) {
        KS_TRY(tables->ops->has_schema(sink, qualifier, &exists, error));
        if (!exists && sight->tables.count)
            sight->no_schema = ks_strdup(&sight->arena, qualifier);
    }
    if (!exists)
        return settings.status;
    return ks_fail(error, KS_FAULT,
                   "table \"%s\" would be one name, but it starts with that of a schema; %s", whole,
                   ks_qualified_name_help(arena, whole));
}

static enum ks_status create(struct ks_tables *tables, struct ks_sink *sink,
                             const struct ks_table *plan, const struct name *name,
                             struct ks_known_table **out, struct ks_error *error)
{
    KS_TRY(ks_belonging_check_missing(tables->run, tables->kafka, tables->partitions, sink,
                                      (struct ks_destination){name->schema, name->table}, error));
    if (!tables->run->create)
        return ks_fail(error, KS_FAULT,
                       "table %s does not exist; create it (`kspec plan --sql` prints the DDL), or "
                       "set sink.create",
                       name->label);
    bool created;
    KS_TRY(tables->ops->create(sink, name->schema, name->table, plan, &created, error));
    KS_TRY(discover(tables, sink, name, out, error));
    if (!*out)
        return ks_fail(error, KS_FAULT, "table %s is not there after its creation", name->label);
    if (created) {
        ks_log(KS_INFO, "created table %s", name->label);
        ks_growth_advise(plan, NULL, name->label);
    }
    return KS_OK;
}

static void mark_stale(struct ks_tables *tables, struct ks_known_table *table)
{
    if (!table->is_stale)
        ks_push(KS_HEAP, &tables->stale, table);
    table->is_stale = true;
}

static enum ks_status evolve(struct ks_tables *tables, struct ks_sink *sink,
                             const struct ks_table *plan, const struct name *name,
                             struct ks_known_table *table, struct ks_error *error)
{
    struct description now;
    KS_TRY(tables->ops->evolve(sink, name->schema, name->table, plan, error));
    KS_TRY(describe(tables, sink, name->schema, name->table, &now, error));
    if (!now.live) {
        mark_stale(tables, table);
        return ks_fail(error, KS_STALE, "table %s was dropped", name->label);
    }
    redescribe(table, &now);
    table->evolutions++;
    return KS_OK;
}

enum ks_status ks_tables_prepare(struct ks_tables *tables, struct ks_topic_tables *user,
                                 struct ks_sink *sink, const struct ks_table *plan,
                                 const char *topic, bool needed, struct ks_prepared_table *out,
                                 struct ks_error *error)
{
    struct ks_arena *scratch = &tables->scratch;
    ks_arena_reset(scratch);
    struct name name;
    KS_TRY(resolve(tables, plan, topic, scratch, &name, error));
    struct ks_known_table *table = ks_map_find(&tables->by_key, name.key);
    if (table && !ks_map_find(&tables->foresight.by_key, name.key))
        ks_tables_recheck(tables, table);
    KS_TRY(ks_tables_check(tables, sink, error));
    if (!table) {
        KS_TRY(check_qualifier(tables, sink, plan, &name, error));
        KS_TRY(discover(tables, sink, &name, &table, error));
    }
    if (!table && needed && !tables->run->only_reads)
        KS_TRY(create(tables, sink, plan, &name, &table, error));
    *out = (struct ks_prepared_table){.table = table};
    if (!table)
        return KS_OK;
    use(table, user);

    const char *why;
    enum ks_fit fit = fit_of(tables, plan, table->live, &why);
    if (fit == KS_FITS_EVOLVED) {
        ks_log(KS_INFO, "evolving table %s: %s", name.label, why);
        ks_growth_advise(plan, table->live, name.label);
        KS_TRY(evolve(tables, sink, plan, &name, table, error));
        fit = fit_of(tables, plan, table->live, &why);
    }
    if (fit != KS_FITS)
        out->difference = ks_format(scratch, "table %s: %s", name.label, why);
    return KS_OK;
}

void ks_tables_recheck(struct ks_tables *tables, struct ks_known_table *table)
{
    if (!table->needs_check)
        ks_push(KS_HEAP, &tables->needs_check, table);
    table->needs_check = true;
}

/* Returns a description for each, which the caller frees along with the array. One that has failed
 * has no table, and the first failure is in *status. */
static struct description *describe_again(const struct ks_tables *tables, struct ks_sink *sink,
                                          const struct ks_known_tables *list,
                                          enum ks_status *status, struct ks_error *error)
{
    struct description *now = ks_resize(NULL, list->count * sizeof *now);
    struct ks_table_request *requests = ks_resize(NULL, list->count * sizeof *requests);
    for (size_t i = 0; i < list->count; i++) {
        const struct ks_live_table *live = list->items[i]->live;
        now[i] = (struct description){0};
        requests[i] = (struct ks_table_request){live->schema, live->name, .arena = &now[i].arena};
    }
    bool together = list->count > 1 && tables->run->host->sink->capabilities.has_tables;
    *status = together ? tables->ops->describe_all(sink, requests, list->count, error) : KS_OK;
    if (*status == KS_FAULT) { /* of some table, which is now looked for */
        *status = KS_OK;
        together = false;
    }
    for (size_t i = 0; i < list->count; i++) {
        if (together || *status == KS_OUTAGE) {
            now[i].live = *status ? NULL : requests[i].live;
            continue;
        }
        struct ks_error own;
        ks_arena_free(&now[i].arena);
        enum ks_status result =
            describe(tables, sink, requests[i].schema, requests[i].name, &now[i], &own);
        if (result == KS_OUTAGE || (result && !*status)) {
            *status = result;
            *error = own;
        }
    }
    free(requests);
    return now;
}

bool ks_tables_need_first_check(struct ks_tables *tables)
{
    size_t kept = 0;
    ks_each(table, &tables->needs_check) {
        (*table)->needs_check = (*table)->checked_in != tables->transaction;
        if ((*table)->needs_check)
            tables->needs_check.items[kept++] = *table;
    }
    tables->needs_check.count = kept;
    return kept > 0;
}

enum ks_status ks_tables_check(struct ks_tables *tables, struct ks_sink *sink,
                               struct ks_error *error)
{
    if (!tables->needs_check.count)
        return KS_OK;
    enum ks_status status;
    struct description *now = describe_again(tables, sink, &tables->needs_check, &status, error);
    const char *changed = NULL;
    for (size_t i = 0; i < tables->needs_check.count; i++) {
        struct ks_known_table *table = tables->needs_check.items[i];
        table->needs_check = false;
        if (!status)
            table->checked_in = tables->transaction;
        if (!status && (!now[i].live || !ks_same_columns(table->live, now[i].live))) {
            mark_stale(tables, table);
            changed = table->live->name;
        }
        ks_arena_free(&now[i].arena);
    }
    tables->needs_check.count = 0;
    free(now);
    return changed ? ks_fail(error, KS_STALE, "table \"%s\" has changed", changed) : status;
}

void ks_tables_mark_stale(struct ks_tables *tables, const struct ks_batch *batch)
{
    ks_each(row, &batch->rows)
        if (ks_table_of(row->target))
            mark_stale(tables, ks_table_of(row->target));
}

/* Takes the description over. */
static void refresh(struct ks_known_table *table, struct description *now)
{
    table->is_stale = false;
    if (now->live && ks_same_table(table->live, now->live)) {
        redescribe(table, now);
        return;
    }
    ks_arena_free(&now->arena);
    ks_each(user, &table->users)
        (*user)->has_changed = true;
}

enum ks_status ks_tables_refresh(struct ks_tables *tables, struct ks_sink *sink,
                                 struct ks_error *error)
{
    if (!tables->stale.count)
        return KS_OK;
    enum ks_status status;
    struct description *now = describe_again(tables, sink, &tables->stale, &status, error);
    for (size_t i = 0; i < tables->stale.count; i++) {
        if (status == KS_OUTAGE)
            ks_arena_free(&now[i].arena);
        else
            refresh(tables->stale.items[i], &now[i]);
    }
    free(now);
    if (status == KS_OUTAGE)
        return status;
    /* Any other failure comes again, for the first record that needs the table. */
    tables->stale.count = 0;
    return KS_OK;
}
