/* Asks the registry whether it would take the schemas that a sink derives, and whether
 * the keys that the sink copies have schemas. */
#include "compiler/driver/answers.h"
#include "compiler/driver/job.h"
#include "compiler/targets/tool.h"
#include "runtime/registry/subject.h"

static bool check_subject(struct job *job, const char *topic, const struct column *column)
{
    struct compilation *c = &job->c;
    const struct spec *spec = job->plan.spec;
    const char *subject = ks_format(&c->arena, "%s-%s", topic, column->name), *objection;
    if (!job_ok(job, ks_subject_check(job->settings, subject, column->sql_type, &c->arena,
                                      &objection, &job->error)))
        return false;
    if (objection)
        diag_error(c, spec_span(spec, ks_format(&c->arena, "sink.%s", column->name)),
                   DIAG_SUBJECT_REFUSES, "subject %s would not take the derived schema: %s",
                   subject, objection)
            ->help = "`kspec plan` prints it; change the fields, the subject, or the topic";
    return true;
}

static bool check_topic(struct job *job, const struct subjects *subjects, const struct table *table)
{
    const char *schema, *topic;
    ks_each(column, &table->columns) {
        if (!subjects->has_schema(*column))
            continue;
        if (!job_table_name(job, table, &schema, &topic))
            diag_warning(&job->c, spec_span(job->plan.spec, "sink.topic"), DIAG_TABLE_UNKNOWN,
                         "the topic is not known here, so its subject is not checked")
                ->help = "set any variable in its name; otherwise the running program checks it";
        else if (!check_subject(job, topic, *column))
            return false;
    }
    return true;
}

/* The spec does not say what the keys are, but the source's registry may. */
static bool check_kept_keys(struct job *job, const struct subjects *subjects)
{
    const struct spec *spec = job->plan.spec;
    if (!spec_names_registry(spec) || !subjects->needs_unframed_keys(&job->plan))
        return true;
    ks_each(stream, &job->plan.streams) {
        struct ks_schemas versions = {0};
        if (!(*stream)->name)
            continue;
        if (!answer_versions(job, ks_format(&job->c.arena, "%s-key", (*stream)->name), 1,
                             &versions))
            return false;
        if (versions.count)
            subjects->refuse_framed_keys(&job->c, spec);
    }
    return true;
}

void job_check_subjects(struct job *job)
{
    const struct subjects *subjects = tool_of(job->plan.target)->subjects;
    if (job->offline || !subjects || !check_kept_keys(job, subjects))
        return;
    ks_each(table, &job->plan.tables)
        if (!check_topic(job, subjects, *table))
            return;
}
