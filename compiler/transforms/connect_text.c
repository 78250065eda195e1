#include "compiler/transforms/connect_text.h"

#include "compiler/expr/cast.h"
#include "compiler/expr/written.h"
#include "compiler/expr/zoning.h"

static const struct expr *clock_text(struct compilation *c, const struct expr *value,
                                     struct span span)
{
    enum ks_unit unit = value->type->unit;
    int digits = unit == KS_NANOS ? 9 : unit == KS_MICROS ? 6 : 3;
    const char *layout = ks_format(&c->arena, "%s%%2H:%%2m:%%2s.%%%dSZ",
                                   value->type->kind == TYPE_TIME ? "" : "%4y-%2M-%2dT", digits);
    return expr_call(c, span, type_of(TYPE_STRING), "ks_timestamp_format", value,
                     expr_unit(c, unit), expr_string(c, layout));
}

const struct expr *connect_text(struct compilation *c, const struct expr *value, struct span span)
{
    const struct type *string = type_of(TYPE_STRING);
    const struct expr *cut = written_cut(c, value, span);
    if (cut)
        return written_restore(c, value, connect_text(c, cut, span), span);
    switch (value->type->kind) {
    case TYPE_BYTES:
        return expr_call(c, span, string, "ks_bytes_to_base64", value);
    case TYPE_FLOAT32:
    case TYPE_FLOAT64:
        return expr_call(c, span, string, "ks_float_to_java_text", value,
                         expr_immediate(c, value->type->kind == TYPE_FLOAT32 ? 32 : 64));
    case TYPE_DECIMAL:
        return expr_call(c, span, string, "ks_decimal_to_java_text", value);
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
        return clock_text(c, zoning_for_epoch(c, value, span), span);
    default:
        return cast_to(c, value, string, span);
    }
}
