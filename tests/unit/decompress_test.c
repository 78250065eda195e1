/* What no broker would let through. e2e/test_record_batches.py has what producers write. */
#include "runtime/source/decompress.h"

#include <librdkafka/lz4frame.h>
#include <librdkafka/snappy.h>
#include <sys/uio.h>
#include <zlib.h>
#include <zstd.h>

#include "tests/unit/unit.h"

enum {
    SIZE = 700 * 1000,
    KEPT = 5,
};

static ks_u8 plain[SIZE], packed[2 * SIZE];

static size_t compress_snappy(void)
{
    struct snappy_env env;
    struct iovec in = {plain, SIZE}, out = {packed, sizeof packed};
    rd_kafka_snappy_init_env_sg(&env, true);
    rd_kafka_snappy_compress_iov(&env, &in, 1, SIZE, &out);
    rd_kafka_snappy_free_env(&env);
    return out.iov_len;
}

static size_t compress_with(enum ks_codec codec)
{
    for (size_t i = 0; i < SIZE; i++)
        plain[i] = (ks_u8)(i / 1000 + i % 7);
    uLongf size = sizeof packed;
    if (codec == KS_GZIP)
        return compress(packed, &size, plain, SIZE) == Z_OK ? size : 0;
    if (codec == KS_LZ4)
        return LZ4F_compressFrame(packed, size, plain, SIZE, NULL);
    return codec == KS_ZSTD ? ZSTD_compress(packed, size, plain, SIZE, 1) : compress_snappy();
}

/* Returns how many bytes came, which have to be the right ones; or -1 after a problem. */
static int64_t decompress(struct ks_decompressor *d, enum ks_codec codec, size_t size)
{
    size_t done = 0, kept = 0;
    ks_decompressor_start(d, codec, (struct ks_cursor){packed, packed + size});
    while (d->has_more) {
        if (ks_decompress_more(d, kept))
            return -1;
        size_t held = ks_buffer_size(&d->window);
        if (!CHECK(done - kept + held <= SIZE) ||
            !CHECK(memcmp(d->window.start, plain + done - kept, held) == 0))
            return 0;
        done += held - kept;
        kept = held < KEPT ? held : KEPT;
    }
    return (int64_t)done;
}

TEST(a_batch_that_ends_too_soon_is_refused_and_spoils_no_other)
{
    struct ks_decompressor d = {0};
    for (enum ks_codec codec = KS_GZIP; codec < KS_CODECS; codec++) {
        size_t size = compress_with(codec);
        CHECK_INT(decompress(&d, codec, size), SIZE);
        CHECK_INT(decompress(&d, codec, size), SIZE);
        CHECK_INT(decompress(&d, codec, size - 1), -1);
        CHECK_INT(decompress(&d, codec, size / 2), -1);
        CHECK_INT(decompress(&d, codec, 1), -1);
        CHECK_INT(decompress(&d, codec, size), SIZE);
    }
    ks_decompressor_free(&d);
}

TEST(another_codecs_bytes_are_refused)
{
    struct ks_decompressor d = {0};
    size_t size = compress_with(KS_ZSTD);
    for (enum ks_codec codec = KS_GZIP; codec < KS_ZSTD; codec++)
        CHECK_INT(decompress(&d, codec, size), -1);
    ks_decompressor_free(&d);
}

TEST(a_snappy_block_cannot_ask_for_more_than_it_could_hold)
{
    struct ks_decompressor d = {0};
    static const ks_u8 two_gigabytes[] = {0xff, 0xff, 0xff, 0xff, 0x07, 0, 'x'};
    memcpy(packed, two_gigabytes, sizeof two_gigabytes);
    CHECK_INT(decompress(&d, KS_SNAPPY, sizeof two_gigabytes), -1);
    CHECK(!d.window.start);
}
