/* The dead-letter table: records as they arrived, and why they were refused.
 *
 * A letter that is longer than a row may be is cut into pieces. HEADERS holds each header's name,
 * a NUL, its value's size in decimal (-1 for null), a NUL, and the value. */
#include <stdlib.h>
#include <string.h>

#include "runtime/base/clock.h"
#include "runtime/base/printable.h"
#include "runtime/codecs/utf8.h"
#include "runtime/sql/ddl.h"
#include "runtime/sql/standard.h"

enum {
    PARTS = 3, /* the last columns, which are cut into pieces */
    LONGEST_ERROR = 2000
};

struct pieces {
    struct ks_sql_cell **items;
    size_t count, capacity;
};

/* The sizes tell an empty key or value from a null one, which not every database can. */
static struct ks_table letters_table(struct ks_arena *arena, const struct ks_sql_dialect *dialect)
{
    const struct ks_column columns[] = {
        {"GROUP_ID", dialect->own.name, .flags = KS_COLUMN_KEY},
        {"ID", dialect->own.number, .flags = KS_COLUMN_KEY},
        {"TOPIC", dialect->own.name, .flags = KS_COLUMN_KEY},
        {"PARTITION", dialect->own.number, .flags = KS_COLUMN_KEY},
        {"PIECE", dialect->own.number, .flags = KS_COLUMN_KEY},
        {"OFFSET", dialect->own.number, .flags = KS_COLUMN_NOT_NULL},
        {"TIMESTAMP", dialect->own.number, .flags = 0},
        {"STAGE", dialect->own.name, .flags = KS_COLUMN_NOT_NULL},
        {"ERROR", dialect->own.prose, .flags = 0},
        {"FORMAT_VERSION", dialect->own.number, .flags = KS_COLUMN_NOT_NULL},
        {"KEY_SIZE", dialect->own.number, .flags = 0},
        {"VALUE_SIZE", dialect->own.number, .flags = 0},
        {"KEY", dialect->own.bytes, .flags = 0},
        {"VALUE", dialect->own.bytes, .flags = 0},
        {"HEADERS", dialect->own.bytes, .flags = 0},
    };
    return (struct ks_table){.columns = ks_copy(arena, columns, sizeof columns),
                             .column_count = KS_COUNT(columns)};
}

const char *ks_sql_standard_create_letters(struct ks_arena *arena,
                                           const struct ks_sql_dialect *dialect, const char *schema,
                                           const char *name)
{
    struct ks_table plan = letters_table(arena, dialect);
    return dialect->create_table(arena, dialect, schema, name, &plan).items[0];
}

/* Not every database has identity columns, so letters are numbered by the clock, in nanoseconds. */
static int64_t next_id(struct ks_sink *sink)
{
    int64_t id = ks_wall_nanos();
    return sink->last_letter = id > sink->last_letter ? id : sink->last_letter + 1;
}

static struct ks_sql_cell number_cell(struct ks_sink *sink, bool null, int64_t number)
{
    return ks_sql_text_cell(null ? NULL : ks_sql_number(sink, number));
}

/* It may quote a record, or have been cut short in the middle of a character. */
static struct ks_sql_cell prose_cell(struct ks_sink *sink, const char *text)
{
    text = ks_printable(&sink->arena, text);
    size_t size = ks_utf8_prefix(text, strnlen(text, LONGEST_ERROR));
    return (struct ks_sql_cell){(const ks_u8 *)text, (int32_t)size};
}

static struct ks_sql_cell piece_of(struct ks_value part, size_t start, size_t most)
{
    if (part.null || part.size <= start)
        return ks_sql_text_cell(NULL);
    size_t left = part.size - start;
    return (struct ks_sql_cell){part.p + start, (int32_t)(left < most ? left : most)};
}

static struct ks_value pack_headers(struct ks_arena *arena, const struct ks_message *message)
{
    struct ks_buffer packed = {0};
    ks_each(header, &message->headers) {
        const struct ks_value *value = &header->value;
        ks_printf(&packed, "%s%c%ld%c", header->name, 0, value->null ? -1 : (long)value->size, 0);
        if (!value->null)
            ks_put(&packed, value->p, value->size);
    }
    return ks_sql_finish_value(&packed, arena);
}

/* `packed` is followed by a NUL. */
static bool unpack_headers(struct ks_arena *arena, struct ks_value packed,
                           struct ks_message *message)
{
    for (char *at = (char *)packed.p, *end = at + packed.size; at < end;) {
        const char *name = at;
        at += strlen(name) + 1;
        long size = at < end ? strtol(at, &at, 10) : 0;
        if (at >= end || size > end - ++at)
            return false;
        struct ks_value value = {.null = KS_NULL};
        if (size >= 0)
            value = (struct ks_value){.p = (ks_u8 *)at, .size = (size_t)size};
        ks_push(arena, &message->headers, {name, value});
        at += value.size;
    }
    return true;
}

static void add_letter(struct ks_sink *sink, const struct ks_dead_letter *letter,
                       struct pieces *pieces)
{
    const struct ks_message *m = letter->message;
    struct ks_value headers = pack_headers(&sink->arena, m);
    size_t most = sink->dialect->own.most_bytes;
    int64_t id = next_id(sink);
    for (size_t start = 0;; start += most) {
        const struct ks_sql_cell row[] = {
            ks_sql_text_cell(sink->group),
            number_cell(sink, false, id),
            prose_cell(sink, m->topic),
            number_cell(sink, false, m->partition),
            number_cell(sink, false, (int64_t)(start / most)),
            number_cell(sink, false, m->offset),
            number_cell(sink, m->timestamp.null, m->timestamp.i),
            ks_sql_text_cell(letter->stage),
            prose_cell(sink, letter->error),
            number_cell(sink, false, ks_letter_format(letter)),
            number_cell(sink, m->key.null, (int64_t)m->key.size),
            number_cell(sink, m->value.null, (int64_t)m->value.size),
            piece_of(m->key, start, most),
            piece_of(m->value, start, most),
            piece_of(headers, start, most),
        };
        const struct ks_sql_cell *parts = row + KS_COUNT(row) - PARTS;
        if (start && !parts[0].bytes && !parts[1].bytes && !parts[2].bytes)
            return;
        ks_push(&sink->arena, pieces, ks_copy(&sink->arena, row, sizeof row));
    }
}

void ks_sql_standard_write_letters(struct ks_sink *sink, const struct ks_batch *batch)
{
    struct ks_table table = letters_table(&sink->arena, sink->dialect);
    short columns[table.column_count];
    for (int i = 0; i < table.column_count; i++)
        columns[i] = (short)i;
    struct ks_write write = {KS_INSERT, &table, columns, table.column_count, .newer_by = -1};
    struct pieces pieces = {0};
    ks_each(letter, &batch->dead_letters)
        add_letter(sink, letter, &pieces);
    sink->driver->insert(
        sink, ks_sql_qualified(&sink->arena, sink->dialect, sink->own_schema, sink->letters_table),
        &write, pieces.items, pieces.count);
    if (sink->status == KS_REFUSED)
        ks_sql_amend(sink, KS_FAULT, "for a dead letter");
}

void ks_sql_standard_delete_replayed(struct ks_sink *sink, const struct ks_batch *batch)
{
    ks_each(message, &batch->replayed) {
        ks_sql_ask(sink, sink->letters_table,
                   "DELETE FROM @ WHERE \"GROUP_ID\" = ? AND \"ID\" = " KS_SQL_NUMBER
                   " AND \"TOPIC\" = ? AND \"PARTITION\" = " KS_SQL_NUMBER,
                   sink->group, ks_sql_number(sink, (*message)->letter), (*message)->topic,
                   ks_sql_number(sink, (*message)->partition));
        if (!sink->driver->changed(sink))
            ks_sql_fail(sink, KS_FENCED, KS_SQL_LETTERS_GONE);
    }
}

/* From its first piece, whose number has been read. Returns whether another letter's now has. */
static bool read_letter(struct ks_sink *sink, struct ks_arena *arena, struct ks_message *message)
{
    message->letter = ks_sql_next_number(sink).i;
    ks_sql_next_letter(sink, arena, message);
    struct ks_value key_size = ks_sql_next_number(sink);
    struct ks_value value_size = ks_sql_next_number(sink);

    struct ks_buffer parts[PARTS] = {0};
    int first_part = sink->next_field;
    bool fetched;
    do {
        sink->next_field = first_part;
        for (int i = 0; i < PARTS; i++) {
            struct ks_value piece = ks_sql_next_bytes(sink, &sink->arena);
            if (!piece.null)
                ks_put(&parts[i], piece.p, piece.size);
        }
        fetched = ks_sql_fetch(sink);
    } while (fetched && ks_sql_next_number(sink).i > 0);

    message->key = ks_sql_finish_value(&parts[0], arena);
    message->value = ks_sql_finish_value(&parts[1], arena);
    message->key.null = key_size.null;
    message->value.null = value_size.null;
    if (!unpack_headers(arena, ks_sql_finish_value(&parts[2], arena), message) ||
        message->key.size != (size_t)key_size.i || message->value.size != (size_t)value_size.i)
        ks_sql_fail(sink, KS_FAULT, "the dead letter with ID %ld in table \"%s\" is not whole",
                    message->letter, sink->letters_table);
    return fetched && !sink->status;
}

#define LATER_LETTERS " FROM @ WHERE \"GROUP_ID\" = ? AND \"ID\" > " KS_SQL_NUMBER

/* A page ends with every letter of its last id: two copies may have read the same clock. */
struct ks_messages ks_sql_standard_read_letters(struct ks_sink *sink, struct ks_arena *arena,
                                                int64_t after, int limit)
{
    const char *id = ks_sql_number(sink, after);
    const char *query = ks_format(
        &sink->arena,
        "SELECT \"PIECE\", \"ID\", \"FORMAT_VERSION\", \"TOPIC\", \"PARTITION\", \"OFFSET\","
        " \"TIMESTAMP\", \"STAGE\", \"ERROR\", \"KEY_SIZE\", \"VALUE_SIZE\", \"KEY\", \"VALUE\","
        " \"HEADERS\"" LATER_LETTERS
        " AND \"ID\" <= (SELECT MAX(\"ID\") FROM (SELECT \"ID\"" LATER_LETTERS
        " ORDER BY \"ID\" %s) firsts) ORDER BY 2, 4, 5, 1",
        ks_format(&sink->arena, sink->dialect->first_rows, limit));
    ks_sql_ask(sink, sink->letters_table, query, sink->group, id, sink->group, id);
    struct ks_messages letters = {0};
    for (bool more = ks_sql_fetch(sink) && !ks_sql_next_number(sink).null; more;)
        more = read_letter(sink, arena, ks_push(arena, &letters, {0}));
    return letters;
}
