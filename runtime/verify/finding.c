/* Counts a row that differs, and words it for the report, without the values that are hidden. */
#include <inttypes.h>

#include "runtime/base/printable.h"
#include "runtime/codecs/utf8.h"
#include "runtime/verify/verification.h"

/* In text. */
enum {
    LONGEST_VALUE = 60,
    MOST_COLUMNS = 8,
};

const char *const ks_difference_names[KS_DIFFERENCES] = {
    [KS_MISSING] = "missing", [KS_EXTRA] = "extra", [KS_CHANGED] = "changed"};

struct finding {
    const struct ks_verified_table *table;
    enum ks_difference difference;
    const ks_u8 *const *expected, *const *stored;
    int64_t count;
    const struct ks_position *place; /* of the record, or NULL */
    bool json;
    struct ks_buffer out;
};

static void put_value(struct finding *f, int column, const ks_u8 *image)
{
    size_t start = ks_buffer_size(&f->out);
    if (!f->table->columns.items[column].is_shown)
        ks_puts(&f->out, f->json ? "\"" KS_HIDDEN "\"" : KS_HIDDEN);
    else
        ks_image_print(&f->out, image);
    if (!f->json && ks_buffer_size(&f->out) > start + LONGEST_VALUE) {
        ks_buffer_truncate(&f->out, start + ks_utf8_prefix(f->out.start + start, LONGEST_VALUE));
        ks_puts(&f->out, "...");
    }
}

/* Returns false, in text, once there have been enough. */
static bool put_name(struct finding *f, int column, size_t *count)
{
    if ((*count)++ > MOST_COLUMNS && !f->json)
        return false;
    if (*count > 1)
        ks_puts(&f->out, f->json ? "," : ", ");
    if (*count > MOST_COLUMNS && !f->json) {
        ks_puts(&f->out, "...");
        return false;
    }
    (f->json ? ks_put_printable_json : ks_puts)(&f->out, f->table->columns.items[column].name);
    return true;
}

/* A table without a key has all its columns for one. */
static void put_key(struct finding *f)
{
    const struct ks_verified_table *table = f->table;
    size_t count = 0;
    for (int column = 0; column < (int)table->stored_count; column++)
        if ((!table->key.count || ks_columns_have(&table->key, column)) &&
            put_name(f, column, &count)) {
            ks_putc(&f->out, f->json ? ':' : '=');
            put_value(f, column, (f->stored ? f->stored : f->expected)[column]);
        }
}

static void put_changes(struct finding *f)
{
    size_t count = 0;
    for (int column = 0; column < (int)f->table->columns.count; column++) {
        const ks_u8 *expected = f->expected[column], *stored = f->stored[column];
        if (*expected == KS_IMAGE_ABSENT || ks_images_equal(expected, stored) ||
            !put_name(f, column, &count))
            continue;
        if (!f->json && !f->table->columns.items[column].is_shown) {
            ks_puts(&f->out, " differs");
            continue;
        }
        ks_puts(&f->out, f->json ? ":{\"stored\":" : " is ");
        put_value(f, column, stored);
        ks_puts(&f->out, f->json ? ",\"expected\":" : " and should be ");
        put_value(f, column, expected);
        ks_puts(&f->out, f->json ? "}" : "");
    }
}

static void put_finding_as_text(struct finding *f)
{
    ks_printf(&f->out, "  %-7s  ", ks_difference_names[f->difference]);
    if (f->count > 1)
        ks_printf(&f->out, "%" PRId64 " times ", f->count);
    put_key(f);
    if (f->difference == KS_CHANGED) {
        ks_puts(&f->out, ": ");
        put_changes(f);
    }
    if (f->place)
        ks_printf(&f->out, " (topic %s, partition %d, offset %" PRId64 ")", f->place->topic,
                  f->place->partition, f->place->offset);
}

static void put_finding_as_json(struct finding *f)
{
    ks_printf(&f->out, "{\"difference\":\"%s\",\"key\":{", ks_difference_names[f->difference]);
    put_key(f);
    ks_printf(&f->out, "},\"count\":%" PRId64, f->count);
    if (f->difference == KS_CHANGED) {
        ks_puts(&f->out, ",\"columns\":{");
        put_changes(f);
        ks_putc(&f->out, '}');
    }
    if (f->place) {
        ks_puts(&f->out, ",\"topic\":");
        ks_put_printable_json(&f->out, f->place->topic);
        ks_printf(&f->out, ",\"partition\":%d,\"offset\":%" PRId64, f->place->partition,
                  f->place->offset);
    }
    ks_putc(&f->out, '}');
}

void ks_report_row(struct ks_verification *v, struct ks_verified_table *table,
                   const ks_u8 *const *expected, const ks_u8 *const *stored, int64_t count,
                   const struct ks_origin *origin)
{
    enum ks_difference difference = !stored ? KS_MISSING : expected ? KS_CHANGED : KS_EXTRA;
    table->different[difference] += count;
    if (table->named_counts[difference] >= v->run->options.verify.shown)
        return;
    table->named_counts[difference]++;
    struct finding f = {table, difference, expected, stored, count, .json = v->run->options.json};
    struct ks_position place;
    if (origin) {
        place = v->ranges.items[origin->range]->partition.position;
        place.offset = origin->offset;
        f.place = &place;
    }
    (f.json ? put_finding_as_json : put_finding_as_text)(&f);
    const char *text = ks_buffer_text(&f.out);
    ks_push(&v->arena, &table->named,
            f.json ? ks_strdup(&v->arena, text) : ks_printable(&v->arena, text));
    ks_buffer_free(&f.out);
}
