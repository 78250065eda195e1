/* The dead-letter table: records as they arrived, and why they were refused. */
#include "runtime/base/printable.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/quote.h"
#include "runtime/codecs/utf8.h"
#include "runtime/targets/postgres/cells.h"
#include "runtime/targets/postgres/ddl.h"
#include "runtime/targets/postgres/postgres.h"
#include "runtime/targets/postgres/sql.h"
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

void ks_pg_prepare_letters(struct ks_sink *sink)
{
    if (!sink->letters_table || sink->has_letters_table)
        return;
    sink->has_letters_table = ks_pg_own_table(
        sink, sink->letters_table,
        ks_pg_create_dead_letters(&sink->link.arena, sink->own_schema, sink->letters_table));
}

static void add_bytes(struct ks_pg_argument *argument, const void *bytes, size_t size)
{
    ks_pg_argument_add(argument, (struct ks_pg_cell){bytes, (int32_t)size});
}

static void add_null(struct ks_pg_argument *argument)
{
    ks_pg_argument_add(argument, (struct ks_pg_cell){NULL, KS_PG_NULL_CELL});
}

static void add_value(struct ks_pg_argument *argument, const struct ks_value *value)
{
    if (value->null)
        add_null(argument);
    else
        add_bytes(argument, value->p, value->size);
}

static void add_number(struct ks_pg_argument *argument, int64_t number)
{
    ks_u8 bytes[sizeof number];
    ks_pg_put64(bytes, number);
    add_bytes(argument, bytes, sizeof bytes);
}

/* A letter must never fail to be written, so a time that does not fit becomes an infinity. */
static void add_timestamp(struct ks_pg_argument *argument, const struct ks_value *millis)
{
    if (millis->null)
        add_null(argument);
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
    add_bytes(argument, json.start, ks_buffer_size(&json));
    ks_buffer_free(&json);
}

/* It may quote a record, or have been cut short in the middle of a character. */
static void add_prose(struct ks_pg_argument *argument, const char *text)
{
    struct ks_buffer printable = {0};
    ks_put_printable(&printable, text, strlen(text));
    add_bytes(argument, printable.start, ks_buffer_size(&printable));
    ks_buffer_free(&printable);
}

static void add_letter(struct ks_pg_argument *arguments, const struct ks_dead_letter *letter)
{
    const struct ks_message *message = letter->message;
    add_prose(&arguments[TOPIC], message->topic);
    add_number(&arguments[PARTITION], message->partition);
    add_number(&arguments[OFFSET], message->offset);
    add_timestamp(&arguments[TIMESTAMP], &message->timestamp);
    add_value(&arguments[KEY], &message->key);
    add_value(&arguments[VALUE], &message->value);
    add_headers(&arguments[HEADERS], message);
    add_prose(&arguments[STAGE], letter->stage);
    add_prose(&arguments[ERROR], letter->error);
}

static void insert_letters(struct ks_sink *sink, const struct ks_dead_letter *letters, size_t count)
{
    struct ks_arena *arena = &sink->link.arena;
    struct ks_pg_argument arguments[FIELD_COUNT];
    struct ks_strings values = {0};
    for (int field = 0; field < FIELD_COUNT; field++) {
        ks_pg_argument_start(&arguments[field], wires[field], count);
        ks_push(arena, &values,
                ks_format(arena, count > 1 ? "unnest($%d::%s[])%s" : "$%d::%s%s", field + 1,
                          ks_pg_wire_type(wires[field]), field == HEADERS ? "::jsonb" : ""));
    }
    for (size_t i = 0; i < count; i++)
        add_letter(arguments, &letters[i]);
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
    ks_pg_send_arguments(&sink->link, command, arguments, FIELD_COUNT, false);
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
    for (size_t first = 0, end = 0; first < count && !sink->link.status; first = end) {
        size_t size = letter_size(&letters[end++]);
        while (end < count && (size += letter_size(&letters[end])) <= MOST_BYTES)
            end++;
        insert_letters(sink, letters + first, end - first);
    }
}
