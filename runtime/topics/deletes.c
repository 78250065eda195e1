#include "runtime/topics/deletes.h"

#include <string.h>

#include "runtime/abi/match.h"
#include "runtime/offsets/partitions.h"
#include "runtime/topics/decoder.h"

struct last_delete {
    int64_t offset; /* negative for none */
    uint64_t key_hash;
    bool has_tombstone;

    /* Tombstones whose event was in an earlier batch. Either of the two batches under way may be
     * decoded again, and by then a later delete has taken that event's place. */
    int64_t carried[2];
};

static struct last_delete *last_delete_of(struct ks_decoder *decoder)
{
    struct ks_deletes *deletes = &decoder->deletes;
    const struct ks_message *message = &decoder->message;
    size_t size = strlen(message->topic) + sizeof message->partition;
    ks_u8 *name = ks_scratch(&decoder->rec, size + 1);
    memcpy(name, &message->partition, sizeof message->partition);
    stpcpy((char *)name + sizeof message->partition, message->topic);

    struct last_delete *last = ks_map_get(&deletes->by_partition, name, size);
    if (!last) {
        last = ks_new(&deletes->arena, struct last_delete);
        *last = (struct last_delete){.offset = -1, .carried = {-1, -1}};
        ks_map_put(&deletes->by_partition, &deletes->arena, name, size, last);
    }
    return last;
}

static uint64_t hash_of(const struct ks_value *key)
{
    return key->null ? 0 : ks_hash(key->p, key->size);
}

int ks_note_delete(struct ks_record *rec, struct ks_value *out, const struct ks_value *offset)
{
    struct last_delete *last = last_delete_of((struct ks_decoder *)rec);
    last->offset = offset->i;
    last->key_hash = hash_of(&rec->message->key);
    last->has_tombstone = false;
    out->i = true;
    return 1;
}

static bool is_first_of_its_partition(const struct ks_decoder *decoder)
{
    const struct ks_pending *pending = decoder->pending;
    const struct ks_entry *entries = pending->entries.items, *entry = decoder->entry;
    if (entry > entries && entry[-1].partition == entry->partition)
        return false;
    ks_each(start, &pending->stretches)
        if (entries[*start].partition == entry->partition)
            return &entries[*start] == entry;
    return true;
}

/* Was the partition's last delete of this key, and at most `distance` offsets ago? */
static bool follows(struct ks_decoder *decoder, int64_t offset, int64_t distance)
{
    struct last_delete *last = last_delete_of(decoder);
    if (offset == last->carried[0] || offset == last->carried[1])
        return true;
    if (last->offset < 0 || last->has_tombstone || offset <= last->offset ||
        offset - last->offset > distance || last->key_hash != hash_of(&decoder->message.key))
        return false;
    last->has_tombstone = true;
    if (is_first_of_its_partition(decoder)) {
        last->carried[1] = last->carried[0];
        last->carried[0] = offset;
    }
    return true;
}

int ks_follows_delete(struct ks_record *rec, struct ks_value *out, const struct ks_value *offset)
{
    out->i = follows((struct ks_decoder *)rec, offset->i, 1);
    return 1;
}

/* The end of a producer's transaction may lie between the two, or the end of the last run. */
int ks_may_follow_delete(struct ks_record *rec, struct ks_value *out, const struct ks_value *offset)
{
    struct ks_decoder *decoder = (struct ks_decoder *)rec;
    const struct ks_partition *partition = decoder->entry->partition;
    out->i =
        follows(decoder, offset->i, INT64_MAX) || (partition && offset->i == partition->resumed_at);
    return 1;
}
