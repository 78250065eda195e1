#include "compiler/targets/postgres/by_text.h"

#include <string.h>

#include "compiler/expr/cast.h"
#include "compiler/schema/kind_set.h"
#include "compiler/zone/tzif.h"
#include "runtime/codecs/calendar.h"
#include "runtime/targets/postgres/abi.h"

/* The value in cents is a 64-bit integer. */
enum {
    MONEY_DIGITS = 19,
    MONEY_PLACES = 2
};

enum {
    NO_LIMIT = -1 /* the check takes the text alone */
};

static const struct reader {
    const char *name;
    unsigned takes;    /* besides strings */
    int limit;         /* the check's last argument; where it is a step, the modifier gives it */
    const char *check; /* in runtime/targets/postgres/abi.h */
    bool has_step;
} readers[] = {
    {"interval", .check = "ks_pg_interval", .has_step = true},
    {.name = "time with time zone"},
    {"daterange", .limit = KS_PG_DATE_BOUNDS, .check = "ks_pg_time_range"},
    {"datemultirange", .limit = KS_PG_DATE_BOUNDS, .check = "ks_pg_time_range"},
    {"tsrange", .limit = KS_PG_LOCAL_BOUNDS, .check = "ks_pg_time_range"},
    {"tsmultirange", .limit = KS_PG_LOCAL_BOUNDS, .check = "ks_pg_time_range"},
    {"tstzrange", .limit = KS_PG_ZONED_BOUNDS, .check = "ks_pg_time_range"},
    {"tstzmultirange", .limit = KS_PG_ZONED_BOUNDS, .check = "ks_pg_time_range"},
    {"name", .limit = 63, .check = "ks_pg_within_size"},
    {"\"char\"", .limit = 1, .check = "ks_pg_within_size"},
    {"oid", .takes = INTEGERS, .limit = 32, .check = "ks_pg_unsigned"},
    {"xid", .takes = INTEGERS, .limit = 32, .check = "ks_pg_unsigned"},
    {"cid", .takes = INTEGERS, .limit = 32, .check = "ks_pg_unsigned"},
    {"xid8", .takes = INTEGERS, .limit = 64, .check = "ks_pg_unsigned"},
    {"vector", .takes = KIND(ARRAY), .limit = 32, .check = "ks_pg_vector"},
    {"halfvec", .takes = KIND(ARRAY), .limit = 16, .check = "ks_pg_vector"},
    {"sparsevec", .limit = 32, .check = "ks_pg_vector"},
    {"money", .takes = NUMBERS},
    {"citext", .takes = ANYTHING & ~KIND(BYTES)},
    {"hstore", .limit = NO_LIMIT, .check = "ks_pg_distinct_keys"},
    {"geography", .limit = NO_LIMIT, .check = "ks_pg_on_the_globe"},
    {"geometry", .takes = KIND(STRUCT)}, /* as GeoJSON */
};

bool by_text_is(const struct ks_pg_type *type, const char *name)
{
    const char *schema_end = strrchr(type->bare, '.');
    const char *own = schema_end ? schema_end + 1 : type->bare;
    size_t size = strcspn(own, "[");

    return type->wire & KS_PG_BY_TEXT && strlen(name) == size && strncmp(name, own, size) == 0;
}

static const struct reader *reader_of(const struct ks_pg_type *type)
{
    for (size_t i = 0; i < KS_COUNT(readers); i++)
        if (by_text_is(type, readers[i].name))
            return &readers[i];
    return NULL;
}

unsigned by_text_kinds(const struct ks_pg_type *type)
{
    const struct reader *reader = reader_of(type);
    return reader ? KIND(STRING) | reader->takes : 0;
}

/* An interval keeps nothing finer than its last field: `interval day to hour` drops minutes. */
int64_t by_text_step(const struct ks_pg_type *type)
{
    static const struct {
        const char *field;
        int64_t step;
    } finest_first[] = {
        {" minute", 60L * KS_MICROS}, {" hour", 3600L * KS_MICROS}, {" day", KS_PG_DAYS},
        {" month", KS_PG_MONTHS},     {" year", KS_PG_YEARS},
    };
    for (size_t i = 0; i < KS_COUNT(finest_first) && !strstr(type->name, " second"); i++)
        if (strstr(type->name, finest_first[i].field))
            return finest_first[i].step;

    int64_t step = 1;
    for (int digits = type->precision; digits >= 0 && digits < 6; digits++)
        step *= 10;
    return step;
}

/* A time has no date by which to choose among a zone's offsets. */
static const struct expr *fixed_offset(struct compilation *c)
{
    const struct zone *zone = c->time_zone;
    return expr_immediate(c, zone && zone->is_fixed ? zone->offset : KS_NO_OFFSET);
}

const struct expr *by_text_checked(struct compilation *c, const struct ks_pg_type *type,
                                   const struct expr *text, struct span span)
{
    const struct type *string = type_of(TYPE_STRING);
    const struct reader *reader = reader_of(type);

    /* A plain number only: the server skips commas wherever they are, and reads 1,50 as 150. */
    if (by_text_is(type, "money"))
        return cast_to(c, cast_to(c, text, type_decimal(c, MONEY_DIGITS, MONEY_PLACES), span),
                       string, span);
    if (by_text_is(type, "time with time zone"))
        return expr_call(c, span, string, "ks_pg_zoned_time", text,
                         expr_immediate(c, by_text_step(type)), fixed_offset(c));
    if (!reader || !reader->check)
        return text;
    if (reader->limit == NO_LIMIT)
        return expr_call(c, span, string, reader->check, text);
    return expr_call(c, span, string, reader->check, text,
                     expr_immediate(c, reader->has_step ? by_text_step(type) : reader->limit));
}
