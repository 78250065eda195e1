#include "compiler/targets/tool.h"
#include "compiler/targets/access.h"
#include "runtime/targets/sqlite/link.h"
#include "runtime/targets/sqlite/path.h"

/* All tables are in the one file, so those of rows speak for the rest. */
static enum ks_status find_lacks(struct ks_sink *sink, const struct use *use,
                                 struct ks_arena *arena, struct lacks *out, struct ks_error *error)
{
    const char *why = use->kind == USE_ROWS ? ks_sqlite_why_unwritable(sink, arena) : NULL;
    (void)error;
    if (why)
        ks_push(arena, out, {.need = why});
    return KS_OK;
}

static void judge(struct compilation *c, const struct plan *plan, const struct use *use,
                  const struct lacks *lacks)
{
    (void)use;
    ks_each(lack, lacks)
        diag_error(c, spec_span(plan->spec, "sink.url"), DIAG_PRIVILEGE, "this user %s", lack->need)
            ->help = "let the sink's user write to the file and to its folder";
}

static const char *explain(struct compilation *c, const struct plan *plan, const struct use *use)
{
    (void)plan;
    return ks_format(&c->arena, "\"%s\": writing to the file and its folder", use->name);
}

const struct target_tool sqlite_tool = {
    .sink = &ks_sqlite_sink,
    .sql = &ks_sqlite_dialect,
    .url_mistake = ks_sqlite_path_mistake,
    .access = &(const struct access){find_lacks, judge, explain},
};
