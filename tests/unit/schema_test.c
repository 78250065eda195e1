/* Avro and Protobuf schemas: the type that each gives, or its diagnostic. */
#include "compiler/formats/format.h"
#include "runtime/base/buffer.h"
#include "tests/unit/unit.h"

static struct ks_arena results;

/* Schemas are written with ' for ". */
static const char *outcome(const char *format, const char *text)
{
    struct compilation c = {0};
    char *quoted = ks_strdup(&c.arena, text);
    for (char *quote = quoted; (quote = strchr(quote, '\''));)
        *quote = '"';

    const struct type *type =
        format_parse(&c, format_find(format), &(struct ks_schema){.format = format, .text = quoted},
                     &(struct spec_part){0}, (struct span){0});
    CHECK_INT(type->kind == TYPE_ERROR, (int64_t)c.diagnostics.count);
    CHECK(!c.diagnostics.count || c.diagnostics.items[0]->help);
    const char *result = ks_strdup(&results, c.diagnostics.count ? c.diagnostics.items[0]->message
                                                                 : type_print(&c, type));
    ks_arena_free(&c.arena);
    return result;
}

struct row {
    const char *schema, *expected;
};

#define RECORD(fields) "{'type': 'record', 'name': 'a.R', 'fields': [" fields "]}"
#define FIELD(type) RECORD("{'name': 'f', 'type': " type "}")
#define DECIMAL "'logicalType': 'decimal'"
#define FIXED(size) "'type': 'fixed', 'name': 'F', 'size': " #size

static const struct row avro_types[] = {
    {"/* 'a\n */ {'doc': 'http://b \\' /*', // c\n 'type': 'int'} // d", "int32"},
    {"\xef\xbb\xbf'long'\r\n", "int64"},
    {"['null', {'type': 'int', 'connect.type': 'int16'}]", "int16"},
    {"{'type': 'enum', 'name': 'E', 'symbols': ['A']}", "string"},
    {"{'type': 'bytes', " DECIMAL ", 'precision': 64, 'scale': 127}", "decimal(64,127)"},
    {"{'type': 'bytes', " DECIMAL
     ", 'precision': 64, 'scale': 2, 'connect.parameters': {'connect.decimal.precision': '5'}}",
     "decimal(5,2)"},
    {"{" FIXED(4) ", " DECIMAL ", 'precision': 9}", "decimal(9,0)"},
    {"{" FIXED(16) ", 'logicalType': 'uuid'}", "uuid"},
    {"{'type': 'array', 'items': {'type': 'record', 'name': 'E', 'connect.internal.type': "
     "'MapEntry', 'fields': [{'name': 'key', 'type': 'string'}, {'name': 'value', 'type': "
     "'long'}]}}",
     "map<int64>"},
    {RECORD("{'name': 'x', 'type': {" FIXED(
         1) "}}, {'name': 'y', 'type': 'F'}, {'name': 'z', 'type': {'type': 'a.F'}}"),
     "struct<x bytes, y bytes, z bytes>"},

    /* A logical type that is not valid is ignored. */
    {"{" FIXED(4) ", " DECIMAL ", 'precision': 10}", "bytes"},
    {"{'type': 'bytes', " DECIMAL "}", "bytes"},
    {"{'type': 'bytes', " DECIMAL ", 'precision': 5, 'scale': -1}", "bytes"},
    {"{'type': 'string', " DECIMAL ", 'precision': 5}", "string"},
    {"{" FIXED(15) ", 'logicalType': 'uuid'}", "bytes"},
    {"{'type': 'int', 'logicalType': 'timestamp-millis'}", "int32"},
    {"{'type': 'long', 'logicalType': 'fortnights'}", "int64"},
    {"{'type': 'string', 'connect.name': 'io.debezium.time.Date'}", "string"},
};

static const struct row avro_mistakes[] = {
    {"", "line 1"},
    {"/*\n*/ 'int' /* ", "line 2"},
    {"{'type': 'int',\n}", "line 2, column 1"},
    {"{'type': 'int', 'type': 'long'}", "duplicate"},
    {FIELD("'strnig'"), "in a.R.f, \"strnig\" is not a type defined before it"},
    {FIELD("null"), "something that is not a type"},
    {FIELD("'array', 'items': 'int'"), "\"array\" needs an object of its own"},
    {FIELD("{'type': 'map'}"), "the map has no \"values\""},
    {FIELD("['int', 'int']"), "a union has \"int\" twice"},
    {FIELD("['int', ['long']]"), "a union holds a union"},
    {FIELD(RECORD("")), "the type \"a.R\" is defined twice"},
    {RECORD("{'name': 'f', 'type': 'int'}, {'name': 'f', 'type': 'int'}"),
     "two fields named \"f\""},
    {RECORD("{'name': 'f'}"), "field 1 of a.R lacks a name or a type"},
    {RECORD("{'name': 'f\\u0000', 'type': 'int'}"), "lacks a name"},
    {"{'type': 'record', 'fields': []}", "the record has no name"},
    {"{'type': 'record', 'name': 'R'}", "R has no fields"},
    {"{'type': 'enum', 'name': 'E', 'symbols': ['A', 'A']}", "symbol 2 of E is a repeat"},
    {"{" FIXED(-1) "}", "F has no valid size"},
};

#define PROTO3 "syntax = 'proto3'; "

static const struct row proto_types[] = {
    {"\xef\xbb\xbf" PROTO3
     "\r\nmessage A { uint32 a = 1; fixed64 b = 0x2; repeated sint32 c = 03; }",
     "struct<a int64, b decimal(20,0), c array<int32>>"},
    {"message A { optional B b = 1; optional .p.B c = 2; message B { optional int32 e = 1; } } "
     "package p; message B { optional bool d = 1; }",
     "struct<b struct<e int32>, c struct<d boolean>>"},
    {"message A { repeated group Line = 1 { required string sku = 2; } extensions 5 to max [a = "
     "{}]; }",
     "struct<line array<struct<sku string>>>"},
    {PROTO3 "message A { map<int32, E> m = 1; enum E { option allow_alias = true; X = 0; Y = -1 "
            "[deprecated = true]; reserved 5; } }",
     "struct<m map<string>>"},
    {PROTO3 "message A { repeated MEntry m = 1; message MEntry { option map_entry = true; string "
            "key = 1; float value = 2; } }",
     "struct<m map<float32>>"},
    {PROTO3 "import public 'absent.proto'; option (x).y = { a: [1, -2.5e-3, {b: 'c' 'd'}] [e.f] < "
            "g: inf >; };"
            "service S { rpc Do(A) returns (stream A) { option (h) = {}; } }"
            "message A { int32 a = 1 [(confluent.field_meta) = { params: [{ value: 'int8', key: "
            "'connect.type' }] }]; }"
            "message Unused { Absent a = 1; }",
     "struct<a int8>"},
    {"edition = '2023'; message A { google.protobuf.StringValue a = 1; google.type.Date b = 2; }",
     "struct<a string, b date>"},
};

static const struct row proto_mistakes[] = {
    {"", "has no message at index 0"},
    {"{'type': 'record'}", "line 1: expected a message, an enum, an import or an option, not `{`"},
    {"syntax = 'proto4';", "expected \"proto2\" or \"proto3\""},
    {PROTO3 "message A {\n int32 a = 1\n}", "line 3: expected `;`, not `}`"},
    {PROTO3 "message A { int32 a = 1;", "expected `}`, not the end of the file"},
    {PROTO3 "message A { /* int32 a = 1; }", "a string or comment that does not end"},
    {PROTO3 "message A { int32 a = 0; }", "expected a number from 1 to 536870911, not `0`"},
    {PROTO3 "message A { int32 a = 1; int32 b = 1; }", "field number 1 of A is defined twice"},
    {PROTO3 "message A { int32 a = 1; int32 a = 2; }", "the field A.a is defined twice"},
    {PROTO3 "message A {} enum A { X = 0; }", "the type A is defined twice"},
    {PROTO3 "message A { B b = 1; }", "the type B of A.b is not defined"},
    {PROTO3 "message A { map<double, bool> m = 1; }", "the map m has keys of a type"},
    {PROTO3 "enum E {}", "the enum E has no values"},
    {"message A { optional int32 a = 1 [default = 1.5]; }", "the default of a does not fit"},
};

TEST(avro_types)
{
    for (size_t i = 0; i < KS_COUNT(avro_types); i++)
        CHECK_STR(outcome("avro", avro_types[i].schema), avro_types[i].expected);
}

TEST(avro_mistakes)
{
    for (size_t i = 0; i < KS_COUNT(avro_mistakes); i++)
        CHECK_HAS(outcome("avro", avro_mistakes[i].schema), avro_mistakes[i].expected);
}

TEST(protobuf_types)
{
    for (size_t i = 0; i < KS_COUNT(proto_types); i++)
        CHECK_STR(outcome("protobuf", proto_types[i].schema), proto_types[i].expected);
}

TEST(protobuf_mistakes)
{
    for (size_t i = 0; i < KS_COUNT(proto_mistakes); i++)
        CHECK_HAS(outcome("protobuf", proto_mistakes[i].schema), proto_mistakes[i].expected);
}

/* `step` has %1$d for a number, and %2$d for the one before it. */
static const char *repeated(const char *start, const char *step, int count, const char *end)
{
    struct ks_buffer text = {0};
    ks_puts(&text, start);
    for (int i = 1; i <= count; i++)
        ks_printf(&text, step, i, i - 1);
    ks_puts(&text, end);
    return ks_buffer_finish(&text, &results);
}

TEST(avro_limits)
{
    const char *first = "[{'type': 'record', 'name': 'R0', 'fields': []}";
    const char *twice = ", {'type': 'record', 'name': 'R%1$d', 'fields': [{'name': 'a', 'type': "
                        "'R%2$d'}, {'name': 'b', 'type': 'R%2$d'}]}";
    const char *once =
        ", {'type': 'record', 'name': 'R%1$d', 'fields': [{'name': 'a', 'type': 'R%2$d'}]}";
    const char *closing = repeated("'int'", "}", 500, "");

    CHECK_HAS(outcome("avro", repeated("", "{'type': 'array', 'items': ", 500, closing)),
              "200 deep");
    CHECK_HAS(outcome("avro", repeated(first, once, 300, "]")), "more than");
    CHECK_HAS(outcome("avro", repeated(first, twice, 60, "]")), "in all");
    CHECK_HAS(outcome("avro", repeated("'int'", "%1$1000d", 9000, "")), "larger than 8 MiB");
}

TEST(protobuf_limits)
{
    const char *twice = "message M%2$d { optional M%1$d a = 1; optional M%1$d b = 2; }";
    const char *once = "message M%2$d { optional M%1$d a = 1; }";

    CHECK_HAS(outcome("protobuf", repeated("", "message M {", 5000, "")), "100 deep");
    CHECK_HAS(outcome("protobuf", repeated("option a = ", "[", 5000, "")), "100 deep");
    CHECK_HAS(outcome("protobuf", repeated("", once, 5000, "message M5000 {}")), "200 levels");
    CHECK_HAS(outcome("protobuf", repeated("", twice, 60, "message M60 {}")), "in all");
    CHECK_HAS(outcome("protobuf", repeated("", "%1$1000d", 9000, "")), "larger than 8 MiB");
}

TEST(a_schema_cut_anywhere_is_a_type_or_one_diagnostic)
{
    for (size_t i = 0; i < KS_COUNT(proto_types); i++)
        for (size_t size = 0; proto_types[i].schema[size]; size++)
            outcome("protobuf", ks_strndup(&results, proto_types[i].schema, size));
}
