/* kspec's own tables: where each partition stands and which owner may move it, and dead letters.
 *
 * A batch's transaction starts with a compare-and-set of offset and owner epoch. Taking a partition
 * over raises the epoch, so whatever its earlier owner still tries to write is fenced. The note
 * beside an offset shares the column of the topic's id, since a user who does not own the table can
 * add none. */
#include "runtime/sql/store.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/source/offset_note.h"

static int64_t next_format(struct ks_sink *sink, const char *table, int known)
{
    int64_t found = ks_sql_next_number(sink).i;
    if (found < 1 || found > known)
        ks_sql_fail(sink, KS_FAULT,
                    "table \"%s\" has a row in format %" PRId64 ", and this kspec knows only "
                    "those up to %d: use the version that wrote it",
                    table, found, known);
    return found;
}

struct ks_positions ks_sql_fetch_positions(struct ks_sink *sink, struct ks_arena *arena)
{
    struct ks_positions positions = {0};
    while (ks_sql_fetch(sink)) {
        struct ks_position *position = ks_push(arena, &positions, {0});
        position->topic = ks_sql_next_text(sink, arena);
        position->partition = (int32_t)ks_sql_next_number(sink).i;
        position->offset = ks_sql_next_number(sink).i;
        position->leader_epoch = (int32_t)ks_sql_next_number(sink).i;
        position->owner_epoch = ks_sql_next_number(sink).i;
        position->cluster_id = ks_sql_next_text(sink, arena);
        position->topic_id = ks_sql_next_text(sink, arena);
        next_format(sink, sink->dialect->store->offsets_table, KS_OFFSETS_FORMAT);
        position->group = ks_sql_next_text(sink, arena);
    }
    return sink->status ? (struct ks_positions){0} : positions;
}

static struct ks_positions with_notes(struct ks_positions positions, struct ks_arena *arena)
{
    ks_each(position, &positions)
        ks_note_split(arena, position->topic_id, &position->topic_id, &position->note);
    return positions;
}

static struct ks_positions stored_positions(struct ks_sink *sink, struct ks_arena *arena,
                                            const char *group, bool create)
{
    const struct ks_sql_store *store = sink->dialect->store;
    if (!sink->has_offsets)
        sink->has_offsets = ks_sql_own_table(
            sink, store->offsets_table,
            create ? store->create_offsets(&sink->arena, sink->dialect, sink->own_schema) : NULL);
    return sink->has_offsets ? with_notes(store->read_positions(sink, arena, group), arena)
                             : (struct ks_positions){0};
}

static enum ks_status read_group(struct ks_sink *sink, struct ks_arena *arena,
                                 struct ks_positions *out, struct ks_error *error)
{
    ks_sql_start(sink, error);
    *out = stored_positions(sink, arena, sink->group, false);
    return ks_sql_end(sink);
}

static enum ks_status read_all(struct ks_sink *sink, struct ks_arena *arena,
                               struct ks_positions *out, struct ks_error *error)
{
    ks_sql_start(sink, error);
    *out = stored_positions(sink, arena, NULL, false);
    return ks_sql_end(sink);
}

/* Reading first refuses a format that is not ours to change. */
static struct ks_positions take_over(struct ks_sink *sink, struct ks_arena *arena,
                                     const struct ks_positions *positions, bool moves)
{
    struct ks_positions given = {0};
    ks_each(p, positions)
        ks_push(&sink->arena, &given, *p)->topic_id =
            ks_note_join(&sink->arena, p->topic_id, p->note);
    stored_positions(sink, &sink->arena, sink->group, true);
    if (!given.count || sink->status)
        return (struct ks_positions){0};
    return with_notes(sink->dialect->store->take_over(sink, arena, &given, moves), arena);
}

static enum ks_status claim(struct ks_sink *sink, struct ks_arena *arena,
                            struct ks_positions *positions, struct ks_error *error)
{
    ks_sql_start(sink, error);
    struct ks_positions stored = take_over(sink, arena, positions, false);
    if (ks_sql_end(sink))
        return sink->status;
    ks_each(position, positions)
        ks_each(row, &stored)
            if (row->partition == position->partition && strcmp(row->topic, position->topic) == 0)
                *position = *row;
    return KS_OK;
}

static enum ks_status move(struct ks_sink *sink, const struct ks_positions *positions,
                           struct ks_error *error)
{
    ks_sql_start(sink, error);
    take_over(sink, &sink->arena, positions, true);
    return ks_sql_end(sink);
}

const struct ks_offset_ops ks_sql_offset_ops = {
    .read = read_group, .read_all = read_all, .claim = claim, .move = move};

void ks_sql_next_letter(struct ks_sink *sink, struct ks_arena *arena, struct ks_message *message)
{
    message->only_coordinates =
        next_format(sink, sink->letters_table, KS_NEWEST_LETTER_FORMAT) == KS_LETTER_COORDINATES;
    message->topic = ks_sql_next_text(sink, arena);
    message->partition = (int32_t)ks_sql_next_number(sink).i;
    message->offset = ks_sql_next_number(sink).i;
    message->timestamp = ks_sql_next_number(sink);
    message->letter_stage = ks_sql_next_text(sink, arena);
    message->letter_error = ks_sql_next_text(sink, arena);
}

struct ks_value ks_sql_finish_value(struct ks_buffer *bytes, struct ks_arena *arena)
{
    size_t size = ks_buffer_size(bytes);
    return (struct ks_value){.p = (ks_u8 *)ks_buffer_finish(bytes, arena), .size = size};
}

enum ks_status ks_sql_read_letters(struct ks_sink *sink, struct ks_arena *arena,
                                   const struct ks_message *after, int limit,
                                   struct ks_messages *out, struct ks_error *error)
{
    ks_sql_start(sink, error);
    *out = (struct ks_messages){0};
    if (sink->has_letters || ks_sql_own_table(sink, sink->letters_table, NULL))
        *out = sink->dialect->store->read_letters(sink, arena, after ? after->letter : 0, limit);
    return ks_sql_end(sink);
}
