/* A key. Whatever window it is taken to end with, its parts make the same key again. */
#include "runtime/base/buffer.h"
#include "runtime/formats/guess.h"
#include "runtime/formats/window.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ks_value key = {.p = data, .size = size};
    for (enum ks_window_kind kind = KS_WINDOW_TIME; kind <= KS_WINDOW_SESSION; kind++) {
        struct ks_window window;
        struct ks_buffer again = {0};
        if (!ks_window_split(kind, &key, &window)) {
            REQUIRE(*ks_window_refusal(kind, &key) && ks_window_guess(&key) != kind,
                    "the advice names a window that is refused\n");
            continue;
        }
        ks_put(&again, window.key.p, window.key.size);
        ks_window_put(&again, kind, window.start, window.end);
        REQUIRE(ks_buffer_size(&again) == size && memcmp(again.start, data, size) == 0,
                "the key has changed\n");
        ks_buffer_free(&again);
    }
    ks_guess_format(&key, true);
    return 0;
}
