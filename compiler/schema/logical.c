/* The logical types that have names. Those left out are decoded as they are stored, and keep their
 * names for a target that has a type for them. */
#include "compiler/schema/logical.h"

#include <string.h>

#define CONNECT "org.apache.kafka.connect.data."

static const struct logical {
    const char *name;
    enum type_kind stored, kind;
    const char *refine;
    enum ks_unit unit;
} logicals[] = {
    {CONNECT "Date", TYPE_INT32, TYPE_DATE, NULL, 0},
    {CONNECT "Time", TYPE_INT32, TYPE_TIME, "ks_logical_milli_time", KS_MILLIS},
    {LOGICAL_TIMESTAMP, TYPE_INT64, TYPE_TIMESTAMP, "ks_logical_timestamp", KS_MILLIS},

    {DEBEZIUM_TIME "Date", TYPE_INT32, TYPE_DATE, "ks_debezium_date", 0},
    {DEBEZIUM_TIME "Time", TYPE_INT32, TYPE_TIME, "ks_logical_milli_time", KS_MILLIS},
    {DEBEZIUM_TIME "MicroTime", TYPE_INT64, TYPE_TIME, "ks_logical_micro_time", KS_MICROS},
    {DEBEZIUM_TIME "NanoTime", TYPE_INT64, TYPE_TIME, "ks_logical_nano_time", KS_NANOS},
    {DEBEZIUM_TIME "Timestamp", TYPE_INT64, TYPE_TIMESTAMP, "ks_debezium_timestamp", KS_MILLIS},
    {DEBEZIUM_TIME "MicroTimestamp", TYPE_INT64, TYPE_TIMESTAMP, "ks_debezium_timestamp",
     KS_MICROS},
    {DEBEZIUM_TIME "NanoTimestamp", TYPE_INT64, TYPE_TIMESTAMP, "ks_debezium_timestamp", KS_NANOS},
    {DEBEZIUM_TIME "IsoDate", TYPE_STRING, TYPE_DATE, "ks_logical_iso_date", 0},
    {DEBEZIUM_TIME "IsoTime", TYPE_STRING, TYPE_TIME, "ks_logical_iso_time", KS_MICROS},
    {DEBEZIUM_TIME "IsoTimestamp", TYPE_STRING, TYPE_TIMESTAMP, "ks_logical_iso_timestamp",
     KS_MICROS},
    {DEBEZIUM_TIME "ZonedTimestamp", TYPE_STRING, TYPE_TIMESTAMP, "ks_logical_iso_timestamp",
     KS_MICROS},

    {DEBEZIUM_DATA "Json", TYPE_STRING, TYPE_JSON, "ks_logical_json", 0},
    {DEBEZIUM_DATA "Uuid", TYPE_STRING, TYPE_UUID, "ks_logical_uuid", 0},
    {DEBEZIUM_DATA "VariableScaleDecimal", TYPE_STRUCT, TYPE_DECIMAL, "ks_logical_scaled_decimal",
     0},
};

#define DATE_PARTS "year", "month", "day"
#define CLOCK_PARTS "hour", "minute", "second", "nanos"
#define SPECIAL_PART "specialValue"

/* Those that are stored as a struct of integers, and of the one string SPECIAL_PART. */
static const struct structured {
    const char *name;
    enum type_kind kind;
    enum ks_unit unit;
    const char *refine;
    const char *parts[10];
} structured_times[] = {
    {DEBEZIUM_TIME "StructuredDate",
     TYPE_DATE,
     0,
     "ks_structured_date",
     {DATE_PARTS, SPECIAL_PART}},
    {DEBEZIUM_TIME "StructuredTime", TYPE_TIME, KS_NANOS, "ks_structured_time", {CLOCK_PARTS}},
    {DEBEZIUM_TIME "StructuredZonedTime",
     TYPE_STRING,
     0,
     "ks_structured_zoned_time",
     {CLOCK_PARTS, "offsetSeconds"}},
    {DEBEZIUM_TIME "StructuredTimestamp",
     TYPE_TIMESTAMP,
     KS_MICROS,
     "ks_structured_timestamp",
     {DATE_PARTS, CLOCK_PARTS, SPECIAL_PART}},
    {DEBEZIUM_TIME "StructuredZonedTimestamp",
     TYPE_TIMESTAMP,
     KS_MICROS,
     "ks_structured_zoned_timestamp",
     {DATE_PARTS, CLOCK_PARTS, SPECIAL_PART, "offsetSeconds"}},
    {DEBEZIUM_TIME "StructuredDuration",
     TYPE_STRING,
     0,
     "ks_structured_duration",
     {"years", "months", "days", "hours", "minutes", "seconds", "nanos"}},
};

struct type *logical_refine(struct compilation *c, const struct type *logical,
                            const struct type *stored, const char *refine)
{
    struct type *type = type_copy(c, logical);
    type->name = stored->name;
    type->nullable = stored->nullable;
    type->wire = stored->wire;
    type->stored = stored;
    type->refine = refine;
    return type;
}

static bool has_member(const struct type *type, int index, const char *name, enum type_kind kind)
{
    return type_member_index(type, name) == index && type->members->items[index].type->kind == kind;
}

static bool is_stored_as(const struct logical *logical, const struct type *type)
{
    if (type->kind != logical->stored || type->stored)
        return false;
    return type->kind != TYPE_STRUCT ||
           (type->members->count == 2 && has_member(type, 0, "scale", TYPE_INT32) &&
            has_member(type, 1, "value", TYPE_BYTES));
}

/* A member that a later Debezium adds may be part of the value, so then it stays a struct. The
 * source column's precision is not, nor is a zone's name beside its offset. */
static bool has_only(const struct type *type, const char *const *parts)
{
    if (type->kind != TYPE_STRUCT)
        return false;

    size_t known = (size_t)(type_member_index(type, "precision") >= 0) +
                   (size_t)(type_member_index(type, "zoneId") >= 0);
    for (; *parts; parts++, known++) {
        int index = type_member_index(type, *parts);
        const struct type *part = index < 0 ? NULL : type->members->items[index].type;
        bool is_text = strcmp(*parts, SPECIAL_PART) == 0;
        if (!part || !(is_text ? part->kind == TYPE_STRING : type_is_integer(part)))
            return false;
    }
    return known == type->members->count;
}

/* Debezium's timestamps are local times, unless their names say otherwise: it counts them as if
 * they were in UTC, and even ends IsoTimestamp with a Z. */
static const struct type *plain_type(struct compilation *c, const char *name, enum type_kind kind,
                                     enum ks_unit unit)
{
    if (kind == TYPE_TIMESTAMP && strstr(name, DEBEZIUM_TIME))
        return strstr(name, "Zoned") ? type_instant(c, unit)
                                     : type_timestamp(c, unit, ZONING_LOCAL);
    return unit ? type_in_unit(c, kind, unit) : type_of(kind);
}

const struct type *logical_by_name(struct compilation *c, const char *name, const struct type *type)
{
    struct type *named = type_copy(c, type);
    named->name = name;

    for (const struct logical *each = logicals; each < logicals + KS_COUNT(logicals); each++)
        if (strcmp(name, each->name) == 0 && is_stored_as(each, type))
            return logical_refine(c, plain_type(c, name, each->kind, each->unit), named,
                                  each->refine);

    for (size_t i = 0; i < KS_COUNT(structured_times); i++) {
        const struct structured *each = &structured_times[i];
        if (strcmp(name, each->name) == 0 && has_only(type, each->parts)) {
            struct type *time =
                logical_refine(c, plain_type(c, name, each->kind, each->unit), named, each->refine);
            time->parts = each->parts;
            return time;
        }
    }
    return named;
}
