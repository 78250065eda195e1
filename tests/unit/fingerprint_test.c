#include "runtime/registry/registry.h"
#include "tests/unit/unit.h"

static struct ks_arena arena;

/* Schemas are written with ' for ". */
static const char *print(const char *format, const char *text)
{
    char *json = ks_strdup(&arena, text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    return ks_fingerprint(&arena, &(struct ks_schema){.format = format, .text = json});
}

#define RECORD(fields) "{'type': 'record', 'name': 'a.R', 'fields': [" fields "]}"
#define FIELD(type) RECORD("{'name': 'f', 'type': " type "}")

static const struct pair {
    const char *format, *a, *b;
} alike[] =
    {
        {"avro", "'int'", "\xef\xbb\xbf {'type' : 'int'}\r\n"},
        {"avro", RECORD(""), "{'fields': [], 'namespace': 'a', 'name': 'R', 'type': 'record'}"},
        {"avro", FIELD("'int'"), RECORD("{'name': 'f', 'type': 'int', 'doc': 'x'}")},
        {"avro", FIELD("'string'"), FIELD("{'type': 'string', 'avro.java.string': 'String'}")},
        {"avro", FIELD("['null', 'R']"), FIELD("[{'type': 'null'}, 'a.R']")},
        {"avro", FIELD("{'type': 'fixed', 'name': 'F', 'size': 1}"),
         FIELD("{'type': 'fixed', 'name': 'a.F', 'size': 1}")},
        {"json_schema", "{'type': 'object', 'title': 'T'}",
         "{'title': 'T', 'description': 'd', 'type': 'object'}"},
        {"protobuf", "message A{int32 a=1;}",
         "// one\r\nmessage A {\n  int32 a = 1; /* two */\n}\n"},
},
  unlike[] = {
      {"avro", FIELD("'long'"), FIELD("{'type': 'long', 'logicalType': 'timestamp-millis'}")},
      {"avro", FIELD("{'type': 'bytes', 'logicalType': 'decimal', 'precision': 5, 'scale': 1}"),
       FIELD("{'type': 'bytes', 'logicalType': 'decimal', 'precision': 5, 'scale': 2}")},
      {"avro", FIELD("{'type': 'int', 'connect.name': 'io.debezium.time.Date'}"), FIELD("'int'")},
      {"avro", FIELD("['null', 'int']"), FIELD("['int', 'null']")},
      {"avro", FIELD("'int', 'default': 1"), FIELD("'int', 'default': 2")},
      {"avro", FIELD("{'type': 'map', 'values': 'int'}, 'default': {'doc': 1}"),
       FIELD("{'type': 'map', 'values': 'int'}, 'default': {}")},
      {"avro", RECORD("{'name': 'a', 'type': 'int'}, {'name': 'b', 'type': 'int'}"),
       RECORD("{'name': 'b', 'type': 'int'}, {'name': 'a', 'type': 'int'}")},
      {"avro", FIELD("'int'"), FIELD("'int', 'aliases': ['g']")},
      {"avro", "{", "["},
      {"json_schema", "{'properties': {'description': {'type': 'string'}}}", "{'properties': {}}"},
      {"protobuf", "message A { int32 a = 1; }", "message A { int32 a = 2; }"},
      {"protobuf", "option a = 'x y';", "option a = 'x  y';"},
};

TEST(spelling_does_not_count)
{
    for (const struct pair *pair = alike; pair < alike + KS_COUNT(alike); pair++)
        if (strcmp(print(pair->format, pair->a), print(pair->format, pair->b)) != 0)
            FAIL("%s differs from %s", pair->a, pair->b);
}

TEST(meaning_does)
{
    for (const struct pair *pair = unlike; pair < unlike + KS_COUNT(unlike); pair++)
        if (strcmp(print(pair->format, pair->a), print(pair->format, pair->b)) == 0)
            FAIL("%s is taken for %s", pair->a, pair->b);
    CHECK(strcmp(print("string", ""), print("bytes", "")) != 0);
}

TEST(references_and_the_message_count)
{
    struct ks_schema referred = {.name = "b.proto", .fingerprint = "1"};
    struct ks_schema schema = {.format = "protobuf",
                               .text = "message A {} message B {}",
                               .references = (const struct ks_schema *[]){&referred, NULL}};
    const char *first = ks_fingerprint(&arena, &schema);

    schema.message = "0";
    schema.version = 7;
    CHECK_STR(ks_fingerprint(&arena, &schema), first);
    schema.message = "1";
    CHECK(strcmp(ks_fingerprint(&arena, &schema), first) != 0);
    schema.message = NULL;
    referred.fingerprint = "2";
    CHECK(strcmp(ks_fingerprint(&arena, &schema), first) != 0);
}
