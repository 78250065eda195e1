#include "runtime/offsets/recall.h"

#include <string.h>

#include "runtime/source/consumer.h"

static enum ks_status recall_stored(struct ks_partitions *out, const struct ks_run *run,
                                    struct ks_sink *sink, struct ks_error *error)
{
    struct ks_positions all = {0};
    KS_TRY(run->host->sink->offsets->read_all(sink, &out->arena, &all, error));
    ks_each(row, &all)
        if (strcmp(row->group, run->pipeline_group) == 0 &&
            ks_topics_match(&run->topics, row->topic))
            ks_push(&out->arena, out,
                    {.position = *row, .note = ks_note_parse(&out->arena, row->note)});
    return KS_OK;
}

enum ks_status ks_recall(struct ks_partitions *out, const struct ks_run *run, struct ks_sink *sink,
                         struct ks_error *error)
{
    *out = (struct ks_partitions){0};
    /* A dry run has no database, and makes do with the group's copies. */
    if (run->exactly_once && run->host->sink->capabilities.stores_offsets && !run->options.dry_run)
        return recall_stored(out, run, sink, error);

    struct ks_consumer consumer; /* never joins the group */
    enum ks_status status =
        ks_consumer_open(&consumer, run->settings, run->pipeline_group, -1, error);
    if (status == KS_OK)
        status = ks_partitions_read_group(out, run, &run->topics, &consumer.kafka, error);
    ks_consumer_close(&consumer);
    return status;
}

void ks_first_ids_take(const struct ks_run *run, const struct ks_partitions *partitions)
{
    ks_each(partition, partitions)
        ks_first_ids_load(run->first_ids, partition->position.topic, partition->note.first_ids);
}

static bool has_schema_file(const struct ks_run *run)
{
    for (const struct ks_setting *setting = run->settings; setting->path; setting++)
        if (!strcmp(setting->path, "source.key.schema") ||
            !strcmp(setting->path, "source.value.schema"))
            return true;
    return false;
}

enum ks_status ks_recall_first_ids(const struct ks_run *run, struct ks_sink *sink,
                                   struct ks_error *error)
{
    if (!ks_reads_letters(&run->options) || !has_schema_file(run))
        return KS_OK;
    struct ks_partitions partitions;
    enum ks_status status = ks_recall(&partitions, run, sink, error);
    ks_first_ids_take(run, &partitions);
    ks_partitions_free(&partitions);
    return status;
}
