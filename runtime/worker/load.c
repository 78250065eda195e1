/* A distant database stands idle for three round trips in each batch, and batches cannot grow
 * enough to make up for that, since their records are kept until the commit. So a backlog of plain
 * inserts goes in loads: one statement that takes batch after batch for a second, and then commits
 * with all their offsets. Until then nothing counts as written.
 *
 * The records are let go as they are sent, so a refused one cannot be looked for. A load that fails
 * is read again from Kafka, and written batch by batch. Loads pause for a while then, and also
 * after any bad record, and when they prove no faster than batches. */
#include "runtime/worker/load.h"

#include <string.h>
#include <sys/param.h>

#include "runtime/base/buffer.h"
#include "runtime/base/clock.h"

enum {
    USUAL_RECORDS = 40000, /* a spec that asks for smaller batches wants small transactions */

    /* In milliseconds. */
    LONGEST_LOAD = 1000,
    LONGEST_SILENCE = 50,
    PAUSE = 30000,
};

static const double least_gain = 1.1;

static bool only_fills(const struct ks_pending *pending, const struct ks_target *target)
{
    ks_each(row, &pending->batch.rows)
        if (row->target != target || row->partial)
            return false;
    return pending->batch.rows.count && !pending->has_rejections;
}

/* That batch has also made the offsets' notes name the table, which a load does not. */
void ks_load_consider(struct ks_load *load, const struct ks_run *run, struct ks_sink *sink,
                      const struct ks_pending *pending, int64_t millis)
{
    const struct ks_sink_kind *kind = run->host->sink;
    load->target = NULL;
    if (!kind->can_load || !run->stores_offsets || run->options.dry_run || run->batch.lingers ||
        run->batch.records < USUAL_RECORDS || !pending->batch.rows.count)
        return;
    const struct ks_target *target = pending->batch.rows.items->target;
    if (!kind->can_load(sink, target) || !only_fills(pending, target))
        return;
    load->target = target;
    load->plain_rate = (double)ks_buffer_size(&pending->bytes) / (double)MAX(millis, 1);
}

void ks_load_pause(struct ks_load *load)
{
    load->target = NULL;
    load->paused_until = ks_now_millis() + PAUSE;
}

bool ks_load_takes(const struct ks_load *load, const struct ks_pending *pending)
{
    bool is_backlog = pending->decoded < pending->entries.count;
    return load->target &&
           (ks_load_is_open(load) || (is_backlog && ks_now_millis() >= load->paused_until)) &&
           only_fills(pending, load->target);
}

void ks_load_add(struct ks_load *load, const struct ks_pending *pending, int64_t submitted)
{
    if (!ks_load_is_open(load))
        load->opened = submitted;
    load->extended = ks_now_millis();
    const struct ks_entry *end;
    for (size_t i = 0; (end = ks_pending_stretch_end(pending, i)); i++)
        ks_pending_add(&load->steps, &(struct ks_arrival){NULL, end->partition, end->next_offset,
                                                          .leader_epoch = end->leader_epoch});
    load->steps.decoded = load->steps.entries.count;
    ks_each_decoded(entry, pending)
        load->outcomes[entry->outcome] += entry->record != NULL;
    load->records += pending->records;
    load->bytes += ks_buffer_size(&pending->bytes);
}

int64_t ks_load_hold(const struct ks_load *load)
{
    return MIN(load->opened + LONGEST_LOAD, load->extended + LONGEST_SILENCE) - ks_now_millis();
}

void ks_load_end(struct ks_load *load, struct ks_run *run, bool is_written)
{
    int64_t now = ks_now_millis();
    bool is_slow =
        load->extended - load->opened >= LONGEST_LOAD / 2 &&
        (double)load->bytes < least_gain * load->plain_rate * (double)(now - load->opened);
    if (ks_load_is_open(load) && (!is_written || is_slow))
        load->paused_until = now + PAUSE;
    if (!is_written) {
        load->target = NULL;
    } else {
        for (int i = 0; i < KS_OUTCOMES; i++)
            run->outcomes[i] += load->outcomes[i];
        run->metrics->bytes += (int64_t)load->bytes;
    }
    memset(load->outcomes, 0, sizeof load->outcomes);
    load->records = load->bytes = 0;
    ks_pending_clear(&load->steps);
}
