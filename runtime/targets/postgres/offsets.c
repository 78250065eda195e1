/* The table kspec_offsets. One statement deals with all partitions, so a batch's compare-and-set
 * costs no round trip of its own. */
#include "runtime/base/log.h"
#include "runtime/source/offset_note.h"
#include "runtime/sql/ddl.h"
#include "runtime/sql/store.h"
#include "runtime/targets/postgres/errors.h"
#include "runtime/targets/postgres/link.h"

#define TABLE "kspec_offsets"

/* How long an earlier owner has to finish its transaction. */
#define PATIENCE "5s"

#define POSITION                                                                       \
    "topic, partition, next_offset, leader_epoch, owner_epoch, cluster_id, topic_id, " \
    "format_version, group_id"

static const char *table_of(struct ks_sink *sink)
{
    return ks_sql_table(&sink->arena, sink->own_schema, TABLE);
}

static const char *create_offsets(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                  const char *schema)
{
    return ks_format(arena,
                     "CREATE TABLE IF NOT EXISTS %s (\n"
                     "    group_id text NOT NULL,\n"
                     "    topic text NOT NULL,\n"
                     "    partition integer NOT NULL,\n"
                     "    next_offset bigint NOT NULL,\n"
                     "    leader_epoch integer NOT NULL,\n"
                     "    owner_epoch bigint NOT NULL,\n"
                     "    cluster_id text,\n"
                     "    topic_id text,\n"
                     "    updated_at timestamptz NOT NULL DEFAULT now(),\n"
                     "    format_version smallint NOT NULL,\n"
                     "    PRIMARY KEY (group_id, topic, partition)\n"
                     ")",
                     ks_sql_qualified(arena, dialect, schema, TABLE));
}

static struct ks_positions read_positions(struct ks_sink *sink, struct ks_arena *arena,
                                          const char *group)
{
    const char *which =
        group ? ks_format(&sink->arena, "group_id = %s", ks_pg_literal(&sink->arena, group))
              : ks_format(&sink->arena, "format_version <= %d", KS_OFFSETS_FORMAT);
    ks_pg_query(sink, "SELECT " POSITION " FROM %s WHERE %s ORDER BY 1, 2", table_of(sink), which);
    return ks_sql_fetch_positions(sink, arena);
}

/* As rows of kspec_offsets, each with its next owner. */
static const char *new_rows(struct ks_sink *sink, const struct ks_positions *positions)
{
    struct ks_arena *arena = &sink->arena;
    struct ks_strings rows = {0};
    ks_each(p, positions)
        ks_push(arena, &rows,
                ks_format(arena,
                          "(%s, %d, %" PRId64 "::bigint, %d, %" PRId64 "::bigint, %s, %s, %d, %s)",
                          ks_pg_literal(arena, p->topic), p->partition, p->offset, p->leader_epoch,
                          p->owner_epoch + 1, ks_pg_literal(arena, p->cluster_id),
                          ks_pg_literal(arena, p->topic_id), KS_OFFSETS_FORMAT,
                          ks_pg_literal(arena, sink->group)));
    return ks_format(arena, "(VALUES %s) AS given (" POSITION ")", ks_join(arena, &rows, ", "));
}

/* ON CONFLICT locks each row and reads it anew, as FOR UPDATE would, so it sees a commit that was
 * in flight. Sent as one string this is one transaction, which the server runs to its end even if
 * this process freezes. */
static void raise_epochs(struct ks_sink *sink, const char *rows, const char *assignments)
{
    ks_pg_execute(sink, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
    ks_pg_execute(sink, "SET LOCAL lock_timeout = '" PATIENCE "'");
    ks_pg_query(sink,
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
    ks_pg_query(sink,
                "SELECT pid, pg_terminate_backend(pid) FROM pg_stat_activity"
                " WHERE backend_xid IN (SELECT o.xmax FROM %s AS o"
                "                       JOIN %s USING (group_id, topic, partition))",
                table_of(sink), rows);
    while (ks_sql_fetch(sink))
        ks_log(KS_WARN, "%s: ended backend %s, an earlier owner that held the offsets for over %s",
               sink->name, ks_sql_next_text(sink, &sink->arena), PATIENCE);
    if (sink->status == KS_FAULT)
        ks_sql_amend(sink, KS_OUTAGE,
                     "so an earlier owner still holds the offsets; the role "
                     "pg_signal_backend could end it");
}

static struct ks_positions take_over(struct ks_sink *sink, struct ks_arena *arena,
                                     const struct ks_positions *positions, bool moves)
{
    const char *rows = new_rows(sink, positions);
    const char *assignments =
        moves ? "next_offset = excluded.next_offset, leader_epoch = excluded.leader_epoch,"
                " cluster_id = excluded.cluster_id, topic_id = excluded.topic_id"
              : "cluster_id = coalesce(o.cluster_id, excluded.cluster_id),"
                " topic_id = CASE WHEN (o.next_offset, o.owner_epoch + 1)"
                " = (excluded.next_offset, excluded.owner_epoch)"
                " THEN excluded.topic_id ELSE o.topic_id END";
    raise_epochs(sink, rows, assignments);
    if (sink->status && ks_pg_state_is(sink->link->result, "55P03")) {
        sink->status = KS_OK;
        end_earlier_owners(sink, rows);
        raise_epochs(sink, rows, assignments);
    }
    return ks_sql_fetch_positions(sink, arena);
}

static void advance(struct ks_sink *sink, const struct ks_batch *batch)
{
    struct ks_arena *arena = &sink->arena;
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
        .complaint = KS_SQL_OFFSETS_MOVED,
    };
    ks_pg_queue(sink, command);
}

const struct ks_sql_store ks_pg_store = {
    .offsets_table = TABLE,
    .format_column = "format_version",
    .create_offsets = create_offsets,
    .create_letters = ks_pg_create_letters,
    .read_positions = read_positions,
    .take_over = take_over,
    .advance = advance,
    .delete_replayed = ks_pg_delete_replayed,
    .write_letters = ks_pg_write_letters,
    .read_letters = ks_pg_read_letters,
};
