/* The JSON scanner. Inputs are copied to blocks of their exact size, so that the sanitiser sees
 * any read past the end. */
#include "runtime/codecs/json_scan.h"
#include "tests/unit/unit.h"

/* "" when the text is valid, otherwise the offset and the cause. */
static const char *verdict_of(const void *text, size_t size)
{
    static char result[128];
    ks_u8 *copy = memcpy(malloc(size + !size), text, size);
    struct ks_json_fault fault;
    result[0] = '\0';
    if (!ks_json_validate(copy, size, &fault))
        snprintf(result, sizeof result, "%td: %s", fault.at - copy, fault.why);
    free(copy);
    return result;
}

static const char *verdict(const char *text)
{
    return verdict_of(text, strlen(text));
}

static const char *unescaped(const char *text)
{
    static ks_u8 result[128];
    struct ks_json_fault fault;
    ks_u8 *end = ks_json_unescape((const ks_u8 *)text, strlen(text), result, &fault);
    if (!end)
        return fault.why;
    *end = '\0';
    return (const char *)result;
}

static const char document[] =
    "{\"a\" : [1, -0.5e+10, 12345678901234567890123, true, false, null, [], {}],\r\n"
    "\t\"\\u00e9\\n\": {\"a long name with é, € and 😀 in the middle of it\": \"\\ud800\"}}";

TEST(a_document_is_valid_and_no_prefix_of_it_is)
{
    CHECK_STR(verdict(document), "");
    for (size_t size = 0; size < strlen(document); size++)
        CHECK(*verdict_of(document, size));
}

TEST(faults_have_a_place_and_a_cause)
{
    static const char *const cases[][2] = {
        {"", "0: expected a value"},
        {"[1,]", "3: expected a value"},
        {"[1}", "2: expected ',' or ']'"},
        {"{\"a\":1]", "6: expected ',' or '}'"},
        {"{\"a\":1,}", "7: expected a name in double quotes"},
        {"{\"a\" 1}", "5: expected ':'"},
        {"1 2", "2: there is more after the value"},
        {"-01", "1: a number has a leading zero"},
        {"1.e3", "2: expected a digit"},
        {"1e+", "3: expected a digit"},
        {"NaN", "0: expected a value"},
        {"\"\\x\"", "1: a backslash starts no valid escape"},
        {"\"\\u12g4\"", "1: a backslash starts no valid escape"},
        {"\"\xc0\x80\"", "1: a string is not valid UTF-8"},
        {"\"\xed\xa0\x80\"", "1: a string is not valid UTF-8"},
        {"\"\xf4\x90\x80\x80\"", "1: a string is not valid UTF-8"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        CHECK_STR(verdict(cases[i][0]), cases[i][1]);
}

TEST(every_byte_is_judged_alike_at_every_place_in_a_string)
{
    for (size_t size = 3; size < 44; size++)
        for (size_t place = 1; place < size - 1; place++)
            for (int byte = 0; byte < 256; byte++) {
                ks_u8 text[44];
                memset(text, 'x', size);
                text[0] = text[size - 1] = '"';
                text[place] = (ks_u8)byte;
                struct ks_json_fault fault;
                bool plain = byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\';
                if (!CHECK_INT(ks_json_validate(text, size, &fault), plain))
                    return;
            }
}

TEST(depth_is_bounded)
{
    char text[2 * (KS_MAX_DEPTH + 1)];
    memset(text, '[', sizeof text / 2);
    memset(text + sizeof text / 2, ']', sizeof text / 2);
    CHECK_STR(verdict_of(text + 1, sizeof text - 2), "");
    CHECK_HAS(verdict_of(text, sizeof text), "nested too deeply");
}

TEST(escapes_become_utf8)
{
    CHECK_STR(unescaped("a\\\"\\\\\\/\\b\\f\\n\\r\\tz"), "a\"\\/\b\f\n\r\tz");
    CHECK_STR(unescaped("\\u0041\\u00e9\\u20AC\\ud83d\\uDE00"), "Aé€😀");
    CHECK_HAS(unescaped("\\ud800"), "half a surrogate pair");
    CHECK_HAS(unescaped("\\ud800\\u0041"), "half a surrogate pair");
    CHECK_HAS(unescaped("\\udc00\\ud800"), "half a surrogate pair");
}

static bool escapes_are_text(const char *text)
{
    struct ks_json_fault fault;
    return ks_json_escapes_are_text((const ks_u8 *)text, strlen(text), &fault);
}

TEST(escapes_that_are_not_text_are_found)
{
    CHECK(escapes_are_text("[\"\\\\u0000\", \"\\ud83d\\ude00\"]"));
    CHECK(!escapes_are_text("[\"\\n\\u0000\"]"));
    CHECK(!escapes_are_text("{\"\\ud83d\":\"\\ude00\"}"));
}
