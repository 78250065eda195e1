/* A lock. One that is accepted has to print as text that reads back the same. */
#include "compiler/lock/lock.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/pipeline.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pipeline p = {0};
    struct source file = {"fuzz.lock", ks_strndup(&p.c.arena, data, size), size};
    struct lock first = {0}, second = {0};

    if (lock_parse(&p.c, &file, &first)) {
        const char *text = lock_print(&p.c, &first);
        REQUIRE(lock_parse(&p.c, fuzz_source(&p.c, text), &second), "%s\n", text);
        REQUIRE(strcmp(text, lock_print(&p.c, &second)) == 0, "%s\n", text);
    } else {
        REQUIRE(diag_error_count(&p.c), "a refusal without an error\n");
    }
    pipeline_finish(&p);
    return 0;
}
