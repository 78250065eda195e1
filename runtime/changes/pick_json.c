#include "runtime/changes/pick.h"

#include "runtime/codecs/json_token.h"
#include "runtime/codecs/number.h"

struct scan {
    const ks_u8 *end;
    struct ks_picked *out;
    struct ks_json_fault fault;
};

const struct ks_pick *ks_pick_named(const struct ks_pick *picks, const void *name, size_t size)
{
    for (; picks && picks->name; picks++)
        if (picks->name_size == size && memcmp(picks->name, name, size) == 0)
            return picks;
    return NULL;
}

static const ks_u8 *read_object(struct scan *scan, const ks_u8 *at, const struct ks_pick *picks);

static const ks_u8 *read_list(struct scan *scan, const ks_u8 *at, const struct ks_pick *picks)
{
    at++;
    while (ks_json_next(&at, scan->end) == '{') {
        at = read_object(scan, at, picks);
        if (!at)
            return NULL;
        scan->out->item(scan->out);
        if (ks_json_next(&at, scan->end) == ',')
            at++;
    }
    return ks_json_peek(at, scan->end) == ']' ? at + 1 : NULL;
}

static const ks_u8 *read_value(struct scan *scan, const ks_u8 *at, const struct ks_pick *pick)
{
    ks_u8 first = ks_json_next(&at, scan->end);
    if (pick && pick->as == KS_PICK_STRUCT && first == '{')
        return read_object(scan, at, pick->members);
    if (pick && pick->as == KS_PICK_LIST && first == '[')
        return read_list(scan, at, pick->members);
    if (first == '{' || first == '[')
        return ks_json_skip(at, scan->end, &scan->fault);

    bool has_escapes;
    int64_t number;
    const ks_u8 *end = ks_json_scalar_end(at, scan->end, &has_escapes, &scan->fault);
    if (!end || !pick)
        return end;
    size_t size = (size_t)(end - at);
    if (pick->as == KS_PICK_TEXT && first == '"')
        scan->out->slots[pick->slot] = (struct ks_value){.p = at + 1, .size = size - 2};
    else if (pick->as == KS_PICK_INTEGER && ks_json_is_digit(first) &&
             !ks_parse_integer(at, size, &number))
        scan->out->slots[pick->slot] = (struct ks_value){.i = number};
    return end;
}

static const ks_u8 *read_object(struct scan *scan, const ks_u8 *at, const struct ks_pick *picks)
{
    at++;
    while (ks_json_next(&at, scan->end) == '"') {
        bool has_escapes;
        const ks_u8 *name = at + 1, *name_end;
        at = ks_json_name_end(at, scan->end, &name_end, &has_escapes, &scan->fault);
        if (at)
            at = read_value(scan, at, ks_pick_named(picks, name, (size_t)(name_end - 1 - name)));
        if (!at)
            return NULL;
        if (ks_json_next(&at, scan->end) == ',')
            at++;
    }
    return ks_json_peek(at, scan->end) == '}' ? at + 1 : NULL;
}

bool ks_pick_json(const struct ks_pick *picks, const struct ks_value *body, struct ks_picked *out)
{
    struct scan scan = {.end = body->p + body->size, .out = out};
    const ks_u8 *at = ks_json_skip_preamble(body->p, scan.end);
    return ks_json_peek(at, scan.end) == '{' && read_object(&scan, at, picks);
}
