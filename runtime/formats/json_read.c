/* The one pass over a JSON record. It descends only into the objects that its table names, so the
 * table bounds the recursion; all else goes to the scanner, which checks and skips it. */
#include "runtime/abi/json_read.h"

#include "runtime/codecs/json_token.h"
#include "runtime/formats/guess.h"
#include "runtime/formats/json_convert.h"
#include "runtime/formats/json_envelope.h"
#include "runtime/formats/json_name.h"

/* A function that returns NULL has either filled in the fault or refused the record. */
struct reader {
    struct ks_record *rec;
    const struct ks_json_place *places;
    struct ks_value *const *values;
    struct ks_json_fault fault;
    bool found_member;
};

static const ks_u8 *read_object(struct reader *r, const struct ks_json_place *object,
                                const ks_u8 *at, const ks_u8 *end);

__attribute__((cold)) static const ks_u8 *refuse(struct reader *r,
                                                 const struct ks_json_place *place, const char *why)
{
    if (why)
        ks_refuse(r->rec, "%s", why);
    ks_blame(r->rec, KS_STAGE_READ, place->path);
    return NULL;
}

KS_JSON_INLINE const ks_u8 *skip_value(struct reader *r, const ks_u8 *at, const ks_u8 *end,
                                       bool *has_escapes)
{
    ks_u8 first = ks_json_peek(at, end);
    return first == '{' || first == '[' ? ks_json_skip(at, end, &r->fault)
                                        : ks_json_scalar_end(at, end, has_escapes, &r->fault);
}

/* A number of digits alone that surely fits; anything else takes the slow way. */
KS_JSON_INLINE bool read_plain_integer(const ks_u8 *at, const ks_u8 *end, int bits, ks_i64 *out)
{
    bool negative = *at == '-';
    at += negative;
    if (end - at > 18)
        return false;
    ks_i64 number = 0;
    for (; at < end; at++) {
        if (!ks_json_is_digit(*at))
            return false;
        number = number * 10 + (*at - '0');
    }
    *out = negative ? -number : number;
    return number >> (bits - 1) == 0;
}

KS_JSON_INLINE const ks_u8 *read_value(struct reader *r, const struct ks_json_place *place,
                                       struct ks_value *out, const ks_u8 *start, const ks_u8 *end)
{
    bool has_escapes = false;
    ks_u8 first = ks_json_peek(start, end);
    const ks_u8 *at = first == '{' && place->members ? read_object(r, place, start, end)
                                                     : skip_value(r, start, end, &has_escapes);
    if (!at)
        return NULL;
    size_t size = (size_t)(at - start);
    out->null = 0;

    if (place->as == KS_JSON_AS_STRING && first == '"' && !has_escapes) {
        out->p = start + 1;
        out->size = size - 2;
        return at;
    }
    if (place->as == KS_JSON_AS_INTEGER && read_plain_integer(start, at, place->precision, &out->i))
        return at;
    if (first == 'n') {
        out->null = KS_NULL;
        return place->required ? refuse(r, place, "it is null, which its schema forbids") : at;
    }
    if (place->as == KS_JSON_AS_JSON || (place->as == KS_JSON_AS_STRUCT && first == '{')) {
        out->p = start;
        out->size = size;
        return at;
    }
    return ks_json_convert(r->rec, place, start, size, out) ? at : refuse(r, place, NULL);
}

/* The number of the place for that member, or 0 when nothing reads it. */
KS_JSON_INLINE int find_member(const struct reader *r, const struct ks_json_place *object,
                               const ks_u8 *name, size_t size)
{
    for (unsigned bucket = ks_json_name_hash(name, size);; bucket++) {
        int number = object->members[bucket & object->mask];
        const struct ks_json_place *member = &r->places[number];
        if (!number || (member->name_size == size &&
                        ks_json_name_equal(name, (const ks_u8 *)member->name, size)))
            return number;
    }
}

/* Half a surrogate pair is in no name that a spec can spell. */
__attribute__((noinline)) static int find_escaped_member(const struct reader *r,
                                                         const struct ks_json_place *object,
                                                         const ks_u8 *escaped, size_t size)
{
    struct ks_json_fault fault;
    ks_u8 *name = ks_scratch(r->rec, size), *end = ks_json_unescape(escaped, size, name, &fault);
    return end ? find_member(r, object, name, (size_t)(end - name)) : 0;
}

KS_JSON_INLINE const ks_u8 *read_member(struct reader *r, const struct ks_json_place *object,
                                        int *required_count, const ks_u8 *start, const ks_u8 *end)
{
    bool has_escapes = false;
    const ks_u8 *name_end, *at = ks_json_name_end(start, end, &name_end, &has_escapes, &r->fault);
    if (!at)
        return NULL;
    size_t size = (size_t)(name_end - start) - 2;
    int number = has_escapes ? find_escaped_member(r, object, start + 1, size)
                             : find_member(r, object, start + 1, size);
    if (!number)
        return skip_value(r, at, end, &has_escapes);

    const struct ks_json_place *member = &r->places[number];
    if (r->values[number]->null != KS_ABSENT)
        return refuse(r, member, "the object has this key twice");
    r->found_member = true;
    *required_count += member->required;
    return read_value(r, member, r->values[number], at, end);
}

/* Blames the first that the schema lists, of those that the table has. */
static const ks_u8 *refuse_missing(struct reader *r, const struct ks_json_place *object)
{
    int first = 0;
    for (unsigned bucket = 0; bucket <= object->mask; bucket++) {
        int number = object->members[bucket];
        if (number && r->places[number].required && r->values[number]->null)
            first = first && first < number ? first : number;
    }
    return refuse(r, &r->places[first], "it is missing, which its schema forbids");
}

static const ks_u8 *read_object(struct reader *r, const struct ks_json_place *object,
                                const ks_u8 *at, const ks_u8 *end)
{
    int required_count = 0;
    at = ks_json_skip_space(at + 1, end);
    for (bool more = ks_json_peek(at, end) != '}'; more;) {
        if (!(at = read_member(r, object, &required_count, at, end)))
            return NULL;
        at = ks_json_skip_space(at, end);
        more = ks_json_peek(at, end) == ',';
        if (more)
            at = ks_json_skip_space(at + 1, end);
    }
    if (ks_json_peek(at, end) != '}')
        return ks_json_fail(&r->fault, at, "expected ',' or '}'");
    return required_count == object->required_count ? at + 1 : refuse_missing(r, object);
}

static const ks_u8 *read_table(struct reader *r, int count, const ks_u8 *at, const ks_u8 *end)
{
    for (int number = 1; number < count; number++)
        r->values[number]->null = KS_ABSENT;
    return read_value(r, r->places, r->values[0], at, end);
}

static int refuse_syntax(struct reader *r, const struct ks_value *text, enum ks_json_origin origin)
{
    const ks_u8 *end = text->p + text->size;
    ks_u8 first = ks_json_peek(ks_json_skip_preamble(text->p, end), end);
    const char *advice = "";
    if (origin != KS_JSON_FRAMED && first != '{' && first != '[')
        advice = ks_guess_format(text, origin == KS_JSON_BARE_KEY);
    if (r->fault.at == end)
        return ks_refuse(r->rec, "it is not valid JSON: %s, at its end%s", r->fault.why, advice);
    return ks_refuse(r->rec, "it is not valid JSON: %s, at byte %td%s", r->fault.why,
                     r->fault.at - text->p + 1, advice);
}

/* Even good JSON is in the wrong format when it is Connect's envelope, and the spec looks at the
 * top for the members of its payload. */
__attribute__((cold)) static int explain(struct reader *r, const struct ks_value *text,
                                         enum ks_json_origin origin, bool accepted)
{
    struct ks_json_envelope envelope;
    if (r->fault.why)
        return refuse_syntax(r, text, origin);
    if (origin != KS_JSON_FRAMED && r->places->members && !r->found_member &&
        ks_json_envelope_split(text, &envelope))
        return ks_refuse(r->rec, "it has none of the fields%s",
                         ks_guess_format(text, origin == KS_JSON_BARE_KEY));
    return accepted;
}

int ks_json_read(struct ks_record *rec, const struct ks_value *text,
                 const struct ks_json_table *table, struct ks_value *const *values)
{
    struct reader r = {.rec = rec, .places = table->places, .values = values};
    const ks_u8 *at = text->p, *end = at + text->size;
    if (ks_json_peek(at, end) != '{')
        at = ks_json_skip_preamble(at, end);
    at = read_table(&r, table->count, at, end);
    if (at && (at = ks_json_skip_space(at, end)) < end)
        at = ks_json_fail(&r.fault, at, "there is more after the value");
    if (at && (r.found_member || !r.places->members))
        return 1;
    return explain(&r, text, table->origin, at != NULL);
}

/* Passes the white space around a bracket, comma or colon, and returns that. */
static ks_u8 pass_punctuation(struct ks_cursor *in)
{
    const ks_u8 *at = ks_json_skip_space(in->at, in->end);
    in->at = ks_json_skip_space(at + 1, in->end);
    return *at;
}

int ks_json_more(struct ks_cursor *in)
{
    ks_u8 passed = pass_punctuation(in);
    if (passed == ']' || passed == '}')
        return 0;
    if (*in->at != ']' && *in->at != '}')
        return 1;
    pass_punctuation(in);
    return 0;
}

int ks_json_read_item(struct ks_record *rec, struct ks_cursor *in,
                      const struct ks_json_table *table, struct ks_value *const *values)
{
    struct reader r = {.rec = rec, .places = table ? table->places : NULL, .values = values};
    in->at = table ? read_table(&r, table->count, in->at, in->end)
                   : ks_json_skip(in->at, in->end, &r.fault);
    return in->at != NULL;
}

int ks_json_read_entry(struct ks_record *rec, struct ks_cursor *in,
                       const struct ks_json_table *key_table, struct ks_value *const *key,
                       const struct ks_json_table *table, struct ks_value *const *values)
{
    bool is_pair = *in->at == '[';
    if (is_pair)
        pass_punctuation(in);
    if (!ks_json_read_item(rec, in, key_table, key))
        return 0;
    pass_punctuation(in);
    if (!ks_json_read_item(rec, in, table, values))
        return 0;
    if (is_pair)
        pass_punctuation(in);
    return 1;
}
