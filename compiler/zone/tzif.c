/* A zone's file lists the changes of its offset up to some year, and ends with a rule for the years
 * after that, in the syntax of POSIX's TZ variable: CET-1CEST,M3.5.0,M10.5.0/3. The rule is worked
 * out here for one cycle of the calendar, so that a running program only has a table to search. */
#include "compiler/zone/tzif.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/abi/zone.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/java_time.h"

#define LONG_AGO (INT64_MIN >> KS_ZONE_OFFSET_BITS)
#define FAR_AHEAD (INT64_MAX >> (KS_ZONE_OFFSET_BITS + 1))

enum {
    HEADER_SIZE = 44,
    COUNTS_AT = 20,
    TYPE_SIZE = 6,
    HOUR = 3600,
    WIDEST_OFFSET = 26 * HOUR - 1,
};

struct table {
    struct ks_arena *arena;
    KS_LIST(int64_t) words;
    int64_t last_start, last_offset;
};

static bool add_span(struct table *table, int64_t start, int64_t offset)
{
    const int64_t scale = INT64_C(1) << KS_ZONE_OFFSET_BITS;
    if (start < table->last_start || start > FAR_AHEAD || labs(offset) > WIDEST_OFFSET)
        return false;
    if (table->words.count == 1 || offset != table->last_offset)
        ks_push(table->arena, &table->words, start * scale + (offset & (scale - 1)));
    table->last_start = start;
    table->last_offset = offset;
    return true;
}

/* Signed, and big-endian. */
static int64_t number_at(const ks_u8 *at, size_t size)
{
    uint64_t bits = *at & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | at[i];
    return (int64_t)bits;
}

/* A file has two of these, with times of four bytes and of eight. */
struct block {
    size_t changes, types;
    const ks_u8 *times, *type_of_change, *type_list;
};

/* Kafka's times count no leap seconds, so neither may a zone's. */
static bool take_block(struct ks_cursor *in, size_t time_size, struct block *out)
{
    enum {
        UT_FLAGS,
        STANDARD_FLAGS,
        LEAP_SECONDS,
        CHANGES,
        TYPES,
        CHARACTERS,
        COUNTS
    };
    size_t counts[COUNTS], left = (size_t)(in->end - in->at);
    if (left < HEADER_SIZE || memcmp(in->at, "TZif", 4) != 0)
        return false;
    for (size_t i = 0; i < COUNTS; i++)
        counts[i] = (uint32_t)number_at(in->at + COUNTS_AT + 4 * i, 4);

    size_t size = HEADER_SIZE + counts[CHANGES] * (time_size + 1) + counts[TYPES] * TYPE_SIZE +
                  counts[CHARACTERS] + counts[STANDARD_FLAGS] + counts[UT_FLAGS];
    if (size > left || counts[LEAP_SECONDS] || !counts[TYPES])
        return false;
    *out = (struct block){counts[CHANGES], counts[TYPES], .times = in->at + HEADER_SIZE};
    out->type_of_change = out->times + out->changes * time_size;
    out->type_list = out->type_of_change + out->changes;
    in->at += size;
    return true;
}

static bool add_changes(struct table *table, const struct block *block)
{
    bool ok = add_span(table, LONG_AGO, number_at(block->type_list, 4));
    for (size_t i = 0; ok && i < block->changes; i++) {
        size_t type = block->type_of_change[i];
        int64_t start = number_at(block->times + 8 * i, 8);
        ok = type < block->types && add_span(table, start < LONG_AGO ? LONG_AGO : start,
                                             number_at(block->type_list + type * TYPE_SIZE, 4));
    }
    return ok;
}

static bool take(const char **at, char wanted)
{
    return **at == wanted && ++*at;
}

static bool take_number(const char **at, int least, int most, int *out)
{
    const char *start = *at;
    for (*out = 0; isdigit((unsigned char)**at) && *out <= most; ++*at)
        *out = *out * 10 + (**at - '0');
    return *at > start && *out >= least && *out <= most;
}

/* CET, or <+0545>. */
static bool take_abbreviation(const char **at)
{
    const char *start = *at;
    if (take(at, '<')) {
        *at += strcspn(*at, ">");
        return take(at, '>');
    }
    while (isalpha((unsigned char)**at))
        ++*at;
    return *at > start;
}

/* -1:30, or up to a week of hours. */
static bool take_seconds(const char **at, int64_t *out)
{
    int sign = take(at, '-') ? -1 : 1, hours, minutes = 0, seconds = 0;
    take(at, '+');
    bool ok = take_number(at, 0, 167, &hours) &&
              (!take(at, ':') || take_number(at, 0, 59, &minutes)) &&
              (!take(at, ':') || take_number(at, 0, 59, &seconds));
    *out = sign * ((int64_t)hours * HOUR + minutes * 60L + seconds);
    return ok;
}

/* When the clocks change in each year. */
struct yearly {
    int month, week, weekday; /* the week 5 is the month's last */
    int day;                  /* of the year, from 0, where there is no month */
    bool skips_leap_day;
    int64_t time; /* on the clocks before the change */
};

static bool take_yearly(const char **at, struct yearly *out)
{
    *out = (struct yearly){.time = 2L * HOUR};
    if (!take(at, ','))
        return false;

    bool ok;
    if (take(at, 'M')) {
        ok = take_number(at, 1, 12, &out->month) && take(at, '.') &&
             take_number(at, 1, 5, &out->week) && take(at, '.') &&
             take_number(at, 0, 6, &out->weekday);
    } else {
        out->skips_leap_day = take(at, 'J');
        ok = take_number(at, out->skips_leap_day, 365, &out->day);
        out->day -= out->skips_leap_day;
    }
    return ok && (!take(at, '/') || take_seconds(at, &out->time));
}

static int64_t first_of(int64_t year, int month)
{
    return ks_days_from_civil((struct ks_civil){year, month, 1});
}

static int64_t local_time_in(int64_t year, const struct yearly *change)
{
    int64_t first = first_of(year, change->month ? change->month : 1), day = change->day;
    if (change->month) {
        day = ks_floor_mod(change->weekday - ks_weekday(first), 7) + 7L * (change->week - 1);
        day -= day >= ks_days_in_month(year, change->month) ? 7 : 0;
    } else if (change->skips_leap_day && day >= 31 + 28) {
        day += ks_days_in_month(year, 2) - 28;
    }
    return (first + day) * KS_DAY_SECONDS + change->time;
}

struct rule {
    int64_t standard, daylight; /* offsets */
    struct yearly begin, end;   /* of daylight saving */
};

/* The cycle has a year of the rule before and after it, for what looks a little to either side. */
static bool add_cycle(struct table *table, const struct rule *rule)
{
    int64_t listed = table->last_start;
    int64_t first = listed < 0 ? 1970 : ks_civil_from_days(listed / KS_DAY_SECONDS).year;
    table->words.items[0] = first_of(first + 2, 1) * KS_DAY_SECONDS;

    for (int64_t year = first; year <= first + 2 + KS_ZONE_CYCLE_YEARS; year++) {
        int64_t starts[] = {local_time_in(year, &rule->begin) - rule->standard,
                            local_time_in(year, &rule->end) - rule->daylight};
        int64_t offsets[] = {rule->daylight, rule->standard};
        for (int turn = 0; turn < 2; turn++) {
            int i = turn ^ (starts[1] < starts[0]); /* the south ends its summer first */
            if (starts[i] > listed && !add_span(table, starts[i], offsets[i]))
                return false;
        }
    }
    return true;
}

/* POSIX counts offsets westwards. Without daylight saving, the last offset stays. */
static bool add_rule(struct table *table, const char *at)
{
    struct rule rule;
    int64_t west;
    if (!take(&at, '\n') || !take_abbreviation(&at) || !take_seconds(&at, &west))
        return false;
    if (*at == '\n')
        return true;

    rule.standard = -west;
    west -= HOUR;
    if (!take_abbreviation(&at) || (*at != ',' && !take_seconds(&at, &west)))
        return false;
    rule.daylight = -west;
    return take_yearly(&at, &rule.begin) && take_yearly(&at, &rule.end) && *at == '\n' &&
           add_cycle(table, &rule);
}

static bool add_file(struct table *table, const char *base64)
{
    struct ks_buffer decoded = {0};
    bool ok = ks_base64_decode(&decoded, base64, strlen(base64));
    size_t size = ks_buffer_size(&decoded);
    const ks_u8 *bytes = (const ks_u8 *)ks_buffer_finish(&decoded, table->arena);
    struct ks_cursor in = {bytes, bytes + size};
    struct block block;
    return ok && take_block(&in, 4, &block) && take_block(&in, 8, &block) &&
           add_changes(table, &block) && add_rule(table, (const char *)in.at);
}

const struct zone *zone_read(struct compilation *c, const char *name, const char *file)
{
    struct table table = {&c->arena, .last_start = LONG_AGO};
    ks_push(&c->arena, &table.words, KS_INFINITY);
    if (!(*file ? add_file(&table, file) : add_span(&table, LONG_AGO, 0)))
        return NULL;

    struct zone zone = {
        .name = name,
        .file = file,
        .table = {.p = (const ks_u8 *)table.words.items,
                  .size = table.words.count * sizeof *table.words.items},
        .is_fixed = table.words.count == 2,
        .offset = table.last_offset,
    };
    return ks_copy(&c->arena, &zone, sizeof zone);
}
