/* Looks times up in a zone's table, which runtime/abi/zone.h describes. */
#include "runtime/abi/zone.h"

#include "runtime/base/arena.h"
#include "runtime/codecs/calendar.h"
#include "runtime/functions/result.h"

/* No zone is this far from UTC. */
#define WIDEST_OFFSET (26 * 3600L)

/* The table is a string literal in generated code, so it is not aligned. */
static int64_t word_at(const struct ks_value *zone, size_t index)
{
    int64_t word;
    memcpy(&word, zone->p + index * sizeof word, sizeof word);
    return word;
}

static size_t span_count(const struct ks_value *zone)
{
    return zone->size / sizeof(int64_t) - 1;
}

static int64_t start_of(const struct ks_value *zone, size_t span)
{
    return word_at(zone, 1 + span) >> KS_ZONE_OFFSET_BITS;
}

static int64_t offset_of(const struct ks_value *zone, size_t span)
{
    const int spare = 64 - KS_ZONE_OFFSET_BITS;
    return (int64_t)((uint64_t)word_at(zone, 1 + span) << spare) >> spare;
}

static size_t span_around(const struct ks_value *zone, int64_t second)
{
    size_t low = 0, high = span_count(zone);
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (start_of(zone, middle) <= second)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* A second within the table's reach at which the clocks do what they do at `ticks`. */
static int64_t second_in_table(const struct ks_value *zone, int64_t ticks, enum ks_unit unit)
{
    const int64_t reach = INT64_MAX >> KS_ZONE_OFFSET_BITS;
    int64_t second = ks_floor_div(ticks, unit), cycle = word_at(zone, 0);
    if (second > cycle)
        second = cycle + (int64_t)(((uint64_t)second - (uint64_t)cycle) % KS_ZONE_CYCLE_SECONDS);
    return second < -reach ? -reach : second > reach ? reach : second;
}

/* How many times the zone's clocks show that second. Sets *offset to that of the last. */
static int count_showings(const struct ks_value *zone, int64_t local, int64_t *offset)
{
    size_t first = span_around(zone, local - WIDEST_OFFSET), count = span_count(zone);
    int showings = 0;
    for (size_t span = first; span < count; span++) {
        int64_t instant = local - offset_of(zone, span);
        if (span > first && start_of(zone, span) > local + WIDEST_OFFSET)
            break;
        if ((span == first || start_of(zone, span) <= instant) &&
            (span + 1 == count || instant < start_of(zone, span + 1))) {
            *offset = offset_of(zone, span);
            showings++;
        }
    }
    return showings;
}

/* A zone, with what messages call it. */
struct clocks {
    const struct ks_value *table;
    const char *name;
    enum ks_unit unit;
};

static int refuse(struct ks_record *rec, const struct ks_value *at, struct clocks clocks,
                  const char *what, const char *why)
{
    return ks_refuse_timestamp(rec, at->i, clocks.unit,
                               ks_format(rec->scratch, "%s in %s%s", what, clocks.name, why));
}

static int give_shifted(KS_CAST, struct clocks clocks, int64_t seconds)
{
    __int128 ticks = (__int128)in->i + seconds * clocks.unit;
    if (ticks <= -KS_INFINITY || ticks >= KS_INFINITY)
        return refuse(rec, in, clocks, "is out of range", "");
    return ks_give_integer(out, (ks_i64)ticks);
}

static int to_instant(KS_CAST, struct clocks clocks)
{
    if (ks_is_infinite(in->i))
        return ks_give_integer(out, in->i);

    int64_t offset = 0, second = second_in_table(clocks.table, in->i, clocks.unit);
    int showings = count_showings(clocks.table, second, &offset);
    if (showings == 1)
        return give_shifted(rec, out, in, clocks, -offset);
    return showings ? refuse(rec, in, clocks, "comes twice",
                             ", as its clocks go back, so it needs an offset")
                    : refuse(rec, in, clocks, "does not exist", ", whose clocks skip it");
}

static int to_local(KS_CAST, struct clocks clocks, bool distinct)
{
    if (ks_is_infinite(in->i))
        return ks_give_integer(out, in->i);

    int64_t second = second_in_table(clocks.table, in->i, clocks.unit);
    int64_t offset = offset_of(clocks.table, span_around(clocks.table, second));
    if (distinct && count_showings(clocks.table, second + offset, &(int64_t){0}) > 1)
        return ks_refuse_timestamp(rec, in->i, clocks.unit,
                                   "UTC has the same local time as another instant, and rows are "
                                   "compared by this column: give it a type with a zone");
    return give_shifted(rec, out, in, clocks, offset);
}

int ks_local_to_instant(KS_CAST, const struct ks_value *zone, enum ks_unit unit)
{
    return to_instant(rec, out, in, (struct clocks){zone, "sink.time_zone", unit});
}

int ks_instant_to_local(KS_CAST, const struct ks_value *zone, enum ks_unit unit, int distinct)
{
    return to_local(rec, out, in, (struct clocks){zone, "sink.time_zone", unit}, distinct);
}

int ks_at_time_zone(KS_CAST, const struct ks_value *zone, const struct ks_value *name,
                    enum ks_unit unit, int distinct)
{
    struct clocks clocks = {zone, (const char *)name->p, unit}; /* a constant ends with a NUL */
    out->scale = !in->scale;
    if (in->scale)
        return to_instant(rec, out, in, clocks);
    if (to_local(rec, out, in, clocks, distinct))
        return 1;
    return distinct && to_local(rec, out, in, clocks, false) &&
           refuse(rec, in, clocks, "UTC shares its time with another instant",
                  ", and rows are compared by this column: leave out AT TIME ZONE");
}

int ks_timestamp_mark(KS_CAST, int is_local)
{
    (void)rec;
    out->scale = is_local;
    return ks_give_integer(out, in->i);
}

int ks_timestamp_is_instant(KS_CAST)
{
    (void)rec;
    return ks_give_integer(out, !in->scale);
}

int ks_marked_timestamp_to_string(KS_CAST, enum ks_unit unit)
{
    char text[KS_TIME_TEXT];
    return ks_give_copy(rec, out, text, ks_print_marked_timestamp(text, in, unit));
}

int ks_refuse_local_time(struct ks_record *rec, const struct ks_value *time, enum ks_unit unit)
{
    return ks_refuse_timestamp(rec, time->i, unit,
                               "has no offset from UTC; name its zone, as in sink.time_zone: UTC");
}
