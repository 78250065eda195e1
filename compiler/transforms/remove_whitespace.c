/* remove_whitespace: takes every space, tab and line break out of a string. */
#include "compiler/expr/cast.h"
#include "compiler/transforms/edit.h"

struct removal {
    struct text field;
};

static const struct option options[] = {
    {OPTION(removal, field, TEXT, "the field; left out, the whole value"),
     .flags = OPTION_SHORTHAND},
    {0},
};

static const struct expr *squeeze(const struct rewrite *rewrite, const void *given,
                                  const struct expr *value, struct span span)
{
    (void)given;
    const struct type *string = type_of(TYPE_STRING);
    if (value->type->kind != TYPE_STRING && value->type->kind != TYPE_JSON)
        return edit_refuse(rewrite, span, value, "rid of whitespace", "name a string as `field`");
    return expr_call(rewrite->c, span, string, "ks_remove_whitespace",
                     cast_to(rewrite->c, value, string, span));
}

static void apply(const struct rewrite *rewrite, const void *given)
{
    const struct removal *removal = given;
    edit_map(rewrite, removal->field, NULL, squeeze);
}

const struct transform_kind remove_whitespace_transform = {
    .name = "remove_whitespace",
    .help = "takes the whitespace out of a string",
    .flags = TRANSFORM_HAS_PART,
    .options = options,
    .size = sizeof(struct removal),
    .apply = apply,
};
