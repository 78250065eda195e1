#include "runtime/source/offset_note.h"

#include <stdlib.h>
#include <string.h>

/* The format's number follows each. */
#define MIRROR "kspec/"
#define TOPIC "kspec-topic/"

const char *ks_note_join(struct ks_arena *arena, const char *topic_id, const char *note)
{
    return note ? ks_format(arena, "%s;%s", topic_id ? topic_id : "", note) : topic_id;
}

void ks_note_split(struct ks_arena *arena, const char *joined, const char **topic_id,
                   const char **note)
{
    size_t size = joined ? strcspn(joined, ";") : 0;
    *topic_id = size ? ks_strndup(arena, joined, size) : NULL;
    *note = joined && joined[size] ? ks_strdup(arena, joined + size + 1) : NULL;
}

static void set_metadata(rd_kafka_topic_partition_t *offset, const char *kind, const char *topic_id,
                         const char *note)
{
    struct ks_arena arena = {0};
    const char *joined = ks_note_join(&arena, topic_id, note);
    const char *text = ks_format(&arena, "%s%d %s", kind, KS_OFFSETS_FORMAT, joined ? joined : "");
    offset->metadata_size = strlen(text);
    offset->metadata = rd_kafka_mem_malloc(NULL, offset->metadata_size + 1);
    memcpy(offset->metadata, text, offset->metadata_size + 1);
    ks_arena_free(&arena);
}

void ks_note_mirror(rd_kafka_topic_partition_t *offset, const char *topic_id, const char *note)
{
    set_metadata(offset, MIRROR, topic_id, note);
}

void ks_note_topic(rd_kafka_topic_partition_t *offset, const char *topic_id, const char *note)
{
    set_metadata(offset, TOPIC, topic_id, note);
}

struct ks_noted ks_noted(struct ks_arena *arena, const rd_kafka_topic_partition_t *offset)
{
    const char *text =
        offset->metadata_size ? ks_strndup(arena, offset->metadata, offset->metadata_size) : "";
    struct ks_noted noted = {.is_mirror = strncmp(text, MIRROR, strlen(MIRROR)) == 0};
    if (!noted.is_mirror && strncmp(text, TOPIC, strlen(TOPIC)) != 0)
        return noted;
    char *rest;
    noted.format = (int)strtol(strchr(text, '/') + 1, &rest, 10);
    if (*rest == ' ' && noted.format <= KS_OFFSETS_FORMAT)
        ks_note_split(arena, rest + 1, &noted.topic_id, &noted.note);
    return noted;
}
