/* The plain reader: one pass over a JSON record. It descends only into the objects that its table
 * names, so the table bounds the recursion; all else goes to the scanner, which checks and skips
 * it. Most good records never come here (see json_indexed.c), but every error does. */
#include "runtime/abi/json_read.h"

#include "runtime/codecs/json_token.h"
#include "runtime/formats/guess.h"
#include "runtime/formats/json_convert.h"
#include "runtime/formats/json_envelope.h"
#include "runtime/formats/json_number.h"
#include "runtime/formats/json_readers.h"

/* A function that returns NULL has either filled in the fault or refused the record. */
struct reader {
    struct ks_record *rec;
    const struct ks_json_place *places;
    struct ks_value *const *values;
    struct ks_json_fault fault;
    int depth;
    bool found_member;
};

__attribute__((noinline)) static const ks_u8 *read_object(struct reader *r,
                                                          const struct ks_json_place *object,
                                                          const ks_u8 *at, const ks_u8 *end);

__attribute__((cold)) static const ks_u8 *refuse(struct reader *r,
                                                 const struct ks_json_place *place, const char *why)
{
    if (why)
        ks_refuse(r->rec, "%s", why);
    ks_blame(r->rec, KS_STAGE_READ, place->path);
    return NULL;
}

KS_JSON_INLINE const ks_u8 *skip_value(struct reader *r, const ks_u8 *at, const ks_u8 *end)
{
    bool has_escapes;
    ks_u8 first = ks_json_next(&at, end);
    return first == '{' || first == '[' ? ks_json_skip_within(at, end, r->depth, &r->fault)
                                        : ks_json_scalar_end(at, end, &has_escapes, &r->fault);
}

/* Any value, as any type. */
__attribute__((noinline)) static const ks_u8 *convert_value(struct reader *r,
                                                            const struct ks_json_place *place,
                                                            struct ks_value *out,
                                                            const ks_u8 *start, const ks_u8 *end)
{
    bool has_members = place->count && ks_json_peek(start, end) == '{';
    const ks_u8 *at = has_members ? read_object(r, place, start, end) : skip_value(r, start, end);
    if (!at)
        return NULL;
    if (*start == 'n') {
        out->null = KS_NULL;
        return place->required ? refuse(r, place, "it is null, which its schema forbids") : at;
    }
    out->p = start;
    out->size = (size_t)(at - start);
    if (has_members || place->as == KS_JSON_AS_JSON || ks_json_convert(r->rec, place, out))
        return at;
    return refuse(r, place, NULL);
}

/* Strings and short numbers are most of what is read, and are dealt with here. */
KS_JSON_INLINE const ks_u8 *read_value(struct reader *r, const struct ks_json_place *place,
                                       struct ks_value *out, const ks_u8 *start, const ks_u8 *end)
{
    ks_u8 first = ks_json_next(&start, end);
    out->null = 0;
    if (place->as == KS_JSON_AS_STRING && first == '"') {
        bool has_escapes = false;
        const ks_u8 *at = ks_json_string_end(start, end, &has_escapes, &r->fault);
        if (!at)
            return NULL;
        size_t size = (size_t)(at - start);
        out->p = start + 1;
        out->size = size - 2;
        return !has_escapes || ks_json_string_text(r->rec, start, size, out)
                   ? at
                   : refuse(r, place, NULL);
    }
    if (place->as >= KS_JSON_AS_INTEGER && place->as <= KS_JSON_AS_DECIMAL && first) {
        struct ks_json_short_number number;
        const ks_u8 *at = ks_json_short_number(start, end, &number);
        if (at && ks_json_short_value(r->rec, place, number, out))
            return at;
    }
    return convert_value(r, place, out, start, end);
}

/* Half a surrogate pair is in no name that a spec can spell. */
const struct ks_json_place *ks_json_find_escaped(struct ks_record *rec,
                                                 const struct ks_json_place *places,
                                                 const struct ks_json_place *object,
                                                 const ks_u8 *text, size_t size)
{
    struct ks_json_fault fault;
    ks_u8 *plain = ks_scratch(rec, size), *end = ks_json_unescape(text, size, plain, &fault);
    if (!end)
        return NULL;
    return ks_json_find_member(places, object, ks_json_name(plain, (size_t)(end - plain), end));
}

/* The place of that member, or NULL when nothing reads it. */
__attribute__((noinline)) static const struct ks_json_place *
find_member(const struct reader *r, const struct ks_json_place *object, const ks_u8 *text,
            size_t size, bool has_escapes, const ks_u8 *end)
{
    return has_escapes ? ks_json_find_escaped(r->rec, r->places, object, text, size)
                       : ks_json_find_member(r->places, object, ks_json_name(text, size, end));
}

/* Does the text go on with just that member's name and a colon? */
KS_JSON_INLINE bool is_next(const struct ks_json_place *member, const ks_u8 *at, const ks_u8 *end)
{
    size_t size = member->name_size;
    return (size_t)(end - at) > size + 8 && memcmp(at + 1 + size, "\":", 2) == 0 && *at == '"' &&
           !member->needs_escapes &&
           ks_json_name_equal(ks_json_name(at + 1, size, end), member->name);
}

/* Reads a name and its colon. Sets *member to its place, or NULL. */
KS_JSON_INLINE const ks_u8 *read_name(struct reader *r, const struct ks_json_place *object,
                                      const struct ks_json_place **member, const ks_u8 *start,
                                      const ks_u8 *end)
{
    bool has_escapes = false;
    const ks_u8 *name_end, *at = ks_json_name_end(start, end, &name_end, &has_escapes, &r->fault);
    if (!at)
        return NULL;
    size_t size = (size_t)(name_end - start) - 2;
    bool may_be_read = has_escapes || object->filter & ks_json_name_bit(start + 1, size);
    *member = may_be_read ? find_member(r, object, start + 1, size, has_escapes, end) : NULL;
    return at;
}

KS_JSON_INLINE const ks_u8 *read_member(struct reader *r, const struct ks_json_place *member,
                                        const ks_u8 *at, const ks_u8 *end)
{
    struct ks_value *value = r->values[member - r->places];
    if (value->null != KS_ABSENT)
        return refuse(r, member, "the object has this key twice");
    r->found_member = true;
    return read_value(r, member, value, at, end);
}

__attribute__((cold)) static const ks_u8 *refuse_missing(struct reader *r,
                                                         const struct ks_json_place *object)
{
    int number = object->first;
    while (!r->places[number].required || !r->values[number]->null)
        number++;
    return refuse(r, &r->places[number], "it is missing, which its schema forbids");
}

/* Members mostly come in the order of their places, so each is first compared with the next. */
static const ks_u8 *read_object(struct reader *r, const struct ks_json_place *object,
                                const ks_u8 *at, const ks_u8 *end)
{
    const struct ks_json_place *expected = &r->places[object->first];
    const struct ks_json_place *last = expected + object->count - 1;
    int required_count = 0;
    r->depth++;
    at++;
    for (ks_u8 next = ks_json_next(&at, end); next != '}';) {
        const struct ks_json_place *member = expected;
        if (is_next(member, at, end))
            at += member->name_size + strlen("\"\":");
        else if (!(at = read_name(r, object, &member, at, end)))
            return NULL;
        if (member) {
            required_count += member->required;
            expected = member + (member != last);
        }
        if (!(at = member ? read_member(r, member, at, end) : skip_value(r, at, end)))
            return NULL;

        next = ks_json_next(&at, end);
        if (next == ',')
            at = ks_json_skip_space(at + 1, end);
        else if (next != '}')
            return ks_json_fail(&r->fault, at, "expected ',' or '}'");
    }
    r->depth--;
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
    if (origin != KS_JSON_FRAMED && r->places->count && !r->found_member &&
        ks_json_envelope_split(text, &envelope))
        return ks_refuse(r->rec, "it has none of the fields%s",
                         ks_guess_format(text, origin == KS_JSON_BARE_KEY));
    return accepted;
}

int ks_json_read_plainly(struct ks_record *rec, const struct ks_value *text,
                         const struct ks_json_table *table, struct ks_value *const *values)
{
    struct reader r = {.rec = rec, .places = table->places, .values = values};
    const ks_u8 *at = text->p, *end = at + text->size;
    if (ks_json_peek(at, end) != '{')
        at = ks_json_skip_preamble(at, end);
    at = read_table(&r, table->count, at, end);
    if (at && (at = ks_json_skip_space(at, end)) < end)
        at = ks_json_fail(&r.fault, at, "there is more after the value");
    if (at && (r.found_member || !r.places->count))
        return 1;
    return explain(&r, text, table->origin, at != NULL);
}

int ks_json_read(struct ks_record *rec, const struct ks_value *text,
                 const struct ks_json_table *table, struct ks_value *const *values)
{
    ks_json_indexer *indexer = ks_json_indexer_at(0);
    return (indexer && ks_json_read_indexed(rec, text, table, values, indexer)) ||
           ks_json_read_plainly(rec, text, table, values);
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
