/* Loading generated C into this process. tests/e2e/test_static.py covers linked binaries. */
#include <pthread.h>

#include "compiler/backend/backend.h"
#include "runtime/base/arena.h"
#include "tests/unit/unit.h"

typedef struct module *backend_function(const char *code, struct ks_error *error);

/* Its tombstone function calls the runtime, and everything that tcc needs a helper for. */
static const char PROGRAM[] =
    "/* Not this one: #include \"kspec.h\" */\n"
    "#include \"kspec.h\"\n"
    "static int tombstone(struct ks_record *rec)\n"
    "{\n"
    "    struct ks_value zeroed = {0}, copy = rec->offset;\n"
    "    ks_u64 big = (ks_u64)copy.i << 62;\n"
    "    double wide = (double)big;\n"
    "    float narrow = (float)big;\n"
    "    return ks_refuse(rec, \"%lu %lu %ld\", (ks_u64)wide, (ks_u64)narrow, zeroed.i);\n"
    "}\n"
    "static const struct ks_stream stream = {.tombstone = tombstone};\n"
    "static const struct ks_stream *const streams[] = {&stream, 0};\n"
    "const struct ks_program kspec_program = {.name = \"probe\", .streams = streams};\n";

static bool behaves(const struct module *module)
{
    struct ks_record rec = {.offset.i = 3};

    return module->program->streams[0]->tombstone(&rec) == 0 &&
           strcmp(rec.cause, "13835058055282163712 13835058055282163712 0") == 0;
}

static void check_runs(backend_function *backend)
{
    struct ks_error error;
    struct module *modules[] = {backend(PROGRAM, &error), backend(PROGRAM, &error)};

    for (size_t i = 0; i < KS_COUNT(modules); i++) {
        if (!modules[i]) {
            FAIL("%s", error.text);
            continue;
        }
        CHECK(behaves(modules[i]));
        modules[i]->unload(modules[i]);
    }
}

static void check_refused(backend_function *backend, const char *code, const char *message)
{
    struct ks_error error;

    if (CHECK(!backend(code, &error)))
        CHECK_HAS(error.text, message);
}

TEST(both_compilers_run_the_same_code)
{
    check_runs(backend_jit);
    check_runs(backend_native);
}

TEST(both_compilers_say_what_is_wrong)
{
    backend_function *backends[] = {backend_jit, backend_native};

    for (size_t i = 0; i < KS_COUNT(backends); i++) {
        check_refused(backends[i], "#include \"kspec.h\"\n\nint x = nowhere;\n", "program.c:3:");
        check_refused(backends[i], "int absent(void);\nint f(void) { return absent(); }", "absent");
        check_refused(backends[i], "int other;", "kspec_program");
    }
}

static void *compile_often(void *failures)
{
    for (int i = 0; i < 20; i++) {
        struct ks_error error;
        struct module *module = backend_jit(PROGRAM, &error);

        *(int *)failures += !module || !behaves(module);
        if (module)
            module->unload(module);
    }
    return NULL;
}

TEST(threads_can_compile_at_once)
{
    pthread_t threads[4];
    int failures[KS_COUNT(threads)] = {0};

    for (size_t i = 0; i < KS_COUNT(threads); i++)
        pthread_create(&threads[i], NULL, compile_often, &failures[i]);
    for (size_t i = 0; i < KS_COUNT(threads); i++) {
        pthread_join(threads[i], NULL);
        CHECK_INT(failures[i], 0);
    }
}

static void with_variable(const char *name, const char *value, const char *message)
{
    const char *old = getenv(name);

    setenv(name, value, 1);
    if (message)
        check_refused(backend_native, PROGRAM, message);
    else
        check_runs(backend_native);
    if (old)
        setenv(name, old, 1);
    else
        unsetenv(name);
}

TEST(the_environment_chooses_compiler_and_folder)
{
    with_variable("CC", "no-such-cc", "cannot run the C compiler `no-such-cc`");
    with_variable("CC", " env  cc ", NULL);
    with_variable("TMPDIR", "/no/such/folder", "set TMPDIR");
}
