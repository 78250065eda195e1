#include "runtime/formats/varint.h"
#include "tests/unit/unit.h"

/* In a block of exactly that size, so that the sanitiser sees a read past its end. */
static ptrdiff_t read_alone(const void *bytes, size_t size, uint64_t *out)
{
    ks_u8 *block = memcpy(malloc(size + 1), bytes, size);
    memmove(block + 1, block, size);
    const ks_u8 *after = ks_varint(block + 1, block + 1 + size, out);
    ptrdiff_t taken = after ? after - (block + 1) : -1;
    free(block);
    return taken;
}

TEST(every_width_reads_back_whatever_follows)
{
    for (int round = 0; round < 20000; round++) {
        uint64_t number = unit_random() >> unit_below(64), read = 0;
        struct ks_buffer bytes = {0};
        ks_put_varint(&bytes, number);
        size_t size = ks_buffer_size(&bytes);
        for (uint64_t more = unit_below(12); more > 0; more--)
            ks_putc(&bytes, (ks_u8)unit_random());

        CHECK_INT(read_alone(bytes.start, ks_buffer_size(&bytes), &read), (int64_t)size);
        CHECK(read == number);
        CHECK_INT(read_alone(bytes.start, size - 1, &read), -1);
        ks_buffer_free(&bytes);
    }
}

TEST(more_than_64_bits_are_refused)
{
    uint64_t read;
    CHECK_INT(read_alone("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", 10, &read), 10);
    CHECK_INT(read_alone("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02", 10, &read), -1);
    CHECK_INT(read_alone("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x00", 11, &read), -1);
}

TEST(zigzag_keeps_the_extremes)
{
    CHECK(ks_zigzag(INT64_MIN) == UINT64_MAX);
    CHECK_INT(ks_unzigzag(UINT64_MAX), INT64_MIN);
    CHECK_INT(ks_unzigzag(UINT64_MAX - 1), INT64_MAX);
    CHECK_INT(ks_unzigzag(3), -2);
}
