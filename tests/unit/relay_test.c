/* Both forms of a relay against reading and then writing, on good records and on damaged ones. */
#include "runtime/base/arena.h"
#include "runtime/base/buffer.h"
#include "runtime/formats/varint.h"
#include "runtime/targets/postgres/abi_relay_fast.h"
#include "tests/unit/unit.h"

/* Text comes last too, where too little of the record is left for whole vectors. */
/* clang-format off */
#define FIELDS(FIELD, RECORD)            \
    FIELD(TEXT, KS_NOT_NULL)             \
    FIELD(BOOLEAN, KS_NULL_FIRST)        \
    FIELD(INTEGER, KS_NOT_NULL)          \
    RECORD(KS_NULL_SECOND, 4,            \
        FIELD(DATE, KS_NULL_FIRST)       \
        RECORD(KS_NULL_FIRST, 2,         \
            FIELD(MILLIS, KS_NOT_NULL)   \
            FIELD(TEXT, KS_NULL_SECOND)) \
        FIELD(REAL, KS_NOT_NULL))        \
    FIELD(MICROS, KS_NULL_SECOND)        \
    FIELD(DOUBLE, KS_NULL_FIRST)         \
    FIELD(BIGINT, KS_NULL_FIRST)         \
    FIELD(TEXT, KS_NULL_FIRST)
/* clang-format on */
#define CELLS 11

#define STEP(kind, null) {KS_RELAY_ACTION(KS_RELAY_##kind, (null) != KS_NOT_NULL), null, 1},
#define RECORD_STEP(null, cells, ...) \
    {KS_RELAY_ACTION(KS_RELAY_RECORD, 1), null, cells}, __VA_ARGS__

static const struct ks_relay_step steps[] = {FIELDS(STEP, RECORD_STEP) STEP(END, KS_NOT_NULL)};

static int by_table(struct ks_avro *in)
{
    return ks_relay(in, steps, CELLS);
}

static int by_statements(struct ks_avro *in)
{
    KS_RELAY(*in, CELLS, FIELDS(KS_FIELD, KS_RECORD));
    return 1;
}

#define PLAIN_FIELD(kind, null)                   \
    if (!ks_relay_any(in, KS_RELAY_##kind, null)) \
        return 0;
#define PLAIN_RECORD(where, cells, ...)         \
    if (!ks_avro_start(in, &in->unread, where)) \
        return 0;                               \
    if (in->unread.null) {                      \
        for (int i = 0; i < (cells); i++)       \
            ks_pg_null(in->rec, &in->unread);   \
    } else {                                    \
        __VA_ARGS__                             \
    }

static int by_values(struct ks_avro *in)
{
    FIELDS(PLAIN_FIELD, PLAIN_RECORD)
    return 1;
}

static void put_text(struct ks_buffer *out)
{
    static const char *const pieces[] = {"é", "\xdf\xbf", "€", "😀", "\x7f"};
    struct ks_buffer text = {0};
    uint64_t rarity = 2 + unit_below(60);

    for (uint64_t left = unit_below(unit_below(4) ? 36 : 100); left > 0; left--)
        ks_puts(&text, unit_below(rarity) ? "a" : pieces[unit_below(KS_COUNT(pieces))]);
    ks_put_varint(out, 2 * ks_buffer_size(&text));
    ks_put(out, text.start, ks_buffer_size(&text));
    ks_buffer_free(&text);
}

/* Numbers of every length, now and then beyond their type. */
static void put_value(struct ks_buffer *out, enum ks_relay_kind kind)
{
    static const int widths[] = {[KS_RELAY_INTEGER] = 32,
                                 [KS_RELAY_DATE] = 23,
                                 [KS_RELAY_BIGINT] = 64,
                                 [KS_RELAY_MILLIS] = 50,
                                 [KS_RELAY_MICROS] = 59};
    double number = (double)(int64_t)unit_random() / 1e9;

    if (kind == KS_RELAY_TEXT)
        put_text(out);
    else if (kind == KS_RELAY_BOOLEAN)
        ks_putc(out, (int)unit_below(2));
    else if (kind == KS_RELAY_REAL)
        ks_put(out, &(float){(float)number}, sizeof(float));
    else if (kind == KS_RELAY_DOUBLE)
        ks_put(out, &number, sizeof number);
    else
        ks_put_varint(out, unit_random() >> (63 - unit_below(unit_below(8) ? widths[kind] : 64)));
}

/* Writes any union's index, and says whether a value follows. */
static bool put_index(struct ks_buffer *out, enum ks_avro_null null)
{
    bool is_null = null != KS_NOT_NULL && !unit_below(4);
    if (null != KS_NOT_NULL)
        ks_putc(out, is_null ? null ^ KS_NULL_FIRST : null);
    return !is_null;
}

#define PUT_FIELD(kind, null) \
    if (put_index(out, null)) \
        put_value(out, KS_RELAY_##kind);
#define PUT_RECORD(null, cells, ...) \
    if (put_index(out, null)) {      \
        __VA_ARGS__                  \
    }

static void put_record(struct ks_buffer *out)
{
    static const ks_u8 damage[] = {0, 1, 2, 4, 0x40, 0x42, 0x80, 0xa9, 0xc1, 0xc3};
    FIELDS(PUT_FIELD, PUT_RECORD)

    size_t place = unit_below(ks_buffer_size(out));
    if (!unit_below(3))
        out->start[place] = damage[unit_below(sizeof damage)];
    else if (!unit_below(6))
        ks_buffer_truncate(out, place + 1);
}

/* The record and the room for its row are blocks of their own, so the sanitiser sees any excess. */
static bool convert(int (*way)(struct ks_avro *in), const struct ks_buffer *record,
                    struct ks_buffer *row)
{
    size_t size = ks_buffer_size(record), room = 1 + unit_below(CELLS * KS_RELAY_CELL + 100);
    ks_u8 *bytes = memcpy(malloc(size), record->start, size), *out = malloc(room);
    struct ks_record rec = {.out = {out, out, out + room}, .value = {.p = bytes, .size = size}};
    struct ks_avro in;

    ks_avro_open(in, &rec, rec.value);
    bool is_good = way(&in) && ks_avro_close(in);
    free(bytes);
    *row = rec.out;
    return is_good;
}

TEST(a_relay_accepts_and_writes_what_the_helpers_do)
{
    int (*const ways[])(struct ks_avro *) = {by_table, by_statements};
    int accepted = 0, refused = 0;

    for (int round = 0; round < 30000; round++) {
        struct ks_buffer record = {0}, expected, row;
        put_record(&record);
        bool is_good = convert(by_values, &record, &expected);

        for (size_t i = 0; i < KS_COUNT(ways); i++) {
            if (CHECK_INT(convert(ways[i], &record, &row), is_good) && is_good)
                CHECK(ks_buffer_size(&row) == ks_buffer_size(&expected) &&
                      memcmp(row.start, expected.start, ks_buffer_size(&row)) == 0);
            ks_buffer_free(&row);
        }
        *(is_good ? &accepted : &refused) += 1;
        ks_buffer_free(&expected);
        ks_buffer_free(&record);
    }
    CHECK(accepted > 10000 && refused > 5000);
}
