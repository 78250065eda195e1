/* Two paths, each ended by a NUL, and a record. JSON stays JSON, and anything else stays as it is.
 */
#include "runtime/codecs/json_scan.h"
#include "runtime/formats/json_unquote.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct compilation c = {0};
    struct ks_cursor input = {data, data + size};
    struct ks_unquoter unquoter = {0};
    for (int i = 0; i < 2; i++) {
        const char *path = fuzz_file(&c, &input)->text;
        ks_push(&c.arena, &unquoter.paths, path);
    }

    struct ks_json_fault fault;
    struct ks_value in = {.p = input.at, .size = (size_t)(input.end - input.at)};
    struct ks_value out = ks_unquote(&unquoter, in);
    if (out.p == in.p)
        REQUIRE(!ks_json_validate(in.p, in.size, &fault), "JSON was passed over\n");
    else
        REQUIRE(ks_json_validate(out.p, out.size, &fault) || strstr(fault.why, "too deeply"),
                "%s: %.*s\n", fault.why, (int)out.size, out.p);
    ks_unquoter_free(&unquoter);
    ks_arena_free(&c.arena);
    return 0;
}
