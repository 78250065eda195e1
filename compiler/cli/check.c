/* kspec check */
#include <fts.h>
#include <stdio.h>
#include <string.h>

#include "compiler/cli/command.h"
#include "compiler/cli/job.h"
#include "runtime/base/buffer.h"

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_spec(const FTSENT *entry)
{
    const char *ending = strrchr(entry->fts_name, '.');
    bool is_yaml = ending && (strcmp(ending, ".yaml") == 0 || strcmp(ending, ".yml") == 0);
    bool is_folder = entry->fts_info == FTS_D || entry->fts_info == FTS_DP;
    return !is_folder && (is_yaml || entry->fts_level == 0);
}

/* The path itself or, for a folder, the YAML files below it that are not hidden. */
static struct ks_strings specs_at(struct ks_arena *arena, const char *path)
{
    struct ks_strings specs = {0};
    char *roots[] = {ks_strdup(arena, path), NULL};
    FTS *walk = fts_open(roots, FTS_COMFOLLOW | FTS_PHYSICAL | FTS_NOCHDIR, by_name);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_level > 0 && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (is_spec(entry))
            ks_push(arena, &specs, ks_strdup(arena, entry->fts_path));
    }
    if (walk)
        fts_close(walk);
    return specs;
}

static void print_summary(const struct job *job)
{
    size_t versions = 0;
    ks_each(stream, &job->plan.streams)
        versions += (*stream)->values.count;
    printf("%s: ok, %zu schema version%s%s\n", job->path, versions, versions == 1 ? "" : "s",
           job->with_target ? ", and the live tables" : "");
}

static enum ks_exit check_spec(const struct arguments *arguments, const char *path,
                               struct diag_report *report)
{
    struct job job = {.path = path,
                      .with_target = arguments_get(arguments, "--target"),
                      .plan.names_topics = true};
    job_compile(&job);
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

static enum ks_exit check(struct arguments *arguments)
{
    int format = arguments_choice(arguments, "--format", diag_format_names);
    if (format < 0)
        return KS_EXIT_USAGE;

    struct ks_strings specs = {0};
    ks_each(path, &arguments->paths) {
        struct ks_strings found = specs_at(&arguments->arena, *path);
        if (!found.count)
            return usage_error(arguments->command, "there is no .yaml file in %s", *path);
        ks_each(spec, &found)
            ks_push(&arguments->arena, &specs, *spec);
    }

    struct ks_buffer document = {0};
    struct diag_report report = {.format = (enum diag_format)format, .out = &document};
    enum ks_exit worst = KS_EXIT_OK;
    diag_report_begin(&report);
    ks_each(spec, &specs) {
        enum ks_exit code = check_spec(arguments, *spec, &report);
        worst = code > worst ? code : worst;
    }
    diag_report_end(&report);
    fputs(ks_buffer_finish(&document, &arguments->arena), stdout);
    return worst;
}

const struct command check_command = {
    .name = "check",
    .operands = "SPEC|DIR...",
    .summary = "Check specs against every version of their schemas",
    .flags =
        (const struct flag[]){
            {"--target", NULL, "Check the live tables too"},
            {"--deny-warnings", NULL, "Fail on a warning"},
            {"--format", "FORMAT", "text (default), json, github or sarif"},
            {0},
        },
    .many_paths = true,
    .run = check,
};
