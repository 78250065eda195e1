/* A wide write finds its rows by other columns than the table's key, as the delete of a parent's
 * children does. It is copied to every row that has ever had those values, and there takes effect
 * if the row has them when its turn comes.
 *
 * A parent may be replaced any number of times. A later write of the same kind reaches all the rows
 * that an earlier one did, so it takes that one's place. */
#include <stdlib.h>

#include "runtime/verify/verification.h"

enum {
    RECENT = 64, /* writes are all kept, where an earlier one can leave a trace */
    MOST_KEPT = 4096,
};

struct wide_write {
    uint64_t sequence;
    struct ks_origin origin;
    ks_u8 *images;
    size_t size;
};

struct wide_writes {
    struct wide_write *items;
    size_t count, capacity;
};

static bool replaces(const struct ks_verified_write *write, const struct wide_write *later,
                     const struct wide_write *earlier)
{
    if (later->origin.write != earlier->origin.write ||
        later->origin.range != earlier->origin.range ||
        later->origin.is_letter != earlier->origin.is_letter ||
        later->origin.is_later != earlier->origin.is_later)
        return false;
    const ks_u8 *a = later->images, *b = earlier->images;
    for (int column = 0; column < (int)write->layout.count; column++) {
        bool is_sure = true;
        if ((*a == KS_IMAGE_UNCHANGED && *b != KS_IMAGE_UNCHANGED) ||
            (ks_columns_have(&write->keys, column) && !ks_images_equal(a, b)) ||
            (column == write->version && ks_image_has_value(a) &&
             (!ks_image_has_value(b) || ks_image_compare(a, b, &is_sure) < 0)))
            return false;
        a += ks_image_size(a);
        b += ks_image_size(b);
    }
    return true;
}

static void keep(struct ks_verification *v, struct wide_writes *kept, const struct ks_sorted *item,
                 const ks_u8 *bytes)
{
    struct wide_write added = {item->sequence, .size = item->size - sizeof added.origin};
    memcpy(&added.origin, bytes, sizeof added.origin);
    added.images = memcpy(ks_resize(NULL, added.size + 1), bytes + sizeof added.origin, added.size);
    const struct ks_verified_write *write = v->writes.items[added.origin.write];

    bool may_replace = !write->table->depends_on_history || kept->count >= RECENT;
    for (size_t i = 0; may_replace && i < kept->count; i++) {
        struct wide_write *earlier = &kept->items[i];
        if (!replaces(write, &added, earlier))
            continue;
        free(earlier->images);
        memmove(earlier, earlier + 1, (--kept->count - i) * sizeof *earlier);
        break;
    }
    if (kept->count < MOST_KEPT) {
        ks_push(KS_HEAP, kept, added);
    } else {
        write->table->doubts |= 1U << KS_DOUBT_SIZE;
        free(added.images);
    }
}

static void forget(struct wide_writes *kept)
{
    ks_each(write, kept)
        free(write->images);
    kept->count = 0;
}

void ks_spread_wide_writes(struct ks_verification *v)
{
    struct wide_writes kept = {0};
    struct ks_sorted last = {0};
    const ks_u8 *bytes;
    ks_report_stage(v, "sorting deletes", v->wide.count);
    ks_sorter_rewind(&v->wide);
    for (const struct ks_sorted *item; (item = ks_sorter_next(&v->wide, &bytes)); last = *item) {
        ks_report_step(v);
        if (item->rank != last.rank)
            forget(&kept);
        if (!(item->sequence & KS_ROW_MARK))
            keep(v, &kept, item, bytes);
        else if (item->sequence != last.sequence)
            ks_each(write, &kept)
                ks_sorter_add(
                    &v->rows, item->sequence & ~KS_ROW_MARK, write->sequence,
                    (struct ks_cursor){(ks_u8 *)&write->origin, (ks_u8 *)(&write->origin + 1)},
                    (struct ks_cursor){write->images, write->images + write->size});
    }
    forget(&kept);
    free(kept.items);
    ks_sorter_close(&v->wide);
}
