/* Each value has a form, which is finer than its kind in JSON. A column's type follows from the set
 * of forms that it has seen, and from nothing else: neither from its name nor from sizes. */
#include "compiler/init/json_columns.h"

#include <ctype.h>
#include <string.h>

#include "runtime/codecs/calendar.h"
#include "runtime/codecs/json_scan.h"
#include "runtime/codecs/number.h"

enum {
    MOST_COLUMNS = 250,
    LONGEST_NAME = 200,
    ENOUGH_RECORDS = 10, /* to call a member rare */
};

enum form {
    FORM_BOOLEAN = 1 << 0,
    FORM_INTEGER = 1 << 1,
    FORM_DECIMAL = 1 << 2,
    FORM_TEXT = 1 << 3,
    FORM_DATE = 1 << 4,
    FORM_LOCAL_TIME = 1 << 5,
    FORM_UTC_TIME = 1 << 6,
    FORM_RICH_TIME = 1 << 7, /* with another offset, or with digits past microseconds */
    FORM_NESTED = 1 << 8,

    FORMS_OF_NUMBERS = FORM_INTEGER | FORM_DECIMAL,
    FORMS_OF_TIMES = FORM_LOCAL_TIME | FORM_UTC_TIME | FORM_RICH_TIME,
    FORMS_OF_STRINGS = FORM_TEXT | FORM_DATE | FORMS_OF_TIMES,
};

/* From 2001 to 2096, a Unix time has this many digits, and starts with 1, 2 or 3. */
static const struct {
    size_t digits;
    const char *name;
} units[] = {{10, "seconds"}, {13, "milliseconds"}, {16, "microseconds"}, {19, "nanoseconds"}};

static const char *name_of(struct ks_arena *arena, const ks_u8 *start, const ks_u8 *end)
{
    struct ks_json_fault fault;
    ks_u8 *name = ks_alloc(arena, (size_t)(end - start));
    const ks_u8 *name_end = ks_json_unescape(start + 1, (size_t)(end - start) - 2, name, &fault);
    if (!name_end || name_end == name || name_end - name > LONGEST_NAME)
        return NULL;
    for (const ks_u8 *at = name; at < name_end; at++)
        if (iscntrl(*at))
            return NULL;
    return (const char *)name;
}

struct json_members json_members_of(struct ks_arena *arena, const struct ks_value *json)
{
    struct json_members members = {0};
    struct ks_json_fault fault;
    const ks_u8 *end = json->p + json->size, *at = ks_json_skip_preamble(json->p, end);
    for (ks_u8 lead = '{'; ks_json_next(&at, end) == lead; lead = ',') {
        const ks_u8 *name = ks_json_skip_space(at + 1, end);
        if (*name != '"')
            break;
        const ks_u8 *name_end = ks_json_skip(name, end, &fault);
        const ks_u8 *value = ks_json_skip_space(ks_json_skip_space(name_end, end) + 1, end);
        at = ks_json_skip(value, end, &fault);
        ks_push(arena, &members,
                {name_of(arena, name, name_end), {.p = value, .size = (size_t)(at - value)}});
    }
    return members;
}

const struct ks_value *json_member(const struct json_members *members, const char *name)
{
    ks_each(member, members)
        if (member->name && strcmp(member->name, name) == 0)
            return &member->value;
    return NULL;
}

/* In the pattern, 9 stands for a digit, 5 for one up to 5, and T for that letter or a space. */
static bool starts_like(const char *text, size_t size, const char *pattern)
{
    for (size_t i = 0; pattern[i]; i++) {
        if (i == size)
            return false;
        bool fits = isdigit((unsigned char)pattern[i])
                        ? text[i] >= '0' && text[i] <= pattern[i]
                        : text[i] == pattern[i] || (pattern[i] == 'T' && text[i] == ' ');
        if (!fits)
            return false;
    }
    return true;
}

static bool is_word(const char *text, size_t size, const char *word)
{
    return size == strlen(word) && memcmp(text, word, size) == 0;
}

/* Narrower than what kspec parses: 24:00:00, say, would come back as another text. */
static enum form form_of_string(const char *text, size_t size)
{
    static const char date[] = "9999-99-99", moment[] = "9999-99-99T29:59:59";
    int64_t ignored;
    if (!starts_like(text, size, date) || memcmp(text, "0000", 4) == 0 ||
        ks_parse_date(text, strlen(date), &ignored))
        return FORM_TEXT;
    if (size == strlen(date))
        return FORM_DATE;
    if (!starts_like(text, size, moment) || memcmp(text + strlen(date) + 1, "24", 2) == 0)
        return FORM_TEXT;
    if (ks_parse_timestamp(text, size, KS_MICROS, &ignored))
        return ks_parse_timestamp(text, size, KS_NANOS, &ignored) ? FORM_TEXT : FORM_RICH_TIME;

    size_t at = strlen(moment);
    while (at < size && (text[at] == '.' || isdigit((unsigned char)text[at])))
        at++;
    if (at == size)
        return FORM_LOCAL_TIME;
    bool is_utc = is_word(text + at, size - at, "Z") || is_word(text + at, size - at, "+00:00");
    return is_utc ? FORM_UTC_TIME : FORM_RICH_TIME;
}

static size_t leading_digits(const struct ks_value *number)
{
    size_t count = 0;
    while (count < number->size && isdigit(number->p[count]))
        count++;
    return count;
}

/* 2.0 is no integer here: its producer counts in fractions, and the next may be 2.5. */
static enum form form_of_number(const struct ks_value *number)
{
    int64_t ignored;
    for (size_t i = 1; i < number->size; i++)
        if (!isdigit(number->p[i]))
            return FORM_DECIMAL;
    return ks_parse_integer(number->p, number->size, &ignored) ? FORM_DECIMAL : FORM_INTEGER;
}

static unsigned units_of(const struct ks_value *number)
{
    for (size_t i = 0; i < KS_COUNT(units); i++)
        if (leading_digits(number) == units[i].digits && *number->p <= '3')
            return 1U << i;
    return 0;
}

static void add_value(struct json_column *column, const struct ks_value *value)
{
    column->records++;
    switch (ks_json_kind_of(*value->p)) {
    case KS_JSON_NULL:
        break;
    case KS_JSON_BOOLEAN:
        column->forms |= FORM_BOOLEAN;
        break;
    case KS_JSON_NUMBER:
        column->forms |= form_of_number(value);
        column->units &= units_of(value);
        break;
    case KS_JSON_STRING:
        column->forms |= form_of_string((const char *)value->p + 1, value->size - 2);
        break;
    default:
        column->forms |= FORM_NESTED;
    }
}

static struct json_column *column_for(struct ks_arena *arena, struct json_columns *columns,
                                      const char *name)
{
    struct json_column *column = name ? ks_map_find(&columns->by_name, name) : NULL;
    if (column || !name || columns->list.count == MOST_COLUMNS)
        return column;
    column = ks_new(arena, struct json_column);
    *column = (struct json_column){.name = ks_strdup(arena, name), .units = ~0U};
    ks_map_set(&columns->by_name, arena, name, column);
    return *ks_push(arena, &columns->list, column);
}

void json_columns_add(struct ks_arena *arena, struct json_columns *columns,
                      const struct ks_value *json)
{
    struct ks_arena scratch = {0};
    struct json_members members = json_members_of(&scratch, json);
    columns->records++;
    columns->has_others |= *ks_json_skip_preamble(json->p, json->p + json->size) != '{';
    ks_each(member, &members) {
        struct json_column *column = column_for(arena, columns, member->name);
        if (column)
            add_value(column, &member->value);
        else
            columns->has_others = true;
    }
    ks_arena_free(&scratch);
}

static size_t count_rare(const struct json_columns *columns)
{
    size_t count = 0;
    ks_each(column, &columns->list)
        count += (*column)->records == 1;
    return columns->records < ENOUGH_RECORDS ? 0 : count;
}

bool json_columns_fit(const struct json_columns *columns)
{
    size_t rare = count_rare(columns);
    bool are_data = rare >= ENOUGH_RECORDS && rare > columns->list.count / 2;
    return columns->list.count && !columns->has_others && !are_data;
}

bool json_columns_have_rare(const struct json_columns *columns)
{
    return count_rare(columns) > 0;
}

static bool has_only(const struct json_column *column, unsigned forms)
{
    return column->forms && !(column->forms & ~forms);
}

enum type_kind json_column_type(const struct json_column *column)
{
    static const struct {
        unsigned forms;
        enum type_kind type;
    } narrowest_first[] = {
        {FORM_BOOLEAN, TYPE_BOOLEAN},      {FORM_INTEGER, TYPE_INT64},
        {FORMS_OF_NUMBERS, TYPE_DECIMAL},  {FORM_DATE, TYPE_DATE},
        {FORM_LOCAL_TIME, TYPE_TIMESTAMP}, {FORM_UTC_TIME, TYPE_TIMESTAMP},
        {FORMS_OF_STRINGS, TYPE_STRING},
    };
    for (size_t i = 0; i < KS_COUNT(narrowest_first); i++)
        if (has_only(column, narrowest_first[i].forms))
            return narrowest_first[i].type;
    return TYPE_JSON;
}

bool json_column_is_instant(const struct json_column *column)
{
    return has_only(column, FORM_UTC_TIME);
}

const char *json_column_doubt(struct ks_arena *arena, const struct json_column *column)
{
    enum type_kind type = json_column_type(column);
    if (!column->forms)
        return "Only null was seen, so its type is not known.";
    if (type == TYPE_JSON && column->forms != FORM_NESTED)
        return "Its values are of several types.";
    if (column->forms == FORM_LOCAL_TIME)
        return "These times name no zone, and are stored as they are.";
    if (type == TYPE_STRING && has_only(column, FORMS_OF_TIMES))
        return "These are times, but `timestamp` would not keep all of their offsets and digits.";
    for (size_t i = 0; i < KS_COUNT(units); i++)
        if (has_only(column, FORMS_OF_NUMBERS) && column->units == 1U << i)
            return ks_format(arena,
                             "This may be a time, but a number does not say its unit. If it counts "
                             "%s, add the transform `timestamp_converter: {field: %s, "
                             "target_type: timestamp, unix_precision: %s}`.",
                             units[i].name, column->name, units[i].name);
    return NULL;
}
