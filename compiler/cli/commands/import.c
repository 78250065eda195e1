/* kspec import */
#include "compiler/connect/import.h"

#include "compiler/cli/command.h"
#include "compiler/cli/output.h"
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

static enum ks_exit import(struct arguments *arguments)
{
    struct job job = {.path = arguments->paths.items[0]};
    const char *output = arguments_get(arguments, "-o") ? arguments_get(arguments, "-o") : "-";
    const char *worker_path = arguments_get(arguments, "--worker");
    const struct source *connector = read_input(&job, job.path, output);
    const struct source *worker = worker_path ? read_input(&job, worker_path, output) : NULL;

    const char *spec = job.status == KS_OK ? connect_import(&job.c, connector, worker) : NULL;
    if (spec)
        job_ok(&job, output_write(output, spec, &job.error));
    return job_finish(&job, KS_EXIT_OK);
}

const struct command import_command = {
    .name = "import",
    .operands = "FILE",
    .summary = "Turn the config of a Kafka Connect sink into a spec",
    .flags =
        (const struct flag[]){
            {"-o", "FILE", "Where the spec goes (default: standard output)"},
            {"--worker", "FILE", "The worker's properties, for the converters and the consumer"},
            {0},
        },
    .run = import,
};
