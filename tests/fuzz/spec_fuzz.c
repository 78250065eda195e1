/* A spec, its value's and key's schema files, and JSON Lines of records, with NULs between them. */
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/pipeline.h"
#include "tests/fuzz/runner.h"

static void run_samples(struct pipeline *p, struct ks_cursor lines)
{
    struct runner runner;
    runner_open(&runner, p->module->program);
    for (struct ks_message message; pipeline_sample(p, &lines, &message);)
        runner_run(&runner, &message);
    runner_close(&runner);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pipeline p = {0};
    struct ks_cursor input = {data, data + size};
    const struct source *spec = fuzz_file(&p.c, &input);
    const struct source *value = fuzz_file(&p.c, &input);
    const struct source *key = fuzz_file(&p.c, &input);

    if (pipeline_plan(&p, spec, value->text, key->text)) {
        pipeline_load(&p);
        run_samples(&p, input);
    }
    pipeline_finish(&p);
    return 0;
}
