/* Compiles generated C into a shared object, and loads that into this process. */
#include "compiler/backend/backend.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "compiler/backend/cc.h"
#include "compiler/backend/embedded.h"

struct native_module {
    struct module module;
    void *handle;
};

static void unload(struct module *module)
{
    struct native_module *native = (struct native_module *)module;

    dlclose(native->handle);
    free(native);
}

static struct module *load(const char *path, struct ks_error *error)
{
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const struct ks_program *program = handle ? dlsym(handle, PROGRAM_SYMBOL) : NULL;

    if (!program) {
        ks_fail(error, KS_FAULT, "cannot load the compiled code: %s", dlerror());
        if (handle)
            dlclose(handle);
        return NULL;
    }
    struct native_module *native = ks_resize(NULL, sizeof *native);
    *native = (struct native_module){{program, unload}, handle};
    return &native->module;
}

static struct module *compile_and_load(struct cc *cc)
{
    const char *path = cc_path(cc, "program.so");

    cc_add_flags(cc, "-shared -fPIC -fno-plt -Wl,-Bsymbolic");
#ifdef __SANITIZE_ADDRESS__
    cc_add_flags(cc, "-O1 -DKS_NO_INLINE -fsanitize=address,undefined -fno-sanitize-recover=all");
#endif
    return cc_run(cc, path) ? load(path, cc->error) : NULL;
}

struct module *backend_native(const char *code, struct ks_error *error)
{
    struct cc cc;
    struct module *module = cc_open(&cc, code, error) ? compile_and_load(&cc) : NULL;

    cc_close(&cc);
    return module;
}
