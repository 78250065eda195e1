/* The readers of JSON records against each other and jansson, with every indexer that this
 * processor can run. Inputs are copied to blocks of their exact size, so that the sanitiser sees
 * any read past the end. */
#include <jansson.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/json_scan.h"
#include "tests/fuzz/json_readers.h"
#include "tests/unit/unit.h"

/* Returns whether the text is valid. With `is_usual`, no indexer may then decline it. */
static bool compare(const void *bytes, size_t size, bool is_usual)
{
    ks_u8 *text = memcpy(malloc(size), bytes, size);
    struct ks_json_fault fault;
    bool valid = ks_json_validate(text, size, &fault);
    const char *why = readers_disagree(text, size, is_usual && size >= KS_JSON_BLOCK);
    if (why)
        FAIL("%s: %.*s", why, (int)size, text);

    /* jansson refuses some of what the grammar allows, and passes over some NULs. */
    json_error_t error;
    json_t *theirs = json_loadb((const char *)text, size, 0, &error);
    bool may_differ = valid ? json_error_code(&error) == json_error_numeric_overflow ||
                                  !ks_json_escapes_are_text(text, size, &fault)
                            : memchr(text, 0, size) != NULL;
    if (valid != (theirs != NULL) && !may_differ)
        FAIL("jansson judges otherwise: %.*s", (int)size, text);
    json_decref(theirs);
    free(text);
    return valid;
}

/* Puts it at each place around the edges of a block, and of the last one that overlaps it. */
static void check_in_string(const char *piece, bool valid)
{
    for (int before = 48; before < 62; before++)
        for (int after = 0; after < 70; after += after == 4 ? 52 : 1) {
            char text[256];
            int size = sprintf(text, "{\"s\":\"%*s%s%*s\"}", before, "", piece, after, "");
            if (compare(text, (size_t)size, true) != valid)
                FAIL("misjudged: %s", text);
        }
}

TEST(characters_and_escapes_are_checked_across_blocks)
{
    static const char *const good[] = {
        "\x7f",         "\xc2\x80",         "\xdf\xbf",         "\xe0\xa0\x80",   "\xed\x9f\xbf",
        "\xef\xbf\xbf", "\xf0\x90\x80\x80", "\xf4\x8f\xbf\xbf", "é€😀é",           "\\\"",
        "\\\\",         "\\\\\\\"",         "\\u00e9\\n",       "\\ud83d\\uDE00",
    };
    static const char *const bad[] = {
        "\x80",
        "\xc2",
        "\xc1\xbf",
        "\xc2\x80\x80",
        "\xe2\x82",
        "\xe0\x9f\xbf",
        "\xed\xa0\x80",
        "\xf0\x8f\xbf\xbf",
        "\xf0\x90\x80",
        "\xe2\xc2\x80",
        "\xf4\x90\x80\x80",
        "\xf5\x80\x80\x80",
        "\xff",
        "\"",
        "\\\\\"",
        "\\x",
        "\\u12g4",
        "\\\xc3\xa9",
        "\n",
        "\x1f",
    };
    for (size_t i = 0; i < KS_COUNT(good); i++)
        check_in_string(good[i], true);
    for (size_t i = 0; i < KS_COUNT(bad); i++)
        check_in_string(bad[i], false);
}

#define ONE_OF(...)                                      \
    ({                                                   \
        static const char *const all_[] = {__VA_ARGS__}; \
        all_[unit_below(KS_COUNT(all_))];                \
    })

static void put_space(struct ks_buffer *out)
{
    ks_puts(out, ONE_OF("", "", "", "", "", " ", "\r\n\t "));
}

static void put_digits(struct ks_buffer *out)
{
    ks_putc(out, '1' + (int)unit_below(9));
    for (uint64_t count = unit_below(unit_below(2) ? 4 : 18); count; count--)
        ks_putc(out, '0' + (int)unit_below(10));
}

static void put_number(struct ks_buffer *out, bool is_whole)
{
    ks_puts(out, ONE_OF("", "", "-"));
    if (unit_below(8))
        put_digits(out);
    else
        ks_putc(out, '0');
    if (is_whole || !unit_below(4))
        return;
    ks_puts(out, ONE_OF(".", ".", ".0"));
    put_digits(out);
    ks_puts(out, ONE_OF("", "", "", "e5", "E-12"));
}

static void put_string(struct ks_buffer *out)
{
    ks_putc(out, '"');
    for (uint64_t count = unit_below(5); count; count--)
        ks_puts(out,
                ONE_OF("a", "some words, ", "}]:", "é", "한글", "😀", "\\\"", "\\\\", "\\u20ac"));
    ks_putc(out, '"');
}

static void put_object(struct ks_buffer *out, int depth);

static void put_any(struct ks_buffer *out, int depth)
{
    uint64_t kind = unit_below(depth < 3 ? 5 : 3);
    if (kind == 0)
        put_string(out);
    else if (kind == 1)
        put_number(out, false);
    else if (kind == 2)
        ks_puts(out,
                ONE_OF("true", "false", "null", "[]", "{ }", "[\"\",\"\",\"\",\"\",\"\",\"\"]"));
    else if (kind == 3)
        put_object(out, depth + 1);
    else
        for (uint64_t count = 1 + unit_below(3), i = 0; i < count; i++) {
            ks_puts(out, i ? "," : "[");
            put_any(out, depth + 1);
            put_space(out);
            ks_puts(out, i + 1 < count ? "" : "]");
        }
}

/* Mostly with the types that the test's table reads. */
static void put_object(struct ks_buffer *out, int depth)
{
    for (uint64_t count = 1 + unit_below(6), i = 0; i < count; i++) {
        const char *name =
            i ? ONE_OF("i", "f", "d", "o", "j", "s", "\\u0069", "", "x", "other",
                       "a name of over sixteen bytes", "a name of over sixteen bytez")
              : "s";
        ks_puts(out, i ? "," : "{");
        put_space(out);
        ks_printf(out, "\"%s\"", name);
        put_space(out);
        ks_putc(out, ':');
        put_space(out);
        bool is_typed = *name && unit_below(16);
        if (is_typed && strchr("sa", *name))
            put_string(out);
        else if (is_typed && strchr("ifd\\", *name))
            put_number(out, *name != 'f' && *name != 'd');
        else if (is_typed && *name == 'o' && depth < 3)
            put_object(out, depth + 1);
        else
            put_any(out, depth);
        put_space(out);
    }
    ks_putc(out, '}');
}

TEST(records_and_damaged_copies_of_them_are_read_alike)
{
    struct ks_buffer text = {0};
    for (int round = 0; round < 2000; round++) {
        ks_buffer_truncate(&text, 0);
        put_object(&text, 0);
        put_space(&text);
        size_t size = ks_buffer_size(&text);
        CHECK(compare(text.start, size, true));
        compare(text.start, 1 + unit_below(size), true);
        for (int damage = 0; damage < 6; damage++) {
            static const char bytes[] = "\"\\,:{}[] \n\0\x01\x80\xc3-.0e1nt";
            ks_u8 *at = text.start + 1 + unit_below(size - 1), before = *at;
            *at = (ks_u8)bytes[unit_below(sizeof bytes - 1)];
            compare(text.start, size, true);
            *at = before;
        }
    }
    ks_buffer_free(&text);
}

TEST(short_numbers_have_their_values)
{
    struct ks_buffer text = {0};
    for (int round = 0; round < 10000; round++) {
        ks_buffer_truncate(&text, 0);
        ks_puts(&text, "{\"s\":\"\",\"i\":");
        put_number(&text, true);
        size_t fraction = ks_buffer_size(&text) + strlen(",\"f\":");
        ks_puts(&text, ",\"f\":");
        put_number(&text, false);
        ks_printf(&text, "%*s}", (int)unit_below(50), "");
        const char *json = ks_buffer_text(&text);

        struct reading reading;
        start_reading(&reading);
        struct ks_value value = {.p = text.start, .size = ks_buffer_size(&text)};
        CHECK(ks_json_read(&reading.rec, &value, members_table(), reading.addresses));
        CHECK_INT(reading.values[PLACE_I].i, strtoll(strstr(json, "i\":") + 3, NULL, 10));
        CHECK(reading.values[PLACE_F].f == strtod(json + fraction, NULL));
        ks_arena_free(&reading.scratch);
    }
    ks_buffer_free(&text);
}

TEST(what_is_too_deep_or_has_too_many_strings_is_left_to_the_plain_reader)
{
    struct ks_buffer text = {0};
    for (int count = KS_JSON_MOST_STRINGS - 24; count < KS_JSON_MOST_STRINGS + 48; count++) {
        ks_buffer_truncate(&text, 0);
        for (int i = 0; i < count; i++)
            ks_puts(&text, i ? ",\"\"" : "[\"\"");
        ks_putc(&text, ']');
        CHECK(!readers_disagree(text.start, ks_buffer_size(&text), count <= KS_JSON_MOST_STRINGS));
    }
    ks_buffer_free(&text);

    ks_u8 deep[2 * (KS_MAX_DEPTH + 1)];
    memset(deep, '[', sizeof deep / 2);
    memset(deep + sizeof deep / 2, ']', sizeof deep / 2);
    CHECK(!readers_disagree(deep, sizeof deep, false));
    CHECK(compare(deep + 1, sizeof deep - 2, false));
}
