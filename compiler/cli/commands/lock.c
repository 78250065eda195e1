/* kspec lock */
#include <stdio.h>
#include <string.h>

#include "compiler/cli/jobs.h"
#include "compiler/cli/output.h"
#include "compiler/driver/files.h"

/* The lock as it is on disk; empty when there is none, or none that can be read. */
static struct lock old_lock(struct job *job, struct compilation *scratch)
{
    struct lock lock = {0};
    const struct source *file = file_read(&scratch->arena, job_lock_path(job));
    return file && lock_parse(scratch, file, &lock) ? lock
                                                    : (struct lock){.is_newer = lock.is_newer};
}

static const char *entry_text(struct compilation *c, enum lock_section section,
                              const struct lock_entry *entry)
{
    struct lock alone = {0};
    if (entry)
        lock_put(c, &alone, section, *entry);
    return lock_print(c, &alone);
}

static void list_changes(struct compilation *c, const struct lock *from, const struct lock *to,
                         struct ks_strings *changes)
{
    for (enum lock_section section = 0; section < LOCK_SECTIONS; section++) {
        const char *name = lock_section_names[section];
        ks_each(entry, &to->sections[section]) {
            const struct lock_entry *old = lock_find(from, section, entry->key);
            if (strcmp(entry_text(c, section, old), entry_text(c, section, entry)) != 0)
                ks_push(&c->arena, changes,
                        ks_format(&c->arena, "%s: %s %s", name, entry->key,
                                  old ? "changed" : "is new"));
        }
        ks_each(entry, &from->sections[section])
            if (!lock_find(to, section, entry->key))
                ks_push(&c->arena, changes,
                        ks_format(&c->arena, "%s: %s is gone", name, entry->key));
    }
}

static enum ks_status settle(struct job *job, bool only_check)
{
    struct compilation scratch = {0};
    struct lock old = old_lock(job, &scratch);
    if (!job->with_target) { /* only --target can tell whether they have changed */
        job->lock.sections[LOCK_TABLES] = old.sections[LOCK_TABLES];
        job->lock.sections[LOCK_LACKS] = old.sections[LOCK_LACKS];
    }

    struct ks_strings changes = {0};
    list_changes(&job->c, &old, &job->lock, &changes);
    const char *path = job_lock_path(job), *text = lock_print(&job->c, &job->lock);
    bool damaged = scratch.diagnostics.count > 0;
    ks_arena_free(&scratch.arena);

    if (old.is_newer)
        return ks_fail(
            &job->error, KS_FAULT,
            "%s is in a newer format than this kspec knows: use the kspec that wrote it, "
            "or delete it",
            path);
    if (only_check && (changes.count || damaged))
        return ks_fail(&job->error, KS_FAULT, "%s is stale; run `kspec lock`\n  %s", path,
                       damaged ? "it cannot be read" : ks_join(&job->c.arena, &changes, "\n  "));
    if (!only_check && output_write(path, text, &job->error) != KS_OK)
        return KS_FAULT;
    printf("%s %s\n", path, only_check || !changes.count ? "is up to date" : "written");
    return KS_OK;
}

static enum ks_exit lock(struct arguments *arguments)
{
    struct ks_strings specs = jobs_find_specs(arguments);
    enum ks_exit worst = specs.count ? KS_EXIT_OK : KS_EXIT_USAGE;
    ks_each(spec, &specs) {
        struct job job = job_new(arguments, *spec);
        job.locking = job.plan.names_topics = true;
        if (job_compile(&job))
            job_ok(&job, settle(&job, arguments_get(arguments, "--check")));
        worst = job_finish(&job, worst);
    }
    return worst;
}

const struct command lock_command = {
    .name = "lock",
    .operands = "SPEC|DIR...",
    .summary = "Write <stem>.lock: the topics and schemas that --offline needs",
    .flags =
        (const struct flag[]){
            {"--target", NULL, "Lock the live tables and privileges too"},
            {"--check", NULL, "Write nothing, and fail when the lock is stale"},
            {0},
        },
    .many_paths = true,
    .run = lock,
};
