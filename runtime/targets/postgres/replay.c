/* Reads dead letters back as the records they were, and deletes those that have been written. */
#include <string.h>

#include "runtime/codecs/binary.h"
#include "runtime/targets/postgres/ddl.h"
#include "runtime/targets/postgres/postgres.h"
#include "runtime/targets/postgres/results.h"
#include "runtime/targets/postgres/sql.h"

/* From the hexadecimal in the next field. */
static struct ks_value next_bytes(struct ks_pg_fields *fields, struct ks_arena *arena)
{
    const char *hex = ks_pg_next(fields);
    if (!hex)
        return (struct ks_value){.null = KS_NULL};
    struct ks_buffer bytes = {0};
    ks_hex_decode(&bytes, hex, strlen(hex));
    size_t size = ks_buffer_size(&bytes);
    return (struct ks_value){.p = (ks_u8 *)ks_buffer_finish(&bytes, arena), .size = size};
}

static void read_letter(struct ks_sink *sink, struct ks_pg_fields *fields, struct ks_arena *arena,
                        struct ks_message *message)
{
    int64_t format = ks_pg_next_number(fields);
    ks_pg_check_format(&sink->link, sink->letters_table, format, KS_NEWEST_LETTER_FORMAT);
    message->only_coordinates = format == KS_LETTER_COORDINATES;
    message->topic = ks_pg_next_text(fields, arena);
    message->partition = (int32_t)ks_pg_next_number(fields);
    message->offset = ks_pg_next_number(fields);
    message->timestamp.null = ks_pg_next_flag(fields) ? KS_NULL : 0;
    message->timestamp.i = ks_pg_next_number(fields);
    message->key = next_bytes(fields, arena);
    message->value = next_bytes(fields, arena);
}

/* A row for each header, or one without any. Only a letter's first row has its key and value. */
static const char page_query[] =
    "SELECT id,"
    "  coalesce(h->>'name_hex', encode(convert_to(h->>'name', 'UTF8'), 'hex')),"
    "  coalesce(h->>'value_hex', encode(convert_to(h->>'value', 'UTF8'), 'hex')),"
    "  format_version, topic, partition, \"offset\", \"timestamp\" IS NULL,"
    "  trunc(greatest(least(extract(epoch FROM \"timestamp\") * 1000, 9e18), -9e18)),"
    "  CASE WHEN n > 1 THEN NULL ELSE encode(key, 'hex') END,"
    "  CASE WHEN n > 1 THEN NULL ELSE encode(value, 'hex') END"
    " FROM (SELECT * FROM %s WHERE group_id = %s AND id > %" PRId64 " ORDER BY id LIMIT %d) AS page"
    " LEFT JOIN jsonb_array_elements(headers) WITH ORDINALITY AS headers (h, n) ON true"
    " ORDER BY id, n";

enum ks_status ks_pg_read_letters(struct ks_sink *sink, struct ks_arena *arena,
                                  const struct ks_message *after, int limit,
                                  struct ks_messages *out, struct ks_error *error)
{
    struct ks_pg_link *link = &sink->link;
    ks_pg_start(link, error);
    *out = (struct ks_messages){0};
    if (!sink->has_letters_table && !ks_pg_own_table(sink, sink->letters_table, NULL))
        return ks_pg_end(link);
    const PGresult *page = ks_pg_query(
        link, page_query, ks_sql_table(&link->arena, sink->own_schema, sink->letters_table),
        ks_pg_literal(&link->arena, sink->group), after ? after->letter : INT64_C(0), limit);
    struct ks_message *message = NULL;
    for (int row = 0; row < PQntuples(page); row++) {
        struct ks_pg_fields fields = {.result = page, .row = row};
        int64_t id = ks_pg_next_number(&fields);
        struct ks_value name = next_bytes(&fields, arena);
        struct ks_value value = next_bytes(&fields, arena);
        if (!message || message->letter != id) {
            message = ks_push(arena, out, {.letter = id});
            read_letter(sink, &fields, arena, message);
        }
        if (!name.null)
            ks_push(arena, &message->headers, {(const char *)name.p, value});
    }
    return ks_pg_end(link);
}

void ks_pg_delete_replayed(struct ks_sink *sink, const struct ks_batch *batch)
{
    if (!batch->replayed.count)
        return;
    struct ks_arena *arena = &sink->link.arena;
    struct ks_strings ids = {0};
    ks_each(message, &batch->replayed)
        ks_push(arena, &ids, ks_format(arena, "%" PRId64, (*message)->letter));
    struct ks_pg_command command = {
        .sql = ks_format(arena, "DELETE FROM %s WHERE id = ANY ('{%s}')",
                         ks_sql_table(arena, sink->own_schema, sink->letters_table),
                         ks_join(arena, &ids, ",")),
        .tag = ks_format(arena, "DELETE %zu", ids.count),
        .otherwise = KS_FENCED,
        .complaint = "some of these dead letters were replayed or deleted meanwhile",
    };
    ks_pg_queue(&sink->link, command);
}
