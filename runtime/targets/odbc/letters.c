/* The dead-letter table: records as they arrived, and why they were refused.
 *
 * A letter that is longer than a row may be is cut into pieces. HEADERS holds each header's name,
 * a NUL, its value's size in decimal (-1 for null), a NUL, and the value. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "runtime/base/buffer.h"
#include "runtime/base/printable.h"
#include "runtime/codecs/utf8.h"
#include "runtime/targets/odbc/odbc.h"

/* The columns of ks_odbc_letters_table. */
enum {
    GROUP,
    ID,
    TOPIC,
    PARTITION,
    PIECE,
    OFFSET,
    TIMESTAMP,
    STAGE,
    ERROR,
    FORMAT,
    KEY_SIZE,
    VALUE_SIZE,
    KEY,
    VALUE,
    HEADERS,
    COLUMN_COUNT
};

enum {
    PARTS = COLUMN_COUNT - KEY, /* those that are cut */
    LONGEST_ERROR = 2000
};

struct pieces {
    struct ks_odbc_cell **items;
    size_t count, capacity;
};

void ks_odbc_prepare_letters(struct ks_sink *sink)
{
    struct ks_odbc_link *link = &sink->link;
    if (sink->letters_table && !sink->has_letters_table)
        sink->has_letters_table = ks_odbc_own_table(
            sink, sink->letters_table, ks_odbc_letters_table(&link->arena, &link->dialect));
}

/* Netezza has no identity columns, so letters are numbered by the clock, in nanoseconds. */
static int64_t next_id(struct ks_sink *sink)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t id = now.tv_sec * KS_NANOS + now.tv_nsec;
    return sink->last_letter = id > sink->last_letter ? id : sink->last_letter + 1;
}

static struct ks_odbc_cell number_cell(struct ks_odbc_link *link, bool null, int64_t number)
{
    return ks_odbc_text_cell(null ? NULL : ks_odbc_number(link, number));
}

/* It may quote a record, or have been cut short in the middle of a character. */
static struct ks_odbc_cell prose_cell(struct ks_odbc_link *link, const char *text)
{
    struct ks_buffer printable = {0};
    ks_put_printable(&printable, text, strlen(text));
    text = ks_buffer_finish(&printable, &link->arena);
    size_t size = ks_utf8_prefix(text, strnlen(text, LONGEST_ERROR));
    return (struct ks_odbc_cell){(const ks_u8 *)text, (int32_t)size};
}

static struct ks_value finish(struct ks_buffer *bytes, struct ks_arena *arena)
{
    size_t size = ks_buffer_size(bytes);
    return (struct ks_value){.p = (ks_u8 *)ks_buffer_finish(bytes, arena), .size = size};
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
    return finish(&packed, arena);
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
    struct ks_odbc_link *link = &sink->link;
    const struct ks_message *m = letter->message;
    const struct ks_value parts[PARTS] = {m->key, m->value, pack_headers(&link->arena, m)};
    struct ks_odbc_cell row[COLUMN_COUNT] = {
        [GROUP] = ks_odbc_text_cell(sink->group),
        [ID] = number_cell(link, false, next_id(sink)),
        [TOPIC] = prose_cell(link, m->topic),
        [PARTITION] = number_cell(link, false, m->partition),
        [OFFSET] = number_cell(link, false, m->offset),
        [TIMESTAMP] = number_cell(link, m->timestamp.null, m->timestamp.i),
        [STAGE] = ks_odbc_text_cell(letter->stage),
        [ERROR] = prose_cell(link, letter->error),
        [FORMAT] = number_cell(link, false, ks_letter_format(letter)),
        [KEY_SIZE] = number_cell(link, m->key.null, (int64_t)m->key.size),
        [VALUE_SIZE] = number_cell(link, m->value.null, (int64_t)m->value.size),
    };
    size_t most = link->dialect.own.most_bytes;
    for (size_t done = 0, more = true; more; done += most) {
        more = false;
        row[PIECE] = number_cell(link, false, (int64_t)(done / most));
        for (int i = 0; i < PARTS; i++) {
            size_t left = parts[i].null || parts[i].size < done ? 0 : parts[i].size - done;
            int32_t size = (int32_t)(left < most ? left : most);
            row[KEY + i] =
                left ? (struct ks_odbc_cell){parts[i].p + done, size} : ks_odbc_text_cell(NULL);
            more |= left > most;
        }
        ks_push(&link->arena, pieces, ks_copy(&link->arena, row, sizeof row));
    }
}

void ks_odbc_write_letters(struct ks_sink *sink, const struct ks_batch *batch)
{
    struct ks_odbc_link *link = &sink->link;
    if (!batch->dead_letters.count || link->status)
        return;
    short columns[COLUMN_COUNT];
    for (int i = 0; i < COLUMN_COUNT; i++)
        columns[i] = (short)i;
    struct ks_write write = {.op = KS_INSERT,
                             .table = ks_odbc_letters_table(&link->arena, &link->dialect),
                             .columns = columns,
                             .column_count = COLUMN_COUNT};
    struct ks_odbc_rows rows = {
        .dialect = &link->dialect,
        .table = ks_sql_table(&link->arena, sink->own_schema, sink->letters_table),
        .write = &write};
    struct pieces pieces = {0};
    ks_each(letter, &batch->dead_letters)
        add_letter(sink, letter, &pieces);
    ks_odbc_execute(link, ks_odbc_dml(&link->arena, &rows).items, pieces.items, pieces.count);
    if (link->status == KS_REFUSED)
        link->status = ks_fail(link->error, KS_FAULT, "%s, for a dead letter", link->error->text);
}

void ks_odbc_delete_replayed(struct ks_sink *sink, const struct ks_batch *batch)
{
    struct ks_odbc_link *link = &sink->link;
    ks_each(message, &batch->replayed) {
        ks_odbc_ask(link,
                    ks_format(&link->arena,
                              "DELETE FROM %s WHERE \"GROUP_ID\" = ? AND \"ID\" = " KS_ODBC_NUMBER
                              " AND \"TOPIC\" = ? AND \"PARTITION\" = " KS_ODBC_NUMBER,
                              ks_sql_table(&link->arena, sink->own_schema, sink->letters_table)),
                    sink->group, ks_odbc_number(link, (*message)->letter), (*message)->topic,
                    ks_odbc_number(link, (*message)->partition));
        if (!ks_odbc_changed(link))
            ks_odbc_fail(link, KS_FENCED,
                         "some of these dead letters were replayed or deleted meanwhile");
    }
}

/* A page ends with every letter of its last id: two copies may have read the same clock. */
static void ask_for_page(struct ks_sink *sink, int64_t after, int limit)
{
    struct ks_odbc_link *link = &sink->link;
    const char *id = ks_odbc_number(link, after);
    const char *later =
        ks_format(&link->arena, "FROM %s WHERE \"GROUP_ID\" = ? AND \"ID\" > " KS_ODBC_NUMBER,
                  ks_sql_table(&link->arena, sink->own_schema, sink->letters_table));
    ks_odbc_ask(link,
                ks_format(&link->arena,
                          "SELECT \"PIECE\", \"FORMAT_VERSION\", \"ID\", \"TOPIC\", \"PARTITION\","
                          " \"OFFSET\", \"TIMESTAMP\", \"KEY_SIZE\", \"VALUE_SIZE\", \"KEY\","
                          " \"VALUE\", \"HEADERS\" %s AND \"ID\" <= (SELECT MAX(\"ID\") FROM"
                          " (SELECT \"ID\" %s ORDER BY \"ID\" %s) firsts) ORDER BY 3, 4, 5, 1",
                          later, later, ks_format(&link->arena, link->dialect.first_rows, limit)),
                sink->group, id, sink->group, id);
}

/* From its first piece, which has been fetched. Returns whether another letter's has now been. */
static bool read_letter(struct ks_sink *sink, struct ks_arena *arena, struct ks_message *message)
{
    struct ks_odbc_link *link = &sink->link;
    int64_t format = ks_odbc_get_number(link, 2).i;
    ks_odbc_check_format(link, sink->letters_table, format, KS_NEWEST_LETTER_FORMAT);
    message->only_coordinates = format == KS_LETTER_COORDINATES;
    message->letter = ks_odbc_get_number(link, 3).i;
    message->topic = ks_odbc_get_text(link, 4, arena);
    message->partition = (int32_t)ks_odbc_get_number(link, 5).i;
    message->offset = ks_odbc_get_number(link, 6).i;
    message->timestamp = ks_odbc_get_number(link, 7);
    struct ks_value key_size = ks_odbc_get_number(link, 8);
    struct ks_value value_size = ks_odbc_get_number(link, 9);

    struct ks_buffer parts[PARTS] = {0};
    bool fetched;
    do {
        for (int i = 0; i < PARTS; i++)
            ks_odbc_append_bytes(link, 10 + i, &parts[i]);
        fetched = ks_odbc_fetch(link);
    } while (fetched && ks_odbc_get_number(link, 1).i > 0);

    message->key = finish(&parts[0], arena);
    message->value = finish(&parts[1], arena);
    message->key.null = key_size.null;
    message->value.null = value_size.null;
    if (!unpack_headers(arena, finish(&parts[2], arena), message) ||
        message->key.size != (size_t)key_size.i || message->value.size != (size_t)value_size.i)
        ks_odbc_fail(link, KS_FAULT, "the dead letter with ID %ld in table \"%s\" is not whole",
                     message->letter, sink->letters_table);
    return fetched && !link->status;
}

enum ks_status ks_odbc_read_letters(struct ks_sink *sink, struct ks_arena *arena,
                                    const struct ks_message *after, int limit,
                                    struct ks_messages *out, struct ks_error *error)
{
    struct ks_odbc_link *link = &sink->link;
    ks_odbc_start(link, error);
    *out = (struct ks_messages){0};
    if (sink->has_letters_table || ks_odbc_own_table(sink, sink->letters_table, NULL)) {
        ask_for_page(sink, after ? after->letter : 0, limit);
        for (bool more = ks_odbc_fetch(link); more;)
            more = read_letter(sink, arena, ks_push(arena, out, {0}));
    }
    return ks_odbc_end(link);
}
