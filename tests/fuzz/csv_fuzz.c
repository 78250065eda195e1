/* A byte that chooses the columns' types, and a line. Text that is quoted again reads the same. */
#include "runtime/abi/csv.h"
#include "runtime/base/buffer.h"
#include "tests/fuzz/fuzz.h"

enum {
    COLUMNS = 3
};

static int read_line(struct ks_record *rec, const ks_u8 *line, size_t size,
                     const struct ks_csv_column *columns, struct ks_value *out)
{
    struct ks_value *const values[COLUMNS] = {&out[0], &out[1], &out[2]};
    rec->cause[0] = '\0';
    int good = ks_csv_read(rec, &(struct ks_value){.p = line, .size = size},
                           &(struct ks_csv_table){columns, COLUMNS, ',', true}, values);
    REQUIRE(good || rec->cause[0], "a refusal without a cause\n");
    return good;
}

static void put_quoted(struct ks_buffer *out, const struct ks_value *text)
{
    if (text->null)
        return;
    ks_putc(out, '"');
    for (size_t i = 0; i < text->size; i++) {
        if (text->p[i] == '"')
            ks_putc(out, '"');
        ks_putc(out, text->p[i]);
    }
    ks_putc(out, '"');
}

static void check_text(struct ks_record *rec, const ks_u8 *line, size_t size)
{
    static const struct ks_csv_column strings[COLUMNS] = {{.path = "a", .as = KS_CSV_AS_STRING},
                                                          {.path = "b", .as = KS_CSV_AS_STRING},
                                                          {.path = "c", .as = KS_CSV_AS_STRING}};
    struct ks_value first[COLUMNS], again[COLUMNS];
    struct ks_buffer quoted = {0};
    if (!read_line(rec, line, size, strings, first) || memchr(line, 0, size))
        return;
    for (int i = 0; i < COLUMNS; i++) {
        put_quoted(&quoted, &first[i]);
        ks_putc(&quoted, i + 1 < COLUMNS ? ',' : '\n');
    }
    REQUIRE(read_line(rec, quoted.start, ks_buffer_size(&quoted), strings, again), "%s\n",
            rec->cause);
    for (int i = 0; i < COLUMNS; i++)
        REQUIRE(first[i].null == again[i].null && first[i].size == again[i].size &&
                    memcmp(first[i].p, again[i].p, first[i].size) == 0,
                "column %d reads differently\n", i);
    ks_buffer_free(&quoted);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    struct ks_arena scratch = {0};
    struct ks_record rec = {.scratch = &scratch};
    struct ks_csv_column columns[COLUMNS];
    struct ks_value values[COLUMNS];
    for (int i = 0; i < COLUMNS; i++)
        columns[i] = (struct ks_csv_column){"a", (data[0] + i) % (KS_CSV_AS_JSON + 1),
                                            data[0] & 0x80 ? 64 : 32, 2};
    read_line(&rec, data + 1, size - 1, columns, values);
    check_text(&rec, data + 1, size - 1);
    ks_buffer_free(&rec.text);
    ks_arena_free(&scratch);
    return 0;
}
