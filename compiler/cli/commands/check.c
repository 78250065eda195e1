/* kspec check */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "compiler/cli/command.h"
#include "compiler/cli/jobs.h"
#include "compiler/driver/access.h"
#include "compiler/driver/files.h"
#include "compiler/driver/groups.h"
#include "compiler/driver/references.h"
#include "runtime/base/buffer.h"

static void print_summary(const struct job *job)
{
    size_t versions = 0;
    ks_each(stream, &job->plan.streams)
        versions += (*stream)->values.count;
    printf("%s: ok, %zu schema version%s%s\n", job->path, versions, versions == 1 ? "" : "s",
           job->with_target ? ", and the tables" : "");
}

static enum ks_exit check_spec(const struct arguments *arguments, const char *path,
                               struct proposals proposals, struct groups *groups,
                               struct diag_report *report)
{
    struct job job = job_new(arguments, path);
    job.proposals = proposals;
    job.plan.names_topics = true;
    bool has_plan = job_compile(&job);
    if (has_plan && job.with_target) {
        access_check(&job);
        references_check(&job);
    }
    if (has_plan)
        job_check_subjects(&job);
    if (job.plan.spec)
        groups_add(groups, &job);
    enum ks_exit code = job_exit_code(&job);
    if (code == KS_EXIT_OK && arguments_get(arguments, "--deny-warnings") &&
        diag_warning_count(&job.c))
        code = KS_EXIT_FAULT;

    if (report->format == DIAG_AS_TEXT) {
        job_report(&job);
        if (code == KS_EXIT_OK)
            print_summary(&job);
    } else {
        diag_report_add(report, &job.c);
        job_report_failure(&job);
    }
    job_free(&job);
    return code;
}

static bool read_proposals(struct arguments *arguments, struct proposals *proposals)
{
    ks_each(flag, &arguments->flags) {
        if (strcmp(flag->name, "--schema") != 0)
            continue;
        const char *equals = strchr(flag->value, '=');
        const struct source *file = equals ? file_read(&arguments->arena, equals + 1) : NULL;
        if (!equals)
            usage_error(arguments->command, "--schema takes SUBJECT=FILE");
        else if (!file)
            usage_error(arguments->command, "cannot read %s: %s", equals + 1, strerror(errno));
        if (!file)
            return false;
        ks_push(
            &arguments->arena, proposals,
            {.subject = ks_strndup(&arguments->arena, flag->value, (size_t)(equals - flag->value)),
             .file = file});
    }
    return true;
}

static enum ks_exit check(struct arguments *arguments)
{
    int format = arguments_choice(arguments, "--format", diag_format_names);
    struct proposals proposals = {0};
    if (format < 0 || !read_proposals(arguments, &proposals))
        return KS_EXIT_USAGE;
    struct ks_strings specs = jobs_find_specs(arguments);
    if (!specs.count)
        return KS_EXIT_USAGE;

    struct ks_buffer document = {0};
    struct diag_report report = {.format = (enum diag_format)format, .out = &document};
    struct groups groups = {.arena = &arguments->arena};
    enum ks_exit worst = KS_EXIT_OK;
    diag_report_begin(&report);
    ks_each(spec, &specs) {
        enum ks_exit code = check_spec(arguments, *spec, proposals, &groups, &report);
        worst = code > worst ? code : worst;
    }
    diag_report_end(&report);
    fputs(ks_buffer_finish(&document, &arguments->arena), stdout);
    ks_each(proposal, &proposals)
        if (!proposal->read && worst == KS_EXIT_OK)
            fprintf(stderr, "kspec: no spec reads subject \"%s\"\n", proposal->subject);
    return worst;
}

const struct command check_command = {
    .name = "check",
    .operands = "SPEC|DIR...",
    .summary = "Check specs against every version of their schemas",
    .flags =
        (const struct flag[]){
            {"--target", NULL, "Check the live tables and the role's privileges too"},
            {"--offline", NULL, "Take schemas and tables from the lock, and contact nothing"},
            {"--schema", "SUBJECT=FILE", "Add a version that is not registered yet"},
            {"--deny-warnings", NULL, "Fail on a warning"},
            {"--format", "text|json|github|sarif", "How diagnostics are printed; text by default"},
            {0},
        },
    .many_paths = true,
    .run = check,
};
