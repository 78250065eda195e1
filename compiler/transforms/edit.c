#include "compiler/transforms/edit.h"

#include <string.h>

#include "compiler/expr/abridged.h"
#include "compiler/expr/alias.h"
#include "compiler/expr/lookup.h"
#include "runtime/base/map.h"

static const char *part_name(const struct rewrite *rewrite)
{
    return rewrite->part == &rewrite->record->key ? "key" : "value";
}

bool edit_has_fields(const struct rewrite *rewrite)
{
    struct compilation *c = rewrite->c;
    const struct type *type = (*rewrite->part)->type;
    if (type->kind == TYPE_ERROR || type->kind == TYPE_NULL)
        return false;
    if (type->kind == TYPE_STRUCT || type->open)
        return true;
    struct diagnostic *d = diag_error(c, rewrite->span, DIAG_NOT_A_STRUCT,
                                      "this transform works on fields, and the %s is %s",
                                      part_name(rewrite), type_print(c, type));
    diag_help(c, d,
              "check source.%s and the transforms before this; hoist_field makes a field of it",
              part_name(rewrite));
    *rewrite->part = expr_error(c);
    return false;
}

bool edit_begin(struct edit *edit, const struct rewrite *rewrite)
{
    struct compilation *c = rewrite->c;
    if (!edit_has_fields(rewrite))
        return false;
    *edit = (struct edit){.rewrite = rewrite, .fields = expr_members(c, *rewrite->part)};
    if (edit->fields.count || !(*rewrite->part)->type->open)
        return true;
    struct diagnostic *d =
        diag_error(c, rewrite->span, DIAG_FIELDS_UNKNOWN,
                   "this transform needs to know every field of the %s", part_name(rewrite));
    diag_help(c, d,
              "declare them, as in `%s: {format: json, fields: {id: int64}}`, or name a schema",
              part_name(rewrite));
    *rewrite->part = expr_error(c);
    return false;
}

struct field *edit_find(struct edit *edit, struct text name)
{
    struct compilation *c = edit->rewrite->c;
    const struct expr *part = *edit->rewrite->part;
    const struct expr *value = lookup_field(c, part, name.value, name.node->span);
    if (!value)
        return NULL;
    struct field *field = alias_find(c, &edit->fields, name.value);
    if (field)
        return field;
    ks_push(&c->arena, &edit->undeclared, name.value);
    return ks_push(&c->arena, &edit->fields, {name.value, value});
}

void edit_drop(struct edit *edit, struct field *field)
{
    const struct field *last = &edit->fields.items[--edit->fields.count];
    memmove(field, field + 1, (size_t)(last - field) * sizeof *field);
}

static bool is_unchanged(const struct edit *edit)
{
    struct fields before = expr_members(edit->rewrite->c, *edit->rewrite->part);
    if (before.count != edit->fields.count || edit->undeclared.count)
        return false;
    for (size_t i = 0; i < before.count; i++)
        if (before.items[i].value != edit->fields.items[i].value ||
            strcmp(before.items[i].name, edit->fields.items[i].name) != 0)
            return false;
    return true;
}

static const struct field *first_repeat(struct compilation *c, const struct fields *fields)
{
    struct ks_map seen = {0};
    ks_each(field, fields) {
        if (ks_map_find(&seen, field->name))
            return field;
        ks_map_set(&seen, &c->arena, field->name, field);
    }
    return NULL;
}

void edit_finish(const struct edit *edit)
{
    const struct rewrite *rewrite = edit->rewrite;
    struct compilation *c = rewrite->c;
    const struct field *clash = first_repeat(c, &edit->fields);
    bool may_hold_more = abridged_may_have_more(*rewrite->part);
    if (clash) {
        diag_error(c, rewrite->span, DIAG_FIELD_CLASH, "two fields would be named \"%s\"",
                   clash->name)
            ->help = "choose another name, or rename or exclude one with replace_field first";
        *rewrite->part = expr_error(c);
    } else if (!is_unchanged(edit) || (edit->selects && may_hold_more)) {
        const struct expr *made = expr_struct(c, *rewrite->part, &edit->fields);
        if (!edit->selects)
            made = abridged_from(c, made, *rewrite->part, rewrite->span);
        ks_each(name, &edit->undeclared)
            made = abridged_without(c, made, *name);
        *rewrite->part = made;
    }
}

const struct expr *edit_refuse(const struct rewrite *rewrite, struct span span,
                               const struct expr *value, const char *what, const char *help)
{
    struct compilation *c = rewrite->c;
    diag_error(c, span, DIAG_TRANSFORM_TYPE, "this is %s, which cannot be %s",
               type_print(c, value->type), what)
        ->help = help;
    return expr_error(c);
}

bool edit_has_values(const struct expr *value)
{
    return value->type->kind != TYPE_ERROR && value->type->kind != TYPE_NULL;
}

void edit_change(struct edit *edit, struct text name, const void *options, edit_function *change)
{
    struct field *field = edit_find(edit, name);
    if (field && edit_has_values(field->value))
        field->value = change(edit->rewrite, options, field->value, name.node->span);
}

void edit_map(const struct rewrite *rewrite, struct text name, const void *options,
              edit_function *change)
{
    struct edit edit;
    if (!name.value || !*name.value) {
        if (edit_has_values(*rewrite->part))
            *rewrite->part = change(rewrite, options, *rewrite->part, rewrite->span);
    } else if (edit_begin(&edit, rewrite)) {
        edit_change(&edit, name, options, change);
        edit_finish(&edit);
    }
}
