/* The table KSPEC_OFFSETS: where each partition stands, and which owner may move it. */
#include <string.h>

#include "runtime/sinks/odbc/odbc.h"

/* How long an earlier owner has to finish its transaction, before the claim is made anew. */
enum {
    PATIENCE_SECONDS = 10
};

#define NUMBER KS_ODBC_NUMBER
#define POSITION                                                                     \
    "\"TOPIC\", \"PARTITION\", \"NEXT_OFFSET\", \"LEADER_EPOCH\", \"OWNER_EPOCH\", " \
    "\"CLUSTER_ID\", \"TOPIC_ID\", \"FORMAT_VERSION\""
#define ONE_PARTITION " WHERE \"GROUP_ID\" = ? AND \"TOPIC\" = ? AND \"PARTITION\" = " NUMBER
#define SET_OFFSET " SET \"NEXT_OFFSET\" = " NUMBER ", \"LEADER_EPOCH\" = " NUMBER
#define NEW_OWNER "\"OWNER_EPOCH\" = \"OWNER_EPOCH\" + 1"

/* `format` has a %T for the table. */
static const char *sql(struct ks_sink *sink, const char *format)
{
    return ks_pg_sql(&sink->link.arena, format, sink->own_schema, KS_ODBC_OFFSETS_TABLE);
}

static struct ks_positions select_positions(struct ks_sink *sink, struct ks_arena *arena,
                                            bool create)
{
    struct ks_odbc_link *link = &sink->link;
    struct ks_positions positions = {0};
    if (!sink->has_offsets)
        sink->has_offsets =
            ks_odbc_own_table(sink, KS_ODBC_OFFSETS_TABLE,
                              create ? ks_odbc_offsets_table(&link->arena, &link->dialect) : NULL);
    if (!sink->has_offsets)
        return positions;

    ks_odbc_ask(link, sql(sink, "SELECT " POSITION " FROM %T WHERE \"GROUP_ID\" = ? ORDER BY 1, 2"),
                sink->group);
    while (ks_odbc_fetch(link)) {
        struct ks_position *position = ks_push(arena, &positions, {0});
        position->topic = ks_odbc_get_text(link, 1, arena);
        position->partition = (int32_t)ks_odbc_get_number(link, 2).i;
        position->offset = ks_odbc_get_number(link, 3).i;
        position->leader_epoch = (int32_t)ks_odbc_get_number(link, 4).i;
        position->owner_epoch = ks_odbc_get_number(link, 5).i;
        position->cluster_id = ks_odbc_get_text(link, 6, arena);
        position->topic_id = ks_odbc_get_text(link, 7, arena);
        ks_odbc_check_format(link, KS_ODBC_OFFSETS_TABLE, ks_odbc_get_number(link, 8).i,
                             KS_ODBC_OFFSETS_FORMAT);
    }
    return link->status ? (struct ks_positions){0} : positions;
}

static enum ks_status read_positions(struct ks_sink *sink, struct ks_arena *arena,
                                     struct ks_positions *out, struct ks_error *error)
{
    ks_odbc_start(&sink->link, error);
    *out = select_positions(sink, arena, false);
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

/* When two copies store the same partition, Oracle's key or Netezza's serialisation fails one. */
static void insert_position(struct ks_sink *sink, const struct ks_position *p)
{
    struct ks_odbc_link *link = &sink->link;
    ks_odbc_ask(link,
                sql(sink, "INSERT INTO %T (\"GROUP_ID\", " POSITION ") VALUES (?, ?, " NUMBER
                          ", " NUMBER ", " NUMBER ", 1, ?, ?, " NUMBER ")"),
                sink->group, p->topic, ks_odbc_number(link, p->partition),
                ks_odbc_number(link, p->offset), ks_odbc_number(link, p->leader_epoch),
                p->cluster_id, p->topic_id, ks_odbc_number(link, KS_ODBC_OFFSETS_FORMAT));
    if (link->status == KS_REFUSED)
        link->status = KS_OUTAGE;
}

static void claim_position(struct ks_sink *sink, const struct ks_position *p)
{
    ks_odbc_ask(&sink->link,
                sql(sink,
                    "UPDATE %T SET " NEW_OWNER ", \"CLUSTER_ID\" = COALESCE(\"CLUSTER_ID\", ?)"
                    ", \"TOPIC_ID\" = COALESCE(\"TOPIC_ID\", ?)" ONE_PARTITION),
                p->cluster_id, p->topic_id, sink->group, p->topic,
                ks_odbc_number(&sink->link, p->partition));
}

static void move_position(struct ks_sink *sink, const struct ks_position *p)
{
    struct ks_odbc_link *link = &sink->link;
    ks_odbc_ask(link,
                sql(sink, "UPDATE %T" SET_OFFSET ", " NEW_OWNER
                          ", \"CLUSTER_ID\" = ?, \"TOPIC_ID\" = ?" ONE_PARTITION),
                ks_odbc_number(link, p->offset), ks_odbc_number(link, p->leader_epoch),
                p->cluster_id, p->topic_id, sink->group, p->topic,
                ks_odbc_number(link, p->partition));
}

/* Each UPDATE waits for an earlier owner's transaction, or fails to serialise with it, so what is
 * read afterwards includes a commit that was in flight. */
static void take_over(struct ks_sink *sink, const struct ks_positions *positions,
                      void (*update)(struct ks_sink *, const struct ks_position *))
{
    struct ks_odbc_link *link = &sink->link;
    select_positions(sink, &link->arena, true); /* refuses a format that is not ours to change */
    if (link->status)
        return;
    link->patience = PATIENCE_SECONDS;
    ks_each(position, positions) {
        update(sink, position);
        if (!found_row(link, position->topic, position->partition))
            insert_position(sink, position);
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
    struct ks_positions stored = select_positions(sink, arena, false);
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
    .read = read_positions, .claim = claim, .move = move};

/* One statement for each partition: drivers disagree on what an array's row count is. */
void ks_odbc_advance(struct ks_sink *sink, const struct ks_batch *batch)
{
    struct ks_odbc_link *link = &sink->link;
    const char *update =
        sql(sink, "UPDATE %T" SET_OFFSET ONE_PARTITION " AND \"OWNER_EPOCH\" = " NUMBER
                  " AND \"NEXT_OFFSET\" = " NUMBER);
    ks_each(a, &batch->advances) {
        ks_odbc_ask(link, update, ks_odbc_number(link, a->to),
                    ks_odbc_number(link, a->leader_epoch), sink->group, a->topic,
                    ks_odbc_number(link, a->partition), ks_odbc_number(link, a->owner_epoch),
                    ks_odbc_number(link, a->from));
        if (!found_row(link, a->topic, a->partition))
            ks_odbc_fail(link, KS_FENCED, "the stored offsets have moved, or have a new owner");
    }
}
