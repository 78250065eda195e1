/* kspec build */
#include <stdio.h>
#include <string.h>

#include "compiler/backend/backend.h"
#include "compiler/backend/handler.h"
#include "compiler/cli/command.h"
#include "compiler/cli/jobs.h"
#include "compiler/cli/output.h"
#include "compiler/generate/program.h"
#include "compiler/targets/tool.h"

enum product {
    PRODUCT_BINARY,
    PRODUCT_C,
    PRODUCT_HEADER,
};

static enum ks_status produce(struct job *job, const struct arguments *arguments,
                              enum product product, const struct architecture *architecture)
{
    const char *output = arguments_get(arguments, "-o");
    if (!output)
        output = ks_format(&job->c.arena, "./%s%s", job->plan.spec->name.value,
                           (const char *[]){"", ".c", ".h"}[product]);
    if (output_would_replace(output, job->path))
        return ks_fail(&job->error, KS_FAULT, "%s is the spec itself: choose another -o", output);
    ks_each(base, &job->c.bases)
        if (output_would_replace(output, base->file->path))
            return ks_fail(&job->error, KS_FAULT, "the spec extends %s: choose another -o", output);

    const struct handler_interface *handler = tool_of(job->plan.target)->handler;
    if (product == PRODUCT_HEADER && !handler)
        return ks_fail(&job->error, KS_FAULT,
                       "a header is for a handler: set `sink: {dialect: c, handler: FILE}`");
    if (product == PRODUCT_HEADER)
        return output_write(output, handler->header(&job->c, &job->plan), &job->error);
    if (handler && output_would_replace(output, job->handler->path))
        return ks_fail(&job->error, KS_FAULT, "%s is the handler itself: choose another -o",
                       output);

    const char *code = emit_program(&job->c, &job->plan);
    if (product == PRODUCT_C)
        return output_write(output, code, &job->error);

    struct link_job link = {
        .code = code,
        .main = emit_main(&job->c, &job->plan, arguments_get(arguments, "--frozen"),
                          handler ? handler->shape(&job->plan) : NULL),
        .handler = job->handler,
        .foreign = architecture && architecture->cross_compiler ? architecture : NULL,
        .output = output,
        .dynamic = arguments_get(arguments, "--dynamic") || job->plan.target->dynamic,
    };
    if (!backend_link(&link, &job->error))
        return KS_FAULT;
    printf("Built %s\n", output);
    return KS_OK;
}

static enum ks_exit build(struct arguments *arguments)
{
    int product =
        arguments_choice(arguments, "--emit", (const char *const[]){"binary", "c", "header", NULL});
    if (product < 0)
        return KS_EXIT_USAGE;
    const char *output = arguments_get(arguments, "-o");
    if (product == PRODUCT_BINARY && output && strcmp(output, "-") == 0)
        return usage_error(arguments->command, "-o - goes with --emit");
    const char *arch = arguments_get(arguments, "--arch");
    const struct architecture *architecture = arch ? architecture_named(arch) : NULL;
    if (arch && !architecture)
        return usage_error(arguments->command,
                           "--arch takes arm64, or amd64 on such a machine, not \"%s\"", arch);

    struct job job = job_new(arguments, arguments->paths.items[0]);
    job.for_a_binary = true;
    job.before_handler = product == PRODUCT_HEADER;
    bool planned = job_compile(&job);
    job_report(&job);
    if (planned && !job_ok(&job, produce(&job, arguments, (enum product)product, architecture)))
        job_report_failure(&job);
    enum ks_exit code = job_exit_code(&job);
    job_free(&job);
    return code;
}

const struct command build_command = {
    .name = "build",
    .operands = "SPEC",
    .summary = "Check a spec, and link it into a static binary",
    .flags =
        (const struct flag[]){
            {"-o", "FILE", "Where to put it (default: ./<name>); - is standard output"},
            {"--target", NULL, "Compile against the live tables"},
            {"--offline", NULL, "Take schemas and tables from the lock, and contact nothing"},
            {"--frozen", NULL, "Leave the compiler out: a new schema then asks for a rebuild"},
            {"--dynamic", NULL, "Link shared libraries"},
            {"--arch", "amd64|arm64", "The processor that it runs on (default: this one)"},
            {"--emit", "c|header", "Write the generated C instead, or a C handler's header"},
            {0},
        },
    .run = build,
};
