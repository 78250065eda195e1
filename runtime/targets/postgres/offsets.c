/* The table kspec_offsets: where each partition stands, and which owner may move it.
 *
 * The note shares the column topic_id, since a role that does not own the table can add none. */
#include <string.h>

#include "runtime/base/log.h"
#include "runtime/source/offset_note.h"
#include "runtime/targets/postgres/ddl.h"
#include "runtime/targets/postgres/errors.h"
#include "runtime/targets/postgres/postgres.h"
#include "runtime/targets/postgres/results.h"
#include "runtime/targets/postgres/sql.h"

/* How long an earlier owner has to finish its transaction. */
#define PATIENCE "5s"

#define POSITION                                                                       \
    "topic, partition, next_offset, leader_epoch, owner_epoch, cluster_id, topic_id, " \
    "format_version, group_id"

static const char *table_of(struct ks_sink *sink)
{
    return ks_sql_table(&sink->link.arena, sink->own_schema, KS_PG_OFFSETS_TABLE);
}

/* From a result whose columns are POSITION. */
static struct ks_positions positions_in(struct ks_pg_link *link, const PGresult *result,
                                        struct ks_arena *arena)
{
    struct ks_positions positions = {0};
    for (int row = 0; row < PQntuples(result); row++) {
        struct ks_pg_fields fields = {.result = result, .row = row};
        struct ks_position *position = ks_push(arena, &positions, {0});
        position->topic = ks_pg_next_text(&fields, arena);
        position->partition = (int32_t)ks_pg_next_number(&fields);
        position->offset = ks_pg_next_number(&fields);
        position->leader_epoch = (int32_t)ks_pg_next_number(&fields);
        position->owner_epoch = ks_pg_next_number(&fields);
        position->cluster_id = ks_pg_next_text(&fields, arena);
        ks_note_split(arena, ks_pg_next(&fields), &position->topic_id, &position->note);
        ks_pg_check_format(link, KS_PG_OFFSETS_TABLE, ks_pg_next_number(&fields),
                           KS_OFFSETS_FORMAT);
        position->group = ks_pg_next_text(&fields, arena);
    }
    return positions;
}

/* `group` is NULL for all. */
static struct ks_positions select_positions(struct ks_sink *sink, struct ks_arena *arena,
                                            const char *group, bool create)
{
    struct ks_pg_link *link = &sink->link;
    const char *ddl = create ? ks_pg_create_offsets(&link->arena, sink->own_schema) : NULL;
    if (!sink->has_offsets)
        sink->has_offsets = ks_pg_own_table(sink, KS_PG_OFFSETS_TABLE, ddl);
    if (!sink->has_offsets)
        return (struct ks_positions){0};
    const char *which =
        group ? ks_format(&link->arena, "group_id = %s", ks_pg_literal(&link->arena, group))
              : ks_format(&link->arena, "format_version <= %d", KS_OFFSETS_FORMAT);
    const PGresult *result = ks_pg_query(link, "SELECT " POSITION " FROM %s WHERE %s ORDER BY 1, 2",
                                         table_of(sink), which);
    return positions_in(link, result, arena);
}

static enum ks_status read_positions(struct ks_sink *sink, struct ks_arena *arena,
                                     struct ks_positions *out, struct ks_error *error)
{
    ks_pg_start(&sink->link, error);
    *out = select_positions(sink, arena, sink->group, false);
    return ks_pg_end(&sink->link);
}

static enum ks_status read_all(struct ks_sink *sink, struct ks_arena *arena,
                               struct ks_positions *out, struct ks_error *error)
{
    ks_pg_start(&sink->link, error);
    *out = select_positions(sink, arena, NULL, false);
    return ks_pg_end(&sink->link);
}

/* As rows of kspec_offsets, each with its next owner. */
static const char *new_rows(struct ks_sink *sink, const struct ks_positions *positions)
{
    struct ks_arena *arena = &sink->link.arena;
    struct ks_strings rows = {0};
    ks_each(p, positions)
        ks_push(arena, &rows,
                ks_format(arena,
                          "(%s, %d, %" PRId64 "::bigint, %d, %" PRId64 "::bigint, %s, %s, %d, %s)",
                          ks_pg_literal(arena, p->topic), p->partition, p->offset, p->leader_epoch,
                          p->owner_epoch + 1, ks_pg_literal(arena, p->cluster_id),
                          ks_pg_literal(arena, ks_note_join(arena, p->topic_id, p->note)),
                          KS_OFFSETS_FORMAT, ks_pg_literal(arena, sink->group)));
    return ks_format(arena, "(VALUES %s) AS given (" POSITION ")", ks_join(arena, &rows, ", "));
}

/* ON CONFLICT locks each row and reads it anew, as FOR UPDATE would, so it sees a commit that was
 * in flight. Sent as one string this is one transaction, which the server runs to its end even if
 * this process freezes. */
static const PGresult *raise_epochs(struct ks_sink *sink, const char *rows, const char *assignments)
{
    struct ks_pg_link *link = &sink->link;
    ks_pg_do(link, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
    ks_pg_do(link, "SET LOCAL lock_timeout = '" PATIENCE "'");
    return ks_pg_query(link,
                       "INSERT INTO %s AS o (" POSITION ") SELECT * FROM %s"
                       " ORDER BY topic, partition ON CONFLICT (group_id, topic, partition)"
                       " DO UPDATE SET owner_epoch = o.owner_epoch + 1, updated_at = now(),"
                       " format_version = greatest(o.format_version, excluded.format_version), %s"
                       " RETURNING " POSITION,
                       table_of(sink), rows, assignments);
}

/* A process frozen in mid-COPY is neither idle nor waiting, so no timeout ever ends its backend.
 * A row's xmax is the transaction that holds it. */
static void end_earlier_owners(struct ks_sink *sink, const char *rows)
{
    struct ks_pg_link *link = &sink->link;
    const PGresult *ended =
        ks_pg_query(link,
                    "SELECT pid, pg_terminate_backend(pid) FROM pg_stat_activity"
                    " WHERE backend_xid IN (SELECT o.xmax FROM %s AS o"
                    "                       JOIN %s USING (group_id, topic, partition))",
                    table_of(sink), rows);
    for (int row = 0; row < PQntuples(ended); row++)
        ks_log(KS_WARN, "%s: ended backend %s, an earlier owner that held the offsets for over %s",
               link->name, PQgetvalue(ended, row, 0), PATIENCE);
    if (link->status == KS_FAULT)
        link->status = ks_fail(link->error, KS_OUTAGE,
                               "%s, so an earlier owner still holds the offsets; the role "
                               "pg_signal_backend could end it",
                               link->error->text);
}

/* Returns the rows as they are now stored. */
static const PGresult *take_over(struct ks_sink *sink, const struct ks_positions *positions,
                                 const char *assignments)
{
    struct ks_pg_link *link = &sink->link;
    select_positions(sink, &link->arena, sink->group,
                     true); /* refuses a format that is not ours to change */
    if (!positions->count || link->status)
        return NULL;
    const char *rows = new_rows(sink, positions);
    const PGresult *stored = raise_epochs(sink, rows, assignments);
    if (stored || !ks_pg_state_is(link->result, "55P03"))
        return stored;
    link->status = KS_OK;
    end_earlier_owners(sink, rows);
    return raise_epochs(sink, rows, assignments);
}

static enum ks_status claim(struct ks_sink *sink, struct ks_arena *arena,
                            struct ks_positions *positions, struct ks_error *error)
{
    ks_pg_start(&sink->link, error);
    const PGresult *result = take_over(sink, positions,
                                       "cluster_id = coalesce(o.cluster_id, excluded.cluster_id),"
                                       " topic_id = CASE WHEN (o.next_offset, o.owner_epoch + 1)"
                                       " = (excluded.next_offset, excluded.owner_epoch)"
                                       " THEN excluded.topic_id ELSE o.topic_id END");
    struct ks_positions stored = positions_in(&sink->link, result, arena);
    ks_each(position, positions)
        ks_each(row, &stored)
            if (row->partition == position->partition && strcmp(row->topic, position->topic) == 0)
                *position = *row;
    return ks_pg_end(&sink->link);
}

static enum ks_status move(struct ks_sink *sink, const struct ks_positions *positions,
                           struct ks_error *error)
{
    ks_pg_start(&sink->link, error);
    take_over(sink, positions,
              "next_offset = excluded.next_offset, leader_epoch = excluded.leader_epoch,"
              " cluster_id = excluded.cluster_id, topic_id = excluded.topic_id");
    return ks_pg_end(&sink->link);
}

const struct ks_offset_ops ks_pg_offset_ops = {
    .read = read_positions, .read_all = read_all, .claim = claim, .move = move};

void ks_pg_advance(struct ks_sink *sink, const struct ks_batch *batch)
{
    if (!batch->advances.count)
        return;
    struct ks_arena *arena = &sink->link.arena;
    struct ks_strings rows = {0};
    ks_each(a, &batch->advances)
        ks_push(arena, &rows,
                ks_format(arena, "(%s, %d, %" PRId64 ", %" PRId64 ", %" PRId64 ", %d, %s)",
                          ks_pg_literal(arena, a->topic), a->partition, a->owner_epoch, a->from,
                          a->to, a->leader_epoch,
                          ks_pg_literal(arena, a->note_is_new
                                                   ? ks_note_join(arena, a->topic_id, a->note)
                                                   : NULL)));
    struct ks_pg_command command = {
        .sql = ks_format(
            arena,
            "UPDATE %s AS o"
            " SET next_offset = a.next, leader_epoch = a.leader, updated_at = now(),"
            " topic_id = coalesce(a.noted, o.topic_id)"
            " FROM (VALUES %s) AS a (topic, partition, owner, last, next, leader, noted)"
            " WHERE (o.group_id, o.topic, o.partition, o.owner_epoch, o.next_offset)"
            " = (%s, a.topic, a.partition, a.owner, a.last)",
            table_of(sink), ks_join(arena, &rows, ", "), ks_pg_literal(arena, sink->group)),
        .tag = ks_format(arena, "UPDATE %zu", rows.count),
        .otherwise = KS_FENCED,
        .complaint = "the stored offsets have moved, or have a new owner",
    };
    ks_pg_queue(&sink->link, command);
}
