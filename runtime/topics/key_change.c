/* The two events name each other's keys in headers, but in the format of the connector's header
 * converter, which need not be that of its keys. So they are paired by their order instead: in the
 * source's, no other key changes between them. */
#include "runtime/topics/key_change.h"

#include <string.h>
#include <sys/param.h>

#include "runtime/base/clock.h"

/* The insert may never come, as when the connector's transforms drop it. */
enum {
    PATIENCE = 5000,   /* milliseconds */
    LONGEST_GAP = 200, /* between two looks; any more was spent on something else */
    MOST_BETWEEN = 10000,
};

static bool has_header(const struct ks_message *message, const char *name)
{
    return ks_message_header(message, name, strlen(name)) != NULL;
}

bool ks_leaves_key(const struct ks_message *message)
{
    return has_header(message, "__debezium.newkey");
}

bool ks_takes_key(const struct ks_message *message)
{
    return has_header(message, "__debezium.oldkey");
}

/* The first row of that entry or a later one. */
static size_t first_row(const struct ks_batch *batch, size_t entry)
{
    size_t row = batch->rows.count;
    while (row && batch->rows.items[row - 1].record >= entry)
        row--;
    return row;
}

static bool mark_deletes(struct ks_batch *batch, size_t entry)
{
    bool any = false;
    for (size_t i = first_row(batch, entry); i < batch->rows.count; i++) {
        struct ks_batch_row *row = &batch->rows.items[i];
        const struct ks_write *write = row->target->write;
        row->leaves_key = write->op == KS_DELETE && !write->clears && !write->one_of_equals;
        any |= row->leaves_key;
    }
    return any;
}

static void mark_inserts(struct ks_batch *batch, size_t delete, size_t insert)
{
    struct ks_batch_row *rows = batch->rows.items;
    size_t first_delete = first_row(batch, delete), first_insert = first_row(batch, insert);
    for (size_t i = first_insert; i < batch->rows.count; i++) {
        int left = 0;
        for (size_t j = first_delete; j < first_insert; j++)
            left += rows[j].leaves_key && rows[j].target->live == rows[i].target->live;
        rows[i].takes_key = left == 1 && rows[i].target->write->op == KS_UPSERT;
    }
}

void ks_key_change_note(struct ks_key_change *change, struct ks_pending *pending,
                        const struct ks_message *message)
{
    size_t index = pending->decoded - 1;
    const struct ks_entry *entries = pending->entries.items;
    if (ks_leaves_key(message)) {
        bool deletes = mark_deletes(&pending->batch, index);
        if (!deletes && message->value.null) /* the tombstone of that delete */
            return;
        pending->key_change = index;
        pending->has_key_change = deletes && entries[index].is_in_order;
        if (change->offset != message->offset || !entries[index].partition)
            *change = (struct ks_key_change){.offset = message->offset};
    } else if (pending->has_key_change && ks_takes_key(message) &&
               strcmp(message->topic, entries[pending->key_change].record->rest->topic) == 0) {
        if (entries[index].is_in_order)
            mark_inserts(&pending->batch, pending->key_change, index);
        pending->has_key_change = false;
        change->waited = 0;
    }
}

bool ks_key_change_is_awaited(struct ks_key_change *change, const struct ks_pending *pending)
{
    if (!pending->has_key_change || pending->decoded - pending->key_change > MOST_BETWEEN)
        return false;
    int64_t now = ks_now_millis();
    change->waited += MIN(now - change->looked_at, LONGEST_GAP);
    change->looked_at = now;
    return change->waited < PATIENCE;
}
