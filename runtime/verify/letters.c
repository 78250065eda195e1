/* Which records have dead letters. Only their offsets are kept, as spans. */
#include <stdlib.h>
#include <sys/param.h>

#include "runtime/letters/letter_opener.h"
#include "runtime/verify/verification.h"

static void add_letter(void *context, const struct ks_position *place)
{
    struct ks_verification *v = context;
    struct ks_range *range = ks_ranges_find(&v->ranges, place->topic, place->partition);
    if (!range)
        return;
    struct ks_span *last =
        range->letters.count ? range->letters.items + range->letters.count - 1 : NULL;
    if (last && last->end == place->offset)
        last->end++;
    else
        ks_push(KS_HEAP, &range->letters, {place->offset, place->offset + 1});
}

static enum ks_status take_letter(void *context, struct ks_range *range,
                                  const struct ks_message *letter, struct ks_error *error)
{
    struct ks_verification *v = context;
    struct ks_message record;
    (void)range, (void)error;
    if (ks_letter_origin(v->run, letter, &record))
        add_letter(v,
                   &(struct ks_position){record.topic, record.partition, .offset = record.offset});
    return KS_OK;
}

/* A replay or a discard takes letters away by moving these offsets. Those that stay come again. */
static void pass_taken(struct ks_verification *v, struct ks_ranges *ranges)
{
    const char *group = ks_format(&v->arena, "%s-replay", v->run->group);
    struct ks_error unused;
    ks_each(stored, &v->offsets) {
        struct ks_range *range = ks_ranges_find(ranges, stored->topic, stored->partition);
        if (range && strcmp(stored->group, group) == 0 &&
            ks_partition_check_identity(&range->partition, stored, &unused) == KS_OK)
            range->next = MAX(range->next, stored->offset);
    }
}

/* A letter is in its topic before its record's offset is stored. */
static enum ks_status read_topic(struct ks_verification *v, struct ks_error *error)
{
    const char *name = v->run->errors.topic;
    struct ks_topics topic = {.names = {.items = &name, .count = 1}};
    struct ks_ranges ranges = {0};
    enum ks_status status = ks_ranges_survey(&ranges, &v->reader, &topic, KS_NO_TIME, error);
    ks_each(range, &ranges)
        (*range)->stop = (*range)->partition.log_end;
    pass_taken(v, &ranges);
    if (status == KS_OK)
        status = ks_ranges_read(&ranges, &v->reader, take_letter, v, error);
    else if (status == KS_FAULT && !ranges.count) /* there is no such topic */
        status = KS_OK;
    ks_ranges_free(&ranges);
    return status;
}

static int compare_starts(const void *a, const void *b)
{
    int64_t first = ((const struct ks_span *)a)->start, second = ((const struct ks_span *)b)->start;
    return (first > second) - (first < second);
}

static void put_in_order(struct ks_range *range)
{
    struct ks_span *spans = range->letters.items;
    if (!spans)
        return;
    qsort(spans, range->letters.count, sizeof *spans, compare_starts);
    size_t last = 0;
    for (size_t i = 1; i < range->letters.count; i++)
        if (spans[i].start <= spans[last].end)
            spans[last].end = MAX(spans[last].end, spans[i].end);
        else
            spans[++last] = spans[i];
    range->letters.count = last + 1;
}

enum ks_status ks_letters_gather(struct ks_verification *v, struct ks_error *error)
{
    if (v->run->errors.table)
        KS_TRY(v->ops->scan_letters(v->snapshot, add_letter, v, error));
    v->ops->end(v->snapshot);
    if (v->run->errors.topic)
        KS_TRY(read_topic(v, error));
    ks_each(range, &v->ranges)
        put_in_order(*range);
    return KS_OK;
}

static int compare_to_span(const void *offset, const void *item)
{
    const struct ks_span *span = item;
    return *(const int64_t *)offset < span->start ? -1 : *(const int64_t *)offset >= span->end;
}

bool ks_has_letter(const struct ks_range *range, int64_t offset)
{
    return range->letters.count && bsearch(&offset, range->letters.items, range->letters.count,
                                           sizeof(struct ks_span), compare_to_span);
}
