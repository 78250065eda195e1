/* JSON as the array that a route's `for_each` goes through. */
#include <string.h>

#include "runtime/abi/json_read.h"
#include "runtime/codecs/json_scan.h"

static int refuse_item(struct ks_record *rec, const struct ks_value *text, size_t index,
                       const struct ks_json_fault *fault)
{
    return ks_refuse(rec, "its item %zu is not valid JSON: %s, at byte %td", index, fault->why,
                     fault->at - text->p + 1);
}

/* The reader checks an array, and says best what is wrong with a message's very first value. */
int ks_json_batch(struct ks_record *rec, struct ks_value *out, const struct ks_value *text)
{
    const ks_u8 *end = text->p + text->size, *at = ks_json_skip_preamble(text->p, end);
    *out = *text;
    if (at == end || *at == '[')
        return 1;

    /* Values need nothing between them, as in 1"a"2, so there may be as many commas as bytes. */
    ks_u8 *array = ks_scratch(rec, 2 * text->size + 1), *to = array;
    for (size_t index = 0; at < end; index++) {
        struct ks_json_fault fault;
        const ks_u8 *next = ks_json_skip(at, end, &fault);
        if (!next)
            return !index || refuse_item(rec, text, index, &fault);
        *to++ = index ? ',' : '[';
        to = mempcpy(to, at, (size_t)(next - at));
        at = ks_json_skip_space(next, end);
    }
    *to++ = ']';
    *out = (struct ks_value){.p = array, .size = (size_t)(to - array)};
    return 1;
}

int ks_json_array(struct ks_record *rec, struct ks_value *out, const struct ks_value *json)
{
    const ks_u8 *end = json->p + json->size, *start = ks_json_skip_space(json->p, end);
    enum ks_json_kind kind = ks_json_kind_of(*start);
    *out = (struct ks_value){
        .p = start, .size = (size_t)(end - start), .null = kind == KS_JSON_NULL ? KS_NULL : 0};
    return kind == KS_JSON_ARRAY || kind == KS_JSON_NULL ||
           ks_refuse(rec, "it is %s, and `for_each` needs an array%s", ks_json_kind_name(kind),
                     kind == KS_JSON_OBJECT
                         ? "; for its members, declare it as map<json> in `fields`"
                         : "");
}
