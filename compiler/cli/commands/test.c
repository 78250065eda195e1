/* kspec test */
#include <stdio.h>

#include "compiler/cli/files.h"
#include "compiler/cli/input/rehearsal.h"
#include "compiler/emit/program.h"
#include "compiler/sample/expectation.h"
#include "compiler/sample/message.h"

struct tally {
    size_t passed, failed;
};

static bool run_test(struct job *job, const struct module *module, const struct test *test)
{
    struct compilation *c = &job->c;
    size_t errors = diag_error_count(c);
    struct ks_strings outcomes = {0};
    for (size_t i = 0; i < test->given.count; i++) {
        struct ks_message message = message_blank(&job->plan, (int64_t)i);
        message_from_node(c, &job->plan, test->given.items[i], &c->arena, &message);
        if (diag_error_count(c) > errors)
            return false;
        if (!rehearse(job, module, &message, &outcomes)) {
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
    struct ks_strings specs = file_find_specs(arguments);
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
