/* The fast paths of text cells against the plain rule, wherever in its record the text lies. */
#include "runtime/base/arena.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/utf8.h"
#include "runtime/targets/postgres/abi_fast.h"
#include "runtime/targets/postgres/cell.h"
#include "tests/unit/unit.h"

/* Mostly ASCII, with whole characters, halves of them, and bytes that are never valid. */
static void fill(ks_u8 *bytes, size_t size)
{
    static const char *const pieces[] = {"é",    "é",        "\xdf\xbf", "€", "😀",   "\xc3",
                                         "\xa9", "\xc1\xbf", "\xff",     "",  "\x7f"};
    uint64_t rarity = 2 + unit_below(40);

    for (size_t i = 0; i < size;) {
        const char *piece = unit_below(rarity) ? "a" : pieces[unit_below(KS_COUNT(pieces))];
        do
            bytes[i++] = (ks_u8)*piece;
        while (i < size && *piece && *++piece);
    }
}

TEST(text_is_copied_whole_and_checked_in_every_byte)
{
    struct ks_record rec = {0};
    int accepted = 0, refused = 0;

    for (int round = 0; round < 300000; round++) {
        /* A block of the record's own size, so that the sanitiser sees a read past its end. */
        size_t record_size = 1 + unit_below(90), start = unit_below(record_size);
        ks_u8 *record = malloc(record_size);
        struct ks_value text = {.p = record + start, .size = unit_below(record_size - start + 1)};
        fill(record, record_size);

        rec.value = (struct ks_value){.p = record, .size = record_size};
        ks_buffer_truncate(&rec.out, 0);
        ks_pg_row(&rec, 1);
        bool is_good = ks_utf8_valid(text.p, text.size) && !memchr(text.p, 0, text.size);
        if (CHECK_INT(ks_pg_text(&rec, &text), is_good) && is_good) {
            CHECK_INT(ks_pg_get32(rec.out.start + 2), (int64_t)text.size);
            CHECK(ks_buffer_size(&rec.out) == 6 + text.size &&
                  memcmp(rec.out.start + 6, text.p, text.size) == 0);
        }
        *(is_good ? &accepted : &refused) += 1;
        free(record);
    }
    CHECK(accepted > 50000 && refused > 50000);
    ks_buffer_free(&rec.out);
}

TEST(a_series_says_which_value_it_refused)
{
    struct ks_record rec = {0};
    const struct ks_value good = {.p = (const ks_u8 *)"a", .size = 1};
    const struct ks_value bad = {.p = (const ks_u8 *)"\xff", .size = 1};

    for (int position = 0; position <= KS_SERIES; position++) {
        const struct ks_value *v[KS_SERIES + 1] = {&good, &good, &good, &good, &good, &good, &good};
        v[position] = &bad;
        CHECK_INT(ks_pg_text_each(&rec, v[1], v[2], v[3], v[4], v[5], v[6]), position);
    }
    ks_buffer_free(&rec.out);
}

TEST(a_number_that_jsonb_cannot_hold_is_found_at_any_place)
{
    static const struct {
        const char *text;
        bool fits;
    } numbers[] = {
        {"1e200000", false}, {"1E+200000", false}, {"1e-16384", false},
        {"1e-16383", true},  {"1e999", true},      {"\"1e200000\"", true},
    };
    struct ks_record rec = {0};
    for (size_t i = 0; i < KS_COUNT(numbers); i++)
        for (int before = 0; before < 40; before++)
            for (int after = 0; after < 40; after++) {
                char text[100];
                int size =
                    snprintf(text, sizeof text, "%*s%s%*s", before, "", numbers[i].text, after, "");
                ks_buffer_truncate(&rec.out, 0);
                struct ks_value value = {.p = (const ks_u8 *)text, .size = (ks_size)size};
                CHECK_INT(ks_pg_jsonb(&rec, &value), numbers[i].fits);
            }
    ks_buffer_free(&rec.out);
}
