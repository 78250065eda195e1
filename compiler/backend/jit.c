/* Compiles generated C in memory, with libtcc. */
#include "compiler/backend/backend.h"

#include <errno.h>
#include <libtcc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "compiler/backend/embedded.h"
#include "runtime/base/arena.h"
#include "runtime/base/buffer.h"

struct jit_module {
    struct module module;
    void *pages;
    size_t size;
};

/* libtcc compiles one program at a time anyway, but sets up its own lock without one. */
static pthread_mutex_t tcc_lock = PTHREAD_MUTEX_INITIALIZER;

static double double_from_u64(ks_u64 value)
{
    return (double)value;
}

static float float_from_u64(ks_u64 value)
{
    return (float)value;
}

static ks_u64 u64_from_double(double value)
{
    return (ks_u64)value;
}

static ks_u64 u64_from_float(float value)
{
    return (ks_u64)value;
}

/* What tcc calls for struct copies, initialisers, casts and its __builtin_ functions. */
static const struct abi_symbol support_symbols[] = {
    {"memcmp", memcmp},
    {"memcpy", memcpy},
    {"memmove", memmove},
    {"memset", memset},
    {"strlen", strlen},
    {"__floatundidf", double_from_u64},
    {"__floatundisf", float_from_u64},
    {"__fixunsdfdi", u64_from_double},
    {"__fixunssfdi", u64_from_float},
    {NULL, NULL},
};

static void add_symbols(TCCState *tcc, const struct abi_symbol *symbols)
{
    for (; symbols->name; symbols++)
        tcc_add_symbol(tcc, symbols->name, symbols->address);
}

static void add_message(void *error, const char *message)
{
    ks_fail(error, KS_FAULT, "%s\n%s", ((struct ks_error *)error)->text, message);
}

/* libtcc calls a symbol through a jump table, and an address directly. */
static void define_addresses(struct ks_buffer *source)
{
    for (const struct abi_symbol *symbol = abi_symbols; symbol->name; symbol++)
        ks_printf(source, "#define %1$s (*(__typeof__(%1$s) *)%2$p)\n", symbol->name,
                  (const void *)symbol->address);
}

/* libtcc includes only from files, so the header goes in front and its #include is cut out. */
static const char *with_header(struct ks_buffer *source, const char *code)
{
    static const char include[] = "#include \"kspec.h\"";
    const char *found = strstr(code, include);

    while (found && found != code && found[-1] != '\n')
        found = strstr(found + 1, include);
    ks_puts(source, embedded_kspec_h);
    define_addresses(source);
    ks_puts(source, "#line 1 \"program.c\"\n");
    if (found) {
        ks_put(source, code, (size_t)(found - code));
        code = found + strlen(include);
    }
    ks_puts(source, code);
    return ks_buffer_text(source);
}

static bool compile(TCCState *tcc, const char *code, struct ks_error *error)
{
    struct ks_buffer source = {0};

    ks_fail(error, KS_FAULT, "libtcc could not compile the generated code:");
    tcc_set_error_func(tcc, error, add_message);
    tcc_set_options(tcc, "-nostdlib -nostdinc -fsigned-char -w");
    tcc_set_output_type(tcc, TCC_OUTPUT_MEMORY);
    bool compiled = tcc_compile_string(tcc, with_header(&source, code)) == 0;
    ks_buffer_free(&source);
    return compiled;
}

static void unload(struct module *module)
{
    struct jit_module *jit = (struct jit_module *)module;

    munmap(jit->pages, jit->size);
    free(jit);
}

/* The code gets pages of its own. Left to itself, libtcc makes part of the heap executable for
 * good, and exits the process where that is forbidden. */
static struct module *load(TCCState *tcc, struct ks_error *error)
{
    add_symbols(tcc, abi_symbols);
    add_symbols(tcc, support_symbols);
    int size = tcc_relocate(tcc, NULL);
    if (size < 0)
        return NULL;

    void *pages = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE | PROT_EXEC,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) {
        ks_fail(error, KS_FAULT,
                "cannot get executable memory for compiled code: %s; where that is forbidden, as "
                "by systemd's MemoryDenyWriteExecute, use `kspec build --frozen`",
                strerror(errno));
        return NULL;
    }

    struct jit_module *jit = ks_resize(NULL, sizeof *jit);
    *jit = (struct jit_module){.module.unload = unload, .pages = pages, .size = (size_t)size};
    if (tcc_relocate(tcc, pages) == 0)
        jit->module.program = tcc_get_symbol(tcc, PROGRAM_SYMBOL);
    if (jit->module.program)
        return &jit->module;
    add_message(error, "it does not define " PROGRAM_SYMBOL);
    unload(&jit->module);
    return NULL;
}

struct module *backend_jit(const char *code, struct ks_error *error)
{
    pthread_mutex_lock(&tcc_lock);
    TCCState *tcc = tcc_new();
    struct module *module = compile(tcc, code, error) ? load(tcc, error) : NULL;
    tcc_delete(tcc);
    pthread_mutex_unlock(&tcc_lock);
    return module;
}
