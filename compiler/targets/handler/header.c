/* The header that a handler includes. */
#include "compiler/targets/handler/handler.h"

#include <string.h>

#include "compiler/emit/function.h"
#include "runtime/base/buffer.h"

extern const char template_handler_h[];

static const char *c_type(struct emitter *e, const struct ks_shape *shape, const char *tag);

static const char *declaration(struct emitter *e, const struct ks_shape *shape, const char *tag,
                               const char *name)
{
    return ks_format(&e->c->arena, shape->optional ? "const %s *%s" : "%s %s",
                     c_type(e, shape, tag), name);
}

static const char *note_on(struct emitter *e, const struct ks_shape *shape, const char *name)
{
    const struct handler_scalar *scalar = handler_scalar_of(shape);
    struct ks_strings notes = {0};
    if (strcmp(name, shape->name) != 0)
        ks_push(&e->c->arena, &notes, shape->name);
    if (scalar && scalar->note)
        ks_push(&e->c->arena, &notes, scalar->note);
    return notes.count
               ? ks_format(&e->c->arena, " %s", c_comment(e, ks_join(&e->c->arena, &notes, ": ")))
               : "";
}

/* Members have a name space of their own, so each struct's are named afresh. */
static const char *member_lines(struct emitter *e, const struct ks_shape *shape, const char *tag)
{
    struct ks_buffer lines = {0};
    struct emitter names = {.c = e->c};
    ks_each(member, &shape->members) {
        const char *name = c_global(&names, member->name);
        const char *inner = ks_format(&e->c->arena, "%s_%s",
                                      strcmp(tag, "kspec_record") == 0 ? "kspec" : tag, name);
        ks_printf(&lines, "    %s;%s\n", declaration(e, member, inner, name),
                  note_on(e, member, name));
    }
    ks_puts(&lines, shape->members.count ? "" : "    char nothing;\n");
    return ks_buffer_finish(&lines, &e->c->arena);
}

static const char *item_lines(struct emitter *e, const struct ks_shape *shape, const char *tag)
{
    const char *inner =
        ks_format(&e->c->arena, "%s_%s", tag, shape->kind == KS_SHAPE_MAP ? "entry" : "item");
    return ks_format(&e->c->arena, "    const %s *%sitems;\n    size_t count;\n",
                     c_type(e, shape->item, inner), shape->item->optional ? "const *" : "");
}

/* Defines the struct, after those within it. */
static const char *c_type(struct emitter *e, const struct ks_shape *shape, const char *tag)
{
    const struct handler_scalar *scalar = handler_scalar_of(shape);
    if (scalar)
        return scalar->c_type;
    const char *name = c_global(e, tag);
    const char *lines = shape->item ? item_lines(e, shape, name) : member_lines(e, shape, name);
    ks_printf(&e->definitions, "struct %s {\n%s};\n\n", name, lines);
    return ks_format(&e->c->arena, "struct %s", name);
}

static const char *structs_of(struct compilation *c, const struct plan *plan)
{
    struct emitter e = {.c = c};
    c_type(&e, ks_shape_parse(&c->arena, handler_shape(plan)), "kspec_record");
    return ks_buffer_finish(&e.definitions, &c->arena);
}

const char *handler_header(struct compilation *c, const struct plan *plan)
{
    return emit_template(c, template_handler_h,
                         (struct hole[]){{"structs", structs_of(c, plan)}, {0}});
}

void handler_describe(struct compilation *c, const struct plan *plan, struct ks_buffer *out)
{
    ks_printf(out, "%sAt least once: offsets move after the handler has flushed.\n",
              structs_of(c, plan));
}
