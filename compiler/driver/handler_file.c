#include "compiler/driver/handler_file.h"

#include <errno.h>
#include <string.h>

#include "compiler/driver/files.h"
#include "compiler/emit/emit.h"
#include "compiler/targets/tool.h"
#include "runtime/base/bom.h"

const struct handler_source *handler_file_read(struct job *job)
{
    struct compilation *c = &job->c;
    const struct text *written = &job->plan.spec->sink.handler;
    const char *path = job_path_of(job, written);
    const struct source *file = file_read(&c->arena, path);
    if (!file) {
        diag_error(c, written->node->span, DIAG_HANDLER_FILE, "cannot read %s: %s", path,
                   strerror(errno))
            ->help =
            "name a C file by its path from the spec's folder; `kspec build --emit header` "
            "shows what it has to define";
        return NULL;
    }

    /* The fresh header comes first, so that its guard shuts out a stale copy beside the file. */
    const char *header = tool_of(job->plan.target)->handler->header(c, &job->plan);
    struct handler_source source = {
        .path = path,
        .code = ks_format(&c->arena, "%s#line 1 %s\n%s", header,
                          c_string(&(struct emitter){.c = c}, written->value),
                          ks_after_bom(file->text)),
        .folder = ks_format(&c->arena, "%.*s.", (int)(basename(path) - path), path),
        .header_name = ks_format(&c->arena, "%s.h", job->plan.spec->name.value),
        .header = header,
    };
    return ks_copy(&c->arena, &source, sizeof source);
}
