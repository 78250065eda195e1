/* --target: looks the plan's tables up in the database. */
#include "compiler/driver/job.h"

#include "compiler/driver/access.h"
#include "compiler/driver/answers.h"
#include "compiler/plan/names.h"
#include "compiler/targets/tool.h"
#include "runtime/catalogue/identifier.h"
#include "runtime/sql/own_tables.h"

static enum ks_status resolve_name(struct job *job, const struct table *table, const char **schema,
                                   const char **name)
{
    struct ks_settings settings = job_settings(job);
    const char *topic = table->stream->name;
    *name = ks_resolve_name(&settings, "sink.table", table->name, topic);
    *schema = ks_resolve_name(&settings, "sink.schema", table->schema, topic);
    return settings.status;
}

bool job_table_name(struct job *job, const struct table *table, const char **schema,
                    const char **name)
{
    if (table->fixed_topic && resolve_name(job, table, schema, name) == KS_OK)
        return true;
    *schema = table->schema;
    *name = table->name;
    return false;
}

const char *job_own_schema(struct job *job)
{
    const char *written = ks_own_tables_schema(job->plan.spec->sink.schema.value);
    return written ? job_resolved(job, "sink.schema", written) : NULL;
}

const char *job_table_key(struct job *job, const struct table *table)
{
    struct compilation *c = &job->c;
    const struct expr *topic = expr_string(c, table->stream->name);
    const char *name = table_name_for(c, &job->plan, table->name, topic);
    const char *schema = table_name_for(c, &job->plan, table->schema, topic);
    return schema ? ks_format(&c->arena, "%s.%s", schema, name) : name;
}

static bool ask_database(struct job *job, struct ks_sink *sink, const struct table *table)
{
    const char *schema, *name;
    struct lock_entry answer = {.key = job_table_key(job, table)};
    const struct ks_table_ops *ops = tool_of(job->plan.target)->sink->tables;
    if (!job_ok(job, resolve_name(job, table, &schema, &name)) ||
        !job_ok(job, ops->describe(sink, schema, name, &job->c.arena, &answer.table, &job->error)))
        return false;
    lock_put(&job->c, &job->lock, LOCK_TABLES, answer);
    return true;
}

static bool check_qualifier(struct job *job, struct ks_sink *sink, const struct table *table)
{
    struct ks_settings settings = job_settings(job);
    const char *name,
        *qualifier = ks_resolve_qualifier(&settings, table->unquoted, table->schema, &name);
    const struct ks_table_ops *ops = tool_of(job->plan.target)->sink->tables;
    bool exists = false;
    if (qualifier && !job_ok(job, ops->has_schema(sink, qualifier, &exists, &job->error)))
        return false;
    if (exists)
        names_refuse_qualified(
            &job->c, spec_route_span(job->plan.spec, table->writes.items[0]->route->spec, "table"),
            name);
    return !exists;
}

/* `sink` is NULL when offline. */
static bool find_table(struct job *job, struct ks_sink *sink, struct table *table)
{
    struct compilation *c = &job->c;
    struct span span = spec_span(job->plan.spec, "sink.table");
    if (sink && !check_qualifier(job, sink, table))
        return false;
    if (!table->fixed_topic) {
        diag_help(c,
                  diag_warning(c, span, DIAG_TABLE_UNKNOWN,
                               "the table's name depends on the record, so --target cannot look"),
                  "the program checks each such table before its first write");
        return true;
    }
    if (sink && !ask_database(job, sink, table))
        return false;

    const char *key = job_table_key(job, table), *schema, *name;
    const struct lock_entry *entry = lock_find(&job->lock, LOCK_TABLES, key);
    if (!entry)
        return answer_not_locked(job, span, ks_format(&c->arena, "table \"%s\"", key));
    table->live = entry->table;
    if (!table->live && !job->plan.spec->sink.create.value)
        diag_help(c,
                  diag_error(c, span, DIAG_TABLE_MISSING, "there is no table \"%s\"",
                             job_table_name(job, table, &schema, &name) ? name : key),
                  "set `create: true`, or create it with what `kspec plan --sql` prints");
    return true;
}

bool job_find_tables(struct job *job)
{
    const struct ks_sink_kind *kind = tool_of(job->plan.target)->sink;
    const struct spec *spec = job->plan.spec;
    if (job->plan.target->takes & TAKES_HANDLER) /* the plan itself decides its struct */
        return true;
    struct ks_sink *sink = job->offline ? NULL : kind->open(job->settings, spec->name.value);
    bool ok = !sink || job_ok(job, kind->connect(sink, &job->error));
    if (job->plan.target->has_tables)
        ks_each(table, &job->plan.tables)
            ok = ok && find_table(job, sink, *table);
    if (sink) {
        ok = ok && access_ask(job, sink);
        kind->close(sink);
    }
    return ok;
}
