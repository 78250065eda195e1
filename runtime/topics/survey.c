#include "runtime/topics/survey.h"

#include <stdlib.h>

#include "runtime/offsets/partitions.h"
#include "runtime/topics/code.h"

static void foresee_tables(struct ks_topic_entry *topic)
{
    const struct ks_stream *stream = topic->code.surveyed ? NULL : topic->code.stream;
    for (size_t i = 0; stream && stream->tables[i]; i++)
        if (stream->tables[i]->fixed_topic)
            ks_tables_foresee(&topic->cache->tables, stream->tables[i], topic->name);
}

static enum ks_status survey(struct ks_topic_cache *cache, const struct ks_strings *names,
                             bool tolerant, struct ks_sink *sink, struct ks_error *error)
{
    struct ks_topic_entry *topic;
    ks_each(name, names) {
        KS_TRY(ks_cache_find(cache, *name, &topic, error));
        foresee_tables(topic);
    }
    KS_TRY(ks_tables_describe_foreseen(&cache->tables, sink, error));
    ks_each(name, names) {
        KS_TRY(ks_cache_find(cache, *name, &topic, error));
        enum ks_status status = ks_code_survey(topic, sink, error);
        if (status != KS_FAULT || !tolerant)
            KS_TRY(status);
    }
    return KS_OK;
}

enum ks_status ks_survey_listed(struct ks_topic_cache *cache, struct ks_sink *sink,
                                struct ks_error *error)
{
    enum ks_status status = survey(cache, &cache->run->topics.names, false, sink, error);
    ks_tables_forget_foreseen(&cache->tables);
    return status;
}

enum ks_status ks_survey_assigned(struct ks_topic_cache *cache, struct ks_sink *sink,
                                  struct ks_error *error)
{
    struct ks_strings names = {0};
    ks_each(partition, cache->tables.partitions) {
        const char *topic = partition->position.topic;
        bool is_new = !names.count || names.items[names.count - 1] != topic;
        if (partition->owned && is_new && ks_map_find(&cache->run->streams.by_topic, topic))
            ks_push(KS_HEAP, &names, topic);
    }
    /* A single topic gains nothing. */
    enum ks_status status = names.count > 1 ? survey(cache, &names, true, sink, error) : KS_OK;
    ks_tables_forget_foreseen(&cache->tables);
    free((void *)names.items);
    return status;
}
