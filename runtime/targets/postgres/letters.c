/* The dead-letter table: records as they arrived, and why they were refused. */
#include "runtime/base/printable.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/quote.h"
#include "runtime/codecs/utf8.h"
#include "runtime/sql/ddl.h"
#include "runtime/sql/store.h"
#include "runtime/targets/postgres/cells.h"
#include "runtime/targets/postgres/types.h"

/* The milliseconds that a timestamptz holds: from 4713 BC to the year 294276. */
#define EARLIEST_MILLIS (-210866803200000L)
#define LATEST_MILLIS 9223372036854775L

/* Of the letters in one statement. Their headers can take six times as much as JSON. */
#define MOST_BYTES (16 << 20)

/* In the order of the parameters. */
enum {
    TOPIC,
    PARTITION,
    OFFSET,
    TIMESTAMP,
    KEY,
    VALUE,
    HEADERS,
    STAGE,
    ERROR,
    FIELD_COUNT
};

static const int wires[FIELD_COUNT] = {
    KS_PG_TEXT,  KS_PG_INT8, KS_PG_INT8, KS_PG_TIMESTAMPTZ, KS_PG_BYTEA,
    KS_PG_BYTEA, KS_PG_TEXT, KS_PG_TEXT, KS_PG_TEXT,
};

const char *ks_pg_create_letters(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                 const char *schema, const char *name)
{
    return ks_format(arena,
                     "CREATE TABLE IF NOT EXISTS %s (\n"
                     "    topic text NOT NULL,\n"
                     "    partition integer NOT NULL,\n"
                     "    \"offset\" bigint NOT NULL,\n"
                     "    \"timestamp\" timestamptz,\n"
                     "    key bytea,\n"
                     "    value bytea,\n"
                     "    headers jsonb NOT NULL,\n"
                     "    stage text NOT NULL,\n"
                     "    error text NOT NULL,\n"
                     "    group_id text NOT NULL,\n"
                     "    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,\n"
                     "    format_version smallint NOT NULL\n"
                     ")",
                     ks_sql_qualified(arena, dialect, schema, name));
}

static void add_value(struct ks_pg_argument *argument, const struct ks_value *value)
{
    int32_t size = value->null ? KS_SQL_NULL_CELL : (int32_t)value->size;
    ks_pg_argument_add(argument, (struct ks_sql_cell){value->p, size});
}

static void add_number(struct ks_pg_argument *argument, int64_t number)
{
    ks_u8 bytes[sizeof number];
    ks_pg_put64(bytes, number);
    ks_pg_argument_add(argument, (struct ks_sql_cell){bytes, sizeof bytes});
}

/* A letter must never fail to be written, so a time that does not fit becomes an infinity. */
static void add_timestamp(struct ks_pg_argument *argument, const struct ks_value *millis)
{
    if (millis->null)
        add_value(argument, millis);
    else if (millis->i < EARLIEST_MILLIS || millis->i > LATEST_MILLIS)
        add_number(argument, millis->i < 0 ? INT64_MIN : INT64_MAX);
    else
        add_number(argument, millis->i * 1000 - KS_PG_EPOCH_MICROS);
}

/* "name": "text", or where jsonb could not hold that, "name_hex": "00ff". */
static void put_member(struct ks_buffer *json, const char *name, const void *bytes, size_t size)
{
    if (!size || (ks_utf8_valid(bytes, size) && !memchr(bytes, 0, size))) {
        ks_printf(json, "\"%s\":", name);
        ks_json_quote(json, size ? bytes : "", size);
        return;
    }
    ks_printf(json, "\"%s_hex\":\"", name);
    ks_hex_encode(json, bytes, size);
    ks_putc(json, '"');
}

static void add_headers(struct ks_pg_argument *argument, const struct ks_message *message)
{
    struct ks_buffer json = {0};
    ks_putc(&json, '[');
    ks_each(header, &message->headers) {
        ks_puts(&json, header == message->headers.items ? "{" : ",{");
        put_member(&json, "name", header->name, strlen(header->name));
        ks_putc(&json, ',');
        if (header->value.null)
            ks_puts(&json, "\"value\":null");
        else
            put_member(&json, "value", header->value.p, header->value.size);
        ks_putc(&json, '}');
    }
    ks_putc(&json, ']');
    ks_pg_argument_add(argument, ks_sql_text_cell(ks_buffer_text(&json)));
    ks_buffer_free(&json);
}

/* It may quote a record, or have been cut short in the middle of a character. */
static void add_prose(struct ks_arena *arena, struct ks_pg_argument *argument, const char *text)
{
    ks_pg_argument_add(argument, ks_sql_text_cell(ks_printable(arena, text)));
}

static void add_letter(struct ks_arena *arena, struct ks_pg_argument *arguments,
                       const struct ks_dead_letter *letter)
{
    const struct ks_message *message = letter->message;
    add_prose(arena, &arguments[TOPIC], message->topic);
    add_number(&arguments[PARTITION], message->partition);
    add_number(&arguments[OFFSET], message->offset);
    add_timestamp(&arguments[TIMESTAMP], &message->timestamp);
    add_value(&arguments[KEY], &message->key);
    add_value(&arguments[VALUE], &message->value);
    add_headers(&arguments[HEADERS], message);
    add_prose(arena, &arguments[STAGE], letter->stage);
    add_prose(arena, &arguments[ERROR], letter->error);
}

static void insert_letters(struct ks_sink *sink, const struct ks_dead_letter *letters, size_t count)
{
    struct ks_arena *arena = &sink->arena;
    struct ks_pg_argument arguments[FIELD_COUNT];
    struct ks_strings values = {0};
    for (int field = 0; field < FIELD_COUNT; field++) {
        ks_pg_argument_start(&arguments[field], wires[field], count);
        ks_push(arena, &values,
                ks_format(arena, count > 1 ? "unnest($%d::%s[])%s" : "$%d::%s%s", field + 1,
                          ks_pg_wire_type(wires[field]), field == HEADERS ? "::jsonb" : ""));
    }
    for (size_t i = 0; i < count; i++)
        add_letter(arena, arguments, &letters[i]);
    struct ks_pg_command command = {
        .sql = ks_format(arena,
                         "INSERT INTO %s (topic, partition, \"offset\", \"timestamp\", key, value,"
                         " headers, stage, error, group_id, format_version) SELECT %s, %s, %d",
                         ks_sql_table(arena, sink->own_schema, sink->letters_table),
                         ks_join(arena, &values, ", "), ks_pg_literal(arena, sink->group),
                         ks_letter_format(letters)),
        .tag = ks_format(arena, "INSERT 0 %zu", count),
        .otherwise = KS_FAULT,
        .complaint = "errors.table did not keep every dead letter: look at its triggers and rules",
    };
    ks_pg_send_arguments(sink, command, arguments, FIELD_COUNT, false);
}

static size_t letter_size(const struct ks_dead_letter *letter)
{
    return ks_message_size(letter->message) + strlen(letter->message->topic) +
           strlen(letter->error);
}

void ks_pg_write_letters(struct ks_sink *sink, const struct ks_batch *batch)
{
    const struct ks_dead_letter *letters = batch->dead_letters.items;
    size_t count = batch->dead_letters.count;
    for (size_t first = 0, end = 0; first < count && !sink->status; first = end) {
        size_t size = letter_size(&letters[end++]);
        while (end < count && (size += letter_size(&letters[end])) <= MOST_BYTES)
            end++;
        insert_letters(sink, letters + first, end - first);
    }
}

void ks_pg_delete_replayed(struct ks_sink *sink, const struct ks_batch *batch)
{
    struct ks_arena *arena = &sink->arena;
    struct ks_strings ids = {0};
    ks_each(message, &batch->replayed)
        ks_push(arena, &ids, ks_format(arena, "%" PRId64, (*message)->letter));
    struct ks_pg_command command = {
        .sql = ks_format(arena, "DELETE FROM %s WHERE id = ANY ('{%s}')",
                         ks_sql_table(arena, sink->own_schema, sink->letters_table),
                         ks_join(arena, &ids, ",")),
        .tag = ks_format(arena, "DELETE %zu", ids.count),
        .otherwise = KS_FENCED,
        .complaint = KS_SQL_LETTERS_GONE,
    };
    ks_pg_queue(sink, command);
}

/* A row for each header, or one without any. Only a letter's first row has its key and value. */
static const char page_query[] =
    "SELECT id,"
    "  coalesce(h->>'name_hex', encode(convert_to(h->>'name', 'UTF8'), 'hex')),"
    "  coalesce(h->>'value_hex', encode(convert_to(h->>'value', 'UTF8'), 'hex')),"
    "  format_version, topic, partition, \"offset\", CASE WHEN \"timestamp\" IS NOT NULL THEN"
    "  trunc(greatest(least(extract(epoch FROM \"timestamp\") * 1000, 9e18), -9e18)) END,"
    "  stage, error, CASE WHEN n > 1 THEN NULL ELSE encode(key, 'hex') END,"
    "  CASE WHEN n > 1 THEN NULL ELSE encode(value, 'hex') END"
    " FROM (SELECT * FROM %s WHERE group_id = %s AND id > %" PRId64 " ORDER BY id LIMIT %d) AS page"
    " LEFT JOIN jsonb_array_elements(headers) WITH ORDINALITY AS headers (h, n) ON true"
    " ORDER BY id, n";

struct ks_messages ks_pg_read_letters(struct ks_sink *sink, struct ks_arena *arena, int64_t after,
                                      int limit)
{
    ks_pg_query(sink, page_query, ks_sql_table(&sink->arena, sink->own_schema, sink->letters_table),
                ks_pg_literal(&sink->arena, sink->group), after, limit);
    struct ks_messages letters = {0};
    for (struct ks_message *message = NULL; ks_sql_fetch(sink);) {
        int64_t id = ks_sql_next_number(sink).i;
        struct ks_value name = ks_sql_next_bytes(sink, arena);
        struct ks_value value = ks_sql_next_bytes(sink, arena);
        if (!message || message->letter != id) {
            message = ks_push(arena, &letters, {.letter = id});
            ks_sql_next_letter(sink, arena, message);
            message->key = ks_sql_next_bytes(sink, arena);
            message->value = ks_sql_next_bytes(sink, arena);
        }
        if (!name.null)
            ks_push(arena, &message->headers, {(const char *)name.p, value});
    }
    return letters;
}
