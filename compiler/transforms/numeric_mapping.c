/* numeric_mapping: decimals become integers or floats, by their declared precision and scale, as
 * with the option numeric.mapping of Connect's JDBC source. */
#include "compiler/expr/cast.h"
#include "compiler/transforms/edit.h"

enum mapping_mode {
    NONE,
    PRECISION_ONLY,
    BEST_FIT,
    BEST_FIT_EAGER_DOUBLE,
};

enum {
    INT64_DIGITS = 18
};

struct mapping {
    struct number mode;
};

static const struct option options[] = {
    {OPTION(mapping, mode, CHOICE, "none, precision_only, best_fit or best_fit_eager_double"),
     .flags = OPTION_REQUIRED | OPTION_SHORTHAND,
     OPTION_CHOICES("none", "precision_only", "best_fit", "best_fit_eager_double")},
    {0},
};

static enum type_kind integer_for(int digits)
{
    if (digits <= 4)
        return digits <= 2 ? TYPE_INT8 : TYPE_INT16;
    return digits <= 9 ? TYPE_INT32 : TYPE_INT64;
}

static enum type_kind kind_for(const struct type *type, enum mapping_mode mode)
{
    bool is_bounded = type->precision && !type->any_scale;
    if (type->scale > 0 || type->any_scale) {
        bool fits = mode == BEST_FIT && is_bounded && type->precision <= INT64_DIGITS;
        return fits || mode == BEST_FIT_EAGER_DOUBLE ? TYPE_FLOAT64 : TYPE_DECIMAL;
    }
    int digits = type->precision - type->scale;
    bool wanted = mode >= BEST_FIT || (mode == PRECISION_ONLY && !type->scale);
    return wanted && is_bounded && digits <= INT64_DIGITS ? integer_for(digits) : TYPE_DECIMAL;
}

static const struct expr *mapped(const struct rewrite *rewrite, const struct mapping *mapping,
                                 const struct expr *value)
{
    if (value->type->kind != TYPE_DECIMAL)
        return value;
    enum type_kind kind = kind_for(value->type, (enum mapping_mode)mapping->mode.value);
    return kind == TYPE_DECIMAL ? value : cast_to(rewrite->c, value, type_of(kind), rewrite->span);
}

static void apply(const struct rewrite *rewrite, const void *given)
{
    struct edit edit;
    if ((*rewrite->part)->type->kind != TYPE_STRUCT) {
        *rewrite->part = mapped(rewrite, given, *rewrite->part);
    } else if (edit_begin(&edit, rewrite)) {
        ks_each(field, &edit.fields)
            field->value = mapped(rewrite, given, field->value);
        edit_finish(&edit);
    }
}

const struct transform_kind numeric_mapping_transform = {
    .name = "numeric_mapping",
    .help = "makes integers and floats of decimals",
    .flags = TRANSFORM_HAS_PART,
    .options = options,
    .size = sizeof(struct mapping),
    .apply = apply,
};
