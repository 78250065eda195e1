#include "runtime/worker/deal.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/offsets/partitions.h"

enum {
    FEWEST_ROWS = 500, /* in a share */
    MOST_UNEVEN = 8,   /* the largest share's rows over the smallest's */
};

struct ks_dealt_partition {
    size_t rows;
    uint8_t share;
};

static struct ks_dealt_partition *find(struct ks_deal *deal, const char *topic, int32_t number)
{
    const char *name = ks_format(&deal->arena, "%d %s", number, topic);
    struct ks_dealt_partition *partition = ks_map_find(&deal->by_name, name);
    if (!partition) {
        partition = ks_new(&deal->arena, struct ks_dealt_partition);
        ks_map_set(&deal->by_name, &deal->arena, name, partition);
        ks_push(&deal->arena, &deal->hand, partition);
    }
    return partition;
}

/* Rows that follow each other, from one partition. */
struct stretch {
    struct ks_dealt_partition *partition;
    size_t rows;
};

static int compare_sizes(const void *a, const void *b)
{
    size_t left = (*(struct ks_dealt_partition *const *)a)->rows;
    size_t right = (*(struct ks_dealt_partition *const *)b)->rows;
    return (left < right) - (left > right);
}

/* Gives each partition, from the largest down, to the share that has least. Returns whether all
 * have got enough. */
static bool spread(struct ks_deal *deal)
{
    size_t rows[deal->count], least = SIZE_MAX, most = 0;
    memset(rows, 0, sizeof rows);
    ks_each(partition, &deal->hand) {
        uint8_t share = 0;
        for (int other = 1; other < deal->count; other++)
            share = rows[other] < rows[share] ? (uint8_t)other : share;
        (*partition)->share = share;
        rows[share] += (*partition)->rows;
    }
    for (int share = 0; share < deal->count; share++) {
        least = rows[share] < least ? rows[share] : least;
        most = rows[share] > most ? rows[share] : most;
    }
    return least >= FEWEST_ROWS && least * MOST_UNEVEN >= most;
}

void ks_deal(struct ks_deal *deal, const struct ks_pending *whole, int most)
{
    ks_arena_reset(&deal->arena);
    *deal = (struct ks_deal){deal->arena, whole, .count = 1};
    const struct ks_batch_row *row = whole->batch.rows.items, *end = row + whole->batch.rows.count;
    if (end - row < 2 * FEWEST_ROWS)
        return;
    /* Where a row's records are on several partitions, their offsets have to move together. */
    ks_each_decoded(entry, whole)
        if (entry->outcome == KS_OUTCOME_SUPERSEDED)
            return;

    KS_LIST(struct stretch) stretches = {0};
    const struct ks_entry *last;
    for (size_t i = 0; (last = ks_pending_stretch_end(whole, i)); i++) {
        if (last->partition->next_note.scattered_until)
            return;
        const struct ks_position *position = &last->partition->position;
        struct stretch stretch = {find(deal, position->topic, position->partition), 0};
        for (; row < end && row->record <= last - whole->entries.items; row++)
            stretch.rows++;
        stretch.partition->rows += stretch.rows;
        ks_push(&deal->arena, &stretches, stretch);
    }
    if (deal->hand.count < 2)
        return;

    qsort((void *)deal->hand.items, deal->hand.count, sizeof *deal->hand.items, compare_sizes);
    deal->count = most;
    while (!spread(deal) && deal->count > 1)
        deal->count--;
    uint8_t *at = deal->share_of_row = ks_take(&deal->arena, whole->batch.rows.count);
    ks_each(stretch, &stretches) {
        memset(at, stretch->partition->share, stretch->rows);
        at += stretch->rows;
    }
}

struct ks_batch ks_deal_batch(struct ks_deal *deal, int share)
{
    const struct ks_batch *whole = &deal->whole->batch;
    struct ks_batch batch = *whole;
    batch.is_share = true;
    batch.rows.count = batch.rows.capacity = 0;
    batch.advances = (__typeof__(batch.advances)){0};
    batch.dead_letters = (__typeof__(batch.dead_letters)){0};

    ks_each(partition, &deal->hand)
        batch.rows.capacity += (*partition)->share == share ? (*partition)->rows : 0;
    batch.rows.items = ks_take(&deal->arena, batch.rows.capacity * sizeof *batch.rows.items);
    for (size_t row = 0; row < whole->rows.count; row++)
        if (deal->share_of_row[row] == share)
            batch.rows.items[batch.rows.count++] = whole->rows.items[row];
    ks_each(advance, &whole->advances)
        if (find(deal, advance->topic, advance->partition)->share == share)
            ks_push(&deal->arena, &batch.advances, *advance);
    return batch;
}

void ks_deal_letters(struct ks_deal *deal, int share, struct ks_batch *batch)
{
    ks_each(letter, &deal->whole->batch.dead_letters)
        if (find(deal, letter->message->topic, letter->message->partition)->share == share)
            ks_push(&deal->arena, &batch->dead_letters, *letter);
}
