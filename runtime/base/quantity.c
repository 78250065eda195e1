#include "runtime/base/quantity.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t\r\n"

static const struct ks_quantity_unit flag_units[] = {
    {"true", 1}, {"false", 0}, {"yes", 1}, {"no", 0}, {"on", 1}, {"off", 0}, {0},
};
static const struct ks_quantity_unit count_units[] = {{"", 1}, {0}};
static const struct ks_quantity_unit duration_units[] = {
    {"d", 86400000}, {"h", 3600000}, {"m", 60000}, {"min", 60000},
    {"s", 1000},     {"sec", 1000},  {"ms", 1},    {0},
};
static const struct ks_quantity_unit size_units[] = {
    {"GiB", 1 << 30},
    {"MiB", 1 << 20},
    {"KiB", 1 << 10},
    {"B", 1},
    {"Gi", 1 << 30},
    {"Mi", 1 << 20},
    {"Ki", 1 << 10},
    {"GB", 1000000000},
    {"MB", 1000000},
    {"kB", 1000},
    {0},
};

const struct ks_quantity ks_flag = {"true or false", false, flag_units};
const struct ks_quantity ks_count = {"a whole number", true, count_units};
const struct ks_quantity ks_duration = {"a duration with its unit, such as 250ms or 5s", true,
                                        duration_units};
const struct ks_quantity ks_byte_size = {"a size with its unit, such as 512KiB or 16MiB", true,
                                         size_units};

/* Reads a number as digits / divisor. Returns what follows it, or NULL. */
static const char *read_number(const char *text, __int128 *digits, int64_t *divisor)
{
    bool in_fraction = false;
    if (!isdigit((unsigned char)*text))
        return NULL;
    for (*digits = 0;; text++) {
        if (isdigit((unsigned char)*text)) {
            if (*digits <= INT64_MAX)
                *digits = *digits * 10 + (*text - '0');
            else if (in_fraction)
                return NULL;
            if (in_fraction && __builtin_mul_overflow(*divisor, 10, divisor))
                return NULL;
        } else if (*text == '.' && !in_fraction) {
            in_fraction = true;
        } else if (*text != '_') {
            return text + strspn(text, SPACES);
        }
    }
}

bool ks_quantity_parse(const struct ks_quantity *quantity, const char *text, int64_t *value)
{
    __int128 digits = 1;
    int64_t divisor = 1;
    text += strspn(text, SPACES);
    if (quantity->has_number)
        text = read_number(text, &digits, &divisor);
    if (!text)
        return false;

    /* A count has no fraction: in much of the world, 20.000 is twenty thousand. */
    if (quantity == &ks_count && divisor > 1)
        return false;

    size_t size = strcspn(text, SPACES);
    if (text[size + strspn(text + size, SPACES)])
        return false;
    for (const struct ks_quantity_unit *unit = quantity->units; unit->name; unit++) {
        if (strlen(unit->name) == size && strncasecmp(unit->name, text, size) == 0) {
            digits *= unit->factor;
            *value = digits / divisor > INT64_MAX ? INT64_MAX : (int64_t)(digits / divisor);
            return digits % divisor == 0;
        }
    }
    *value = 0; /* which is the same in every unit */
    return !size && !digits;
}

const char *ks_quantity_print(struct ks_arena *arena, const struct ks_quantity *quantity,
                              int64_t value)
{
    if (!quantity->has_number)
        return value ? "true" : "false";
    if (!value)
        return "0";
    const struct ks_quantity_unit *unit = quantity->units;
    while (value % unit->factor)
        unit++;
    return ks_format(arena, "%" PRId64 "%s", value / unit->factor, unit->name);
}
