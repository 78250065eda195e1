/* Looks into JSON that no decoder has taken apart. It is well-formed, so skipping cannot fail
 * except on depth. */
#include "runtime/abi/sql.h"

#include "runtime/abi/cast.h"
#include "runtime/abi/json_write.h"
#include "runtime/abi/match.h"
#include "runtime/base/buffer.h"
#include "runtime/base/letters.h"
#include "runtime/codecs/json_scan.h"
#include "runtime/functions/result.h"

/* Walks the items of an array or the members of an object. */
struct items {
    const ks_u8 *at, *end; /* at the bracket or comma before the next */
    enum ks_json_kind kind;
    struct ks_value name, value;
};

static struct items items_of(const struct ks_value *json)
{
    const ks_u8 *end = json->p + json->size, *at = ks_json_skip_space(json->p, end);
    return (struct items){.at = at, .end = end, .kind = ks_json_kind_of(*at)};
}

static bool take(struct items *items, struct ks_value *out)
{
    const ks_u8 *start = ks_json_skip_space(items->at + 1, items->end);
    const ks_u8 *end = ks_json_skip(start, items->end, &(struct ks_json_fault){0});

    if (!end)
        return false;
    *out = (struct ks_value){.p = start, .size = (size_t)(end - start), .null = *start == 'n'};
    items->at = ks_json_skip_space(end, items->end);
    return true;
}

static bool next(struct items *items)
{
    if (*items->at == ']' || *items->at == '}')
        return false;
    return (items->kind == KS_JSON_ARRAY || take(items, &items->name)) &&
           take(items, &items->value);
}

int ks_json_find_member(KS_BINARY)
{
    struct items items = items_of(a);

    out->null = KS_ABSENT;
    while (items.kind == KS_JSON_OBJECT && next(&items)) {
        struct ks_value name = {0};
        if (!ks_json_to_string(rec, &name, &items.name))
            return 0;
        if (name.size != b->size || memcmp(name.p, b->p, name.size) != 0)
            continue;
        if (out->null != KS_ABSENT)
            return ks_give_parsed(rec, b, "is there twice");
        *out = items.value;
    }
    return 1;
}

int ks_json_member_or_self(KS_BINARY)
{
    if (items_of(a).kind == KS_JSON_OBJECT)
        return ks_json_find_member(rec, out, a, b);
    *out = *a;
    return 1;
}

static bool is_among(const struct ks_value *name, const struct ks_value *names)
{
    const char *end = (const char *)names->p + names->size;
    for (const char *at = (const char *)names->p; at < end; at += strlen(at) + 1)
        if (strlen(at) == name->size && memcmp(at, name->p, name->size) == 0)
            return true;
    return false;
}

int ks_json_has_only_others(struct ks_record *rec, struct ks_value *out,
                            const struct ks_value *json, const struct ks_value *names)
{
    struct items items = items_of(json);

    out->i = false;
    while (items.kind == KS_JSON_OBJECT && next(&items)) {
        struct ks_value name = {0};
        if (ks_json_to_string(rec, &name, &items.name) && is_among(&name, names))
            return ks_give_integer(out, false);
        out->i = true;
    }
    return 1;
}

int ks_json_find_item(KS_BINARY)
{
    struct items items = items_of(a);

    (void)rec;
    out->null = KS_ABSENT;
    for (ks_i64 i = 0; items.kind == KS_JSON_ARRAY && i <= b->i && next(&items); i++)
        if (i == b->i)
            *out = items.value;
    return 1;
}

int ks_json_length(KS_UNARY)
{
    struct items items = items_of(a);
    struct ks_value text = {0};

    if (items.kind == KS_JSON_ARRAY || items.kind == KS_JSON_OBJECT) {
        for (out->i = 0; next(&items); out->i++)
            continue;
        return 1;
    }
    if (!ks_text_of_json_string(rec, &text, a))
        return 0;
    out->null = text.null;
    return ks_text_length(rec, out, &text);
}

static bool stands_for(const struct ks_json_word *word, const struct ks_value *name)
{
    if (word->is_hidden)
        return ks_same_letters(word->text, word->size, (const char *)name->p, name->size);
    return word->size == name->size && memcmp(word->text, name->p, name->size) == 0;
}

/* Goes on to the next member that is not declared. A name with half a surrogate pair is none. */
static bool next_undeclared(struct ks_record *rec, struct items *items,
                            const struct ks_json_word *declared)
{
    while (items->kind == KS_JSON_OBJECT && next(items)) {
        struct ks_value name = {0};
        const struct ks_json_word *word = declared;
        if (!ks_json_to_string(rec, &name, &items->name))
            return true;
        while (word->text && !stands_for(word, &name))
            word++;
        if (!word->text)
            return true;
    }
    return false;
}

int ks_json_rest(struct ks_record *rec, const struct ks_value *object,
                 const struct ks_json_word *declared, const char *prefix)
{
    if (object->null)
        return 1;
    for (struct items items = items_of(object); next_undeclared(rec, &items, declared);) {
        if (rec->text.at[-1] != '{')
            ks_putc(&rec->text, ',');
        ks_put(&rec->text, prefix, strlen(prefix) - 1);
        ks_put(&rec->text, items.name.p + 1, items.name.size - 1);
        ks_putc(&rec->text, ':');
        ks_put(&rec->text, items.value.p, items.value.size);
        if (!KS_WITHIN_SIZE(rec))
            return 0;
    }
    return 1;
}

int ks_json_no_rest(struct ks_record *rec, const struct ks_value *object,
                    const struct ks_json_word *declared)
{
    if (object->null)
        return 1;
    struct items items = items_of(object);
    while (next_undeclared(rec, &items, declared))
        if (!items.value.null)
            return ks_refuse(rec,
                             "Avro would lose the member %.*s, which its schema lacks; select the "
                             "fields to keep with `sql`",
                             (int)(items.name.size < 64 ? items.name.size : 64), items.name.p);
    return 1;
}
