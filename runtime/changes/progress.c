#include "runtime/changes/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/base/buffer.h"

enum {
    /* MySQL times an event to the second, and may time a commit otherwise. */
    CLOCK_SLACK = 1000
};

/* The last one, if none is of that log. */
static size_t index_of(const struct ks_progress *progress, uint32_t log)
{
    size_t i = 0;
    while (i + 1 < KS_RECENT_LOGS && progress->logs[i].log != log)
        i++;
    return i;
}

bool ks_progress_covers(const struct ks_progress *progress, const struct ks_source_position *at)
{
    const struct ks_source_position *last = &progress->logs[index_of(progress, at->log)];
    if (last->log != at->log || at->millis > last->millis)
        return false;
    if (at->order != last->order)
        return at->order < last->order;
    /* Some connectors count from 1 again when they restart in mid-transaction. Without any count,
     * an event at the very same place may be another row. */
    return at->number ? at->number <= last->number && at->place <= last->place
                      : at->place < last->place;
}

bool ks_progress_has_ended(const struct ks_progress *progress, const struct ks_source_position *at)
{
    const struct ks_source_position *last = &progress->logs[index_of(progress, at->log)];
    return last->log == at->log && at->order <= last->order &&
           at->millis <= last->millis + CLOCK_SLACK;
}

void ks_progress_advance(struct ks_progress *progress, const struct ks_source_position *at)
{
    size_t index = index_of(progress, at->log);
    const struct ks_source_position *last = &progress->logs[index];
    int64_t millis = last->log == at->log ? MAX(last->millis, at->millis) : at->millis;
    if (index)
        memmove(progress->logs + 1, progress->logs, index * sizeof *progress->logs);
    progress->logs[0] = *at;
    progress->logs[0].millis = millis;
}

void ks_progress_join(struct ks_progress *progress, const struct ks_progress *other)
{
    for (size_t i = KS_RECENT_LOGS; i-- > 0;) {
        const struct ks_source_position *at = &other->logs[i];
        struct ks_source_position *own = &progress->logs[index_of(progress, at->log)];
        if (!at->log)
            continue;
        /* A partition that has been idle since the log began again is not ahead. */
        bool is_ahead =
            own->log != at->log || (ks_is_before(own, at) ? at->millis + CLOCK_SLACK >= own->millis
                                                          : at->millis > own->millis + CLOCK_SLACK);
        if (is_ahead)
            ks_progress_advance(progress, at);
    }
    progress->truncated = MAX(progress->truncated, other->truncated);
    progress->whole_from = MAX(progress->whole_from, other->whole_from);
}

/* Numbers in hexadecimal, each followed by a comma: four, and five more for each log. */
void ks_progress_print(struct ks_buffer *text, const struct ks_progress *progress, int64_t offset)
{
    ks_printf(text, "%" PRIx64 ",%" PRIx64 ",%" PRIx64 ",%" PRIx64 ",", (uint64_t)offset,
              (uint64_t)progress->whole_from, progress->truncated,
              (uint64_t)progress->due_again << 1 | progress->awaits_tombstone);
    for (const struct ks_source_position *at = progress->logs;
         at < progress->logs + KS_RECENT_LOGS && at->log; at++)
        ks_printf(text, "%" PRIx32 ",%" PRIx32 ",%" PRIx64 ",%" PRIx64 ",%" PRIx64 ",", at->log,
                  at->number, at->order, at->place, (uint64_t)at->millis);
}

static bool parse_numbers(const char **text, uint64_t *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        char *end;
        numbers[i] = strtoull(*text, &end, 16);
        if (*end != ',')
            return false;
        *text = end + 1;
    }
    return true;
}

bool ks_progress_parse(const char *text, int64_t offset, struct ks_progress *out)
{
    uint64_t n[5];
    *out = (struct ks_progress){0};
    if (!text || !parse_numbers(&text, n, 4) || n[0] != (uint64_t)offset)
        return false;
    *out = (struct ks_progress){.whole_from = (int64_t)n[1],
                                .truncated = n[2],
                                .awaits_tombstone = n[3] & 1,
                                .due_again = (uint32_t)(n[3] >> 1)};
    for (size_t i = 0; i < KS_RECENT_LOGS && parse_numbers(&text, n, 5); i++)
        out->logs[i] =
            (struct ks_source_position){(uint32_t)n[0], (uint32_t)n[1], n[2], n[3], (int64_t)n[4]};
    return true;
}
