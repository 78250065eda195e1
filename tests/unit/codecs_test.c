/* The codecs against libc and OpenSSL, which do the same jobs more slowly. */
#include "tests/unit/unit.h"

#include <iconv.h>
#include <math.h>
#include <openssl/bn.h>
#include <time.h>

#include "runtime/base/arena.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/decimal.h"
#include "runtime/codecs/number.h"
#include "runtime/codecs/quote.h"
#include "runtime/codecs/utf8.h"

#define TEXT(literal) (literal), strlen(literal)

static char printed[KS_TIME_TEXT + 1];

static const char *ended(size_t size)
{
    printed[size] = '\0';
    return printed;
}

TEST(utf8_agrees_with_iconv)
{
    static const ks_u8 edges[] = {0,    'a',  0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0,
                                  0xc1, 0xc2, 0xdf, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xf5, 0xff};
    iconv_t converter = iconv_open("UTF-16LE", "UTF-8");

    for (int round = 0; round < 200000; round++) {
        char text[12], wide[2 * sizeof text], *in = text, *out = wide;
        size_t size = 1 + unit_below(sizeof text), left = size, room = sizeof wide;
        for (size_t i = 0; i < size; i++)
            text[i] = (char)(i + 4 < size ? 'a' : edges[unit_below(sizeof edges)]);
        iconv(converter, &in, &left, &out, &room);
        CHECK_INT(ks_utf8_prefix(text, size), size - left);
    }
    iconv_close(converter);
}

TEST(every_code_point_round_trips)
{
    for (uint32_t point = 0; point <= 0x10ffff; point++) {
        ks_u8 text[4];
        size_t size = ks_utf8_encode(point, text);
        CHECK_INT(ks_utf8_decode(text, size), point);
        CHECK_INT(ks_utf8_valid(text, size), point < 0xd800 || point > 0xdfff);
    }
}

TEST(floats_print_plainly)
{
    static const struct {
        double number;
        const char *text;
    } cases[] = {
        {0.1, "0.1"},
        {100, "100"},
        {-0.0, "-0"},
        {1e21, "1e+21"},
        {1e-6, "0.000001"},
        {1.5e-7, "1.5e-7"},
        {5e-324, "5e-324"},
        {1e23, "1e+23"},
        {NAN, "NaN"},
        {-INFINITY, "-Infinity"},
        {1e20, "100000000000000000000"},
        {0x1p-44, "5.684341886080802e-14"},
    };

    for (size_t i = 0; i < KS_COUNT(cases); i++)
        CHECK_STR(ended(ks_print_float64(printed, cases[i].number)), cases[i].text);
    CHECK_STR(ended(ks_print_float32(printed, 0.1F)), "0.1");
}

static void check_shortest(double number, bool single)
{
    struct ks_decimal ours, theirs;
    char text[KS_NUMBER_TEXT];
    double parsed;
    size_t size =
        single ? ks_print_float32(printed, (float)number) : ks_print_float64(printed, number);

    CHECK(!(single ? ks_parse_float32 : ks_parse_float64)(ended(size), size, &parsed));
    CHECK(parsed == number && (single ? strtof(printed, NULL) : strtod(printed, NULL)) == number);
    for (int places = 0;; places++) {
        snprintf(text, sizeof text, "%.*e", places, number);
        if ((single ? strtof(text, NULL) : strtod(text, NULL)) == number)
            break;
    }
    ks_decimal_parse(printed, size, &ours);
    ks_decimal_parse(TEXT(text), &theirs);
    ks_decimal_trim(&ours, -KS_DECIMAL_MAX_SCALE);
    if (ours.count >= theirs.count && ks_decimal_compare(&ours, &theirs) != 0)
        FAIL("%s is printed as %s", text, printed);
}

TEST(floats_print_as_the_shortest_and_nearest)
{
    for (int exponent = -1074; exponent < 1024; exponent++)
        check_shortest(ldexp(1, exponent), false);
    for (int exponent = -149; exponent < 128; exponent++)
        check_shortest(ldexp(1, exponent), true);
    for (int round = 0; round < 6000; round++) {
        double digits = (double)(unit_random() >> (11 + unit_below(2) * unit_below(50)) | 1);
        check_shortest(ldexp(digits, (int)unit_below(130) - 115), false);
        check_shortest(digits / pow(10, (double)unit_below(20)), false);
        check_shortest((float)ldexp(digits, (int)unit_below(150) - 130), true);
    }
}

TEST(numbers_are_read_whole_or_not_at_all)
{
    static const char *const malformed[] = {"", "-", ".", "1e", "1e+", " 1", "1 ", "0x10", "1.2.3"};
    int64_t integer;
    double number;

    for (size_t i = 0; i < KS_COUNT(malformed); i++) {
        CHECK_STR(ks_parse_integer(TEXT(malformed[i]), &integer), "is not a number");
        CHECK_STR(ks_parse_float64(TEXT(malformed[i]), &number), "is not a number");
    }
    CHECK(!ks_parse_integer(TEXT("-9223372036854775808"), &integer) && integer == INT64_MIN);
    CHECK(!ks_parse_integer(TEXT("1.20e1"), &integer) && integer == 12);
    CHECK(!ks_parse_integer(TEXT("0e99999999999999999999"), &integer) && integer == 0);
    CHECK_HAS(ks_parse_integer(TEXT("9223372036854775808"), &integer), "out of range");
    CHECK_HAS(ks_parse_integer(TEXT("0.01"), &integer), "not a whole number");
    CHECK_HAS(ks_parse_float64(TEXT("1e400"), &number), "out of range");
    CHECK_HAS(ks_parse_float32(TEXT("1e-50"), &number), "out of range");
}

TEST(decimal_bytes_agree_with_openssl)
{
    for (int round = 0; round < 3000; round++) {
        ks_u8 bytes[KS_DECIMAL_MAX_BYTES], back[KS_DECIMAL_MAX_BYTES];
        size_t size = round % 500 ? 1 + unit_below(40) : 1700;
        for (size_t i = 0; i < size; i++)
            bytes[i] = (ks_u8)(unit_below(3) ? unit_random() : 0xff * unit_below(2));

        BIGNUM *expected = BN_bin2bn(bytes, (int)size, NULL), *bias = BN_new();
        if (bytes[0] >= 0x80)
            BN_set_bit(bias, 8 * (int)size);
        BN_sub(expected, expected, bias);
        char *digits = BN_bn2dec(expected);

        struct ks_decimal number;
        struct ks_buffer text = {0};
        CHECK_STR(ks_decimal_from_bytes(bytes, size, 0, &number), NULL);
        ks_decimal_print(&number, &text);
        CHECK_STR(ks_buffer_text(&text), digits);
        size_t used = ks_decimal_to_bytes(&number, back);
        CHECK(used <= size && memcmp(back, bytes + size - used, used) == 0);
        CHECK_INT(back[0] >> 7, bytes[0] >> 7);

        ks_buffer_free(&text);
        OPENSSL_free(digits);
        BN_free(expected);
        BN_free(bias);
    }
}

TEST(decimals_have_a_limit)
{
    static char nines[KS_DECIMAL_MAX_DIGITS + 1];
    ks_u8 bytes[KS_DECIMAL_MAX_BYTES];
    struct ks_decimal number, back;

    memset(nines, '9', sizeof nines);
    CHECK_HAS(ks_decimal_parse(nines, sizeof nines, &number), "4096 digits");
    CHECK_HAS(ks_decimal_from_bytes((ks_u8 *)nines, sizeof nines, 0, &number), "4096 digits");
    CHECK_HAS(ks_decimal_parse(TEXT("1e20000"), &number), "16383 places");
    CHECK(!ks_decimal_parse(nines, KS_DECIMAL_MAX_DIGITS, &number));
    CHECK(!ks_decimal_rescale(&number, 1));
    CHECK(!ks_decimal_from_bytes(bytes, ks_decimal_to_bytes(&number, bytes), 0, &back));
    CHECK_INT(ks_decimal_compare(&number, &back), 0);
}

TEST(the_calendar_agrees_with_libc)
{
    for (int round = 0; round < 100000; round++) {
        time_t seconds = (int64_t)unit_random() >> (20 + unit_below(20));
        int64_t days = ks_floor_div(seconds, KS_DAY_SECONDS);
        struct ks_civil date = ks_civil_from_days(days);
        struct tm expected;

        gmtime_r(&seconds, &expected);
        CHECK(date.year == expected.tm_year + 1900 && date.month == expected.tm_mon + 1 &&
              date.day == expected.tm_mday);
        CHECK_INT(ks_days_from_civil(date), days);
    }
}

TEST(timestamps_read_back_as_printed)
{
    static const enum ks_unit units[] = {KS_SECONDS, KS_MILLIS, KS_MICROS, KS_NANOS};

    for (int round = 0; round < 50000; round++) {
        enum ks_unit unit = units[unit_below(KS_COUNT(units))];
        int64_t ticks = (int64_t)unit_random() >> unit_below(40), back;
        CHECK_STR(
            ks_parse_timestamp(printed, ks_print_timestamp(printed, ticks, unit), unit, &back),
            NULL);
        CHECK_INT(back, ticks);
    }
}

TEST(timestamps_are_read_as_people_write_them)
{
    static const char *const cases[][2] = {
        {"2020-03-27T23:53:37.910123+02:00", "2020-03-27T21:53:37.910123"},
        {"2020-03-27 23:53:37,91 -0130", "2020-03-28T01:23:37.91"},
        {"2020-03-27t23:53z", "2020-03-27T23:53:00"},
        {"2020-03-27T00:00:00+01:00[Europe/Oslo]", "2020-03-26T23:00:00"},
        {"2020-03-27T24:00:00.000000000 UTC", "2020-03-28T00:00:00"},
        {"+12020-03-27", "+12020-03-27T00:00:00"},
        {"-0044-03-15", "-0044-03-15T00:00:00"},
        {"-Infinity", "-infinity"},
        {"2021-02-29", "has no such day"},
        {"2020-03-27T23:59:60Z", "has no such time of day"},
        {"2020-03-27T23:53:37.0000001Z", "has digits past microseconds, which would be lost"},
        {"+999999-01-01", "is out of range"},
        {"2020-03-27T00:00:00[Europe/Oslo]", "is not a timestamp such as 2020-03-27T23:53:37.91Z"},
        {"03/04/2020", "is not a timestamp such as 2020-03-27T23:53:37.91Z"},
    };

    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        int64_t ticks;
        const char *why = ks_parse_timestamp(TEXT(cases[i][0]), KS_MICROS, &ticks);
        CHECK_STR(why ? why : ended(ks_print_timestamp(printed, ticks, KS_MICROS)), cases[i][1]);
    }
}

TEST(uuids_need_their_hyphens_in_place)
{
    ks_u8 uuid[KS_UUID_SIZE];

    CHECK(ks_parse_uuid(TEXT("{A0EEBC999C0B4EF8BB6D6BB9BD380A11}"), uuid));
    ks_print_uuid(printed, uuid);
    CHECK_STR(ended(KS_UUID_TEXT), "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11");
    CHECK(ks_parse_uuid(TEXT(printed), uuid));
    CHECK(!ks_parse_uuid(TEXT("a0eebc999-c0b-4ef8-bb6d-6bb9bd380a11"), uuid));
    CHECK(!ks_parse_uuid(TEXT("sixteen letters!"), uuid));
}

TEST(base64_is_strict)
{
    static const char *const cases[][2] = {
        {"", ""},    {"Zg==", "f"}, {"Zg", "f"},    {"Zm8=", "fo"},  {"Zm9vYg", "foob"},
        {"Z", NULL}, {"Zg=", NULL}, {"Z=g=", NULL}, {"Zm9v=", NULL}, {"Zm 9v", NULL},
    };

    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        struct ks_buffer bytes = {0};
        CHECK_STR(ks_base64_decode(&bytes, TEXT(cases[i][0])) ? ks_buffer_text(&bytes) : NULL,
                  cases[i][1]);
        ks_buffer_free(&bytes);
    }
}

TEST(any_bytes_can_be_quoted)
{
    static const char text[] = "plain words \"é\\\n\0\x1f\x7f";
    struct ks_buffer json = {0};

    CHECK(ks_json_quote(&json, text, sizeof text - 1));
    CHECK(!ks_json_quote(&json, TEXT("a\xffz")));
    CHECK_STR(ks_buffer_text(&json), "\"plain words \\\"é\\\\\\n\\u0000\\u001f\x7f\"\"a\\ufffdz\"");
    ks_buffer_free(&json);
}
