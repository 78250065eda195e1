/* hoist_field: the whole part becomes the one field of a struct. */
#include "compiler/transforms/transform.h"

struct hoist {
    struct text field;
};

static const struct option options[] = {
    {OPTION(hoist, field, TEXT, "the new field's name"),
     .flags = OPTION_REQUIRED | OPTION_SHORTHAND},
    {0},
};

static void apply(const struct rewrite *rewrite, const void *given)
{
    const struct hoist *hoist = given;
    struct fields fields = {0};
    ks_push(&rewrite->c->arena, &fields, {hoist->field.value, *rewrite->part});
    *rewrite->part = expr_struct(rewrite->c, NULL, &fields);
}

const struct transform_kind hoist_field_transform = {
    .name = "hoist_field",
    .help = "wraps the value in a struct",
    .flags = TRANSFORM_HAS_PART,
    .options = options,
    .size = sizeof(struct hoist),
    .apply = apply,
};
