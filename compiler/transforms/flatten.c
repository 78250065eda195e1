/* flatten: nested structs become top-level fields, named by their paths. */
#include "compiler/expr/abridged.h"
#include "compiler/transforms/edit.h"

enum {
    MAX_FIELDS = 10000 /* named types that hold each other twice would otherwise give 2^n */
};

struct flatten {
    struct text delimiter;
};

static const struct option options[] = {
    {OPTION(flatten, delimiter, TEXT, "what joins the names of a path"),
     .flags = OPTION_SHORTHAND | OPTION_EMPTY, .fallback = "."},
    {0},
};

struct flattening {
    struct compilation *c;
    const char *delimiter;
    struct fields flat;
    size_t visited;
    struct fields objects; /* the structs taken apart that can have undeclared members */
};

/* A struct that is being taken apart, and those around it. */
struct level {
    const struct members *members;
    const struct level *outer;
};

/* A struct inside itself has no end, and undeclared JSON no names: both stay whole. */
static bool comes_apart(const struct type *type, const struct level *level)
{
    if (type->kind != TYPE_STRUCT || (type->open && !type->members->count))
        return false;
    for (; level; level = level->outer)
        if (level->members == type->members)
            return false;
    return true;
}

static void add(struct flattening *f, struct field field, const struct level *outer)
{
    if (++f->visited > MAX_FIELDS)
        return;
    if (!comes_apart(field.value->type, outer)) {
        ks_push(&f->c->arena, &f->flat, field);
        return;
    }
    if (abridged_may_have_more(field.value))
        ks_push(&f->c->arena, &f->objects, field);
    struct level level = {field.value->type->members, outer};
    struct fields members = expr_members(f->c, field.value);
    ks_each(member, &members) {
        const char *name =
            ks_format(&f->c->arena, "%s%s%s", field.name, f->delimiter, member->name);
        add(f, (struct field){name, expr_lift(f->c, field.value, member->value)}, &level);
    }
}

static void apply(const struct rewrite *rewrite, const void *given)
{
    const struct flatten *flatten = given;
    struct edit edit;
    if (!edit_begin(&edit, rewrite))
        return;

    struct flattening f = {.c = rewrite->c, .delimiter = flatten->delimiter.value};
    struct level top = {(*rewrite->part)->type->members, NULL};
    ks_each(field, &edit.fields)
        add(&f, *field, &top);
    if (f.visited > MAX_FIELDS) {
        diag_error(f.c, rewrite->span, DIAG_TOO_MANY_FIELDS, "this would give more than %d fields",
                   MAX_FIELDS)
            ->help = "keep only what is needed, with replace_field or sql, before flattening";
        *rewrite->part = expr_error(f.c);
        return;
    }
    edit.fields = f.flat;
    edit_finish(&edit);
    ks_each(object, &f.objects) {
        const char *prefix = ks_format(&f.c->arena, "%s%s", object->name, f.delimiter);
        *rewrite->part = abridged_under(f.c, *rewrite->part, object->value, prefix, rewrite->span);
    }
}

const struct transform_kind flatten_transform = {
    .name = "flatten",
    .help = "makes top-level fields of nested ones",
    .flags = TRANSFORM_HAS_PART,
    .options = options,
    .size = sizeof(struct flatten),
    .apply = apply,
};
