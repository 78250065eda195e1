/* Any bytes as each kind of text. What a parser accepts has to print as text that it reads back as
 * the same value. */
#include <math.h>

#include "compiler/schema/type.h"
#include "compiler/transforms/date_pattern.h"
#include "runtime/base/buffer.h"
#include "runtime/base/quantity.h"
#include "runtime/base/variable.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/decimal.h"
#include "runtime/codecs/java_time.h"
#include "runtime/codecs/number.h"
#include "runtime/codecs/utf8.h"
#include "tests/fuzz/fuzz.h"

#define REQUIRE_SAME(condition, text, size) \
    REQUIRE(condition, "printed as %.*s\n", (int)(size), (const char *)(text))

static const enum ks_unit UNITS[] = {KS_SECONDS, KS_MILLIS, KS_MICROS, KS_NANOS};

static void try_numbers(const ks_u8 *data, size_t size)
{
    char text[KS_NUMBER_TEXT];
    int64_t integer, integer_again;
    double real, real_again;
    if (!ks_parse_integer(data, size, &integer)) {
        size_t n = ks_print_integer(text, integer);
        REQUIRE_SAME(!ks_parse_integer(text, n, &integer_again) && integer == integer_again, text,
                     n);
    }
    if (!ks_parse_float32(data, size, &real) && !isnan(real)) {
        size_t n = ks_print_float32(text, (float)real);
        REQUIRE_SAME(!ks_parse_float32(text, n, &real_again) && real == real_again, text, n);
    }
    if (!ks_parse_float64(data, size, &real) && !isnan(real)) {
        char *copy = strndup((const char *)data, size);
        REQUIRE(real == strtod(copy, NULL), "%.17g\n", real);
        free(copy);
        size_t n = ks_print_float64(text, real);
        REQUIRE_SAME(!ks_parse_float64(text, n, &real_again) && real == real_again, text, n);
    }
}

static void check_decimal(const struct ks_decimal *number)
{
    struct ks_decimal again;
    ks_u8 bytes[KS_DECIMAL_MAX_BYTES];
    size_t size = ks_decimal_to_bytes(number, bytes);
    REQUIRE(!ks_decimal_from_bytes(bytes, size, number->scale, &again) &&
                ks_decimal_compare(number, &again) == 0,
            "other bytes\n");

    /* Printed without an exponent, a large number may have too many digits. */
    struct ks_buffer text = {0};
    ks_decimal_print(number, &text);
    size = ks_buffer_size(&text);
    REQUIRE_SAME(ks_decimal_parse(text.start, size, &again) ? size > KS_DECIMAL_MAX_DIGITS
                                                            : !ks_decimal_compare(number, &again),
                 text.start, size);
    ks_buffer_free(&text);
}

static void try_decimals(const ks_u8 *data, size_t size)
{
    struct ks_decimal number;
    if (!ks_decimal_parse(data, size, &number))
        check_decimal(&number);
    if (size && !ks_decimal_from_bytes(data + 1, size - 1, (int8_t)data[0], &number))
        check_decimal(&number);
}

static void try_times(const ks_u8 *data, size_t size, enum ks_unit unit)
{
    char text[KS_TIME_TEXT];
    int64_t value, again;
    if (!ks_parse_date(data, size, &value)) {
        size_t n = ks_print_date(text, value);
        REQUIRE_SAME(!ks_parse_date(text, n, &again) && value == again, text, n);
    }
    if (!ks_parse_time(data, size, unit, &value)) {
        size_t n = ks_print_time(text, value, unit);
        REQUIRE_SAME(!ks_parse_time(text, n, unit, &again) && value == again, text, n);
    }
    if (!ks_parse_timestamp(data, size, unit, &value)) {
        size_t n = ks_print_timestamp(text, value, unit);
        REQUIRE_SAME(!ks_parse_timestamp(text, n, unit, &again) && value == again, text, n);
    }
}

static void try_bytes(const ks_u8 *data, size_t size)
{
    ks_u8 uuid[KS_UUID_SIZE], uuid_again[KS_UUID_SIZE];
    char printed[KS_UUID_TEXT];
    if (ks_parse_uuid(data, size, uuid)) {
        ks_print_uuid(printed, uuid);
        REQUIRE_SAME(ks_parse_uuid(printed, sizeof printed, uuid_again) &&
                         memcmp(uuid, uuid_again, sizeof uuid) == 0,
                     printed, sizeof printed);
    }

    struct ks_buffer text = {0}, bytes = {0};
    ks_base64_encode(&text, data, size);
    REQUIRE(!size || (ks_base64_decode(&bytes, text.start, ks_buffer_size(&text)) &&
                      ks_buffer_size(&bytes) == size && memcmp(bytes.start, data, size) == 0),
            "%s\n", ks_buffer_text(&text));
    ks_base64_decode(&bytes, data, size);
    ks_hex_decode(&bytes, data, size);
    ks_buffer_free(&text);
    ks_buffer_free(&bytes);

    size_t valid = 0;
    for (size_t n; valid < size && (n = ks_utf8_character(data + valid, data + size));)
        valid += n;
    REQUIRE(valid == ks_utf8_prefix(data, size), "%zu\n", valid);
}

/* The input is a pattern, a NUL and a text. */
static void try_date_pattern(struct compilation *c, const struct node *node, struct ks_cursor text)
{
    struct date_pattern pattern =
        date_pattern_compile(c, (struct text){.value = node->text, .node = node});
    if (!pattern.layout)
        return;
    size_t size = strlen(pattern.layout);
    struct ks_cursor layout = {(const ks_u8 *)pattern.layout, (const ks_u8 *)pattern.layout + size};
    int64_t ticks = -KS_INFINITY + 1;
    if (date_pattern_check_parsing(c, &pattern))
        ks_java_time_parse(text, layout, KS_MILLIS, false, &ticks);
    ks_java_time_print(ks_alloc(&c->arena, KS_JAVA_TIME_ROOM(size)), layout, ticks, KS_MILLIS);
}

static void try_options(struct ks_cursor input)
{
    struct compilation c = {0};
    const struct source *file = fuzz_file(&c, &input);
    struct node node = {
        .kind = NODE_SCALAR, .span = {file, 0, file->size}, .text = file->text, .size = file->size};
    int64_t value, again;

    ks_variable_split(&c.arena, file->text);
    ks_quantity_parse(&ks_duration, file->text, &value);
    if (ks_quantity_parse(&ks_byte_size, file->text, &value)) {
        const char *text = ks_quantity_print(&c.arena, &ks_byte_size, value);
        REQUIRE(ks_quantity_parse(&ks_byte_size, text, &again) && value == again, "%s\n", text);
    }
    const struct type *type = type_parse(&c, file->text, node.span);
    if (type->kind != TYPE_ERROR) {
        const char *text = type_print(&c, type);
        REQUIRE(type_equal(type, type_parse(&c, text, node.span)), "%s\n", text);
    }
    try_date_pattern(&c, &node, input);
    ks_arena_free(&c.arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_numbers(data, size);
    try_decimals(data, size);
    for (size_t i = 0; i < KS_COUNT(UNITS); i++)
        try_times(data, size, UNITS[i]);
    try_bytes(data, size);
    try_options((struct ks_cursor){data, data + size});
    return 0;
}
