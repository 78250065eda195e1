#include "compiler/cli/job.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/transforms/transform.h"
#include "runtime/base/buffer.h"

enum {
    LARGEST_FILE = 16 << 20,
    CHUNK = 64 << 10
};

bool job_ok(struct job *job, enum ks_status status)
{
    if (status != KS_OK)
        job->status = status;
    return status == KS_OK;
}

struct ks_settings job_settings(struct job *job)
{
    return (struct ks_settings){job->plan.spec->settings, &job->c.arena, KS_OK, &job->error};
}

const struct source *job_read_file(struct job *job, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    struct ks_buffer bytes = {0};
    while (!feof(file) && !ferror(file) && ks_buffer_size(&bytes) <= LARGEST_FILE) {
        size_t size = fread(ks_buffer_room(&bytes, CHUNK), 1, CHUNK, file);
        bytes.at += size;
    }
    int failure = ferror(file) ? errno : ks_buffer_size(&bytes) > LARGEST_FILE ? EFBIG : 0;
    fclose(file);

    struct source *source = ks_new(&job->c.arena, struct source);
    source->path = path;
    source->size = ks_buffer_size(&bytes);
    source->text = ks_buffer_finish(&bytes, &job->c.arena);
    errno = failure;
    return failure ? NULL : source;
}

static bool read_spec(struct job *job)
{
    struct compilation *c = &job->c;
    const struct source *file = job_read_file(job, job->path);
    if (!file)
        return job_ok(
            job, ks_fail(&job->error, KS_FAULT, "cannot read %s: %s", job->path, strerror(errno)));

    job->plan.spec = spec_read(c, file);
    if (job->plan.spec && job->for_a_binary)
        spec_refuse_secrets(c, job->plan.spec);

    /* Mistakes in the transforms show in the same run as all others, and before any I/O. */
    const struct node *root = job->plan.spec ? job->plan.spec->root : node_from_yaml(c, file);
    if (root)
        transforms_read(c, node_get(root, "transforms"));
    return !diag_error_count(c);
}

bool job_compile(struct job *job)
{
    return read_spec(job) && job_find_streams(job) && plan_shape(&job->c, &job->plan) &&
           (!job->with_target || job_find_tables(job)) && plan_bind(&job->c, &job->plan);
}

bool wants_colour(void)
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
