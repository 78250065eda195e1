/* extract_field: one field takes the place of the whole part. */
#include <string.h>

#include "compiler/expr/lookup.h"
#include "compiler/sql/sql.h"
#include "compiler/transforms/edit.h"

enum missing {
    MISSING_ERROR,
    MISSING_TOMBSTONE
};

struct extraction {
    struct text field;
    struct number field_syntax_version, missing;
    struct texts path;
};

static const struct option options[] = {
    {OPTION(extraction, field, TEXT, "the field to keep"),
     .flags = OPTION_REQUIRED | OPTION_SHORTHAND},
    {OPTION(extraction, field_syntax_version, CHOICE, "v2 reads dots as a path; backticks quote"),
     .fallback = "v1", OPTION_CHOICES("v1", "v2")},
    {OPTION(extraction, missing, CHOICE, "what a value is that lacks the field altogether"),
     .fallback = "error", OPTION_CHOICES("error", "tombstone")},
    {0},
};

/* The backtick that closes a step is the first that a dot or the end follows. */
static const char *closing_backtick(const char *step)
{
    const char *at = strchr(step + 1, '`');
    while (at && at[1] && at[1] != '.')
        at = strchr(at + 1, '`');
    return at;
}

static void split_path(struct compilation *c, struct extraction *extraction)
{
    const struct node *node = extraction->field.node;
    for (size_t start = 0; start <= node->size;) {
        const char *step = node->text + start;
        size_t quotes = *step == '`';
        const char *end = quotes ? closing_backtick(step) : step + strcspn(step, ".");
        if (!end) {
            diag_error(c, node_span_within(node, start, node->size), DIAG_OPTION_VALUE,
                       "this backtick is never closed")
                ->help = "quote a whole step, as in order.`unit.price`";
            return;
        }
        size_t stop = (size_t)(end - node->text);
        const struct node *name = node_slice(c, node, start + quotes, stop);
        ks_push(&c->arena, &extraction->path, {name->text, name});
        start = stop + quotes + 1;
    }
}

static void prepare(struct compilation *c, const struct node *node, void *given)
{
    (void)node;
    struct extraction *extraction = given;
    if (extraction->field_syntax_version.value)
        split_path(c, extraction);
    else
        ks_push(&c->arena, &extraction->path, extraction->field);
}

/* Elsewhere a version that lacks a field is left alone. Here nothing would be left of its records,
 * and a null in their place would delete rows. */
static const struct expr *step_into(struct compilation *c, const struct expr *parent,
                                    struct text step)
{
    const struct expr *field = expr_field(c, parent, step.value);
    if (field && parent->type->open) /* which takes a misspelt name too */
        return lookup_field(c, parent, step.value, step.node->span);
    if (field)
        return field;
    struct diagnostic *d = diag_error(c, step.node->span, DIAG_UNKNOWN_FIELD,
                                      "there is no field \"%s\" to extract", step.value);
    struct ks_strings names = {0};
    if (parent->type->kind == TYPE_STRUCT)
        ks_each(member, parent->type->members)
            ks_push(&c->arena, &names, member->name);
    if (!names.count)
        diag_help(c, d, "it is looked for in %s", type_print(c, parent->type));
    else if (strchr(step.value, '.'))
        diag_help(c, d, "for a path, add `field_syntax_version: v2`");
    else
        diag_suggest(c, d, step.value, &names);
    return expr_error(c);
}

static const char *as_sql(struct compilation *c, const struct extraction *extraction)
{
    struct ks_strings steps = {0};
    ks_each(step, &extraction->path)
        ks_push(&c->arena, &steps, sql_spell_name(c, step->value));
    return ks_join(&c->arena, &steps, ".");
}

static void apply(const struct rewrite *rewrite, const void *given)
{
    const struct extraction *extraction = given;
    struct compilation *c = rewrite->c;
    if (!edit_has_fields(rewrite))
        return;

    /* The first step that is null decides: those within it are absent either way. */
    const struct expr *no = expr_boolean(c, false), *is_absent = no, *is_null = no;
    ks_each(step, &extraction->path) {
        const struct expr *field = *rewrite->part = step_into(c, *rewrite->part, *step);
        if (!field->type->nullable || field->type->kind == TYPE_ERROR)
            continue;
        const struct expr *is_there =
            expr_call_on_null(c, rewrite->span, no->type, "ks_is_there", field);
        is_absent = expr_if(c, is_null, is_absent, expr_if(c, is_there, no, expr_boolean(c, true)));
        is_null = expr_is_null(c, field);
    }
    if (rewrite->part == &rewrite->record->value && extraction->missing.value == MISSING_ERROR)
        rewrite->record->absent = (struct field){as_sql(c, extraction), is_absent};
}

const struct transform_kind extract_field_transform = {
    .name = "extract_field",
    .help = "replaces the value by one of its fields",
    .flags = TRANSFORM_HAS_PART,
    .options = options,
    .size = sizeof(struct extraction),
    .prepare = prepare,
    .apply = apply,
};
