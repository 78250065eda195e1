/* The logical types that have names. Those left out stay as they are stored, which loses nothing:
 * Debezium's Year and durations are integers; ZonedTime, Interval, Enum and Xml are strings; its
 * geometries and Structured times are structs. */
#include "compiler/schema/logical.h"

#include <string.h>

#define CONNECT "org.apache.kafka.connect.data."
#define DEBEZIUM_TIME "io.debezium.time."
#define DEBEZIUM_DATA "io.debezium.data."

static const struct logical {
    const char *name;
    enum type_kind stored, kind;
    const char *refine;
    enum ks_unit unit;
} logicals[] = {
    {CONNECT "Date", TYPE_INT32, TYPE_DATE, NULL, 0},
    {CONNECT "Time", TYPE_INT32, TYPE_TIME, "ks_logical_milli_time", KS_MILLIS},
    {CONNECT "Timestamp", TYPE_INT64, TYPE_TIMESTAMP, "ks_logical_timestamp", KS_MILLIS},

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

const struct type *logical_by_name(struct compilation *c, const char *name, const struct type *type)
{
    struct type *named = type_copy(c, type);
    named->name = name;

    for (const struct logical *each = logicals; each < logicals + KS_COUNT(logicals); each++)
        if (strcmp(name, each->name) == 0 && is_stored_as(each, type))
            return logical_refine(
                c, each->unit ? type_in_unit(c, each->kind, each->unit) : type_of(each->kind),
                named, each->refine);
    return named;
}
