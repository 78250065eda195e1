/* Finding a record's message and body, in every framing and without a registry. */
#include "runtime/formats/proto_messages.h"
#include "runtime/registry/framing.h"
#include "tests/unit/unit.h"

static const char *messages_of(struct ks_arena *arena, const char *text)
{
    struct ks_proto_messages messages = ks_proto_messages(arena, text);
    struct ks_strings lines = {0};
    ks_each(message, &messages)
        ks_push(arena, &lines,
                ks_format(arena, "%s=%s", message->name, message->indexes ? message->indexes : ""));
    return ks_join(arena, &lines, " ");
}

TEST(groups_and_maps_make_messages_and_nothing_else_does)
{
    struct ks_arena arena = {0};
    CHECK_STR(messages_of(&arena, "option (x) = { a { b: 1 } }; enum E { Z = 0; }"
                                  "message A { // message Not {\n"
                                  "  optional string message = 1 [default = \"message No {\"];"
                                  "  optional group group = 2;"
                                  "  oneof o { group G = 3 [(y) = { z: 1 }] { message H {} } }"
                                  "  map<string, .a.B> line_items = 4; message I {} }"
                                  "service S { rpc message (A) returns (A) {} } message B {}"),
              "A=0 A.G=0.0 A.G.H=0.0.0 A.LineItemsEntry= A.I=0.1 B=1");
    ks_arena_free(&arena);
}

static const struct {
    const char *framing, *bytes;
    size_t size;
} records[] = {
#define RECORD(framing, bytes)            \
    {                                     \
        framing, bytes, sizeof(bytes) - 1 \
    }
    RECORD("confluent", "\0\0\0\0\7\2\2\10\1"),
    RECORD("apicurio", "\0\0\0\0\7\3\n\1B\10\1"),
    RECORD("apicurio", "\0\0\0\0\0\0\0\0\7\3\n\1B\10\1"),
    RECORD("apicurio", "\0\0\0\0\7\3\n\1B\2\2\10\1"),
    RECORD("glue", "\3\0"
                   "0123456789abcdef\1\10\1"),
    RECORD("glue", "\3\5"
                   "0123456789abcdef\x78\x9c\x63\xe4\x60\x04\x00\x00\x17\x00\x0b"),
};

static struct ks_framing *open_framing(const struct ks_setting *settings)
{
    static const struct ks_schema file = {
        .format = "protobuf", .text = "message A {} message B {}", .fingerprint = "whole"};
    struct ks_framing *framing = ks_framing_open(settings, false, NULL);
    ks_framing_use_file(framing, &file, NULL);
    return framing;
}

/* What it makes of the bytes, as text. They get a block of their own, for the sanitiser. */
static const char *outcome(struct ks_arena *arena, struct ks_framing *framing, const ks_u8 *bytes,
                           size_t size)
{
    ks_u8 *exact = memcpy(malloc(size), bytes, size);
    struct ks_message message = {.key.null = KS_NULL, .value = {.p = exact, .size = size}};
    struct ks_frame frame;
    struct ks_error error;
    const char *text =
        ks_unframe(framing, &message, &frame, &error)
            ? ks_format(arena, "%s%s", error.text, ks_framing_advice(framing, &message))
            : ks_format(arena, "message %s, %zu bytes",
                        frame.schema->message ? frame.schema->message : "0", frame.body.size);
    free(exact);
    return text;
}

/* One framing has seen many records, and takes short cuts; the other is new each time. */
TEST(a_damaged_record_reads_the_same_whatever_came_before)
{
    struct ks_arena arena = {0};
    for (size_t i = 0; i < KS_COUNT(records); i++) {
        const struct ks_setting settings[] = {{"source.value.format", "protobuf"},
                                              {"source.value.schema", "a.proto"},
                                              {"source.value.framing", records[i].framing},
                                              {0}};
        struct ks_framing *used = open_framing(settings);
        for (int turn = 0; turn < 500; turn++) {
            size_t size = records[i].size;
            ks_u8 *bytes = ks_copy(&arena, records[i].bytes, size);
            CHECK_STR(outcome(&arena, used, bytes, size), "message 1, 2 bytes");
            bytes[unit_below(size)] = (ks_u8)unit_below(unit_below(2) ? 6 : 256);
            size -= unit_below(2) ? unit_below(size) : 0;

            struct ks_framing *fresh = open_framing(settings);
            CHECK_STR(outcome(&arena, used, bytes, size), outcome(&arena, fresh, bytes, size));
            ks_framing_close(fresh);
        }
        ks_framing_close(used);
    }
    ks_arena_free(&arena);
}
