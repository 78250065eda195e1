/* Links generated C with the runtime's archives into a binary of its own. */
#include "compiler/backend/backend.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/backend/cc.h"
#include "compiler/backend/embedded.h"
#include "compiler/backend/handler.h"

/* Where the archives are, seen from PREFIX/bin/kspec, build/kspec and build/asan/kspec. */
static const char *const ARCHIVE_FOLDERS[] = {"../lib/kspec", "lib", "../lib"};

/* Of those, build/asan/lib alone lacks this one: its archives are not for built binaries. */
static const char LANDMARK[] = "libkspec-tcc.a";

static bool has_archives(struct cc *cc, const char *folder)
{
    return access(ks_format(&cc->arena, "%s/%s", folder, LANDMARK), F_OK) == 0;
}

static bool add_archives_of(struct cc *cc, const char *folder)
{
    if (cc->foreign) {
        folder = ks_format(&cc->arena, "%s/%s", folder, cc->foreign->name);
        if (!has_archives(cc, folder)) {
            ks_fail(cc->error, KS_FAULT,
                    "this kspec has no archives for %s in %s; run `make %s` in its source, and "
                    "install it again",
                    cc->foreign->name, folder, cc->foreign->name);
            return false;
        }
    }
    cc_add_argument(cc, ks_format(&cc->arena, "-L%s", folder));
    cc_add_flags(cc, "-lkspec-compiler -lkspec-runtime");
    cc_add_flags(cc, embedded_library_flags);
    return true;
}

static bool add_archives(struct cc *cc)
{
    char executable[PATH_MAX];

    if (!realpath("/proc/self/exe", executable)) {
        ks_fail(cc->error, KS_FAULT, "cannot tell where kspec is: /proc/self/exe: %s",
                strerror(errno));
        return false;
    }
    const char *home = dirname(executable);
    for (size_t i = 0; i < KS_COUNT(ARCHIVE_FOLDERS); i++) {
        const char *folder = ks_format(&cc->arena, "%s/%s", home, ARCHIVE_FOLDERS[i]);
        if (has_archives(cc, folder))
            return add_archives_of(cc, folder);
    }
    ks_fail(cc->error, KS_FAULT,
            "cannot find kspec's archives in %s/lib or %s/../lib/kspec; use `make install` or a "
            "symbolic link instead of copying kspec alone",
            home, home);
    return false;
}

static bool add_inputs(struct cc *cc, const struct link_job *job)
{
    cc_add_flags(cc, "-s -Wl,--gc-sections,--as-needed");
    if (!job->dynamic && embedded_static_flag[0]) {
        cc_add_flags(cc, embedded_static_flag);
        if (!cc_add_source(cc, "static_libc.c", template_static_libc_c))
            return false;
    }
    if (job->handler && !(handler_add_includes(cc, job->handler) &&
                          cc_add_source(cc, "handler.c", job->handler->code)))
        return false;
    return cc_add_header(cc, "kspec_main.h", embedded_kspec_main_h) &&
           cc_add_source(cc, "main.c", job->main) && add_archives(cc);
}

static bool cannot_write(struct cc *cc, const char *output, const char *cause)
{
    ks_fail(cc->error, KS_FAULT, "cannot write %s: %s", output, cause);
    return false;
}

/* Links beside the output and renames, so a failure leaves the old binary whole, and one that is
 * running can be replaced. */
static bool link_output(struct cc *cc, const char *output)
{
    struct stat old;

    if (stat(output, &old) == 0 && !S_ISREG(old.st_mode))
        return cannot_write(cc, output,
                            S_ISDIR(old.st_mode) ? "it is a folder; name a file with -o"
                                                 : "it is not a regular file");

    const char *draft = ks_format(&cc->arena, "%s.%s", output, strrchr(cc->folder, '/') + 1);
    int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0777);
    if (file < 0)
        return cannot_write(cc, output, strerror(errno));
    close(file);

    bool linked = cc_run(cc, draft) &&
                  (rename(draft, output) == 0 || cannot_write(cc, output, strerror(errno)));
    if (!linked)
        unlink(draft);
    return linked;
}

bool backend_link(const struct link_job *job, struct ks_error *error)
{
    struct cc cc;
    bool linked = cc_open_for(&cc, job->foreign, job->code, error) && add_inputs(&cc, job) &&
                  link_output(&cc, job->output);

    cc_close(&cc);
    return linked;
}
