/* zlib, LZ4 and zstd stop wherever the room for their output does. Snappy cannot, but Java's
 * producer cuts it into chunks of 32 KiB, and other producers' batches shrink 22-fold at most.
 * LZ4 and snappy are the copies within librdkafka. */
#include "runtime/source/decompress.h"

#define ZLIB_CONST
#include <endian.h>
#include <librdkafka/lz4frame.h>
#include <librdkafka/snappy.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "runtime/base/arena.h"

enum {
    PIECE = 128 << 10,
    LARGEST_KEPT_WINDOW = 4 << 20,

    GZIP_OR_ZLIB = MAX_WBITS + 32,
    JAVA_SNAPPY_HEADER = 16, /* its magic and two versions */
    BEST_SNAPPY_RATIO = 22,
};

#define CUT_SHORT "it ends too soon"
#define NO_MEMORY "out of memory"

static size_t input_left(const struct ks_decompressor *d)
{
    return (size_t)(d->input.end - d->input.at);
}

static bool input_starts_with(const struct ks_decompressor *d, const char *magic)
{
    return input_left(d) >= strlen(magic) && memcmp(d->input.at, magic, strlen(magic)) == 0;
}

/* Notes what a codec has done. One that leaves room for output has used all the input that
 * it can. */
static const char *advance(struct ks_decompressor *d, size_t taken, size_t given, bool frame_ended)
{
    d->input.at += taken;
    d->window.at += given;
    d->has_more = !frame_ended || input_left(d);
    return d->has_more && !taken && !given ? CUT_SHORT : NULL;
}

static const char *more_gzip(struct ks_decompressor *d)
{
    if (!d->gzip) {
        d->gzip = memset(ks_resize(NULL, sizeof *d->gzip), 0, sizeof *d->gzip);
        if (inflateInit2(d->gzip, GZIP_OR_ZLIB) != Z_OK)
            return NO_MEMORY;
    }
    z_stream *stream = d->gzip;
    stream->next_in = d->input.at;
    stream->avail_in = (uInt)input_left(d);
    stream->next_out = ks_buffer_room(&d->window, PIECE);
    stream->avail_out = PIECE;
    int code = inflate(stream, Z_NO_FLUSH);
    if (code != Z_OK && code != Z_STREAM_END && code != Z_BUF_ERROR)
        return stream->msg ? stream->msg : zError(code);

    const char *problem = advance(d, input_left(d) - stream->avail_in, PIECE - stream->avail_out,
                                  code == Z_STREAM_END);
    if (code == Z_STREAM_END) {
        /* Java, and so the broker, reads a further member and ignores anything else. */
        d->has_more = input_starts_with(d, "\x1f\x8b");
        inflateReset(stream);
    }
    return problem;
}

static const char *more_snappy(struct ks_decompressor *d)
{
    size_t taken = input_left(d), given;
    if (d->is_chunked) {
        uint32_t size;
        if (input_left(d) < sizeof size)
            return CUT_SHORT;
        memcpy(&size, d->input.at, sizeof size);
        d->input.at += sizeof size;
        taken = be32toh(size);
        if (taken > input_left(d))
            return CUT_SHORT;
    }
    const char *block = (const char *)d->input.at;
    if (!rd_kafka_snappy_uncompressed_length(block, taken, &given) ||
        given > taken * BEST_SNAPPY_RATIO ||
        rd_kafka_snappy_uncompress(block, taken, (char *)ks_buffer_room(&d->window, given)))
        return "a block is malformed";
    return advance(d, taken, given, true);
}

static const char *more_lz4(struct ks_decompressor *d)
{
    if (!d->lz4 && LZ4F_isError(LZ4F_createDecompressionContext(&d->lz4, LZ4F_VERSION)))
        return NO_MEMORY;
    size_t taken = input_left(d), given = PIECE;
    size_t code = LZ4F_decompress(d->lz4, ks_buffer_room(&d->window, PIECE), &given, d->input.at,
                                  &taken, NULL);
    return LZ4F_isError(code) ? LZ4F_getErrorName(code) : advance(d, taken, given, code == 0);
}

static const char *more_zstd(struct ks_decompressor *d)
{
    if (!d->zstd) {
        d->zstd = ZSTD_createDCtx();
        if (!d->zstd)
            return NO_MEMORY;
        /* However far a frame may look back, only what it has given is ever touched. */
        ZSTD_DCtx_setParameter(d->zstd, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    }
    ZSTD_inBuffer in = {d->input.at, input_left(d), 0};
    ZSTD_outBuffer out = {ks_buffer_room(&d->window, PIECE), PIECE, 0};
    size_t code = ZSTD_decompressStream(d->zstd, &out, &in);
    return ZSTD_isError(code) ? ZSTD_getErrorName(code) : advance(d, in.pos, out.pos, code == 0);
}

static const struct {
    const char *name;
    const char *(*more)(struct ks_decompressor *d);
} codecs[KS_CODECS] = {
    [KS_GZIP] = {"gzip", more_gzip},
    [KS_SNAPPY] = {"snappy", more_snappy},
    [KS_LZ4] = {"lz4", more_lz4},
    [KS_ZSTD] = {"zstd", more_zstd},
};

const char *ks_codec_name(enum ks_codec codec)
{
    return codecs[codec].name;
}

void ks_decompressor_start(struct ks_decompressor *d, enum ks_codec codec, struct ks_cursor input)
{
    /* A context that was left in mid-frame would take the new batch for the rest of it. */
    if (d->has_more || d->window.end - d->window.start > LARGEST_KEPT_WINDOW)
        ks_decompressor_free(d);
    d->window.at = d->window.start;
    d->has_more = true;
    d->codec = codec;
    d->input = input;
    d->is_chunked = codec == KS_SNAPPY && input_left(d) > JAVA_SNAPPY_HEADER &&
                    input_starts_with(d, "\x82SNAPPY");
    if (d->is_chunked)
        d->input.at += JAVA_SNAPPY_HEADER;
}

const char *ks_decompress_more(struct ks_decompressor *d, size_t keep)
{
    if (keep < ks_buffer_size(&d->window)) {
        memmove(d->window.start, d->window.at - keep, keep);
        ks_buffer_truncate(&d->window, keep);
    }
    return codecs[d->codec].more(d);
}

void ks_decompressor_free(struct ks_decompressor *d)
{
    if (d->gzip)
        inflateEnd(d->gzip);
    free(d->gzip);
    LZ4F_freeDecompressionContext(d->lz4);
    ZSTD_freeDCtx(d->zstd);
    ks_buffer_free(&d->window);
    *d = (struct ks_decompressor){0};
}
