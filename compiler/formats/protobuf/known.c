/* The messages that schemas import without a reference, and the values that some stand for. */
#include <string.h>

#include "compiler/formats/protobuf/protobuf.h"
#include "compiler/schema/logical.h"

static const char google_protobuf[] =
    "syntax = 'proto3'; package google.protobuf;"
    "message Timestamp { int64 seconds = 1; int32 nanos = 2; }"
    "message Duration { int64 seconds = 1; int32 nanos = 2; }"
    "message DoubleValue { double value = 1; }"
    "message FloatValue { float value = 1; }"
    "message Int64Value { int64 value = 1; }"
    "message UInt64Value { uint64 value = 1; }"
    "message Int32Value { int32 value = 1; }"
    "message UInt32Value { uint32 value = 1; }"
    "message BoolValue { bool value = 1; }"
    "message StringValue { string value = 1; }"
    "message BytesValue { bytes value = 1; }"
    "message Any { string type_url = 1; bytes value = 2; }"
    "message FieldMask { repeated string paths = 1; }"
    "message SourceContext { string file_name = 1; }"
    "message Empty {}"
    "enum NullValue { NULL_VALUE = 0; }"
    "message Struct {} message ListValue {} message Value {}"; /* read by the runtime */

static const char google_type[] =
    "syntax = 'proto3'; package google.type;"
    "message Date { int32 year = 1; int32 month = 2; int32 day = 3; }"
    "message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4; }"
    "message Decimal { string value = 1; }"
    "message Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; }"
    "message LatLng { double latitude = 1; double longitude = 2; }"
    "message Fraction { int64 numerator = 1; int64 denominator = 2; }"
    "message Quaternion { double x = 1; double y = 2; double z = 3; double w = 4; }"
    "message Color {"
    "  float red = 1; float green = 2; float blue = 3; google.protobuf.FloatValue alpha = 4; }"
    "message Expr {"
    "  string expression = 1; string title = 2; string description = 3; string location = 4; }"
    "message Interval {"
    "  google.protobuf.Timestamp start_time = 1; google.protobuf.Timestamp end_time = 2; }"
    "message TimeZone { string id = 1; string version = 2; }"
    "message DateTime {"
    "  int32 year = 1; int32 month = 2; int32 day = 3;"
    "  int32 hours = 4; int32 minutes = 5; int32 seconds = 6; int32 nanos = 7;"
    "  oneof time_offset { google.protobuf.Duration utc_offset = 8; TimeZone time_zone = 9; } }"
    "message PhoneNumber {"
    "  message ShortCode { string region_code = 1; string number = 2; }"
    "  oneof kind { string e164_number = 1; ShortCode short_code = 2; } string extension = 3; }"
    "message PostalAddress {"
    "  int32 revision = 1; string region_code = 2; string language_code = 3;"
    "  string postal_code = 4; string sorting_code = 5; string administrative_area = 6;"
    "  string locality = 7; string sublocality = 8; repeated string address_lines = 9;"
    "  repeated string recipients = 10; string organization = 11; }"
    "enum DayOfWeek {"
    "  DAY_OF_WEEK_UNSPECIFIED = 0; MONDAY = 1; TUESDAY = 2; WEDNESDAY = 3; THURSDAY = 4;"
    "  FRIDAY = 5; SATURDAY = 6; SUNDAY = 7; }"
    "enum Month {"
    "  MONTH_UNSPECIFIED = 0; JANUARY = 1; FEBRUARY = 2; MARCH = 3; APRIL = 4; MAY = 5; JUNE = 6;"
    "  JULY = 7; AUGUST = 8; SEPTEMBER = 9; OCTOBER = 10; NOVEMBER = 11; DECEMBER = 12; }"
    "enum CalendarPeriod {"
    "  CALENDAR_PERIOD_UNSPECIFIED = 0; DAY = 1; WEEK = 2; FORTNIGHT = 3; MONTH = 4; QUARTER = 5;"
    "  HALF = 6; YEAR = 7; }";

static const char confluent_type[] =
    "syntax = 'proto3'; package confluent.type;"
    "message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }"
    "message Variant { bytes metadata = 1; bytes value = 2; }";

static const struct ks_schema known_files[] = {
    {.text = google_protobuf},
    {.text = google_type},
    {.text = confluent_type},
};

static const struct known {
    const char *name;
    enum type_kind kind;
    const char *refine;
    enum ks_unit unit;
} known_types[] = {
    {"google.protobuf.Timestamp", TYPE_TIMESTAMP, "ks_proto_timestamp", KS_MICROS},
    {"google.protobuf.Duration", TYPE_STRING, "ks_proto_duration", 0},
    {"google.protobuf.Struct", TYPE_JSON, "ks_proto_json_object", 0},
    {"google.protobuf.ListValue", TYPE_JSON, "ks_proto_json_array", 0},
    {"google.protobuf.Value", TYPE_JSON, "ks_proto_json_value", 0},
    {"google.type.Date", TYPE_DATE, "ks_proto_date", 0},
    {"google.type.TimeOfDay", TYPE_TIME, "ks_proto_time", KS_NANOS},
    {"google.type.Decimal", TYPE_DECIMAL, "ks_proto_text_decimal", 0},
    {"confluent.type.Decimal", TYPE_DECIMAL, "ks_proto_decimal", 0},
};

static const struct known other_timestamps[] = {
    [NANOS_TRUNCATE] = {NULL, TYPE_TIMESTAMP, "ks_proto_truncated_timestamp", KS_MICROS},
    [NANOS_KEEP] = {NULL, TYPE_TIMESTAMP, "ks_proto_nano_timestamp", KS_NANOS},
};

void proto_add_known(struct proto_pool *pool)
{
    for (size_t i = 0; i < KS_COUNT(known_files); i++)
        proto_parse(pool, &known_files[i]);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const struct known *find_known(const struct proto_definition *message)
{
    for (size_t i = 0; i < KS_COUNT(known_types); i++)
        if (strcmp(message->name, known_types[i].name) == 0)
            return &known_types[i];
    return NULL;
}

const struct type *proto_json_type(struct compilation *c, const struct proto_definition *message)
{
    const struct known *known = find_known(message);
    if (!known || known->kind != TYPE_JSON)
        return NULL;
    return logical_refine(c, type_of(TYPE_JSON),
                          logical_by_name(c, known->name, type_of(TYPE_BYTES)), known->refine);
}

static const struct type *logical_type(struct compilation *c, const struct known *known)
{
    if (known->kind == TYPE_TIMESTAMP)
        return type_instant(c, known->unit);
    return known->unit ? type_in_unit(c, known->kind, known->unit) : type_of(known->kind);
}

const struct type *proto_known_type(struct compilation *c, const struct proto_field *field,
                                    const struct type *type, const struct spec_part *part)
{
    const struct proto_definition *message = field->message;
    const struct known *known = find_known(message);

    if (known && known->kind == TYPE_TIMESTAMP && part->nanos.value != NANOS_ERROR)
        known = &other_timestamps[part->nanos.value];
    if (known)
        return logical_refine(c, logical_type(c, known), type, known->refine);
    if (starts_with(message->name, "google.protobuf.") && message->fields.count == 1 &&
        message->fields.items[0]->scalar && strcmp(message->fields.items[0]->name, "value") == 0)
        return logical_refine(c, type->members->items[0].type, type, NULL);

    /* Connect's converter keeps the last part of a struct's name, and nothing else of it. */
    const char *dot = strrchr(message->name, '.');
    if (dot && strcmp(dot, ".VariableScaleDecimal") == 0)
        return logical_by_name(c, "io.debezium.data.VariableScaleDecimal", type);
    return type;
}
