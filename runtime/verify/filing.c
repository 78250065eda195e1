/* Turns the tables' rows and the tape's into images, one for each compared column, and files them
 * in the sorter `rows` under the hash of their table's key. A stored row has the sequence 0. A
 * write has its place on the tape, and its origin in front of its images.
 *
 * The sorter `wide` gets the wide writes, under the hash of their own keys. Beside them it gets a
 * mark for each row that has those values, whose sequence tells that row's rank. */
#include <stdlib.h>

#include "runtime/verify/verification.h"

uint64_t ks_hash_columns(struct ks_verification *v, const struct ks_verified_table *table,
                         const struct ks_columns *columns, const ks_u8 *const *cells)
{
    struct ks_buffer *text = &v->folded;
    text->at = text->start;
    ks_each(column, columns) {
        const ks_u8 *image = cells[*column];
        size_t size = ks_image_size(image);
        if (!ks_image_has_value(image))
            ks_image_put_kind(text, KS_IMAGE_NULL);
        else if (table->readings.items[*column].folds)
            ks_image_fold(text, image);
        else
            text->at = mempcpy(ks_buffer_room(text, size), image, size);
    }
    return ks_hash(text->start, ks_buffer_size(text));
}

static uint64_t rank_in(const struct ks_verified_table *table, uint64_t hash)
{
    return table->number << KS_HASH_BITS | hash >> (64 - KS_HASH_BITS);
}

static uint64_t rank_of(struct ks_verification *v, const struct ks_verified_table *table,
                        const struct ks_columns *columns, const ks_u8 *const *cells)
{
    return rank_in(table, ks_hash_columns(v, table, columns, cells));
}

static bool has_values(const struct ks_columns *columns, const ks_u8 *const *cells)
{
    ks_each(column, columns)
        if (!ks_image_has_value(cells[*column]))
            return false;
    return true;
}

/* `write` is NULL for a stored row. One that `is_whole` has only values and NULLs. */
static void file(struct ks_verification *v, const struct ks_verified_table *table,
                 const struct ks_verified_write *write, const struct ks_origin *origin,
                 uint64_t sequence, const struct ks_buffer *row, bool is_whole)
{
    const struct ks_cursor none = {0}, images = {row->start, row->at};
    struct ks_cursor head =
        write ? (struct ks_cursor){(const ks_u8 *)origin, (const ks_u8 *)(origin + 1)} : none;
    if (is_whole && table->is_hashed_whole) {
        ks_sorter_add(&v->rows, rank_in(table, ks_hash(row->start, ks_buffer_size(row))), sequence,
                      head, images);
        return;
    }
    const ks_u8 *cells[table->columns.count + 1];
    ks_images_split(row->start, table->columns.count, cells);
    if (write && (write->write.op == KS_DELETE || origin->takes_key))
        ks_cascades_note(v, table, cells);
    if (write && write->wide_key >= 0) {
        ks_sorter_add(&v->wide, rank_of(v, table, &table->wide_keys.items[write->wide_key], cells),
                      sequence, head, images);
        return;
    }
    uint64_t rank = rank_of(v, table, &table->key, cells);
    ks_sorter_add(&v->rows, rank, sequence, head, images);
    ks_each(wide, &table->wide_keys)
        if (has_values(wide, cells))
            ks_sorter_add(&v->wide, rank_of(v, table, wide, cells), KS_ROW_MARK | rank, none, none);
}

struct table_scan {
    struct ks_scan scan;
    struct ks_verification *v;
    const struct ks_verified_table *table;
};

static void file_stored(struct ks_scan *scan)
{
    const struct table_scan *s = (const struct table_scan *)scan;
    for (size_t i = scan->count; i < s->table->columns.count; i++)
        ks_image_put_kind(&scan->row, KS_IMAGE_NULL);
    file(s->v, s->table, NULL, NULL, 0, &scan->row, true);
    ks_report_step(s->v);
}

/* Is its key the row as it stands, and is the row hashed by nothing else? */
static bool is_hashed_whole(const struct ks_verified_table *table)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (i >= table->key.count || table->key.items[i] != (int)i ||
            table->readings.items[i].folds)
            return false;
    return !table->wide_keys.count && !table->referrers.count;
}

enum ks_status ks_file_stored_rows(struct ks_verification *v, struct ks_error *error)
{
    ks_report_stage(v, "reading rows", 0);
    ks_each(each, &v->tables) {
        struct ks_verified_table *table = *each;
        table->is_hashed_whole = is_hashed_whole(table);
        struct table_scan scan = {
            {table->live, table->readings.items, table->stored_count, .found = file_stored},
            v,
            table};
        if (table->live)
            KS_TRY(v->ops->scan(v->snapshot, &scan.scan, error));
        KS_TRY(ks_spill_status(&v->spill, error));
    }
    return KS_OK;
}

/* The texts of one column that the server parses, in the chunk at hand. */
struct spellings {
    const struct ks_live_column *column;
    struct ks_strings texts;
    struct ks_map places; /* in that list, from 1 */
};

struct filer {
    struct ks_verification *v;
    uint64_t sequence;
    struct ks_origin last;
    struct ks_buffer row, respelled;

    KS_LIST(struct spellings *) spellings;
    struct ks_arena arena; /* of those */
};

static bool has_parsed_columns(const struct ks_verified_table *table)
{
    ks_each(reading, &table->readings)
        if (reading->is_parsed)
            return true;
    return false;
}

static struct spellings *spellings_of(struct filer *f, const struct ks_live_column *column)
{
    ks_each(known, &f->spellings)
        if ((*known)->column == column)
            return *known;
    struct spellings *added = ks_new(&f->arena, struct spellings);
    added->column = column;
    return *ks_push(&f->arena, &f->spellings, added);
}

/* Puts each text of the row on its column's list, and replaces it with what is there by now. */
static void respell_row(struct filer *f, const struct ks_verified_table *table)
{
    const ks_u8 *image = f->row.start;
    ks_buffer_truncate(&f->respelled, 0);
    ks_each(reading, &table->readings) {
        if (reading->is_parsed && *image == KS_IMAGE_TEXT) {
            struct spellings *known = spellings_of(f, reading->live);
            struct ks_value text = ks_image_bytes(image);
            uintptr_t place = (uintptr_t)ks_map_get(&known->places, text.p, text.size);
            if (!place) {
                ks_push(&f->arena, &known->texts, ks_strndup(&f->arena, text.p, text.size));
                place = known->texts.count;
                ks_map_put(&known->places, &f->arena, text.p, text.size, (void *)place);
            }
            const char *spelled = known->texts.items[place - 1];
            ks_image_put_bytes(&f->respelled, KS_IMAGE_TEXT, spelled, strlen(spelled));
        } else {
            ks_put(&f->respelled, image, ks_image_size(image));
        }
        image += ks_image_size(image);
    }
    struct ks_buffer spare = f->row;
    f->row = f->respelled;
    f->respelled = spare;
}

static bool make_images(struct filer *f, const struct ks_verified_write *write, const ks_u8 *bytes,
                        bool respells)
{
    ks_buffer_truncate(&f->row, 0);
    bool is_whole = f->v->ops->put_images(f->v->sink, &write->layout, bytes, &f->row);
    if (respells)
        respell_row(f, write->table);
    return is_whole;
}

static const ks_u8 *next_row(struct ks_cursor *chunk, struct ks_taped_row *row)
{
    if (chunk->at == chunk->end)
        return NULL;
    memcpy(row, chunk->at, sizeof *row);
    chunk->at += sizeof *row + row->size;
    return chunk->at - row->size;
}

static enum ks_status ask_spellings(struct filer *f, struct ks_cursor chunk, struct ks_error *error)
{
    struct ks_verification *v = f->v;
    struct ks_taped_row row;
    ks_arena_reset(&f->arena);
    memset(&f->spellings, 0, sizeof f->spellings);
    for (const ks_u8 *bytes; (bytes = next_row(&chunk, &row));)
        if (row.origin.write < KS_BAD_RECORD)
            make_images(f, v->writes.items[row.origin.write], bytes, true);
    ks_each(each, &f->spellings)
        KS_TRY(v->ops->respell(v->sink, (*each)->column, (*each)->texts.items, (*each)->texts.count,
                               &f->arena, error));
    return KS_OK;
}

static bool is_before(const struct ks_taped_row *row, const struct ks_taped_row *truncate)
{
    if (row->origin.range == truncate->origin.range)
        return row->origin.offset < truncate->origin.offset;
    if (!row->source_order || !truncate->source_order)
        return row->origin.time <= truncate->origin.time;
    return row->source_order != truncate->source_order
               ? row->source_order < truncate->source_order
               : row->source_number < truncate->source_number;
}

/* Leaves each table the last truncate of each partition, of those that the pipeline has carried
 * out. */
static void choose_truncates(struct ks_verification *v, struct ks_verified_table *table)
{
    size_t count = 0;
    ks_each(truncate, &table->truncates) {
        const struct ks_range *range = v->ranges.items[truncate->origin.range];
        int64_t offset = truncate->origin.offset;
        if (offset < range->start || offset >= range->stored || ks_has_letter(range, offset))
            continue;
        count -= count && table->truncates.items[count - 1].origin.range == range->number;
        table->truncates.items[count++] = *truncate;
    }
    table->truncates.count = count;
}

static bool is_truncated(const struct ks_verified_table *table, const struct ks_taped_row *row)
{
    ks_each(truncate, &table->truncates)
        if (is_before(row, truncate))
            return true;
    return false;
}

static void count_record(struct filer *f, const struct ks_origin *origin)
{
    bool is_new =
        !f->v->records || f->last.range != origin->range || f->last.offset != origin->offset;
    if (!is_new)
        return;
    f->last = *origin;
    f->v->records++;
    f->v->letters += origin->is_letter;
    f->v->bad_records += origin->write == KS_BAD_RECORD && !origin->is_letter;
}

static void file_chunk(struct filer *f, struct ks_cursor chunk, bool respells)
{
    struct ks_verification *v = f->v;
    struct ks_taped_row row;
    for (const ks_u8 *bytes; (bytes = next_row(&chunk, &row));) {
        struct ks_origin *origin = &row.origin;
        const struct ks_range *range = v->ranges.items[origin->range];
        if (origin->offset < range->start)
            continue;
        origin->is_later = origin->offset >= range->stored;
        origin->is_letter = !origin->is_later && ks_has_letter(range, origin->offset);
        if (!origin->is_later)
            count_record(f, origin);
        ks_report_step(v);
        const struct ks_verified_write *write =
            origin->write < KS_BAD_RECORD ? v->writes.items[origin->write] : NULL;
        if (!write || write->write.op == KS_TRUNCATE || is_truncated(write->table, &row))
            continue;
        write->table->has_letters |= origin->is_letter;
        bool is_whole = make_images(f, write, bytes, respells);
        file(v, write->table, write, origin, ++f->sequence, &f->row, is_whole);
    }
}

enum ks_status ks_file_taped_rows(struct ks_verification *v, struct ks_error *error)
{
    struct filer filer = {.v = v};
    bool respells = false;
    ks_each(table, &v->tables) {
        respells |= has_parsed_columns(*table);
        choose_truncates(v, *table);
    }
    ks_report_stage(v, "sorting rows", 0);
    ks_tape_rewind(&v->tape);
    enum ks_status status = KS_OK;
    size_t size;
    for (const ks_u8 *at; status == KS_OK && (at = ks_tape_take(&v->tape, sizeof size));) {
        memcpy(&size, at, sizeof size);
        if (!(at = ks_tape_take(&v->tape, size)))
            break;
        if (respells)
            status = ask_spellings(&filer, (struct ks_cursor){at, at + size}, error);
        file_chunk(&filer, (struct ks_cursor){at, at + size}, respells);
    }
    ks_tape_close(&v->tape);
    ks_buffer_free(&filer.row);
    ks_buffer_free(&filer.respelled);
    ks_arena_free(&filer.arena);
    return status;
}
