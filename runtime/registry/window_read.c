/* $window_start and $window_end, which need neither the key's schema nor its decoding. */
#include "runtime/abi/primitive.h"
#include "runtime/formats/window.h"
#include "runtime/source/source.h"

int ks_read_window(struct ks_record *rec, struct ks_value *out, int kind, int is_end)
{
    const struct ks_value *key = &rec->message->key;
    struct ks_window window;
    *out = (struct ks_value){.null = key->null};
    if (key->null)
        return 1;
    if (!ks_window_split(kind, key, &window)) {
        ks_refuse(rec, "%s", ks_window_refusal(kind, key));
        return ks_blame(rec, KS_STAGE_READ, "$key");
    }
    out->i = is_end ? window.end : window.start;
    return 1;
}
