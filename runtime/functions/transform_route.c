/* The routers, for topics that are known only when a record arrives. */
#include "runtime/abi/transform.h"

#include "runtime/codecs/regex.h"
#include "runtime/functions/result.h"

int ks_extend_topic(struct ks_record *rec, struct ks_value *out, const struct ks_value *start,
                    const struct ks_value *rest)
{
    size_t mark = ks_text_mark(rec);
    ks_put(&rec->text, start->p, start->size);
    ks_put(&rec->text, rest->p, rest->size);
    return ks_give_text(rec, out, mark);
}

int ks_reroute(struct ks_record *rec, struct ks_value *out, const struct ks_value *topic,
               const struct ks_value *pattern, const struct ks_value *replacement)
{
    struct ks_regex_fault fault;
    struct ks_value routed;
    if (!ks_regex_route(pattern, replacement, topic, &routed, &fault))
        return ks_refuse(rec, "regex_router failed: %s", fault.why);
    return ks_give_copy(rec, out, routed.p, routed.size);
}
