/* A long IN list of constants becomes one sorted table and a binary search. */
#include "compiler/sql/function.h"

#include <endian.h>
#include <stdlib.h>

#include "runtime/base/buffer.h"
#include "runtime/functions/order.h"

/* A shorter list is as fast one comparison at a time, and easier to read in generated code. */
enum {
    LEAST_ITEMS = 8
};

static int compare_items(const void *a, const void *b)
{
    return ks_bytes_order(a, b);
}

static struct ks_value bytes_of(struct compilation *c, const struct expr *constant)
{
    if (constant->type->kind == TYPE_STRING)
        return constant->literal;

    uint64_t bytes = htole64((uint64_t)constant->literal.i);
    return (struct ks_value){.p = ks_copy(&c->arena, &bytes, sizeof bytes), .size = sizeof bytes};
}

static void put_word(struct ks_buffer *out, size_t number)
{
    uint32_t word = htole32((uint32_t)number);
    ks_put(out, &word, sizeof word);
}

static const struct expr *pack(struct compilation *c, const struct expr **constants, size_t count)
{
    struct ks_value *items = ks_new_array(&c->arena, struct ks_value, count + 1);
    struct ks_buffer set = {0};

    for (size_t i = 0; i < count; i++)
        items[i] = bytes_of(c, constants[i]);
    qsort(items, count, sizeof *items, compare_items);

    put_word(&set, count);
    for (size_t i = 0, offset = (count + 2) * sizeof(uint32_t); i <= count;
         offset += items[i++].size)
        put_word(&set, offset);
    for (size_t i = 0; i < count; i++)
        ks_put(&set, items[i].p, items[i].size);

    struct ks_value packed = {.size = ks_buffer_size(&set)};
    packed.p = (const ks_u8 *)ks_buffer_finish(&set, &c->arena);
    return expr_literal(c, type_of(TYPE_BYTES), packed);
}

static bool are_constants(const struct expr **items, size_t count, bool strings)
{
    for (size_t i = 0; i < count; i++)
        if (items[i]->kind != EXPR_LITERAL ||
            !(strings ? items[i]->type->kind == TYPE_STRING : type_is_integer(items[i]->type)))
            return false;
    return true;
}

const struct expr *sql_search_set(const struct sql_call *call)
{
    const struct expr *value = call->args[0], **items = call->args + 1;
    enum type_kind kind = value->type->kind;
    size_t count = call->count - 1;
    bool strings = kind == TYPE_STRING || kind == TYPE_BYTES || kind == TYPE_JSON;

    if (count < LEAST_ITEMS || !(strings || type_is_integer(value->type)) ||
        !are_constants(items, count, strings))
        return NULL;
    if (kind == TYPE_JSON)
        value = sql_cast(call->c, value, type_of(TYPE_STRING), call->span);
    return sql_run(call, type_of(TYPE_BOOLEAN),
                   strings ? "ks_text_is_among" : "ks_integer_is_among", value,
                   pack(call->c, items, count));
}
