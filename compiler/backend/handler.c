#include "compiler/backend/handler.h"

#include <dlfcn.h>
#include <libtcc.h>

bool handler_add_includes(struct cc *cc, const struct handler_source *source)
{
    cc_add_argument(cc, "-iquote");
    cc_add_argument(cc, source->folder);
    return cc_add_header(cc, source->header_name, source->header);
}

static void add_message(void *error, const char *message)
{
    ks_fail(error, KS_FAULT, "%s\n%s", ((struct ks_error *)error)->text, message);
}

static bool load_with_tcc(struct cc *cc, const struct handler_source *source,
                          struct loaded_handler *out)
{
    TCCState *tcc = out->tcc = tcc_new();
    ks_fail(cc->error, KS_FAULT,
            "libtcc could not compile the handler (--compiler cc tries the system's):");
    tcc_set_error_func(tcc, cc->error, add_message);
    tcc_set_options(tcc, "-fsigned-char");
    tcc_set_output_type(tcc, TCC_OUTPUT_MEMORY);
    tcc_add_include_path(tcc, cc->folder);
    tcc_add_include_path(tcc, source->folder);
    return tcc_compile_string(tcc, source->code) == 0 && tcc_relocate(tcc, TCC_RELOCATE_AUTO) == 0;
}

static bool load_with_cc(struct cc *cc, struct loaded_handler *out)
{
    const char *path = cc_path(cc, "handler.so");
    cc_add_flags(cc, "-shared -fPIC -Wl,-Bsymbolic -lm");
    if (!cc_run(cc, path))
        return false;
    out->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!out->library)
        ks_fail(cc->error, KS_FAULT, "cannot load the handler: %s", dlerror());
    return out->library;
}

static void *find(const struct loaded_handler *handler, const char *name, struct ks_error *error)
{
    void *address =
        handler->tcc ? tcc_get_symbol(handler->tcc, name) : dlsym(handler->library, name);
    if (!address)
        ks_fail(error, KS_FAULT, "the handler does not define %s, which its header declares", name);
    return address;
}

bool handler_load(const struct handler_source *source, bool with_tcc, struct loaded_handler *out,
                  struct ks_error *error)
{
    struct cc cc;
    bool loaded = cc_open(&cc, source->code, error) && handler_add_includes(&cc, source) &&
                  (with_tcc ? load_with_tcc(&cc, source, out) : load_with_cc(&cc, out));
    cc_close(&cc);
    if (!loaded)
        return false;

    struct ks_handler *functions = &out->functions;
    *functions = (struct ks_handler){.open = find(out, "kspec_open", error),
                                     .write = find(out, "kspec_write", error),
                                     .flush = find(out, "kspec_flush", error),
                                     .close = find(out, "kspec_close", error)};
    return functions->open && functions->write && functions->flush && functions->close;
}

void handler_unload(struct loaded_handler *handler)
{
    if (handler->tcc)
        tcc_delete(handler->tcc);
    if (handler->library)
        dlclose(handler->library);
}
