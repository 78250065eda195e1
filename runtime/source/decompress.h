/* Decompresses a Kafka record batch a piece at a time, so that its size does not matter. */
#pragma once

#include <stdbool.h>

#include "runtime/base/buffer.h"

/* As Kafka's protocol numbers them. */
enum ks_codec {
    KS_UNCOMPRESSED,
    KS_GZIP,
    KS_SNAPPY,
    KS_LZ4,
    KS_ZSTD,
    KS_CODECS,
};

/* Zeroed, it has nothing more to give. */
struct ks_decompressor {
    struct ks_buffer window; /* what it has given and the caller still needs */
    bool has_more;

    enum ks_codec codec;
    struct ks_cursor input;
    bool is_chunked; /* snappy, as Java frames it */

    /* Each is made when first needed, and serves the batches after. */
    struct z_stream_s *gzip;
    struct LZ4F_dctx_s *lz4;
    struct ZSTD_DCtx_s *zstd;
};

/* Forgets any earlier batch. The codec is one that compresses, and the input is not copied. */
void ks_decompressor_start(struct ks_decompressor *decompressor, enum ks_codec codec,
                           struct ks_cursor input);

/* While it `has_more`: drops all of the window but its last `keep` bytes, and appends the next
 * piece, which may be empty. Returns NULL, or what is wrong with the input. */
const char *ks_decompress_more(struct ks_decompressor *decompressor, size_t keep);

/* Leaves it zeroed. */
void ks_decompressor_free(struct ks_decompressor *decompressor);

const char *ks_codec_name(enum ks_codec codec);
