/* The table KSPEC_OFFSETS: where each partition stands, and which owner may move it.
 *
 * The note shares the column TOPIC_ID, since a user who does not own the table can add none. What
 * does not fit there goes on in rows whose TOPIC ends in ;1, ;2 and so on, until a piece is short.
 */
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/base/map.h"
#include "runtime/source/offset_note.h"
#include "runtime/targets/odbc/odbc.h"

enum {
    /* How long an earlier owner has to finish its transaction, before the claim is made anew. */
    PATIENCE_SECONDS = 10,
    PIECE_SIZE = 255,
};

#define NUMBER KS_ODBC_NUMBER
#define POSITION                                                                     \
    "\"TOPIC\", \"PARTITION\", \"NEXT_OFFSET\", \"LEADER_EPOCH\", \"OWNER_EPOCH\", " \
    "\"CLUSTER_ID\", \"TOPIC_ID\", \"FORMAT_VERSION\", \"GROUP_ID\""
#define ONE_PARTITION " WHERE \"GROUP_ID\" = ? AND \"TOPIC\" = ? AND \"PARTITION\" = " NUMBER
#define SET_OFFSET " SET \"NEXT_OFFSET\" = " NUMBER ", \"LEADER_EPOCH\" = " NUMBER
#define NEW_OWNER "\"OWNER_EPOCH\" = \"OWNER_EPOCH\" + 1, \"FORMAT_VERSION\" = " NUMBER
#define AS_LAST_SEEN " AND \"OWNER_EPOCH\" = " NUMBER " AND \"NEXT_OFFSET\" = " NUMBER

#define sql(sink, format)                  \
    ks_format(&(sink)->link.arena, format, \
              ks_sql_table(&(sink)->link.arena, (sink)->own_schema, KS_ODBC_OFFSETS_TABLE))

static const char *piece_name(struct ks_arena *arena, const char *topic, int number)
{
    return number ? ks_format(arena, "%s;%d", topic, number) : topic;
}

static const char *piece_key(struct ks_arena *arena, const struct ks_position *row, int number)
{
    return ks_format(arena, "%s %d %s", piece_name(arena, row->topic, number), row->partition,
                     row->group);
}

/* Each row's topic_id is a piece. */
static struct ks_positions join_pieces(const struct ks_positions *rows, struct ks_arena *arena)
{
    struct ks_map pieces = {0};
    ks_each(row, rows)
        ks_map_set(&pieces, arena, piece_key(arena, row, 0), row->topic_id ? row->topic_id : "");
    struct ks_positions positions = {0};
    ks_each(row, rows) {
        if (strchr(row->topic, ';'))
            continue;
        struct ks_buffer joined = {0};
        const char *piece;
        for (int i = 0; (piece = ks_map_find(&pieces, piece_key(arena, row, i))); i++) {
            ks_puts(&joined, piece);
            if (strlen(piece) < PIECE_SIZE)
                break;
        }
        struct ks_position *position = ks_push(arena, &positions, *row);
        ks_note_split(arena, ks_buffer_finish(&joined, arena), &position->topic_id,
                      &position->note);
    }
    return positions;
}

/* `group` is NULL for all. */
static struct ks_positions select_positions(struct ks_sink *sink, struct ks_arena *arena,
                                            const char *group, bool create)
{
    struct ks_odbc_link *link = &sink->link;
    struct ks_positions rows = {0};
    if (!sink->has_offsets)
        sink->has_offsets =
            ks_odbc_own_table(sink, KS_ODBC_OFFSETS_TABLE,
                              create ? ks_odbc_offsets_table(&link->arena, &link->dialect) : NULL);
    if (!sink->has_offsets)
        return rows;

    if (group)
        ks_odbc_ask(link, sql(sink, "SELECT " POSITION " FROM %s WHERE \"GROUP_ID\" = ?"), group);
    else
        ks_odbc_ask(link,
                    sql(sink, "SELECT " POSITION " FROM %s WHERE \"FORMAT_VERSION\" <= " NUMBER),
                    ks_odbc_number(link, KS_OFFSETS_FORMAT));
    while (ks_odbc_fetch(link)) {
        struct ks_position *row = ks_push(arena, &rows, {0});
        row->topic = ks_odbc_get_text(link, 1, arena);
        row->partition = (int32_t)ks_odbc_get_number(link, 2).i;
        row->offset = ks_odbc_get_number(link, 3).i;
        row->leader_epoch = (int32_t)ks_odbc_get_number(link, 4).i;
        row->owner_epoch = ks_odbc_get_number(link, 5).i;
        row->cluster_id = ks_odbc_get_text(link, 6, arena);
        row->topic_id = ks_odbc_get_text(link, 7, arena);
        ks_odbc_check_format(link, KS_ODBC_OFFSETS_TABLE, ks_odbc_get_number(link, 8).i,
                             KS_OFFSETS_FORMAT);
        row->group = ks_odbc_get_text(link, 9, arena);
    }
    return link->status ? (struct ks_positions){0} : join_pieces(&rows, arena);
}

static enum ks_status read_positions(struct ks_sink *sink, struct ks_arena *arena,
                                     struct ks_positions *out, struct ks_error *error)
{
    ks_odbc_start(&sink->link, error);
    *out = select_positions(sink, arena, sink->group, false);
    return ks_odbc_end(&sink->link);
}

static enum ks_status read_all(struct ks_sink *sink, struct ks_arena *arena,
                               struct ks_positions *out, struct ks_error *error)
{
    ks_odbc_start(&sink->link, error);
    *out = select_positions(sink, arena, NULL, false);
    return ks_odbc_end(&sink->link);
}

/* Did the last UPDATE find its row? Netezza enforces no key, so it might have found two. */
static bool found_row(struct ks_odbc_link *link, const char *topic, int32_t partition)
{
    int64_t count = ks_odbc_changed(link);
    if (count > 1)
        ks_odbc_fail(link, KS_FAULT,
                     "table \"" KS_ODBC_OFFSETS_TABLE "\" has several rows for topic %s, partition "
                     "%d: delete all but the one with the greatest NEXT_OFFSET",
                     topic, partition);
    return count == 1;
}

static void insert_row(struct ks_sink *sink, const struct ks_position *p, const char *piece)
{
    struct ks_odbc_link *link = &sink->link;
    ks_odbc_ask(link,
                sql(sink, "INSERT INTO %s (" POSITION ") VALUES (?, " NUMBER ", " NUMBER ", " NUMBER
                          ", 1, ?, ?, " NUMBER ", ?)"),
                p->topic, ks_odbc_number(link, p->partition), ks_odbc_number(link, p->offset),
                ks_odbc_number(link, p->leader_epoch), p->cluster_id, piece,
                ks_odbc_number(link, KS_OFFSETS_FORMAT), sink->group);
}

/* The partition's own row is there, and this transaction has updated it. */
static void put_note(struct ks_sink *sink, const char *topic, int32_t partition,
                     const char *topic_id, const char *note)
{
    struct ks_odbc_link *link = &sink->link;
    const char *joined = ks_note_join(&link->arena, topic_id, note);
    size_t size = joined ? strlen(joined) : 0;
    for (size_t at = 0; at <= size; at += PIECE_SIZE) {
        const char *name = piece_name(&link->arena, topic, (int)(at / PIECE_SIZE));
        const char *piece =
            at < size ? ks_format(&link->arena, "%.*s", PIECE_SIZE, joined + at) : NULL;
        ks_odbc_ask(link, sql(sink, "UPDATE %s SET \"TOPIC_ID\" = ?" ONE_PARTITION), piece,
                    sink->group, name, ks_odbc_number(link, partition));
        if (!found_row(link, name, partition))
            insert_row(sink, &(struct ks_position){.topic = name, .partition = partition}, piece);
    }
}

/* This and move_position return whether the row is there, and say whether the note is to be put. */
static bool claim_position(struct ks_sink *sink, const struct ks_position *p, bool *takes_note)
{
    struct ks_odbc_link *link = &sink->link;
    const char *update = sql(sink, "UPDATE %s SET " NEW_OWNER
                                   ", \"CLUSTER_ID\" = COALESCE(\"CLUSTER_ID\", ?)" ONE_PARTITION);
    const char *format = ks_odbc_number(link, KS_OFFSETS_FORMAT);
    const char *partition = ks_odbc_number(link, p->partition);
    ks_odbc_ask(link, ks_format(&link->arena, "%s%s", update, AS_LAST_SEEN), format, p->cluster_id,
                sink->group, p->topic, partition, ks_odbc_number(link, p->owner_epoch),
                ks_odbc_number(link, p->offset));
    *takes_note = found_row(link, p->topic, p->partition);
    if (*takes_note)
        return true;
    ks_odbc_ask(link, update, format, p->cluster_id, sink->group, p->topic, partition);
    return found_row(link, p->topic, p->partition);
}

static bool move_position(struct ks_sink *sink, const struct ks_position *p, bool *takes_note)
{
    struct ks_odbc_link *link = &sink->link;
    ks_odbc_ask(
        link, sql(sink, "UPDATE %s" SET_OFFSET ", " NEW_OWNER ", \"CLUSTER_ID\" = ?" ONE_PARTITION),
        ks_odbc_number(link, p->offset), ks_odbc_number(link, p->leader_epoch),
        ks_odbc_number(link, KS_OFFSETS_FORMAT), p->cluster_id, sink->group, p->topic,
        ks_odbc_number(link, p->partition));
    *takes_note = true;
    return found_row(link, p->topic, p->partition);
}

/* Each UPDATE waits for an earlier owner's transaction, or fails to serialise with it, so what is
 * read afterwards includes a commit that was in flight. */
static void take_over(struct ks_sink *sink, const struct ks_positions *positions,
                      bool (*update)(struct ks_sink *, const struct ks_position *, bool *))
{
    struct ks_odbc_link *link = &sink->link;
    select_positions(sink, &link->arena, sink->group, true); /* refuses a newer format */
    if (link->status)
        return;
    link->patience = PATIENCE_SECONDS;
    ks_each(p, positions) {
        bool takes_note, is_there = update(sink, p, &takes_note);
        if (!is_there)
            insert_row(sink, p, NULL);
        /* If two copies store one partition, Oracle's key or Netezza's serialisation fails one. */
        if (link->status == KS_REFUSED)
            link->status = KS_OUTAGE;
        if (takes_note || !is_there)
            put_note(sink, p->topic, p->partition, p->topic_id, p->note);
    }
    if (link->status == KS_OUTAGE)
        ks_fail(link->error, KS_OUTAGE,
                "%s, while taking the offsets over; if an earlier owner hangs, end its session",
                link->error->text);
}

static enum ks_status claim(struct ks_sink *sink, struct ks_arena *arena,
                            struct ks_positions *positions, struct ks_error *error)
{
    ks_odbc_start(&sink->link, error);
    take_over(sink, positions, claim_position);
    struct ks_positions stored = select_positions(sink, arena, sink->group, false);
    enum ks_status status = ks_odbc_end(&sink->link);
    if (status)
        return status;
    ks_each(position, positions)
        ks_each(row, &stored)
            if (row->partition == position->partition && strcmp(row->topic, position->topic) == 0)
                *position = *row;
    return KS_OK;
}

static enum ks_status move(struct ks_sink *sink, const struct ks_positions *positions,
                           struct ks_error *error)
{
    ks_odbc_start(&sink->link, error);
    take_over(sink, positions, move_position);
    return ks_odbc_end(&sink->link);
}

const struct ks_offset_ops ks_odbc_offset_ops = {
    .read = read_positions, .read_all = read_all, .claim = claim, .move = move};

/* One statement for each partition: drivers disagree on what an array's row count is. */
void ks_odbc_advance(struct ks_sink *sink, const struct ks_batch *batch)
{
    struct ks_odbc_link *link = &sink->link;
    const char *update = sql(sink, "UPDATE %s" SET_OFFSET ONE_PARTITION AS_LAST_SEEN);
    ks_each(a, &batch->advances) {
        ks_odbc_ask(link, update, ks_odbc_number(link, a->to),
                    ks_odbc_number(link, a->leader_epoch), sink->group, a->topic,
                    ks_odbc_number(link, a->partition), ks_odbc_number(link, a->owner_epoch),
                    ks_odbc_number(link, a->from));
        if (!found_row(link, a->topic, a->partition))
            ks_odbc_fail(link, KS_FENCED, "the stored offsets have moved, or have a new owner");
        if (a->note_is_new)
            put_note(sink, a->topic, a->partition, a->topic_id, a->note);
    }
}
