/* What no broker would let through. e2e/test_record_batches.py has real batches. */
#include "runtime/source/record_batch.h"
#include "tests/unit/unit.h"

/* Size, attributes, 1 ms later, 2 offsets further, key, value, and one header. */
static const ks_u8 record[] = {24, 0, 2, 4, 2, 'k', 2, 'v', 2, 2, 'h', 2, 'x'};

enum {
    FURTHER = 3,
    VALUE_SIZE = 6,
    HEADER_SIZE = 11,
};

static struct ks_arena arena;
static struct ks_message message;

static bool read_record(const ks_u8 *bytes, size_t size)
{
    struct ks_record_batch batch = {bytes, bytes + size, 10, 12, 1000, false};
    return ks_record_batch_next(&batch, &message, &arena);
}

static bool read_with(size_t place, ks_u8 byte)
{
    static ks_u8 changed[sizeof record];
    memcpy(changed, record, sizeof record);
    changed[place] = byte;
    return read_record(changed, sizeof changed);
}

TEST(a_record_is_read_whole_or_not_at_all)
{
    for (size_t size = 0; size < sizeof record; size++)
        CHECK(!read_record(record, size));
    if (!CHECK(read_record(record, sizeof record)) || !CHECK_INT(message.headers.count, 1))
        return;
    CHECK_INT(message.offset, 12);
    CHECK_INT(message.timestamp.i, 1001);
    CHECK_STR(message.headers.items[0].name, "h");
    CHECK_STR((const char *)message.headers.items[0].value.p, "x");
}

TEST(a_record_stays_within_its_size_and_its_batchs_offsets)
{
    CHECK(!read_with(FURTHER, 6));
    CHECK(!read_with(FURTHER, 1));
    CHECK(!read_with(VALUE_SIZE, 14));
    CHECK(!read_with(VALUE_SIZE, 3));
}

TEST(malformed_headers_make_a_bad_record)
{
    CHECK(read_with(HEADER_SIZE, 4));
    CHECK_STR(message.bad_cause, KS_MALFORMED_HEADERS);
    CHECK_INT(message.headers.count, 0);
    CHECK_INT(message.value.size, 1);
}

static bool is_cut_short(const void *bytes, size_t size)
{
    return ks_record_batch_is_cut_short(
        &(struct ks_record_batch){.at = bytes, .end = (const ks_u8 *)bytes + size});
}

TEST(more_bytes_are_awaited_only_if_they_could_help)
{
    for (size_t size = 0; size < sizeof record; size++)
        CHECK(is_cut_short(record, size));
    CHECK(!is_cut_short(record, sizeof record));
    CHECK(is_cut_short("\x80\x80", 2));
    CHECK(!is_cut_short("\x80\x80\x80\x80\x10", 5));
    CHECK(!is_cut_short("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80", 10));
}
