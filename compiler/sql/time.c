/* The functions of dates and timestamps. An instant's parts are those in UTC. */
#include "compiler/sql/function.h"

#include <strings.h>

#include "compiler/expr/reads.h"
#include "compiler/expr/zoning.h"
#include "runtime/abi/sql.h"

static const struct {
    const char *name, *constant;
} parts[] = {
    [KS_YEAR] = {"year", "KS_YEAR"},
    [KS_QUARTER] = {"quarter", "KS_QUARTER"},
    [KS_MONTH] = {"month", "KS_MONTH"},
    [KS_WEEK] = {"week", "KS_WEEK"},
    [KS_DAY] = {"day", "KS_DAY"},
    [KS_HOUR] = {"hour", "KS_HOUR"},
    [KS_MINUTE] = {"minute", "KS_MINUTE"},
    [KS_SECOND] = {"second", "KS_SECOND"},
    [KS_MILLISECOND] = {"millisecond", "KS_MILLISECOND"},
    [KS_MICROSECOND] = {"microsecond", "KS_MICROSECOND"},
    [KS_DOW] = {"dow", "KS_DOW"},
    [KS_ISODOW] = {"isodow", "KS_ISODOW"},
    [KS_DOY] = {"doy", "KS_DOY"},
    [KS_EPOCH] = {"epoch", "KS_EPOCH"},
};

static const struct expr *spell_part(struct compilation *c, int part)
{
    return expr_spelled(c, part, parts[part].constant);
}

/* The part up to `last` that the first argument names; -1 after a diagnostic. */
static int named_part(const struct sql_call *call, int last)
{
    struct compilation *c = call->c;
    const struct expr *word = call->args[0];
    const char *name = word->kind == EXPR_LITERAL
                           ? ks_strndup(&c->arena, word->literal.p, word->literal.size)
                           : "";
    struct ks_strings names = {0};

    for (int part = 0; part <= last; part++) {
        if (strcasecmp(name, parts[part].name) == 0 ||
            strcasecmp(name, ks_format(&c->arena, "%ss", parts[part].name)) == 0)
            return part;
        ks_push(&c->arena, &names, parts[part].name);
    }
    sql_mistake(c, call->sql->args.items[0]->span,
                ks_format(&c->arena, "write one of: %s", ks_join(&c->arena, &names, ", ")),
                "%s does not know this part of a timestamp", sql_call_name(call));
    return -1;
}

static const struct expr *unit_of(const struct sql_call *call, const struct expr *value)
{
    return expr_unit(call->c, value->type->unit);
}

static const struct expr *truncated(const struct sql_call *call, const struct expr *value, int part)
{
    const struct type *type = type_timestamp_like(call->c, value->type, value->type->unit);
    return sql_run(call, type, "ks_timestamp_trunc", value, unit_of(call, value),
                   spell_part(call->c, part));
}

const struct expr *sql_lower_date_trunc(const struct sql_call *call)
{
    int part = named_part(call, KS_MICROSECOND);
    return part < 0 ? expr_error(call->c) : truncated(call, call->args[1], part);
}

const struct expr *sql_lower_date(const struct sql_call *call)
{
    return sql_cast(call->c, truncated(call, call->args[0], KS_DAY), type_of(TYPE_DATE),
                    call->span);
}

/* The last argument as a timestamp; a time of day is one on 1 January 1970. */
static const struct expr *instant(const struct sql_call *call, int part)
{
    const struct expr *value = call->args[call->count - 1];
    bool is_within_day = (part >= KS_HOUR && part <= KS_MICROSECOND) || part == KS_EPOCH;

    if (value->type->kind == TYPE_TIME && is_within_day)
        return value;
    return sql_argument(call, 'T', value, call->sql->args.items[call->count - 1]->span);
}

static const struct expr *whole_part(const struct sql_call *call, int part)
{
    const struct expr *value = instant(call, part);
    return sql_run(call, type_of(TYPE_INT32), "ks_timestamp_part", value, unit_of(call, value),
                   spell_part(call->c, part));
}

const struct expr *sql_lower_part(const struct sql_call *call)
{
    return whole_part(call, call->function->variant);
}

const struct expr *sql_lower_extract(const struct sql_call *call)
{
    int part = named_part(call, KS_EPOCH);
    if (part < 0)
        return expr_error(call->c);
    if (part != KS_EPOCH && (part < KS_SECOND || part > KS_MICROSECOND))
        return sql_cast(call->c, whole_part(call, part), type_of(TYPE_DECIMAL), call->span);

    const struct expr *value = instant(call, part);
    if (part == KS_EPOCH)
        value = zoning_for_epoch(call->c, value, call->span);
    return sql_run(call, type_of(TYPE_DECIMAL), "ks_timestamp_fraction", value,
                   unit_of(call, value), spell_part(call->c, part));
}

const struct expr *sql_lower_epoch(const struct sql_call *call)
{
    const struct expr *value = zoning_for_epoch(call->c, call->args[0], call->span);
    return sql_run(call, type_of(TYPE_INT64), "ks_timestamp_epoch", value, unit_of(call, value),
                   expr_unit(call->c, call->function->variant));
}

const struct expr *sql_lower_from_epoch(const struct sql_call *call)
{
    const struct type *type = type_in_unit(call->c, TYPE_TIMESTAMP, call->function->variant);
    return sql_run(call, type, "ks_ticks_to_timestamp", call->args[0]);
}

const struct expr *sql_lower_at_time_zone(const struct sql_call *call)
{
    struct compilation *c = call->c;
    const struct expr *at = call->args[0];
    struct span span = call->sql->args.items[0]->span;
    at = at->type->kind == TYPE_STRING ? sql_cast(c, at, type_of(TYPE_TIMESTAMP), span)
                                       : sql_argument(call, 'T', at, span);
    if (sql_is_error(at) || at->kind == EXPR_NULL)
        return at;

    /* See zoning_of_constant: what is computed from one no longer says if it had an offset. */
    if (!c->time_zone && at->type->zoning == ZONING_EITHER && at->kind != EXPR_LITERAL &&
        !expr_reads(c, at).count)
        return sql_mistake(c, span, "put AT TIME ZONE right after the constant",
                           "this could be a local time or an instant");
    return zoning_convert(c, at, call->sql->zone, call->span);
}

const struct expr *sql_shift_time(const struct sql_call *call)
{
    struct compilation *c = call->c;
    const struct sql *interval = call->sql->args.items[1];
    const struct expr *value =
        sql_argument(call, 'T', call->args[0], call->sql->args.items[0]->span);
    int64_t sign = call->function->variant == '-' ? -1 : 1;

    if (sql_is_error(value))
        return value;
    if (value->type->unit < KS_MICROS && interval->micros % (KS_MICROS / value->type->unit))
        value = sql_cast(c, value, type_of(TYPE_TIMESTAMP), call->span);
    return sql_run(call, type_timestamp_like(c, value->type, value->type->unit),
                   "ks_timestamp_move", value, expr_integer(c, sign * interval->months),
                   expr_integer(c, sign * interval->micros), unit_of(call, value));
}
