/* The stages in order: read the spec, fetch every version of its topics' schemas, lower, look at
 * the live tables if asked to, and bind. The stages themselves do no I/O. The driver does it
 * between them, from the services or, under --offline, from the lock. */
#include "compiler/driver/job.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/check/spec_read.h"
#include "compiler/driver/extends.h"
#include "compiler/driver/files.h"
#include "compiler/driver/handler_file.h"
#include "compiler/driver/misfits.h"
#include "compiler/driver/settings_check.h"
#include "compiler/driver/zone_file.h"
#include "compiler/sample/expectation.h"
#include "compiler/spec/bases.h"
#include "compiler/spec/inherited.h"
#include "compiler/transforms/transform.h"
#include "runtime/base/buffer.h"

bool job_ok(struct job *job, enum ks_status status)
{
    if (status != KS_OK)
        job->status = status;
    return status == KS_OK;
}

struct ks_settings job_settings(struct job *job)
{
    return (struct ks_settings){job->settings, &job->c.arena, KS_OK, &job->error};
}

const char *job_resolved(struct job *job, const char *path, const char *written)
{
    struct ks_settings settings = job_settings(job);
    settings.error = &(struct ks_error){0}; /* an earlier failure keeps its text */
    const char *value = ks_setting_text(&settings, path);
    return settings.status == KS_OK ? value : written;
}

const struct source *job_read(struct job *job, const char *path)
{
    const struct source *file = file_read(&job->c.arena, path);
    if (!file)
        job_ok(job, ks_fail(&job->error, KS_FAULT, "cannot read %s: %s", path, strerror(errno)));
    return file;
}

static const char *beside(struct job *job, const char *file, const char *name)
{
    int folder = *name == '/' ? 0 : (int)(basename(file) - file);
    return ks_format(&job->c.arena, "%.*s%s", folder, file, name);
}

const char *job_path_of(struct job *job, const struct text *name)
{
    return beside(job, name->node->span.source->path, name->value);
}

static const struct ks_setting *settings_in_place(struct job *job)
{
    struct ks_properties settings = {0};
    ks_push(&job->c.arena, &settings, {KS_SPEC_FOLDER, beside(job, job->path, "")});
    for (const struct ks_setting *each = job->plan.spec->settings; each->path; each++)
        ks_push(&job->c.arena, &settings, *each);
    ks_push(&job->c.arena, &settings, {0});
    return settings.items;
}

bool job_read_spec(struct job *job)
{
    struct compilation *c = &job->c;
    const struct source *file = job->file ? job->file : job_read(job, job->path);
    if (!file || !extends_read(c, file))
        return false;

    c->for_a_binary = job->for_a_binary;
    c->load_zone = zone_file_read;
    job->plan.spec = spec_read(c, file);
    if (job->plan.spec) {
        job->settings = settings_in_place(job);
        settings_check(c, job->plan.spec);
        struct text zone = job->plan.spec->sink.time_zone;
        c->time_zone = zone.value ? zones_find(c, zone.value, zone.node->span) : NULL;
    }
    if (job->plan.spec && job->for_a_binary)
        spec_refuse_secrets(c, job->plan.spec);

    /* Mistakes in the transforms show in the same run as all others, and before any I/O. */
    const struct node *root = job->plan.spec ? job->plan.spec->root : bases_merge(c, file);
    if (root) {
        inherited_check(c, file, root);
        transforms_read(c, node_get(root, "transforms"));
    }
    if (job->plan.spec)
        tests_read(c, job->plan.spec);
    return !diag_error_count(c);
}

const char *job_lock_path(struct job *job)
{
    const char *dot = strrchr(basename(job->path), '.');
    int stem = (int)(dot ? (size_t)(dot - job->path) : strlen(job->path));
    return ks_format(&job->c.arena, "%.*s.lock", stem, job->path);
}

/* A spec that asks for nothing needs no lock, so a missing one counts as empty. */
static bool read_lock(struct job *job)
{
    const char *path = job_lock_path(job);
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return true;
    const struct source *file = job_read(job, path);
    if (!file || !lock_parse(&job->c, file, &job->lock))
        return false;
    job->with_target |= job->lock.sections[LOCK_TABLES].count > 0;
    return true;
}

static bool read_handler(struct job *job)
{
    if (!job->plan.spec->sink.handler.value || job->before_handler)
        return true;
    job->handler = handler_file_read(job);
    return job->handler;
}

bool job_compile(struct job *job)
{
    if (!job_read_spec(job) || (job->offline && !read_lock(job)) || !job_find_streams(job))
        return false;
    /* A partial plan forgives a field that no version has, such as a misspelt one to be masked. */
    if (job->drops_misfits && misfits_drop(&job->c, &job->plan) && !job->makes_rows)
        job->plan.partial = true;
    return plan_lower(&job->c, &job->plan) && (!job->with_target || job_find_tables(job)) &&
           plan_bind(&job->c, &job->plan) && read_handler(job);
}

static bool wants_colour(void)
{
    const char *refusal = getenv("NO_COLOR");
    return isatty(STDERR_FILENO) && !(refusal && *refusal);
}

void job_report_failure(const struct job *job)
{
    if (job->status != KS_OK)
        fprintf(stderr, "kspec: %s\n", job->error.text);
}

void job_report(struct job *job)
{
    struct ks_buffer text = {0};
    diag_print(&job->c, wants_colour(), &text);
    fputs(ks_buffer_finish(&text, &job->c.arena), stderr);
    job_report_failure(job);
}

enum ks_exit job_exit_code(const struct job *job)
{
    if (job->status == KS_OK && diag_error_count(&job->c))
        return KS_EXIT_FAULT;
    return ks_exit_for(job->status);
}

void job_free(struct job *job)
{
    if (job->registry)
        ks_registry_close(job->registry);
    ks_arena_free(&job->c.arena);
}

enum ks_exit job_finish(struct job *job, enum ks_exit worst)
{
    enum ks_exit code = job_exit_code(job);
    job_report(job);
    job_free(job);
    return code > worst ? code : worst;
}
