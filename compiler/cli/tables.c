/* --target: looks the plan's tables up in the database. */
#include "compiler/cli/job.h"

#include "compiler/cli/dialects.h"
#include "runtime/dialects/identifier.h"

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
    return table->fixed_topic && resolve_name(job, table, schema, name) == KS_OK;
}

static bool find_table(struct job *job, struct ks_sink *sink, struct table *table)
{
    struct compilation *c = &job->c;
    struct span span = spec_span(job->plan.spec, "sink.table");
    if (!table->fixed_topic) {
        diag_help(c,
                  diag_warning(c, span, DIAG_TABLE_UNKNOWN,
                               "the table's name depends on the record, so --target cannot look"),
                  "the program checks each such table before its first write");
        return true;
    }

    const char *schema, *name;
    const struct ks_table_ops *tables = dialect_of(&job->plan)->sink->tables;
    if (!job_ok(job, resolve_name(job, table, &schema, &name)) ||
        !job_ok(job, tables->describe(sink, schema, name, &c->arena, &table->live, &job->error)))
        return false;
    if (!table->live && !job->plan.spec->sink.create.value)
        diag_help(c, diag_error(c, span, DIAG_TABLE_MISSING, "there is no table \"%s\"", name),
                  "set `create: true`, or create it with what `kspec plan --sql` prints");
    return true;
}

bool job_find_tables(struct job *job)
{
    const struct ks_sink_kind *kind = dialect_of(&job->plan)->sink;
    struct ks_sink *sink = kind->open(job->plan.spec->settings, job->plan.spec->name.value);
    bool ok = job_ok(job, kind->connect(sink, &job->error));
    ks_each(table, &job->plan.tables)
        ok = ok && find_table(job, sink, *table);
    kind->close(sink);
    return ok;
}
