/* The records of a Kafka batch. All that is read has to lie within it. */
#include "runtime/source/record_batch.h"
#include "tests/fuzz/fuzz.h"

static bool lies_in(const struct ks_value *part, const ks_u8 *start, const ks_u8 *end)
{
    return part->null || (part->p >= start && part->p + part->size <= end);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ks_arena arena = {0};
    struct ks_record_batch batch = {data, data + size, 10, 1000, INT64_MAX - 1, false};
    struct ks_message message;
    for (const ks_u8 *start = data; ks_record_batch_next(&batch, &message, &arena);
         start = batch.at) {
        REQUIRE(batch.at > start && batch.at <= batch.end, "a record ends out of place\n");
        REQUIRE(lies_in(&message.key, start, batch.at) && lies_in(&message.value, start, batch.at),
                "a part lies outside its record\n");
        REQUIRE(message.offset >= batch.first_offset && message.offset <= batch.last_offset,
                "an offset lies outside the batch\n");
    }
    ks_arena_free(&arena);
    return 0;
}
