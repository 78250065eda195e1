/* Connectors' configs in any syntax, then perhaps a NUL and a worker's. */
#include "compiler/check/spec_read.h"
#include "compiler/connect/import.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/pipeline.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pipeline p = {0};
    struct ks_cursor input = {data, data + size};
    struct sources configs = {0};
    ks_push(&p.c.arena, &configs, fuzz_file(&p.c, &input));
    const struct source *worker = input.at < input.end ? fuzz_file(&p.c, &input) : NULL;

    struct imported imported = connect_import(&p.c, &configs, worker);
    size_t count = diag_error_count(&p.c) ? 0 : imported.sink_count;
    REQUIRE(diag_error_count(&p.c) || (count && imported.files.count >= count), "no spec\n");
    if (count && imported.files.count > count) {
        const struct imported_file *common = &imported.files.items[count];
        ks_push(&p.c.arena, &p.c.bases,
                {.name = common->name, .file = fuzz_source(&p.c, common->yaml)});
    }
    for (size_t i = 0; i < count; i++) {
        const char *spec = imported.files.items[i].yaml;
        REQUIRE(spec_read(&p.c, fuzz_source(&p.c, spec)), "%s\n", spec);
    }
    pipeline_finish(&p);
    return 0;
}
