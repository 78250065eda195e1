/* A name is a field's own if there is such a field, and otherwise a path with dots. Each struct on
 * the way is rebuilt by an edit of its own; an array or map of structs, item by item. */
#include "compiler/transforms/hide.h"

#include <string.h>

#include "compiler/expr/abridged.h"
#include "compiler/expr/alias.h"
#include "compiler/expr/lookup.h"

struct search {
    struct compilation *c;
    const struct texts *names;
    struct text name;
    const void *options;
    edit_function *mask;
};

static void hide_in(const struct search *s, struct edit *edit, const char *rest);

/* The name up to `rest`, and then `step`. */
static const char *path_to(const struct search *s, const char *rest, const char *step)
{
    return ks_format(&s->c->arena, "%.*s%s", (int)(rest - s->name.value), s->name.value, step);
}

static const struct expr *hide_within(const struct search *s, const struct rewrite *outer,
                                      const struct expr *value, const char *rest)
{
    struct compilation *c = s->c;
    const struct type *type = value->type;
    if (type->kind == TYPE_ARRAY || (type->kind == TYPE_MAP && !type_is_scalar(type->item)))
        return expr_each(c, value, hide_within(s, outer, expr_item(c, value), rest));
    if (type->kind == TYPE_STRUCT) {
        struct rewrite inner = *outer;
        inner.part = &value;
        struct edit edit = {.rewrite = &inner, .fields = expr_members(c, value)};
        hide_in(s, &edit, rest);
        edit_finish(&edit);
    } else if (type->kind == TYPE_JSON || !type_is_scalar(type)) {
        const char *whole = path_to(s, rest - 1, "");
        diag_help(c,
                  diag_error(c, s->name.node->span, DIAG_HIDING_MISSES,
                             "\"%s\" is %s, so a part of it cannot be hidden", whole,
                             type_print(c, type)),
                  "hide all of it: write \"%s\"", whole);
        lookup_found(c, s->name.value, s->name.node->span);
    } else {
        lookup_missed(c, type, s->name.value, s->name.node->span, false);
    }
    return value;
}

static void hide_field(const struct search *s, struct edit *edit, struct field *field)
{
    const struct rewrite *rewrite = edit->rewrite;
    struct span span = s->name.node->span;
    lookup_found(s->c, s->name.value, span);
    ks_push(&s->c->arena, rewrite->concealed,
            {s->name.value, span, field->value, s->mask ? CONCEALED_MASKED : CONCEALED_EXCLUDED});
    if (!s->mask)
        edit_drop(edit, field);
    else if (edit_has_values(field->value))
        field->value = s->mask(rewrite, s->options, field->value, span);
}

static bool is_listed(const struct search *s, const char *path)
{
    ks_each(name, s->names)
        if (strcmp(name->value, path) == 0)
            return true;
    return false;
}

/* A version that spells the name differently would pass for one that lacks it. */
static bool report_other_spelling(const struct search *s, const struct edit *edit, const char *rest)
{
    ks_each(field, &edit->fields) {
        const char *path = path_to(s, rest, field->name);
        if (!diag_same_letters(field->name, rest) || is_listed(s, path))
            continue;
        diag_help(s->c,
                  diag_error(s->c, s->name.node->span, DIAG_HIDING_MISSES,
                             "this does not hide \"%s\", which is spelled differently", path),
                  "write \"%s\"; if other records have \"%s\", list both", path, s->name.value);
        return true;
    }
    return false;
}

/* Where another version declares the name, a record of this one may have it undeclared. */
static void miss(const struct search *s, struct edit *edit, const char *rest)
{
    struct compilation *c = s->c;
    bool may_have_more = abridged_may_have_more(*edit->rewrite->part);
    if (may_have_more) {
        ks_push(&c->arena, &edit->undeclared, rest);
        ks_push(&c->arena, &edit->undeclared, ks_strndup(&c->arena, rest, strcspn(rest, ".")));
    }
    struct type *choices = type_struct(c, NULL);
    ks_each(field, &edit->fields)
        ks_push(&c->arena, choices->members,
                {.name = path_to(s, rest, field->name), .type = type_of(TYPE_NULL)});
    if (report_other_spelling(s, edit, rest))
        lookup_found(c, s->name.value, s->name.node->span);
    else
        lookup_missed(c, choices, s->name.value, s->name.node->span, may_have_more);
}

/* The longest name that is there wins: after `flatten`, a.b is one field. */
static void hide_in(const struct search *s, struct edit *edit, const char *rest)
{
    const char *end = rest + strlen(rest);
    for (; end; end = memrchr(rest, '.', (size_t)(end - rest))) {
        const char *step = ks_strndup(&s->c->arena, rest, (size_t)(end - rest));
        struct field *field = alias_find(s->c, &edit->fields, step);
        if (!field)
            continue;
        if (*end)
            field->value = hide_within(s, edit->rewrite, field->value, end + 1);
        else
            hide_field(s, edit, field);
        return;
    }
    miss(s, edit, rest);
}

/* An earlier name of the list may have taken away the struct that a later one goes through. */
static bool is_within_another(const struct texts *names, const char *path)
{
    ks_each(name, names) {
        size_t size = strlen(name->value);
        if (strncmp(path, name->value, size) == 0 && path[size] == '.')
            return true;
    }
    return false;
}

void edit_hide(struct edit *edit, const struct texts *names, const void *options,
               edit_function *mask)
{
    struct compilation *c = edit->rewrite->c;
    ks_each(name, names)
        if (alias_find(c, &edit->fields, name->value) || !is_within_another(names, name->value))
            hide_in(&(struct search){c, names, *name, options, mask}, edit, name->value);
}
