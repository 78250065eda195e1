/* Any bytes as JSON. The scanner has to judge them as jansson does, and the readers of records
 * have to agree with each other. */
#include <jansson.h>

#include "runtime/base/arena.h"
#include "runtime/codecs/json_scan.h"
#include "runtime/formats/guess.h"
#include "runtime/formats/json_envelope.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/json_readers.h"

static void compare_string(const json_t *theirs, const ks_u8 *text, size_t size)
{
    struct ks_json_fault fault;
    const ks_u8 *start = ks_json_skip_space(text, text + size) + 1;
    size_t inner = (size_t)((const ks_u8 *)memrchr(text, '"', size) - start);
    ks_u8 *ours = ks_resize(NULL, inner);
    const ks_u8 *end = ks_json_unescape(start, inner, ours, &fault);
    REQUIRE(end == ours + json_string_length(theirs) &&
                memcmp(ours, json_string_value(theirs), json_string_length(theirs)) == 0,
            "another string\n");
    free(ours);
}

/* jansson refuses some of what the grammar allows. */
static bool is_beyond_jansson(const json_error_t *error, const ks_u8 *text, size_t size)
{
    struct ks_json_fault fault;
    return json_error_code(error) == json_error_numeric_overflow ||
           !ks_json_escapes_are_text(text, size, &fault);
}

/* What is made of a message's values is one array of them, and a single value is its only item. */
static void check_batch(const struct ks_value *text, bool is_one_value)
{
    struct ks_arena scratch = {0};
    struct ks_record rec = {.scratch = &scratch};
    struct ks_json_fault fault;
    struct ks_value array;
    bool is_taken = ks_json_batch(&rec, &array, text);
    REQUIRE(is_taken || !is_one_value, "%s\n", rec.cause);
    for (const ks_u8 *at = array.p + 1, *end = array.p + array.size;
         is_taken && array.p != text->p && at < end; at++) {
        at = ks_json_skip(at, end, &fault);
        REQUIRE(at && *at == (is_one_value || at + 1 == end ? ']' : ','), "no array\n");
    }
    ks_arena_free(&scratch);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ks_json_fault fault;
    json_error_t error;
    bool valid = ks_json_validate(data, size, &fault);
    json_t *theirs = json_loadb((const char *)data, size, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);

    if (valid)
        REQUIRE(theirs || is_beyond_jansson(&error, data, size), "%s\n", error.text);
    else /* jansson passes over a NUL after a number or word, and goes deeper. */
        REQUIRE(!theirs || memchr(data, 0, size) || strstr(fault.why, "too deeply"), "%s\n",
                fault.why);
    if (valid && json_is_string(theirs))
        compare_string(theirs, data, size);
    json_decref(theirs);

    /* A short text would not reach the indexers. */
    size_t padded_size = size < KS_JSON_BLOCK ? KS_JSON_BLOCK : size;
    ks_u8 *padded = memcpy(memset(ks_resize(NULL, padded_size), ' ', padded_size), data, size);
    const char *why = readers_disagree(padded, padded_size, false);
    REQUIRE(!why, "%s\n", why);
    free(padded);

    struct ks_value value = {.p = data, .size = size};
    struct ks_json_envelope envelope;
    ks_json_envelope_split(&value, &envelope);
    ks_guess_format(&value, false);
    check_batch(&value, valid);
    return 0;
}
