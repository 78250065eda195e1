#include "compiler/driver/access.h"

#include <stdio.h>
#include <string.h>

#include "compiler/driver/answers.h"
#include "compiler/targets/access.h"
#include "compiler/targets/tool.h"
#include "runtime/base/printable.h"
#include "runtime/base/try.h"
#include "runtime/sql/own_tables.h"

struct uses {
    struct use *items;
    size_t count, capacity;
};

static struct use use_of_rows(struct job *job, const struct table *table)
{
    struct use use = {.table = table,
                      .key = table->fixed_topic ? job_table_key(job, table) : NULL,
                      .span = spec_span(job->plan.spec, "sink.table"),
                      .live = table->live};
    job_table_name(job, table, &use.schema, &use.name);
    return use;
}

static struct use use_of_own(struct job *job, enum use_kind kind, const char *option,
                             const char *name)
{
    const char *schema = ks_own_tables_schema(job->plan.spec->sink.schema.value);
    const char *key = schema ? ks_format(&job->c.arena, "%s.%s", schema, name) : name;
    const struct lock_entry *entry = lock_find(&job->lock, LOCK_TABLES, key);
    return (struct use){.kind = kind,
                        .schema = job_own_schema(job),
                        .name = kind == USE_LETTERS ? job_resolved(job, option, name) : name,
                        .key = key,
                        .span = spec_span(job->plan.spec, option),
                        .live = entry ? entry->table : NULL};
}

static struct uses find_uses(struct job *job)
{
    const struct access *access = tool_of(job->plan.target)->access;
    const struct spec *spec = job->plan.spec;
    struct uses uses = {0};
    if (!access)
        return uses;
    ks_each(table, &job->plan.tables)
        ks_push(&job->c.arena, &uses, use_of_rows(job, *table));
    if (spec->sink.delivery.value == DELIVERY_EXACTLY_ONCE)
        ks_push(&job->c.arena, &uses,
                use_of_own(job, USE_OFFSETS, "sink.delivery",
                           tool_of(job->plan.target)->sql->store->offsets_table));
    if (spec->errors.table.value)
        ks_push(&job->c.arena, &uses,
                use_of_own(job, USE_LETTERS, "errors.table", spec->errors.table.value));
    return uses;
}

static enum ks_status ask(struct job *job, struct ks_sink *sink, struct use *use)
{
    const struct target_tool *tool = tool_of(job->plan.target);
    struct ks_arena *arena = &job->c.arena;
    if (use->kind != USE_ROWS) {
        KS_TRY(tool->sink->tables->describe(sink, use->schema, use->name, arena, &use->live,
                                            &job->error));
        lock_put(&job->c, &job->lock, LOCK_TABLES,
                 (struct lock_entry){.key = use->key, .table = use->live});
    }
    struct lock_entry answer = {.key = use->key};
    KS_TRY(tool->access->find_lacks(sink, use, arena, &answer.lacks, &job->error));
    lock_put(&job->c, &job->lock, LOCK_LACKS, answer);
    return KS_OK;
}

bool access_ask(struct job *job, struct ks_sink *sink)
{
    struct uses uses = find_uses(job);
    ks_each(use, &uses)
        if (use->key && !job_ok(job, ask(job, sink, use)))
            return false;
    return true;
}

static void check_use(struct job *job, const struct use *use)
{
    struct compilation *c = &job->c;
    const struct lock_entry *entry = lock_find(&job->lock, LOCK_LACKS, use->key);
    const char *format_column = tool_of(job->plan.target)->sql->store->format_column;
    if (!entry)
        answer_not_locked(job, use->span,
                          ks_format(&c->arena, "privileges of table \"%s\"", use->key));
    else if (use->kind != USE_ROWS && use->live && !ks_live_column(use->live, format_column))
        diag_error(c, use->span, DIAG_NOT_OWN_TABLE,
                   "table \"%s\" is not kspec's own: it has no column %s", use->name, format_column)
            ->help = "use another name or schema; `kspec plan --sql` prints the right table";
    else
        tool_of(job->plan.target)->access->judge(c, &job->plan, use, &entry->lacks);
}

void access_check(struct job *job)
{
    struct uses uses = find_uses(job);
    ks_each(use, &uses)
        if (use->key)
            check_use(job, use);
}

void access_print(struct job *job)
{
    struct uses uses = find_uses(job);
    if (!uses.count)
        return;
    puts("Grants needed\n");
    ks_each(use, &uses) {
        const char *line = tool_of(job->plan.target)->access->explain(&job->c, &job->plan, use);
        printf("  %s\n", ks_printable(&job->c.arena, line));
    }
    putchar('\n');
}
