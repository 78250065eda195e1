/* The table KSPEC_OFFSETS. What does not fit into TOPIC_ID goes on in rows whose TOPIC ends in ;1,
 * ;2 and so on, until a piece is short. */
#include <inttypes.h>
#include <string.h>

#include "runtime/source/offset_note.h"
#include "runtime/sql/ddl.h"
#include "runtime/sql/standard.h"

enum {
    /* How long an earlier owner has to finish its transaction, before the claim is made anew. */
    PATIENCE_SECONDS = 10,
    PIECE_SIZE = 255,
};

#define TABLE "KSPEC_OFFSETS"
#define NUMBER KS_SQL_NUMBER
#define POSITION                                                                     \
    "\"TOPIC\", \"PARTITION\", \"NEXT_OFFSET\", \"LEADER_EPOCH\", \"OWNER_EPOCH\", " \
    "\"CLUSTER_ID\", \"TOPIC_ID\", \"FORMAT_VERSION\", \"GROUP_ID\""
#define ONE_PARTITION " WHERE \"GROUP_ID\" = ? AND \"TOPIC\" = ? AND \"PARTITION\" = " NUMBER
#define SET_OFFSET "UPDATE @ SET \"NEXT_OFFSET\" = " NUMBER ", \"LEADER_EPOCH\" = " NUMBER
#define NEW_OWNER "\"OWNER_EPOCH\" = \"OWNER_EPOCH\" + 1, \"FORMAT_VERSION\" = " NUMBER
#define CLAIM "UPDATE @ SET " NEW_OWNER ", \"CLUSTER_ID\" = COALESCE(\"CLUSTER_ID\", ?)"
#define AS_LAST_SEEN " AND \"OWNER_EPOCH\" = " NUMBER " AND \"NEXT_OFFSET\" = " NUMBER

void ks_sql_run_own(struct ks_sink *sink, const char *table, const char *sql,
                    const char *const *arguments, size_t count)
{
    struct ks_buffer text = {0};
    for (; *sql; sql++)
        if (*sql == '@')
            ks_puts(&text, ks_sql_qualified(&sink->arena, sink->dialect, sink->own_schema, table));
        else
            ks_putc(&text, *sql == '"' ? sink->dialect->quote : *sql);
    sink->driver->run(sink, ks_buffer_finish(&text, &sink->arena), arguments, count);
}

const char *ks_sql_number(struct ks_sink *sink, int64_t number)
{
    return ks_format(&sink->arena, "%" PRId64, number);
}

static const char *create_offsets(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                  const char *schema)
{
    const struct ks_column columns[] = {
        {"GROUP_ID", dialect->own.name, .flags = KS_COLUMN_KEY},
        {"TOPIC", dialect->own.name, .flags = KS_COLUMN_KEY},
        {"PARTITION", dialect->own.number, .flags = KS_COLUMN_KEY},
        {"NEXT_OFFSET", dialect->own.number, .flags = KS_COLUMN_NOT_NULL},
        {"LEADER_EPOCH", dialect->own.number, .flags = KS_COLUMN_NOT_NULL},
        {"OWNER_EPOCH", dialect->own.number, .flags = KS_COLUMN_NOT_NULL},
        {"CLUSTER_ID", dialect->own.name, .flags = 0},
        {"TOPIC_ID", dialect->own.name, .flags = 0},
        {"FORMAT_VERSION", dialect->own.number, .flags = KS_COLUMN_NOT_NULL},
    };
    struct ks_table plan = {.columns = columns, .column_count = KS_COUNT(columns)};
    return dialect->create_table(arena, dialect, schema, TABLE, &plan).items[0];
}

static const char *piece_name(struct ks_arena *arena, const char *topic, int number)
{
    return number ? ks_format(arena, "%s;%d", topic, number) : topic;
}

static const char *piece_key(struct ks_arena *arena, const struct ks_position *row, int number)
{
    return ks_format(arena, "%s %d %s", piece_name(arena, row->topic, number), row->partition,
                     row->group);
}

static struct ks_positions read_positions(struct ks_sink *sink, struct ks_arena *arena,
                                          const char *group)
{
    if (group)
        ks_sql_ask(sink, TABLE, "SELECT " POSITION " FROM @ WHERE \"GROUP_ID\" = ?", group);
    else
        ks_sql_ask(sink, TABLE, "SELECT " POSITION " FROM @ WHERE \"FORMAT_VERSION\" <= " NUMBER,
                   ks_sql_number(sink, KS_OFFSETS_FORMAT));
    struct ks_positions rows = ks_sql_fetch_positions(sink, arena), positions = {0};
    struct ks_map pieces = {0};
    ks_each(row, &rows)
        ks_map_set(&pieces, arena, piece_key(arena, row, 0), row->topic_id ? row->topic_id : "");
    ks_each(row, &rows) {
        if (strchr(row->topic, ';'))
            continue;
        struct ks_buffer joined = {0};
        const char *piece;
        for (int i = 0; (piece = ks_map_find(&pieces, piece_key(arena, row, i))); i++) {
            ks_puts(&joined, piece);
            if (strlen(piece) < PIECE_SIZE)
                break;
        }
        ks_push(arena, &positions, *row)->topic_id = ks_buffer_finish(&joined, arena);
    }
    return positions;
}

/* Did the last UPDATE find its row? Where keys are not enforced, it might have found two. */
static bool found_row(struct ks_sink *sink, const char *topic, int32_t partition)
{
    int64_t count = sink->driver->changed(sink);
    if (count > 1)
        ks_sql_fail(sink, KS_FAULT,
                    "table \"" TABLE "\" has several rows for topic %s, partition %d: delete all "
                    "but the one with the greatest NEXT_OFFSET",
                    topic, partition);
    return count == 1;
}

static void insert_row(struct ks_sink *sink, const struct ks_position *p, const char *piece)
{
    ks_sql_ask(sink, TABLE,
               "INSERT INTO @ (" POSITION ") VALUES (?, " NUMBER ", " NUMBER ", " NUMBER
               ", 1, ?, ?, " NUMBER ", ?)",
               p->topic, ks_sql_number(sink, p->partition), ks_sql_number(sink, p->offset),
               ks_sql_number(sink, p->leader_epoch), p->cluster_id, piece,
               ks_sql_number(sink, KS_OFFSETS_FORMAT), sink->group);
}

/* The partition's own row is there, and this transaction has updated it. */
static void put_topic_id(struct ks_sink *sink, const char *topic, int32_t partition, const char *id)
{
    size_t size = id ? strlen(id) : 0;
    for (size_t at = 0; at <= size; at += PIECE_SIZE) {
        const char *name = piece_name(&sink->arena, topic, (int)(at / PIECE_SIZE));
        const char *piece = at < size ? ks_format(&sink->arena, "%.*s", PIECE_SIZE, id + at) : NULL;
        ks_sql_ask(sink, TABLE, "UPDATE @ SET \"TOPIC_ID\" = ?" ONE_PARTITION, piece, sink->group,
                   name, ks_sql_number(sink, partition));
        if (!found_row(sink, name, partition))
            insert_row(sink, &(struct ks_position){.topic = name, .partition = partition}, piece);
    }
}

static void take_partition(struct ks_sink *sink, const struct ks_position *p, bool moves)
{
    const char *format = ks_sql_number(sink, KS_OFFSETS_FORMAT);
    const char *partition = ks_sql_number(sink, p->partition);
    const char *offset = ks_sql_number(sink, p->offset);
    if (moves)
        ks_sql_ask(sink, TABLE, SET_OFFSET ", " NEW_OWNER ", \"CLUSTER_ID\" = ?" ONE_PARTITION,
                   offset, ks_sql_number(sink, p->leader_epoch), format, p->cluster_id, sink->group,
                   p->topic, partition);
    else
        ks_sql_ask(sink, TABLE, CLAIM ONE_PARTITION AS_LAST_SEEN, format, p->cluster_id,
                   sink->group, p->topic, partition, ks_sql_number(sink, p->owner_epoch), offset);
    bool is_stored = found_row(sink, p->topic, p->partition);
    if (!is_stored && !moves) { /* A row that has moved since it was read keeps its own note. */
        ks_sql_ask(sink, TABLE, CLAIM ONE_PARTITION, format, p->cluster_id, sink->group, p->topic,
                   partition);
        if (found_row(sink, p->topic, p->partition))
            return;
    }
    if (!is_stored)
        insert_row(sink, p, NULL);
    put_topic_id(sink, p->topic, p->partition, p->topic_id);
}

/* Each UPDATE waits for an earlier owner's transaction, or fails to serialise with it, so what is
 * read afterwards includes a commit that was in flight. Of two copies that insert one partition,
 * the key or the serialisation fails one. */
static struct ks_positions take_over(struct ks_sink *sink, struct ks_arena *arena,
                                     const struct ks_positions *positions, bool moves)
{
    sink->patience = PATIENCE_SECONDS;
    ks_each(position, positions)
        take_partition(sink, position, moves);
    if (sink->status == KS_OUTAGE || sink->status == KS_REFUSED)
        ks_sql_amend(sink, KS_OUTAGE,
                     "while taking the offsets over; if an earlier owner hangs, end its session");
    return read_positions(sink, arena, sink->group);
}

/* One statement for each partition: drivers disagree on what an array's row count is. */
static void advance(struct ks_sink *sink, const struct ks_batch *batch)
{
    ks_each(a, &batch->advances) {
        ks_sql_ask(sink, TABLE, SET_OFFSET ONE_PARTITION AS_LAST_SEEN, ks_sql_number(sink, a->to),
                   ks_sql_number(sink, a->leader_epoch), sink->group, a->topic,
                   ks_sql_number(sink, a->partition), ks_sql_number(sink, a->owner_epoch),
                   ks_sql_number(sink, a->from));
        if (!found_row(sink, a->topic, a->partition))
            ks_sql_fail(sink, KS_FENCED, KS_SQL_OFFSETS_MOVED);
        if (a->note_is_new)
            put_topic_id(sink, a->topic, a->partition,
                         ks_note_join(&sink->arena, a->topic_id, a->note));
    }
}

const struct ks_sql_store ks_sql_standard_store = {
    .offsets_table = TABLE,
    .format_column = "FORMAT_VERSION",
    .create_offsets = create_offsets,
    .create_letters = ks_sql_standard_create_letters,
    .read_positions = read_positions,
    .take_over = take_over,
    .advance = advance,
    .delete_replayed = ks_sql_standard_delete_replayed,
    .write_letters = ks_sql_standard_write_letters,
    .read_letters = ks_sql_standard_read_letters,
};
