/* kspec test */
#include <stdio.h>
#include <string.h>

#include "compiler/cli/input/rehearsal.h"
#include "compiler/cli/jobs.h"
#include "compiler/generate/program.h"
#include "compiler/sample/expectation.h"
#include "compiler/sample/message.h"

struct tally {
    size_t passed, failed;
};

/* Each record has a run of its own, but a tombstone has to see the delete event that it follows. */
static bool is_followed_by_tombstone(const struct ks_messages *messages, size_t index)
{
    const struct ks_message *message = &messages->items[index];
    return index + 1 < messages->count && !message->value.null && message[1].value.null &&
           strcmp(message->topic, message[1].topic) == 0;
}

static bool run_test(struct job *job, const struct module *module, const struct test *test)
{
    struct compilation *c = &job->c;
    size_t errors = diag_error_count(c);
    struct ks_strings outcomes = {0};
    struct ks_messages messages = {0};
    ks_each(given, &test->given) {
        struct ks_message message = message_blank(&job->plan, (int64_t)messages.count);
        message_from_node(c, &job->plan, *given, &c->arena, &message);
        if (diag_error_count(c) > errors)
            return false;
        ks_push(&c->arena, &messages, message);
    }
    for (size_t i = 0, count; i < messages.count; i += count) {
        count = is_followed_by_tombstone(&messages, i) ? 2 : 1;
        if (!rehearse(job, module, &messages.items[i], count, &outcomes)) {
            diag_error(c, node_label(test->given.items[i]), DIAG_TEST_FAILED,
                       "%s: this record stops the program", test->name)
                ->help = "the log above says why";
            return false;
        }
    }
    test_compare(c, test, &outcomes);
    return diag_error_count(c) == errors;
}

static void run_tests(struct job *job, struct tally *tally)
{
    struct tests tests = tests_read(&job->c, job->plan.spec);
    if (!tests.count) {
        printf("%s: no tests\n", job->path);
        return;
    }
    struct module *module = backend_jit(emit_program(&job->c, &job->plan), &job->error);
    if (!module) {
        job->status = KS_FAULT;
        return;
    }
    ks_each(test, &tests) {
        bool passed = run_test(job, module, test);
        printf("%s: %s ... %s\n", job->path, test->name, passed ? "ok" : "FAILED");
        ++*(passed ? &tally->passed : &tally->failed);
    }
    module->unload(module);
}

static enum ks_exit test(struct arguments *arguments)
{
    struct ks_strings specs = jobs_find_specs(arguments);
    if (!specs.count)
        return KS_EXIT_USAGE;

    struct tally tally = {0};
    enum ks_exit worst = KS_EXIT_OK;
    ks_each(spec, &specs) {
        struct job job = job_new(arguments, *spec);
        job.has_input = true;
        if (job_compile(&job))
            run_tests(&job, &tally);
        else
            tally.failed++;
        fflush(stdout);
        worst = job_finish(&job, worst);
    }
    printf("%zu passed, %zu failed\n", tally.passed, tally.failed);
    return worst;
}

const struct command test_command = {
    .name = "test",
    .operands = "SPEC|DIR...",
    .summary = "Run the specs' own tests through the generated code",
    .flags =
        (const struct flag[]){
            {"--offline", NULL, "Take schemas and tables from the lock, and contact nothing"},
            {0},
        },
    .many_paths = true,
    .run = test,
};
