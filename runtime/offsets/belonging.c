#include "runtime/offsets/belonging.h"

#include <string.h>

#include "runtime/offsets/recall.h"

#define WAYS_OUT                                                                                  \
    "`kspec offsets --reset earliest` reads every record again to refill it, and `kspec offsets " \
    "--accept-gap` goes on without the earlier ones"

static enum ks_status describe(const struct ks_run *run, struct ks_sink *sink,
                               struct ks_destination table, struct ks_arena *arena,
                               const struct ks_live_table **live, struct ks_error *error)
{
    const struct ks_table_ops *ops = run->host->sink->tables;
    *live = NULL;
    if (!ks_fills_tables(run) || !sink || strlen(table.name) > ops->longest_name)
        return KS_OK;
    enum ks_status status = ops->describe(sink, table.schema, table.name, arena, live, error);
    if (status != KS_OK)
        *live = NULL;
    return status == KS_FAULT ? KS_OK : status;
}

enum ks_status ks_table_exists(const struct ks_run *run, struct ks_sink *sink,
                               struct ks_destination table, bool *exists, struct ks_error *error)
{
    struct ks_arena arena = {0};
    const struct ks_live_table *live;
    enum ks_status status = describe(run, sink, table, &arena, &live, error);
    *exists = live != NULL;
    ks_arena_free(&arena);
    return status;
}

/* The same list, with the schema that the database finds each table in. */
static enum ks_status qualify(const struct ks_run *run, struct ks_sink *sink,
                              struct ks_destinations *list, struct ks_arena *arena,
                              struct ks_error *error)
{
    struct ks_destinations qualified = {0};
    ks_each(item, list) {
        const struct ks_live_table *live = NULL;
        if (!item->schema)
            KS_TRY(describe(run, sink, *item, arena, &live, error));
        ks_push(arena, &qualified, {live ? live->schema : item->schema, item->name});
    }
    *list = qualified;
    return KS_OK;
}

static struct ks_destinations without(struct ks_arena *arena, const struct ks_destinations *all,
                                      const struct ks_destinations *some)
{
    struct ks_destinations rest = {0};
    ks_each(item, all)
        if (!ks_destinations_have(some, *item))
            ks_push(arena, &rest, *item);
    return rest;
}

static enum ks_status refuse(const struct ks_run *run, const struct ks_partition *partition,
                             const char *noted, const char *wanted, struct ks_error *error)
{
    return ks_fail(error, KS_FAULT,
                   "the offsets of group %s in topic %s belong to %s, not to %s. If this is "
                   "another pipeline, give it a source.group of its own. If the destination has "
                   "changed, " WAYS_OUT,
                   run->group, partition->position.topic, noted, wanted);
}

static enum ks_status compare(const struct ks_run *run, struct ks_sink *sink,
                              const struct ks_partition *partition, struct ks_arena *arena,
                              struct ks_error *error)
{
    const struct ks_note *note = &partition->note;
    const struct ks_destinations *now = &partition->destinations;
    if (now->count && note->sink && strcmp(note->sink, run->host->sink->name) != 0)
        return refuse(run, partition, ks_format(arena, "a sink of dialect %s", note->sink),
                      ks_destinations_label(run, now, arena), error);

    struct ks_destinations gone = without(arena, &note->to, now);
    struct ks_destinations added = without(arena, now, &note->to);
    if (!gone.count || !added.count)
        return KS_OK;

    /* A spec may begin to spell out the schema that it has always meant. */
    struct ks_destinations noted = gone, wanted = added;
    KS_TRY(qualify(run, sink, &noted, arena, error));
    KS_TRY(qualify(run, sink, &wanted, arena, error));
    if (!without(arena, &noted, &wanted).count || !without(arena, &wanted, &noted).count)
        return KS_OK;
    return refuse(run, partition, ks_destinations_label(run, &gone, arena),
                  ks_destinations_label(run, &added, arena), error);
}

enum ks_status ks_belonging_check(const struct ks_run *run, struct ks_sink *sink,
                                  const struct ks_partition *partition, struct ks_error *error)
{
    struct ks_arena arena = {0};
    enum ks_status status = compare(run, sink, partition, &arena, error);
    ks_arena_free(&arena);
    return status;
}

enum ks_status ks_belonging_check_all(const struct ks_run *run, struct ks_sink *sink,
                                      const struct ks_partitions *partitions, bool strictly,
                                      struct ks_error *error)
{
    ks_each(partition, partitions)
        if (strictly || !partition->note.unread)
            KS_TRY(ks_belonging_check(run, sink, partition, error));
    return KS_OK;
}

static void bind_note(const struct ks_run *run, struct ks_partition *partition)
{
    struct ks_note *note = &partition->note;
    if (!partition->is_ours || partition->position.offset == 0)
        note->unread = true;
    note->to = partition->destinations;
    note->sink = note->to.count ? run->host->sink->name : NULL;
    if (!note->partitions)
        note->partitions = partition->topic_partitions;
    note->backfill |= run->options.from != KS_NO_TIME || run->options.to != KS_NO_TIME;
}

void ks_belonging_reset(const struct ks_run *run, struct ks_partition *partition)
{
    partition->note.filled = (struct ks_destinations){0};
    partition->note.snapshot = (struct ks_snapshot_note){0};
    bind_note(run, partition);
}

/* Tables whose existence is in question. Many partitions ask about the same. */
struct inquiry {
    KS_LIST(struct ks_table_request) tables;
    struct ks_map numbers; /* in that list, by label */
    struct ks_arena arena;
};

static struct ks_table_request *request_for(const struct ks_run *run, struct inquiry *inquiry,
                                            struct ks_destination table)
{
    struct ks_arena *arena = &inquiry->arena;
    const char *label = ks_destination_label(run, table, arena);
    size_t *number = ks_map_find(&inquiry->numbers, label);
    if (!number) {
        number = ks_copy(arena, &inquiry->tables.count, sizeof *number);
        ks_map_set(&inquiry->numbers, arena, label, number);
        ks_push(arena, &inquiry->tables, {table.schema, table.name, .arena = arena});
    }
    return &inquiry->tables.items[*number];
}

static enum ks_status inquire(const struct ks_run *run, struct ks_sink *sink,
                              struct inquiry *inquiry, struct ks_error *error)
{
    if (!inquiry->tables.count || !ks_fills_tables(run) || !sink)
        return KS_OK;
    enum ks_status status = run->host->sink->tables->describe_all(sink, inquiry->tables.items,
                                                                  inquiry->tables.count, error);
    if (status != KS_FAULT)
        return status;
    ks_each(table, &inquiry->tables)
        KS_TRY(describe(run, sink, (struct ks_destination){table->schema, table->name},
                        table->arena, &table->live, error));
    return KS_OK;
}

/* An offset from format 1 or from Kafka Connect does not say which tables it filled. It is taken to
 * have filled those that are there. */
static enum ks_status presume_filled(const struct ks_run *run, struct ks_sink *sink,
                                     struct ks_partitions *partitions, struct ks_error *error)
{
    struct inquiry inquiry = {0};
    KS_LIST(struct ks_note *) notes = {0};
    ks_each(partition, partitions) {
        if (!partition->owned || !partition->destinations.count ||
            partition->position.offset <= 0 || partition->note.filled.count)
            continue;
        ks_push(&inquiry.arena, &notes, &partition->note);
        ks_each(table, &partition->note.to)
            request_for(run, &inquiry, *table);
    }
    enum ks_status status = inquire(run, sink, &inquiry, error);
    ks_each(note, &notes)
        ks_each(table, &(*note)->to)
            if (status == KS_OK && request_for(run, &inquiry, *table)->live)
                ks_push(&partitions->arena, &(*note)->filled, *table);
    ks_arena_free(&inquiry.arena);
    return status;
}

enum ks_status ks_belonging_adopt(const struct ks_run *run, struct ks_sink *sink,
                                  struct ks_partitions *partitions, struct ks_error *error)
{
    ks_each(partition, partitions) {
        struct ks_arena *arena = &partitions->arena;
        const struct ks_destinations *now = &partition->destinations;
        partition->is_newly_bound = !partition->stored && partition->group.offset < 0;
        if (!partition->owned || !now->count)
            continue;
        partition->is_newly_bound |= without(arena, now, &partition->note.to).count > 0;
        bind_note(run, partition);
    }
    return presume_filled(run, sink, partitions, error);
}

enum ks_status ks_belonging_confirm(const struct ks_run *run, struct ks_kafka *kafka,
                                    struct ks_sink *sink, const struct ks_partitions *held,
                                    struct ks_error *error)
{
    bool is_shared = false;
    ks_each(partition, held)
        is_shared |= !partition->owned;
    if (!is_shared)
        return KS_OK;
    struct ks_partitions now;
    enum ks_status status = ks_partitions_read(&now, run, kafka, sink, error);
    if (status == KS_OK)
        status = ks_belonging_check_all(run, sink, &now, true, error);
    ks_partitions_free(&now);
    return status;
}

/* One partition of the group is enough to vouch for a table: that of the batch's first row
 * in it. */
void ks_belonging_foresee(const struct ks_run *run, struct ks_partitions *partitions,
                          const struct ks_pending *pending, uint64_t attempt)
{
    const struct ks_entry *entry;
    for (size_t i = 0; (entry = ks_pending_stretch_end(pending, i)); i++) {
        struct ks_partition *partition = entry->partition;
        const char *first_ids = ks_first_ids_text(run->first_ids, partition->position.topic);
        partition->next_note = partition->note;
        partition->next_note.unread = false;
        if (first_ids)
            partition->next_note.first_ids = first_ids;
    }

    if (!ks_fills_tables(run))
        return;
    struct ks_arena *arena = &partitions->arena;
    ks_each(row, &pending->batch.rows) {
        struct ks_target *target = row->target;
        if (target->noted_in == attempt)
            continue;
        target->noted_in = attempt;
        struct ks_destinations *filled =
            &pending->entries.items[row->record].partition->next_note.filled;
        if (!ks_destinations_have(filled, (struct ks_destination){target->schema, target->table}))
            ks_push(arena, filled,
                    {target->schema ? ks_strdup(arena, target->schema) : NULL,
                     ks_strdup(arena, target->table)});
        if (pending->tables <= 1)
            return;
    }
}

/* The decoder sets keys_differ and scattered_until meanwhile, so the rest is taken over piece by
 * piece. */
bool ks_belonging_settle(struct ks_partition *partition)
{
    struct ks_note *note = &partition->note;
    bool is_news = partition->next_note.filled.count > note->filled.count;
    note->filled = partition->next_note.filled;
    note->first_ids = partition->next_note.first_ids;
    note->unread = false;
    return is_news;
}

/* A partition whose note has the table, or NULL. Only one of them may name the schema. */
static const struct ks_partition *filler_of(const struct ks_partitions *partitions,
                                            struct ks_destination table)
{
    ks_each(partition, partitions)
        ks_each(filled, &partition->note.filled)
            if (strcmp(filled->name, table.name) == 0 &&
                (!filled->schema || !table.schema || strcmp(filled->schema, table.schema) == 0))
                return partition;
    return NULL;
}

static enum ks_status check_missing(const struct ks_run *run, struct ks_kafka *kafka,
                                    struct ks_sink *sink, struct ks_destination table,
                                    struct ks_partitions *now, struct ks_error *error)
{
    bool is_replay = run->options.command == KS_COMMAND_REPLAY;
    if (is_replay || run->stores_offsets)
        KS_TRY(ks_recall(now, run, sink, error));

    /* Stored notes outlive their topics, and only the brokers know which of those are left. */
    if (!is_replay && kafka && (!run->stores_offsets || filler_of(now, table))) {
        ks_partitions_free(now);
        KS_TRY(ks_partitions_read(now, run, kafka, sink, error));
    }
    const struct ks_partition *partition = filler_of(now, table);
    if (!partition)
        return KS_OK;

    /* Another copy may have created and filled it since it was missed. */
    bool exists;
    KS_TRY(ks_table_exists(run, sink, table, &exists, error));
    if (exists)
        return KS_OK;
    return ks_fail(error, KS_FAULT,
                   "%s, which this pipeline has filled from topic %s, is gone; " WAYS_OUT,
                   ks_destination_label(run, table, &now->arena), partition->position.topic);
}

/* The notes of the worker's own partitions are up to date. Those of other members' may not be. */
static bool may_have_filled(const struct ks_partitions *held, struct ks_destination table)
{
    ks_each(partition, held)
        if (!partition->owned)
            ks_each(destination, &partition->destinations)
                if (ks_destination_covers(*destination, table))
                    return true;
    return filler_of(held, table);
}

enum ks_status ks_belonging_check_missing(const struct ks_run *run, struct ks_kafka *kafka,
                                          const struct ks_partitions *held, struct ks_sink *sink,
                                          struct ks_destination table, struct ks_error *error)
{
    /* Reading every offset of the group for each new table would take quadratic time. */
    if (held && run->options.command != KS_COMMAND_REPLAY && !may_have_filled(held, table))
        return KS_OK;
    struct ks_partitions now = {0};
    enum ks_status status = check_missing(run, kafka, sink, table, &now, error);
    ks_partitions_free(&now);
    return status;
}
