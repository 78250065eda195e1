#include "runtime/formats/window.h"

#include <endian.h>
#include <string.h>

#include "runtime/abi/transform.h"
#include "runtime/base/buffer.h"

#define MILLIS_AT_2000 INT64_C(946684800000)
#define MILLIS_AT_2100 INT64_C(4102444800000)

static int64_t time_at(const ks_u8 *bytes)
{
    uint64_t millis;
    memcpy(&millis, bytes, sizeof millis);
    return (int64_t)be64toh(millis);
}

bool ks_window_split(enum ks_window_kind kind, const struct ks_value *key, struct ks_window *out)
{
    size_t size = (kind == KS_WINDOW_SESSION ? 2 : 1) * sizeof(int64_t);
    if (key->size < size)
        return false;
    out->key = (struct ks_value){.p = key->p, .size = key->size - size};
    out->start = time_at(key->p + key->size - sizeof(int64_t));
    out->end = time_at(key->p + out->key.size);
    return out->start >= 0 && out->start <= out->end && out->end <= KS_MOST_LIKELY_MILLIS;
}

static bool is_likely(enum ks_window_kind kind, const struct ks_value *key)
{
    struct ks_window window;
    return ks_window_split(kind, key, &window) && window.key.size &&
           window.start >= MILLIS_AT_2000 && window.end < MILLIS_AT_2100;
}

enum ks_window_kind ks_window_guess(const struct ks_value *key)
{
    if (!is_likely(KS_WINDOW_TIME, key))
        return KS_WINDOW_NONE;
    return is_likely(KS_WINDOW_SESSION, key) ? KS_WINDOW_SESSION : KS_WINDOW_TIME;
}

const char *ks_window_refusal(enum ks_window_kind kind, const struct ks_value *key)
{
    if (kind == KS_WINDOW_TIME)
        return "it does not end with a window; if no key does, remove `window` from source.key";
    return ks_window_guess(key) == KS_WINDOW_TIME
               ? "it ends with a time window, not a session: set `window: time` in source.key"
               : "it does not end with a session; if no key does, remove `window` from source.key";
}

static void put_time(struct ks_buffer *key, int64_t millis)
{
    uint64_t bytes = htobe64((uint64_t)millis);
    ks_put(key, &bytes, sizeof bytes);
}

void ks_window_put(struct ks_buffer *key, enum ks_window_kind kind, int64_t start, int64_t end)
{
    if (kind == KS_WINDOW_SESSION)
        put_time(key, end);
    put_time(key, start);
}
