/* kspec import */
#include "compiler/connect/import.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/cli/command.h"
#include "compiler/cli/output.h"
#include "compiler/driver/files.h"
#include "compiler/driver/job.h"

static const struct source *read_input(struct job *job, const char *input, const char *output)
{
    if (output_would_replace(output, input)) {
        job_ok(job,
               ks_fail(&job->error, KS_FAULT, "%s is being imported: choose another -o", input));
        return NULL;
    }
    return job_read(job, input);
}

static bool names_a_folder(const char *path)
{
    struct stat status;
    return (*path && path[strlen(path) - 1] == '/') ||
           (stat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

static const char *path_in(struct job *job, const char *folder, const char *name)
{
    bool has_slash = *folder && folder[strlen(folder) - 1] == '/';
    return ks_format(&job->c.arena, "%s%s%s", folder, has_slash ? "" : "/", name);
}

/* The user did not choose these names. One may be a spec that was finished by hand, or the file
 * that earlier specs extend. */
static enum ks_status write_folder(struct job *job, const char *folder, const struct imported *all)
{
    ks_each(file, &all->files) {
        const char *path = path_in(job, folder, file->name);
        const struct source *old = file_read(&job->c.arena, path);
        if (old && strcmp(old->text, file->yaml) != 0)
            return ks_fail(&job->error, KS_FAULT,
                           "%s is there already, so nothing was written: choose another -o", path);
    }
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return ks_fail(&job->error, KS_FAULT, "cannot make %s: %s", folder, strerror(errno));
    ks_each(file, &all->files) {
        const char *path = path_in(job, folder, file->name);
        if (output_write(path, file->yaml, &job->error) != KS_OK)
            return KS_FAULT;
        puts(path);
    }
    return KS_OK;
}

static enum ks_status write_specs(struct job *job, const char *output, const struct imported *all)
{
    if (!all->files.count)
        return KS_OK;
    if (all->files.count == 1 && !names_a_folder(output))
        return output_write(output, all->files.items->yaml, &job->error);
    if (strcmp(output, "-") == 0 || strcasestr(basename(output), ".yaml") ||
        strcasestr(basename(output), ".yml"))
        return ks_fail(&job->error, KS_FAULT,
                       "there are %zu sinks, and each gets a spec: name a folder with -o",
                       all->sink_count);
    return write_folder(job, output, all);
}

static enum ks_exit import(struct arguments *arguments)
{
    struct job job = {.path = arguments->paths.items[0]};
    const char *output = arguments_get(arguments, "-o") ? arguments_get(arguments, "-o") : "-";
    const char *worker_path = arguments_get(arguments, "--worker");
    struct sources configs = {0};
    ks_each(path, &arguments->paths)
        ks_push(&job.c.arena, &configs, read_input(&job, *path, output));
    const struct source *worker = worker_path ? read_input(&job, worker_path, output) : NULL;
    /* Several files ask for a folder, however many specs come of them. */
    if (configs.count > 1 && strcmp(output, "-") != 0 && !strchr(basename(output), '.'))
        output = path_in(&job, output, "");

    if (job.status == KS_OK) {
        struct imported imported = connect_import(&job.c, &configs, worker);
        job_ok(&job, write_specs(&job, output, &imported));
    }
    return job_finish(&job, KS_EXIT_OK);
}

const struct command import_command = {
    .name = "import",
    .operands = "FILE...",
    .summary = "Turn the configs of Kafka Connect's sinks into specs",
    .flags =
        (const struct flag[]){
            {"-o", "PATH", "The spec's file, or a folder for several (default: standard output)"},
            {"--worker", "FILE", "The worker's properties, for the converters and the consumer"},
            {0},
        },
    .many_paths = true,
    .run = import,
};
