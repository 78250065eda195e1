/* extract_field: one field takes the place of the whole part. */
#include <string.h>

#include "compiler/expr/lookup.h"
#include "compiler/transforms/edit.h"

struct extraction {
    struct text field;
    struct number field_syntax_version;
    struct texts path;
};

static const struct option options[] = {
    {OPTION(extraction, field, TEXT, "the field to keep"),
     .flags = OPTION_REQUIRED | OPTION_SHORTHAND},
    {OPTION(extraction, field_syntax_version, CHOICE, "v2 reads dots as a path; backticks quote"),
     .fallback = "v1", OPTION_CHOICES("v1", "v2")},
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

static void apply(const struct rewrite *rewrite, const void *given)
{
    const struct extraction *extraction = given;
    if (!edit_has_fields(rewrite))
        return;
    const struct expr *value = *rewrite->part;
    ks_each(step, &extraction->path)
        if (value)
            value = lookup_field(rewrite->c, value, step->value, step->node->span);
    *rewrite->part = value ? value : expr_null(rewrite->c, type_of(TYPE_NULL));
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
