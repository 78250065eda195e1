/* Asks the registry whether it would take the schemas that a Kafka sink derives, and whether
 * the keys that the sink copies have schemas. */
#include <string.h>

#include "compiler/driver/answers.h"
#include "compiler/driver/job.h"
#include "compiler/targets/kafka/framed_key.h"
#include "compiler/targets/target.h"
#include "runtime/abi/kafka.h"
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

static bool check_topic(struct job *job, const struct table *table)
{
    const char *schema, *topic;
    ks_each(column, &table->columns) {
        if ((*column)->wire != KS_KAFKA_AVRO)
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

static bool keeps_keys(const struct plan *plan)
{
    ks_each(table, &plan->tables)
        ks_each(column, &(*table)->columns)
            if ((*column)->wire == KS_KAFKA_KEPT && strcmp((*column)->name, "key") == 0)
                return true;
    return false;
}

/* The spec does not say what the keys are, but the source's registry may. */
static bool check_kept_keys(struct job *job)
{
    const struct spec *spec = job->plan.spec;
    if (!framed_key_is_possible(spec) || !spec->source.registry.url.value ||
        !keeps_keys(&job->plan))
        return true;
    ks_each(stream, &job->plan.streams) {
        struct ks_schemas versions = {0};
        if (!(*stream)->name)
            continue;
        if (!answer_versions(job, ks_format(&job->c.arena, "%s-key", (*stream)->name), 1,
                             &versions))
            return false;
        if (versions.count)
            framed_key_report(&job->c, spec);
    }
    return true;
}

void job_check_subjects(struct job *job)
{
    if (job->offline || strcmp(job->plan.target->name, "kafka") != 0 || !check_kept_keys(job))
        return;
    ks_each(table, &job->plan.tables)
        if (!check_topic(job, *table))
            return;
}
