/* timestamp_converter: between text, Unix time, dates, times and timestamps. Each conversion goes
 * through a timestamp, which keeps the unit that its source has. */
#include "compiler/expr/cast.h"
#include "compiler/expr/written.h"
#include "compiler/expr/zoning.h"
#include "compiler/transforms/date_pattern.h"
#include "compiler/transforms/edit.h"

enum target_type {
    TO_STRING,
    TO_UNIX,
    TO_DATE,
    TO_TIME,
    TO_TIMESTAMP,
};

struct converter {
    struct text field, format;
    struct number target_type, unix_precision, truncate_to;
    struct date_pattern pattern;
};

static const char *const unit_names[] = {"seconds", "milliseconds", "microseconds", "nanoseconds",
                                         NULL};
static const enum ks_unit units[] = {KS_SECONDS, KS_MILLIS, KS_MICROS, KS_NANOS};

/* What a Unix time can count: those, or days. */
static const char *const precision_names[] = {"seconds",     "milliseconds", "microseconds",
                                              "nanoseconds", "days",         NULL};

static const struct option options[] = {
    {OPTION(converter, field, TEXT, "the field; left out, the whole value"), .flags = OPTION_EMPTY},
    {OPTION(converter, target_type, CHOICE, "string, unix, date, time or timestamp"),
     .flags = OPTION_REQUIRED, OPTION_CHOICES("string", "unix", "date", "time", "timestamp")},
    {OPTION(converter, format, TEXT, "a Java date pattern for text; left out, ISO 8601")},
    {OPTION(converter, unix_precision, CHOICE, "what a Unix time counts"),
     .fallback = "milliseconds", .choices = precision_names},
    {OPTION(converter, truncate_to, CHOICE, "the finest unit that is kept"),
     .fallback = "nanoseconds", .choices = unit_names},
    {0},
};

static void prepare(struct compilation *c, const struct node *node, void *given)
{
    (void)node;
    struct converter *converter = given;
    converter->pattern = date_pattern_compile(c, converter->format);
}

static const struct type *timestamp_in(struct compilation *c, enum ks_unit unit)
{
    return type_in_unit(c, TYPE_TIMESTAMP, unit);
}

static const struct expr *from_text(struct compilation *c, const struct converter *converter,
                                    const struct expr *text, struct span span)
{
    const struct date_pattern *pattern = &converter->pattern;
    bool cuts = converter->truncate_to.node != NULL;
    if (!pattern->layout)
        return cast_to(c, text, timestamp_in(c, cuts ? KS_NANOS : KS_MICROS), span);
    if (!date_pattern_check_parsing(c, pattern))
        return expr_error(c);

    enum ks_unit unit = pattern->counts['S'] > 6 ? KS_NANOS : KS_MICROS;
    if (cuts)
        unit = units[converter->truncate_to.value];
    enum zoning zoning = date_pattern_has_zone(pattern) ? ZONING_INSTANT : ZONING_LOCAL;
    return expr_call(c, span, type_timestamp(c, unit, zoning), "ks_timestamp_scan",
                     cast_to(c, text, type_of(TYPE_STRING), span), expr_string(c, pattern->layout),
                     expr_unit(c, unit), expr_immediate(c, cuts));
}

static bool counts_days(const struct converter *converter)
{
    return converter->unix_precision.value == KS_COUNT(units);
}

static const struct expr *from_count(struct compilation *c, const struct converter *converter,
                                     const struct expr *count, struct span span)
{
    if (!converter->unix_precision.node)
        return expr_call(c, span, timestamp_in(c, KS_MILLIS), "ks_likely_millis", count);
    if (counts_days(converter))
        return cast_to(c, expr_call(c, span, type_of(TYPE_DATE), "ks_ticks_to_timestamp", count),
                       timestamp_in(c, KS_SECONDS), span);
    return expr_call(c, span, timestamp_in(c, units[converter->unix_precision.value]),
                     "ks_ticks_to_timestamp", count);
}

/* A float counts as its shortest digits, which are what its producer printed or meant. */
static const struct expr *from_fraction(const struct rewrite *rewrite,
                                        const struct converter *converter, const struct expr *count,
                                        struct span span)
{
    struct compilation *c = rewrite->c;
    if (count->type->kind == TYPE_FLOAT32)
        return edit_refuse(rewrite, span, count, "read as a point in time",
                           "it has too few digits for that: declare it decimal or float64");
    if (!converter->unix_precision.node || counts_days(converter))
        return edit_refuse(rewrite, span, count, "read as a point in time without its unit",
                           "add `unix_precision: seconds`, or a finer unit");

    enum ks_unit from = units[converter->unix_precision.value];
    bool cuts = converter->truncate_to.node != NULL;
    enum ks_unit to = cuts               ? units[converter->truncate_to.value]
                      : from > KS_MICROS ? from
                                         : KS_MICROS;
    return expr_call(c, span, timestamp_in(c, to), "ks_fraction_to_timestamp",
                     cast_to(c, count, type_of(TYPE_DECIMAL), span), expr_unit(c, from),
                     expr_unit(c, to), expr_immediate(c, cuts));
}

static const struct expr *count_in_json(struct compilation *c, const struct expr *json,
                                        struct span span)
{
    const struct type *text = type_nullable(c, type_of(TYPE_STRING), true);
    return expr_call(c, span, type_of(TYPE_INT64), "ks_text_to_count",
                     expr_call(c, span, text, "ks_text_of_json_number", json));
}

static const struct expr *to_timestamp(const struct rewrite *rewrite,
                                       const struct converter *converter, const struct expr *value,
                                       struct span span)
{
    struct compilation *c = rewrite->c;
    enum type_kind kind = value->type->kind;
    bool reads_text = converter->pattern.layout && converter->target_type.value != TO_STRING;
    if (kind == TYPE_STRING || (kind == TYPE_JSON && reads_text))
        return from_text(c, converter, value, span);
    if (kind == TYPE_TIMESTAMP)
        return value;
    if (kind == TYPE_TIME)
        return expr_retype(c, value, timestamp_in(c, value->type->unit));
    if (kind == TYPE_DATE)
        return cast_to(c, value, timestamp_in(c, KS_SECONDS), span);
    if (kind == TYPE_JSON)
        return from_count(c, converter, count_in_json(c, value, span), span);
    if (type_is_integer(value->type))
        return from_count(c, converter, cast_to(c, value, type_of(TYPE_INT64), span), span);
    if (type_is_number(value->type))
        return from_fraction(rewrite, converter, value, span);
    return edit_refuse(
        rewrite, span, value, "read as a point in time",
        kind == TYPE_STRUCT
            ? "name one of its fields as `field`"
            : "timestamp_converter takes text, numbers, dates, times and timestamps");
}

/* To name a precision is to ask for it, so finer digits may then be dropped. */
static const struct expr *to_count(struct compilation *c, const struct converter *converter,
                                   const struct expr *at, struct span span)
{
    const struct expr *unit = expr_unit(c, at->type->unit);
    if (counts_days(converter))
        return expr_call(c, span, type_of(TYPE_INT64), "ks_timestamp_to_ticks",
                         expr_call(c, span, type_of(TYPE_DATE), "ks_day_of", at, unit));
    return expr_call(c, span, type_of(TYPE_INT64), "ks_timestamp_to_count",
                     zoning_for_epoch(c, at, span), unit,
                     expr_unit(c, units[converter->unix_precision.value]),
                     expr_immediate(c, converter->unix_precision.node != NULL));
}

static const struct expr *from_timestamp(struct compilation *c, const struct converter *converter,
                                         const struct expr *at, struct span span)
{
    const struct expr *unit = expr_unit(c, at->type->unit);
    switch ((enum target_type)converter->target_type.value) {
    case TO_STRING:
        if (!converter->pattern.layout)
            return cast_to(c, at, type_of(TYPE_STRING), span);
        date_pattern_check_printing(c, &converter->pattern);
        if (date_pattern_has_zone(&converter->pattern))
            at = zoning_for_epoch(c, at, span);
        return expr_call(c, span, type_of(TYPE_STRING), "ks_timestamp_format", at, unit,
                         expr_string(c, converter->pattern.layout));
    case TO_UNIX:
        return to_count(c, converter, at, span);
    case TO_DATE:
        return expr_call(c, span, type_of(TYPE_DATE), "ks_day_of", at, unit);
    case TO_TIME:
        return expr_call(c, span, type_in_unit(c, TYPE_TIME, at->type->unit), "ks_time_of_day", at,
                         unit);
    case TO_TIMESTAMP:
        break;
    }
    return at;
}

static const struct expr *convert(const struct rewrite *rewrite, const void *given,
                                  const struct expr *value, struct span span)
{
    struct compilation *c = rewrite->c;
    const struct converter *converter = given;
    enum ks_unit finest = units[converter->truncate_to.value];
    const struct expr *cut = finest <= KS_MICROS ? written_cut(c, value, span) : NULL;
    const struct expr *at = to_timestamp(rewrite, converter, cut ? cut : value, span);
    if (at->type->kind == TYPE_ERROR)
        return at;
    if (at->type->unit > finest)
        at = expr_call(c, span, type_timestamp_like(c, at->type, finest), "ks_timestamp_cut", at,
                       expr_unit(c, at->type->unit), expr_unit(c, finest));
    return from_timestamp(c, converter, at, span);
}

static void apply(const struct rewrite *rewrite, const void *given)
{
    const struct converter *converter = given;
    edit_map(rewrite, converter->field, converter, convert);
}

const struct transform_kind timestamp_converter_transform = {
    .name = "timestamp_converter",
    .help = "converts between text, Unix time, dates, times and timestamps",
    .flags = TRANSFORM_HAS_PART,
    .options = options,
    .size = sizeof(struct converter),
    .prepare = prepare,
    .apply = apply,
};
