/* Joins calls of one helper that follow each other into one. A call costs libtcc's code as much as
 * the work of a small helper does. */
#include <string.h>

#include "compiler/emit/function.h"
#include "runtime/base/buffer.h"

/* Is the series still the last thing in the function, with room for one more of this call? */
static bool continues(const struct function *f, const char *call)
{
    const struct series *series = &f->series;
    return series->call && strcmp(series->call, call) == 0 && series->values.count < KS_SERIES &&
           ks_buffer_size(&f->text) == series->start + strlen(series->lines) &&
           memcmp(f->text.start + series->start, series->lines, strlen(series->lines)) == 0;
}

static void emit_joined(struct emitter *e, enum ks_stage stage, const char *helper,
                        const char *context)
{
    struct ks_arena *arena = &e->c->arena;
    const struct series *series = &e->function->series;
    const char *macro = stage == KS_STAGE_READ ? "KS_READ_EACH" : "KS_WRITE_EACH";
    const char *values = ks_join(arena, &series->values, ", &");

    for (size_t count = series->values.count; count < KS_SERIES; count++)
        values = ks_format(arena, "%s, 0", values);
    emit_line(e, "%s(%s_each(%s, &%s),", macro, helper, context, values);
    emit_line(e, "%*s %s);", (int)strlen(macro), "", ks_join(arena, &series->fields, ", "));
}

void emit_step_in_series(struct emitter *e, enum ks_stage stage, const char *field,
                         const char *helper, const char *context, const char *value)
{
    struct ks_arena *arena = &e->c->arena;
    struct function *f = e->function;
    struct series *series = &f->series;
    const char *call = ks_format(arena, "%s(%s", helper, context);

    if (continues(f, call))
        ks_buffer_truncate(&f->text, series->start);
    else
        *series = (struct series){.call = call, .start = ks_buffer_size(&f->text)};
    ks_push(arena, &series->values, value);
    ks_push(arena, &series->fields, c_string(e, field ? field : "$value"));

    if (series->values.count == 1)
        emit_step(e, stage, field, "%s, &%s)", call, value);
    else
        emit_joined(e, stage, helper, context);
    series->lines = ks_strdup(arena, ks_buffer_text(&f->text) + series->start);
}
