/* A connector's config in any syntax, then perhaps a NUL and a worker's. */
#include "compiler/check/spec_read.h"
#include "compiler/connect/import.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/pipeline.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pipeline p = {0};
    struct ks_cursor input = {data, data + size};
    const struct source *connector = fuzz_file(&p.c, &input);
    const struct source *worker = input.at < input.end ? fuzz_file(&p.c, &input) : NULL;

    const char *spec = connect_import(&p.c, connector, worker);
    if (!diag_error_count(&p.c))
        REQUIRE(spec && spec_read(&p.c, fuzz_source(&p.c, spec)), "%s\n", spec ? spec : "none");
    pipeline_finish(&p);
    return 0;
}
