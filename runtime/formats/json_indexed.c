/* Reads a record whose strings an indexer has found and checked, so that passing one is taking the
 * next offset from a list. The rest of the grammar is checked here, for all of the record.
 *
 * It explains nothing: a function that meets anything wrong returns NULL, and the plain reader then
 * starts again. Nor does it look out for the text's end. The last byte is a closing bracket, at
 * which white space and all tokens stop, so only an array or object can end there. */
#include "runtime/codecs/json_token.h"
#include "runtime/formats/json_convert.h"
#include "runtime/formats/json_number.h"
#include "runtime/formats/json_readers.h"

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

enum {
    DEEPEST = 64 /* bounds the recursion */
};

struct reader {
    struct ks_record *rec;
    const struct ks_json_place *places;
    struct ks_value *const *values;
    const ks_u8 *text, *end;
    const ks_u8 *escape; /* no backslash lies between the last string read and this */
    int depth;
    bool found_member;
};

/* Small enough to be passed and returned in registers. */
struct cursor {
    const ks_u8 *at;
    const uint32_t *ends; /* of the strings from there on */
};

#define DECLINED ((struct cursor){0})

static struct cursor skip_nested(struct reader *r, struct cursor in);
static struct cursor read_object(struct reader *r, const struct ks_json_place *object,
                                 struct cursor in);

/* The indexer has let no other control characters through. */
KS_JSON_INLINE ks_u8 next(struct cursor *in)
{
    while (unlikely(*in->at <= ' '))
        in->at++;
    return *in->at;
}

KS_JSON_INLINE bool is_at(struct cursor *in, ks_u8 wanted)
{
    return likely(*in->at == wanted) || next(in) == wanted;
}

KS_JSON_INLINE bool pass(struct cursor *in, ks_u8 wanted)
{
    if (!is_at(in, wanted))
        return false;
    in->at++;
    return true;
}

/* Returns the size of what is between its quotes. */
KS_JSON_INLINE size_t pass_string(const struct reader *r, struct cursor *in)
{
    const ks_u8 *first = in->at + 1, *quote = r->text + *in->ends++;
    in->at = quote + 1;
    return (size_t)(quote - first);
}

KS_JSON_INLINE bool has_escapes(struct reader *r, const ks_u8 *text, size_t size)
{
    if (likely(r->escape >= text + size))
        return false;
    if (r->escape < text)
        r->escape = memchr(text, '\\', (size_t)(r->end - text)) ?: r->end;
    return r->escape < text + size;
}

/* An array or object inside another has to leave room for that one's bracket. */
KS_JSON_INLINE bool go_on_from(const struct reader *r, struct cursor *in, struct cursor after)
{
    *in = after;
    return after.at && after.at < r->end;
}

KS_JSON_INLINE bool skip_value(struct reader *r, struct cursor *in)
{
    if (is_at(in, '"')) {
        pass_string(r, in);
        return true;
    }
    if (*in->at == '{' || *in->at == '[')
        return go_on_from(r, in, skip_nested(r, *in));
    struct ks_json_fault fault;
    bool ignored;
    return (in->at = ks_json_scalar_end(in->at, r->end, &ignored, &fault));
}

KS_JSON_INLINE bool skip_name(const struct reader *r, struct cursor *in)
{
    if (!is_at(in, '"'))
        return false;
    pass_string(r, in);
    return pass(in, ':');
}

static struct cursor skip_nested(struct reader *r, struct cursor in)
{
    ks_u8 closer = *in.at++ == '{' ? '}' : ']';
    if (++r->depth > DEEPEST)
        return DECLINED;
    if (next(&in) != closer)
        do {
            if ((closer == '}' && !skip_name(r, &in)) || !skip_value(r, &in))
                return DECLINED;
        } while (pass(&in, ','));
    r->depth--;
    return pass(&in, closer) ? in : DECLINED;
}

/* Any value, as any type. */
__attribute__((noinline)) static struct cursor convert_value(struct reader *r,
                                                             const struct ks_json_place *place,
                                                             struct ks_value *out, struct cursor in)
{
    const ks_u8 *start = in.at;
    if (*start == '{' || *start == '[')
        in = skip_nested(r, in);
    else if (!skip_value(r, &in))
        return DECLINED;
    if (!in.at)
        return DECLINED;
    if (*start == 'n') {
        out->null = KS_NULL;
        return place->required ? DECLINED : in;
    }
    out->p = start;
    out->size = (size_t)(in.at - start);
    return place->as == KS_JSON_AS_JSON || ks_json_convert(r->rec, place, out) ? in : DECLINED;
}

KS_JSON_INLINE struct cursor read_nested(struct reader *r, const struct ks_json_place *place,
                                         struct ks_value *out, struct cursor in)
{
    if (!place->count || *in.at != '{')
        return convert_value(r, place, out, in);
    out->p = in.at;
    in = read_object(r, place, in);
    out->size = (size_t)((uintptr_t)in.at - (uintptr_t)out->p);
    return in;
}

/* Strings and short numbers are most of what is read, and are dealt with here. */
KS_JSON_INLINE bool read_member(struct reader *r, const struct ks_json_place *place,
                                struct cursor *in)
{
    struct ks_value *out = r->values[place - r->places];
    if (out->null != KS_ABSENT)
        return false;
    out->null = 0;
    r->found_member = true;

    ks_u8 first = next(in);
    const ks_u8 *start = in->at;
    if (place->as == KS_JSON_AS_STRING && first == '"') {
        size_t size = out->size = pass_string(r, in);
        out->p = start + 1;
        return !has_escapes(r, start + 1, size) ||
               ks_json_string_text(r->rec, start, size + 2, out);
    }
    if (place->as == KS_JSON_AS_JSON && first == '"') {
        out->p = start;
        out->size = pass_string(r, in) + 2;
        return true;
    }
    if (place->as >= KS_JSON_AS_INTEGER && place->as <= KS_JSON_AS_DECIMAL) {
        struct ks_json_short_number number;
        const ks_u8 *after = ks_json_short_number(start, r->end, &number);
        if (after && ks_json_short_value(r->rec, place, number, out)) {
            in->at = after;
            return true;
        }
    }
    return go_on_from(r, in, read_nested(r, place, out, *in));
}

__attribute__((noinline)) static const struct ks_json_place *
find_member(struct reader *r, const struct ks_json_place *object, const ks_u8 *name, size_t size)
{
    if (has_escapes(r, name, size))
        return ks_json_find_escaped(r->rec, r->places, object, name, size);
    if (!(object->filter & ks_json_name_bit(name, size)))
        return NULL;
    return ks_json_find_member(r->places, object, ks_json_name(name, size, r->end));
}

/* Members mostly come in the order of their places, so each is first compared with the next. */
KS_JSON_INLINE bool is_named(const struct reader *r, const struct ks_json_place *member,
                             const ks_u8 *name, size_t size)
{
    return size == member->name_size && !member->needs_escapes &&
           ks_json_name_equal(ks_json_name(name, size, r->end), member->name);
}

static struct cursor read_object(struct reader *r, const struct ks_json_place *object,
                                 struct cursor in)
{
    const struct ks_json_place *expected = &r->places[object->first];
    const struct ks_json_place *last = expected + object->count - 1;
    uint64_t filter = r->escape < r->end ? UINT64_MAX : object->filter; /* it knows no escapes */
    int missing = object->required_count;
    if (++r->depth > DEEPEST)
        return DECLINED;
    in.at++;
    if (next(&in) != '}')
        do {
            if (!is_at(&in, '"'))
                return DECLINED;
            const ks_u8 *name = in.at + 1;
            size_t size = pass_string(r, &in);
            if (!pass(&in, ':'))
                return DECLINED;

            const struct ks_json_place *member = NULL;
            if (filter >> ks_json_name_place(*name, size) & 1)
                member = is_named(r, expected, name, size) ? expected
                                                           : find_member(r, object, name, size);
            if (member) {
                missing -= member->required;
                expected = member + (member != last);
            }
            if (!(member ? read_member(r, member, &in) : skip_value(r, &in)))
                return DECLINED;
        } while (pass(&in, ','));
    r->depth--;
    return !missing && pass(&in, '}') ? in : DECLINED;
}

bool ks_json_read_indexed(struct ks_record *rec, const struct ks_value *text,
                          const struct ks_json_table *table, struct ks_value *const *values,
                          ks_json_indexer *indexer)
{
    struct ks_json_index index;
    size_t size = text->size;
    if (size < KS_JSON_BLOCK || size > UINT32_MAX || (*text->p != '{' && *text->p != '['))
        return false;
    const ks_u8 *end = text->p + size;
    while (unlikely(end[-1] <= ' '))
        end--;
    if ((end[-1] != '}' && end[-1] != ']') || !indexer(text->p, size, &index))
        return false;

    struct reader r = {rec, table->places, values, text->p, end, .escape = index.first_escape};
    for (int number = 1, count = table->count; number < count; number++)
        values[number]->null = KS_ABSENT;
    values[0]->null = 0;
    struct cursor after = read_nested(&r, r.places, values[0], (struct cursor){r.text, index.ends});

    /* A record with none of the members may be in an envelope, which is an error. */
    return after.at == end && (r.found_member || !r.places->count);
}
