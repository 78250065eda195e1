/* A snapshot is one operation (see session.h) that lasts over several calls. */
#include "runtime/sql/snapshot.h"

#include <strings.h>

#include "runtime/base/try.h"
#include "runtime/source/offset_note.h"
#include "runtime/sql/ddl.h"

static enum ks_status connect_reader(struct ks_sink *sink, struct ks_error *error)
{
    sink->only_reads = true;
    return ks_sql_connect(sink, error);
}

static void end(struct ks_sink *sink)
{
    struct ks_error unheard;
    sink->error = &unheard;
    if (sink->is_connected)
        sink->driver->roll_back(sink);
    sink->error = NULL;
    sink->is_open = false;
}

/* Rows that the role cannot see would pass for missing, and extra ones would go unnoticed. */
static void check_visible(struct ks_sink *sink, const struct ks_live_table *live)
{
    if (ks_live_quirk(live, "hides-select", NULL))
        ks_sql_fail(sink, KS_FAULT,
                    "row security may hide rows of table \"%s\" from this role; verify as one that "
                    "has BYPASSRLS, or a policy FOR SELECT USING (true)",
                    live->name);
}

static enum ks_status begin(struct ks_sink *sink, struct ks_table_request *tables, size_t count,
                            struct ks_arena *arena, struct ks_positions *offsets,
                            struct ks_error *error)
{
    ks_sql_start(sink, error);
    struct ks_strings names = {0};
    for (const struct ks_table_request *table = tables; table < tables + count; table++)
        ks_push(&sink->arena, &names,
                ks_sql_qualified(&sink->arena, sink->dialect, table->schema, table->name));
    sink->driver->reader->begin(sink, &names);
    sink->is_open = true;

    *offsets = sink->dialect->store->read_positions(sink, arena, NULL);
    ks_each(position, offsets)
        ks_note_split(arena, position->topic_id, &position->topic_id, &position->note);
    for (struct ks_table_request *table = tables; table < tables + count; table++) {
        table->live = sink->driver->describe(sink, table->schema, table->name, table->arena);
        if (!table->live)
            ks_sql_fail(sink, KS_FAULT, "table \"%s\" was dropped", table->name);
        else if (!sink->status)
            check_visible(sink, table->live);
    }
    ks_wait_end(&sink->watch.wait);
    return sink->status;
}

static struct ks_reading reading(struct ks_sink *sink, const struct ks_live_table *live,
                                 const struct ks_live_column *column)
{
    const struct ks_sql_column_traits *traits = ks_sql_column_traits(live, column);
    struct ks_reading reading = {column, .folds = traits->folds, .is_stamped = traits->stamped,
                                 .has_default = column->has_default};
    sink->driver->reader->adjust(sink, &reading);
    return reading;
}

static enum ks_status scan_table(struct ks_sink *sink, struct ks_scan *scan, struct ks_error *error)
{
    const struct ks_sql_reader *reader = sink->driver->reader;
    struct ks_arena *arena = &sink->arena;
    struct ks_strings list = {0};
    sink->error = error;
    for (const struct ks_reading *each = scan->columns; each < scan->columns + scan->count;
         each++) {
        const char *name = ks_sql_quoted(arena, sink->dialect, each->live->name);
        ks_push(arena, &list, reader->selection ? reader->selection(arena, each, name) : name);
    }
    const char *query =
        ks_format(arena, "SELECT %s FROM %s", list.count ? ks_join(arena, &list, ", ") : "1",
                  ks_sql_qualified(arena, sink->dialect, scan->live->schema, scan->live->name));
    if (ks_sql_wait(sink))
        reader->scan(sink, query, scan);
    ks_buffer_free(&scan->row);
    return sink->status;
}

/* Each store has these columns, in its own letter case. */
enum {
    GROUP,
    TOPIC,
    PARTITION,
    OFFSET,
    LETTER_COLUMNS
};

struct letter_scan {
    struct ks_scan scan;
    const char *group;
    void (*found)(void *context, const struct ks_position *place);
    void *context;
};

static void found_letter(struct ks_scan *scan)
{
    const struct letter_scan *letters = (const struct letter_scan *)scan;
    const ks_u8 *cells[LETTER_COLUMNS];
    ks_images_split(scan->row.start, LETTER_COLUMNS, cells);
    if (*cells[GROUP] != KS_IMAGE_TEXT || *cells[TOPIC] != KS_IMAGE_TEXT ||
        *cells[PARTITION] != KS_IMAGE_INTEGER || *cells[OFFSET] != KS_IMAGE_INTEGER)
        return;
    struct ks_value group = ks_image_bytes(cells[GROUP]), topic = ks_image_bytes(cells[TOPIC]);
    char name[256] = "";
    if (group.size != strlen(letters->group) || memcmp(group.p, letters->group, group.size) != 0 ||
        topic.size >= sizeof name)
        return;
    letters->found(letters->context,
                   &(struct ks_position){.topic = memcpy(name, topic.p, topic.size),
                                         .partition = (int32_t)ks_image_word(cells[PARTITION]),
                                         .offset = ks_image_word(cells[OFFSET])});
}

static enum ks_status scan_letters(struct ks_sink *sink,
                                   void (*found)(void *context, const struct ks_position *place),
                                   void *context, struct ks_error *error)
{
    static const char *const names[] = {"group_id", "topic", "partition", "offset"};
    sink->error = error;
    const struct ks_live_table *live =
        sink->driver->describe(sink, sink->own_schema, sink->letters_table, &sink->arena);
    if (!live || sink->status)
        return sink->status;
    struct ks_reading columns[LETTER_COLUMNS] = {0};
    for (int i = 0; i < LETTER_COLUMNS; i++) {
        ks_each(column, &live->columns)
            if (strcasecmp(column->name, names[i]) == 0)
                columns[i] = reading(sink, live, column);
        if (!columns[i].live)
            ks_sql_fail(sink, KS_FAULT, "table \"%s\" is not kspec's own: it has no column %s",
                        live->name, names[i]);
    }
    KS_TRY(sink->status);
    struct letter_scan letters = {
        {live, columns, LETTER_COLUMNS, .found = found_letter}, sink->group, found, context};
    return scan_table(sink, &letters.scan, error);
}

/* One bad text fails the whole query, which is then halved. */
static enum ks_status respell(struct ks_sink *sink, const struct ks_live_column *column,
                              const char **texts, size_t count, struct ks_arena *arena,
                              struct ks_error *error)
{
    ks_sql_start(sink, error);
    sink->discreet = true;
    sink->driver->reader->query_spellings(sink, column, texts, count);
    for (size_t i = 0; i < count && ks_sql_fetch(sink); i++)
        texts[i] = ks_sql_next_text(sink, arena);
    enum ks_status status = ks_sql_end(sink);
    if (status != KS_FAULT && status != KS_REFUSED)
        return status;
    if (count == 1)
        return KS_OK;
    KS_TRY(respell(sink, column, texts, count / 2, arena, error));
    return respell(sink, column, texts + count / 2, count - count / 2, arena, error);
}

static bool put_images(struct ks_sink *sink, const struct ks_row_layout *layout, const ks_u8 *row,
                       struct ks_buffer *out)
{
    struct ks_sql_cell cells[layout->write->column_count + 1];
    sink->dialect->split(row, layout->write->column_count, cells);
    bool is_whole = true;
    for (size_t i = 0; i < layout->count; i++) {
        int cell = layout->cells[i];
        is_whole &= cell >= 0 && cells[cell].size >= KS_SQL_NULL_CELL;
        if (cell < 0)
            ks_image_put_kind(out, KS_IMAGE_ABSENT);
        else if (cells[cell].size >= 0)
            sink->driver->reader->put_image(out, layout->columns[i].form,
                                            ks_cell_column(layout->write, cell)->wire, cells[cell]);
        else
            ks_image_put_kind(out, cells[cell].size == KS_SQL_UNCHANGED_CELL ? KS_IMAGE_UNCHANGED
                                   : cells[cell].size == KS_SQL_GUARDED_CELL ? KS_IMAGE_GUARDED
                                                                             : KS_IMAGE_NULL);
    }
    return is_whole;
}

const struct ks_snapshot_ops ks_sql_snapshot_ops = {
    .connect = connect_reader,
    .begin = begin,
    .end = end,
    .scan = scan_table,
    .scan_letters = scan_letters,
    .respell = respell,
    .reading = reading,
    .put_images = put_images,
};
