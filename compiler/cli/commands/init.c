/* kspec init. Each spec that it thinks of is compiled, and run on the sample without a database.
 * The plainest one that refuses the fewest records is written. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/cli/command.h"
#include "compiler/cli/input/rehearsal.h"
#include "compiler/cli/output.h"
#include "compiler/generate/program.h"
#include "compiler/init/examine.h"
#include "compiler/init/proposal.h"
#include "compiler/targets/targets.h"
#include "runtime/base/printable.h"
#include "runtime/base/quantity.h"

#define ERROR_OUTCOME "{\"op\":\"error\",\"error\":"

enum {
    DEFAULT_RECORDS = 10000,
    MOST_RECORDS = 1000000,
};

struct init {
    struct setup setup;
    struct findings findings;
    struct ks_messages sample;
};

struct trial {
    struct concessions concessions;
    bool runs;
    const char *first_cause; /* of a bad record, as a JSON string */
};

static void run_sample(struct init *init, struct job *job, struct trial *trial)
{
    struct ks_strings outcomes = {0};
    struct module *module = backend_jit(emit_program(&job->c, &job->plan), &job->error);
    if (!module) {
        job->status = KS_FAULT;
        return;
    }
    trial->runs = !init->sample.count ||
                  rehearse(job, module, init->sample.items, init->sample.count, &outcomes);
    module->unload(module);
    ks_each(outcome, &outcomes) {
        if (strncmp(*outcome, ERROR_OUTCOME, strlen(ERROR_OUTCOME)) != 0)
            continue;
        const char *cause = *outcome + strlen(ERROR_OUTCOME);
        if (!trial->concessions.bad_records++)
            trial->first_cause = ks_strndup(&init->setup.own.c.arena, cause, strlen(cause) - 1);
    }
}

/* Replaces `best` if this does better. Returns false when a service has failed. */
static bool try_spec(struct init *init, struct concessions concessions, struct trial *best)
{
    struct job *own = &init->setup.own;
    struct trial trial = {.concessions = concessions};
    struct job job =
        setup_job(&init->setup, proposal_draft(&init->setup, &init->findings, concessions));
    if (job_compile(&job))
        run_sample(init, &job, &trial);
    own->error = job.error;
    job_ok(own, job.status);
    job_free(&job);
    if (trial.runs &&
        (!best->runs || trial.concessions.bad_records < best->concessions.bad_records))
        *best = trial;
    return own->status == KS_OK;
}

static bool choose(struct init *init, struct trial *best)
{
    static const struct concessions layouts[] = {
        {0}, {.recent_schemas = true}, {.whole_value = true}};
    const struct findings *found = &init->findings;
    bool has_old_schemas = found->key.oldest_version > 1 || found->value.oldest_version > 1;
    for (size_t i = 0; i < KS_COUNT(layouts) && !best->runs; i++) {
        struct concessions concessions = layouts[i];
        if (concessions.recent_schemas && !has_old_schemas)
            continue;
        if (!try_spec(init, concessions, best))
            return false;
        concessions.whole_key = true;
        if (found->key.members.count && (!best->runs || best->concessions.bad_records) &&
            !try_spec(init, concessions, best))
            return false;
    }
    return true;
}

static void tell_outcome(struct init *init, const struct trial *trial, bool is_saved)
{
    struct job *own = &init->setup.own;
    size_t bad = trial->concessions.bad_records, count = init->sample.count;
    if (bad)
        fprintf(stderr, "kspec: %zu of %zu sampled records cannot be written; the first: %s\n", bad,
                count, ks_printable(&own->c.arena, trial->first_cause));
    if (!trial->runs || (bad && bad >= count - init->findings.tombstones))
        job_ok(own, ks_fail(&own->error, KS_FAULT, "the spec needs mending before it can run"));
    else if (is_saved)
        printf("%s written; `kspec run %s` fills the table\n", init->setup.path, init->setup.path);
}

/* One that does not run is written all the same, so that its diagnostics have lines to point at. */
static void write_spec(struct init *init, const struct trial *trial, const char *output)
{
    struct job *own = &init->setup.own;
    struct job job =
        setup_job(&init->setup, proposal_draft(&init->setup, &init->findings, trial->concessions));
    if (job_ok(own, output_write(output, job.file->text, &own->error))) {
        job_compile(&job);
        job_report(&job);
        tell_outcome(init, trial, strcmp(output, "-") != 0);
    }
    job_free(&job);
}

static bool has_content(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size > 0;
}

static void propose(struct init *init, int records, const char *output, bool replaces)
{
    struct job *own = &init->setup.own;
    struct trial best = {0};
    if (!replaces && strcmp(output, "-") != 0 && has_content(output))
        job_ok(own, ks_fail(&own->error, KS_FAULT,
                            "%s exists: choose another -o, or replace it with --force", output));
    else if (setup_begin(&init->setup) &&
             examine_topic(&init->setup, records, &init->sample, &init->findings) &&
             choose(init, &best))
        write_spec(init, &best, output);
}

static bool read_dialect(struct arguments *arguments, struct setup *setup)
{
    struct ks_strings names = {0};
    for (const struct target *const *target = all_targets; *target; target++)
        if ((*target)->has_tables)
            ks_push(&arguments->arena, &names, (*target)->name);
    ks_push(&arguments->arena, &names, NULL);
    int choice = arguments_choice(arguments, "--dialect", names.items);
    if (choice >= 0 && arguments_get(arguments, "--dialect"))
        setup->target = target_find(names.items[choice]);
    return choice >= 0;
}

static enum ks_exit init(struct arguments *arguments)
{
    const char *topic = arguments->paths.items[0], *count = arguments_get(arguments, "--records");
    const char *output = arguments_get(arguments, "-o") ? arguments_get(arguments, "-o") : "-";
    int64_t records = DEFAULT_RECORDS;
    if (!spec_is_topic(topic))
        return usage_error(arguments->command, "no topic can be named \"%s\"",
                           ks_printable(&arguments->arena, topic));
    if (count &&
        (!ks_quantity_parse(&ks_count, count, &records) || records < 1 || records > MOST_RECORDS))
        return usage_error(arguments->command, "--records takes 1 to %d", MOST_RECORDS);

    struct init init = {.setup = {.topic = topic, .path = output}};
    if (strcmp(output, "-") == 0)
        init.setup.path = "<new spec>";
    if (!read_dialect(arguments, &init.setup))
        return KS_EXIT_USAGE;
    ks_each(flag, &arguments->flags)
        if (strcmp(flag->name, "--extends") == 0)
            ks_push(&arguments->arena, &init.setup.extends, flag->value);
    propose(&init, (int)records, output, arguments_get(arguments, "--force"));
    return job_finish(&init.setup.own, KS_EXIT_OK);
}

const struct command init_command = {
    .name = "init",
    .operands = "TOPIC",
    .summary = "Look at a topic, and write a spec that fills a table from it",
    .flags =
        (const struct flag[]){
            {"-o", "FILE", "Where the spec goes (default: standard output)"},
            {"--extends", "FILE", "Take connections and logins from this file, and extend it"},
            {"--dialect", "NAME", "The database, where DATABASE_URL does not tell"},
            {"--records", "N", "How many records to sample (default: 10000)"},
            {"--force", NULL, "Replace the file if it exists"},
            {0},
        },
    .run = init,
};
