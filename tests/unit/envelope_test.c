/* Recognising the schemas of Connect's envelopes. */
#include "runtime/registry/envelope.h"
#include "tests/unit/unit.h"

/* In a block of its exact size, so that the sanitiser sees any read past the end. */
static ks_u8 *exact_copy(const void *bytes, size_t size)
{
    return memcpy(malloc(size), bytes, size);
}

/* Returns the schema, or NULL for a refusal. */
static const struct ks_schema *unwrap(struct ks_envelopes *envelopes, const char *text,
                                      const char *payload)
{
    struct ks_error error;
    struct ks_frame frame;
    size_t size = strlen(text);
    ks_u8 *exact = exact_copy(text, size);
    enum ks_status status =
        ks_unwrap(envelopes, &(struct ks_value){.p = exact, .size = size}, false, &frame, &error);
    if (status == KS_OK && CHECK_INT(frame.body.size, strlen(payload)))
        CHECK(memcmp(frame.body.p, payload, frame.body.size) == 0);
    free(exact);
    return status == KS_OK ? frame.schema : NULL;
}

TEST(each_schema_is_kept_once_however_many_take_turns)
{
    enum {
        SCHEMAS = 3 * KS_RECENT_ENVELOPES
    };
    struct ks_envelopes envelopes = {0};
    struct ks_arena arena = {0};
    for (int turn = 0; turn < 2000; turn++) {
        const char *schema = ks_format(&arena, "{\"version\":%d}", (int)unit_below(SCHEMAS));
        const char *payload = ks_format(&arena, "{\"schema\":%d}", turn);
        const char *text =
            unit_below(2) ? ks_format(&arena, "{\"schema\":%s,\"payload\":%s}", schema, payload)
                          : ks_format(&arena, "{\"payload\":%s,\"schema\":%s}", payload, schema);
        const struct ks_schema *found = unwrap(&envelopes, text, payload);
        if (!CHECK(found) || !CHECK_STR(found->text, schema))
            break;
    }
    CHECK_INT(envelopes.schemas.count, SCHEMAS);
    ks_envelopes_free(&envelopes);
    ks_arena_free(&arena);
}

TEST(only_the_two_members_make_an_envelope)
{
    struct ks_envelopes envelopes = {0};
    CHECK(!unwrap(&envelopes, "{\"schema\":1}", ""));
    CHECK(!unwrap(&envelopes, "{\"schema\":1,\"schema\":2}", ""));
    CHECK(!unwrap(&envelopes, "{\"schema\":1,\"payload\":2,\"more\":3}", ""));
    CHECK(!unwrap(&envelopes, "{\"schema\":1,\"payload\":2}}", ""));
    CHECK(unwrap(&envelopes, "\xef\xbb\xbf{ \"\\u0073chema\" : 1 ,\r\n\"payload\" : 2 }\n", "2"));
    ks_envelopes_free(&envelopes);
}
