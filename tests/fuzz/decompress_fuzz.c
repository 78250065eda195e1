/* A compressed Kafka batch, after a byte that chooses its codec. It has to end, or be refused. */
#include "runtime/source/decompress.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    struct ks_decompressor d = {0};
    ks_decompressor_start(&d, (enum ks_codec)(KS_GZIP + data[0] % (KS_CODECS - KS_GZIP)),
                          (struct ks_cursor){data + 1, data + size});
    for (const ks_u8 *before = data; d.has_more && !ks_decompress_more(&d, 0);
         before = d.input.at) {
        REQUIRE(d.input.at <= d.input.end, "it read past its input\n");
        REQUIRE(!d.has_more || d.input.at > before || ks_buffer_size(&d.window), "it is stuck\n");
    }
    ks_decompressor_free(&d);
    return 0;
}
