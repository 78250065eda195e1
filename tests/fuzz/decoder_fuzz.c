/* A byte that chooses one of the programs that $FUZZ_PROGRAMS matches, and a record's body. They
 * are generated code, compiled with the same instrumentation as the rest. */
#include <dlfcn.h>
#include <glob.h>

#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/runner.h"

static struct runner *runners;
static size_t runner_count;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *pattern = getenv("FUZZ_PROGRAMS");
    glob_t found;
    REQUIRE(pattern && glob(pattern, 0, NULL, &found) == 0, "set FUZZ_PROGRAMS\n");

    runner_count = found.gl_pathc;
    runners = ks_resize(NULL, runner_count * sizeof *runners);
    for (size_t i = 0; i < runner_count; i++) {
        void *library = dlopen(found.gl_pathv[i], RTLD_NOW);
        REQUIRE(library, "%s\n", dlerror());
        runner_open(&runners[i], dlsym(library, "kspec_program"));
    }
    globfree(&found);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size)
        runner_run_body(&runners[data[0] % runner_count],
                        (struct ks_cursor){data + 1, data + size});
    return 0;
}
