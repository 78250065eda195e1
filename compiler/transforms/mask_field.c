/* mask_field: replaces fields by a constant of their own type. */
#include "compiler/expr/cast.h"
#include "compiler/transforms/hide.h"

struct mask {
    struct texts fields;
    struct text replacement;
};

static const struct option options[] = {
    {OPTION(mask, fields, TEXTS, "the fields to hide"),
     .flags = OPTION_REQUIRED | OPTION_SHORTHAND | OPTION_COMMAS},
    {OPTION(mask, replacement, TEXT, "what they become; left out, 0, false or empty"),
     .flags = OPTION_EMPTY},
    {0},
};

static const struct expr *blank_of(struct compilation *c, const struct type *type, struct span span)
{
    static const char *const blanks[TYPE_UNION + 1] = {
        [TYPE_BOOLEAN] = "false",
        [TYPE_STRING] = "",
        [TYPE_BYTES] = "",
        [TYPE_DATE] = "1970-01-01",
        [TYPE_TIME] = "00:00",
        [TYPE_TIMESTAMP] = "1970-01-01",
        [TYPE_UUID] = "00000000-0000-0000-0000-000000000000",
    };
    const char *text = type_is_number(type) ? "0" : blanks[type->kind];
    return text ? cast_to(c, expr_string(c, text), type, span) : NULL;
}

/* A constant that does not convert is left as a call, which would refuse every record. */
static const struct expr *replacement_for(const struct rewrite *rewrite, struct text replacement,
                                          const struct expr *value, struct span span)
{
    struct compilation *c = rewrite->c;
    const struct expr *text = expr_string(c, replacement.value);
    if (value->type->kind == TYPE_JSON)
        return expr_json(c, text);
    const struct expr *constant = cast_try(c, text, value->type, span);
    if (constant && constant->kind == EXPR_LITERAL)
        return constant;
    return edit_refuse(
        rewrite, span, value, ks_format(&c->arena, "replaced by \"%s\"", replacement.value),
        "mask it in a mask_field of its own, with a replacement of its type or none");
}

static const struct expr *hide(const struct rewrite *rewrite, const void *given,
                               const struct expr *value, struct span span)
{
    struct compilation *c = rewrite->c;
    const struct mask *mask = given;
    const struct expr *constant = mask->replacement.value
                                      ? replacement_for(rewrite, mask->replacement, value, span)
                                      : blank_of(c, value->type, span);
    if (!constant)
        return expr_null(c, value->type);
    if (!value->type->nullable)
        return constant;
    return expr_call(c, span, constant->type, "ks_mask", value, constant);
}

static void apply(const struct rewrite *rewrite, const void *given)
{
    const struct mask *mask = given;
    struct edit edit;
    if (!edit_begin(&edit, rewrite))
        return;
    edit_hide(&edit, &mask->fields, mask, hide);
    edit_finish(&edit);
}

static const struct texts *hides(const void *given)
{
    return &((const struct mask *)given)->fields;
}

const struct transform_kind mask_field_transform = {
    .name = "mask_field",
    .help = "replaces fields by a constant",
    .flags = TRANSFORM_HAS_PART,
    .options = options,
    .size = sizeof(struct mask),
    .apply = apply,
    .hides = hides,
};
