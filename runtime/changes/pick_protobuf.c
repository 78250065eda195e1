/* Protobuf numbers its fields, so all that is needed of a .proto file is which number each pick has
 * in which message. Messages are found by the last part of their name, which Connect's converters
 * keep unique within a file. */
#include <stdlib.h>
#include <string.h>

#include "runtime/base/map.h"
#include "runtime/changes/pick.h"
#include "runtime/formats/proto_lexer.h"
#include "runtime/formats/varint.h"

struct field {
    struct ks_proto_token type, name;
    uint64_t number;
    const struct ks_pick *pick;
    const struct ks_proto_layout *message; /* for a pick with members */
    bool has_default;                      /* its absence means 0, or the empty text */
};

struct ks_proto_layout {
    KS_LIST(struct field) fields;
};

struct parser {
    struct ks_arena *arena;
    const char *at;
    struct ks_map messages;
    KS_LIST(struct ks_proto_layout *) outermost;
};

static bool is(struct ks_proto_token token, const char *text)
{
    return token.size == strlen(text) && memcmp(token.text, text, token.size) == 0;
}

static struct ks_proto_token next_token(struct parser *p)
{
    struct ks_proto_token token = ks_proto_token(p->at);
    p->at = token.text + token.size;
    return token;
}

/* A field is a type, a name, = and a number. Those in a oneof's braces are their message's. */
static void parse_block(struct parser *p, struct ks_proto_layout *message, int depth)
{
    struct ks_proto_token last[4] = {0}; /* newest first */
    for (;;) {
        struct ks_proto_token token = next_token(p);
        if (token.kind == KS_PROTO_END || is(token, "}") || depth > KS_MAX_DEPTH)
            return;
        if (is(token, "{")) {
            struct ks_proto_layout *inner = is(last[1], "oneof") ? message : NULL;
            if (is(last[1], "message")) {
                inner = ks_new(p->arena, struct ks_proto_layout);
                ks_map_put(&p->messages, p->arena, last[0].text, last[0].size, inner);
                if (!depth)
                    ks_push(p->arena, &p->outermost, inner);
            }
            parse_block(p, inner, depth + 1);
        } else if (message && token.kind == KS_PROTO_NUMBER && is(last[0], "=") &&
                   last[2].kind == KS_PROTO_WORD) {
            ks_push(p->arena, &message->fields,
                    {last[2], last[1], strtoull(token.text, NULL, 0),
                     .has_default = !is(last[3], "optional")});
        }
        memmove(last + 1, last, sizeof last - sizeof *last);
        last[0] = token;
    }
}

static void parse_file(struct parser *p, const struct ks_schema *schema)
{
    for (const struct ks_schema *const *at = schema->references; at && *at; at++)
        parse_file(p, *at);
    p->outermost.count = 0;
    p->at = schema->text;
    parse_block(p, NULL, 0);
}

/* A scalar in a wrapper, such as Int64Value, is that message's first field. */
static const struct ks_proto_layout *wrapper_of(struct parser *p, const struct ks_pick *pick)
{
    struct ks_proto_layout *wrapper = ks_new(p->arena, struct ks_proto_layout);
    ks_push(p->arena, &wrapper->fields, {.number = 1, .pick = pick, .has_default = true});
    return wrapper;
}

static const struct ks_proto_layout *
only_picks(struct parser *p, const struct ks_proto_layout *message, const struct ks_pick *picks)
{
    struct ks_proto_layout *layout = ks_new(p->arena, struct ks_proto_layout);
    ks_each(declared, &message->fields) {
        struct field field = *declared;
        field.pick = ks_pick_named(picks, field.name.text, field.name.size);
        if (!field.pick)
            continue;
        const struct ks_proto_layout *inner =
            ks_map_get(&p->messages, field.type.text, field.type.size);
        if (field.pick->members && !inner)
            continue;
        if (field.pick->members)
            field.message = only_picks(p, inner, field.pick->members);
        else if (memmem(field.type.text, field.type.size, "Value", strlen("Value")))
            field.message = wrapper_of(p, field.pick);
        field.has_default &= !field.message;
        ks_push(p->arena, &layout->fields, field);
    }
    return layout;
}

const struct ks_proto_layout *
ks_proto_layout(struct ks_arena *arena, const struct ks_schema *schema, const struct ks_pick *picks)
{
    struct parser p = {.arena = arena};
    parse_file(&p, schema);
    size_t index = schema->message ? strtoul(schema->message, NULL, 10) : 0;
    return index < p.outermost.count ? only_picks(&p, p.outermost.items[index], picks) : NULL;
}

enum wire_type {
    VARINT = 0,
    EIGHT_BYTES = 1,
    SIZED = 2,
    FOUR_BYTES = 5,
};

static bool take(const struct field *field, enum wire_type type, const struct ks_value *value,
                 struct ks_picked *out)
{
    const struct ks_pick *pick = field->pick;
    if (field->message) {
        if (type != SIZED || !ks_pick_protobuf(field->message, value, out))
            return false;
        if (pick->as == KS_PICK_LIST)
            out->item(out);
    } else if (type == (pick->as == KS_PICK_TEXT ? SIZED : VARINT)) {
        out->slots[pick->slot] = *value;
    }
    return true;
}

bool ks_pick_protobuf(const struct ks_proto_layout *layout, const struct ks_value *body,
                      struct ks_picked *out)
{
    ks_each(field, &layout->fields)
        if (field->has_default && field->pick->as == KS_PICK_INTEGER)
            out->slots[field->pick->slot] = (struct ks_value){0};

    for (const ks_u8 *at = body->p, *end = at + body->size; at < end;) {
        uint64_t tag, number = 0;
        at = ks_varint(at, end, &tag);
        if (!at)
            return false;
        enum wire_type type = tag & 7;
        if (type == VARINT || type == SIZED)
            at = ks_varint(at, end, &number);
        else if (type != EIGHT_BYTES && type != FOUR_BYTES)
            return false;
        uint64_t size = type == VARINT ? 0 : type == SIZED ? number : type == EIGHT_BYTES ? 8 : 4;
        if (!at || size > (uint64_t)(end - at))
            return false;
        struct ks_value value = type == VARINT ? (struct ks_value){.i = (ks_i64)number}
                                               : (struct ks_value){.p = at, .size = size};
        at += size;
        ks_each(field, &layout->fields)
            if (field->number == tag >> 3 && !take(field, type, &value, out))
                return false;
    }
    return true;
}
