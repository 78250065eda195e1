/* MongoDB's Extended JSON wraps each value that JSON has no type for in an object, such as
 * {"$numberLong": "7"}. This copies a document, and writes those as kspec reads such values in any
 * JSON: as numbers, ISO 8601, base64 and uuids. Wrappers without a plain form, such as $regex,
 * stay. The text is checked only afterwards, since the legacy mode writes NaN without quotes. */
#include "runtime/abi/logical.h"
#include "runtime/base/arena.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/json_scan.h"
#include "runtime/codecs/number.h"
#include "runtime/functions/result.h"

enum {
    MOST_MEMBERS = 2
};

/* An object that is small enough to be a wrapper. Names keep their quotes. */
struct wrapper {
    struct {
        struct ks_cursor name, value;
    } members[MOST_MEMBERS];
    int count;
    const ks_u8 *end;
};

static size_t size_of(struct ks_cursor text)
{
    return (size_t)(text.end - text.at);
}

static bool starts_with(struct ks_cursor text, const char *word)
{
    return size_of(text) >= strlen(word) && memcmp(text.at, word, strlen(word)) == 0;
}

static bool take_value(struct ks_cursor *in, struct ks_cursor *out)
{
    struct ks_json_fault fault;
    out->at = ks_json_skip_space(in->at, in->end);
    in->at = out->end = ks_json_skip(out->at, in->end, &fault);
    return out->end != NULL;
}

static bool take_mark(struct ks_cursor *in, ks_u8 mark)
{
    bool is_next = ks_json_next(&in->at, in->end) == mark;
    in->at += is_next;
    return is_next;
}

static bool read_wrapper(struct ks_cursor in, struct wrapper *out)
{
    out->count = 0;
    if (!take_mark(&in, '{'))
        return false;
    do {
        if (out->count == MOST_MEMBERS || !take_value(&in, &out->members[out->count].name) ||
            !take_mark(&in, ':') || !take_value(&in, &out->members[out->count].value))
            return false;
        out->count++;
    } while (take_mark(&in, ','));
    bool is_closed = take_mark(&in, '}');
    out->end = in.at;
    return is_closed;
}

/* Empty if there is no such member. */
static struct ks_cursor member(const struct wrapper *wrapper, const char *quoted)
{
    for (int i = 0; i < wrapper->count; i++)
        if (starts_with(wrapper->members[i].name, quoted))
            return wrapper->members[i].value;
    return (struct ks_cursor){0};
}

static struct ks_cursor unquoted(struct ks_cursor text)
{
    return starts_with(text, "\"") ? (struct ks_cursor){text.at + 1, text.end - 1} : text;
}

static bool put_text(struct ks_buffer *out, struct ks_cursor text)
{
    ks_put(out, text.at, size_of(text));
    return true;
}

/* NaN and the infinities stay strings. */
static bool put_number(struct ks_buffer *out, struct ks_cursor value)
{
    struct ks_json_fault fault;
    struct ks_cursor digits = unquoted(value);
    bool is_number = ks_json_validate(digits.at, size_of(digits), &fault) &&
                     ks_json_kind_of(*digits.at) == KS_JSON_NUMBER;
    return put_text(out, is_number ? digits : value);
}

static bool put_date(struct ks_buffer *out, struct ks_cursor value)
{
    struct wrapper inner;
    int64_t millis;
    char text[KS_TIME_TEXT];
    if (starts_with(value, "\""))
        return put_text(out, value);
    if (read_wrapper(value, &inner))
        value = unquoted(member(&inner, "\"$numberLong\""));
    if (!value.at || ks_parse_integer(value.at, size_of(value), &millis) ||
        millis <= -KS_INFINITY || millis == KS_INFINITY)
        return false;
    ks_printf(out, "\"%.*sZ\"", (int)ks_print_timestamp(text, millis, KS_MILLIS), text);
    return true;
}

static bool put_null(struct ks_buffer *out, struct ks_cursor value)
{
    (void)value;
    ks_puts(out, "null");
    return true;
}

static bool put_binary(struct ks_buffer *out, struct ks_cursor base64, struct ks_cursor subtype)
{
    if (!starts_with(base64, "\"") || !subtype.at)
        return false;
    struct ks_buffer bytes = {0};
    char uuid[KS_UUID_TEXT];
    bool is_uuid = starts_with(subtype, "\"04\"") &&
                   ks_base64_decode(&bytes, base64.at + 1, size_of(unquoted(base64))) &&
                   ks_buffer_size(&bytes) == KS_UUID_SIZE;
    if (is_uuid) {
        ks_print_uuid(uuid, bytes.start);
        ks_printf(out, "\"%.*s\"", KS_UUID_TEXT, uuid);
    }
    ks_buffer_free(&bytes);
    return is_uuid || put_text(out, base64);
}

static bool put_plain(struct ks_buffer *out, const struct wrapper *wrapper)
{
    static const struct {
        const char *name;
        bool (*put)(struct ks_buffer *out, struct ks_cursor value);
    } kinds[] = {
        {"\"$oid\"", put_text},
        {"\"$date\"", put_date},
        {"\"$numberLong\"", put_number},
        {"\"$numberInt\"", put_number},
        {"\"$numberDouble\"", put_number},
        {"\"$numberDecimal\"", put_number},
        {"\"$symbol\"", put_text},
        {"\"$uuid\"", put_text},
        {"\"$undefined\"", put_null},
    };
    struct wrapper inner;
    struct ks_cursor binary = member(wrapper, "\"$binary\"");
    if (binary.at && wrapper->count == 1 && read_wrapper(binary, &inner))
        return put_binary(out, member(&inner, "\"base64\""), member(&inner, "\"subType\""));
    if (binary.at)
        return put_binary(out, binary, member(wrapper, "\"$type\""));
    for (size_t i = 0; wrapper->count == 1 && i < KS_COUNT(kinds); i++)
        if (starts_with(wrapper->members[0].name, kinds[i].name))
            return kinds[i].put(out, wrapper->members[0].value);
    return false;
}

/* Copies one token, or one wrapper, and returns where it ends. */
static const ks_u8 *copy_next(struct ks_buffer *out, struct ks_cursor in)
{
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    struct wrapper wrapper;
    if (*in.at == '{' &&
        starts_with((struct ks_cursor){ks_json_skip_space(in.at + 1, in.end), in.end}, "\"$") &&
        read_wrapper(in, &wrapper) && put_plain(out, &wrapper))
        return wrapper.end;
    for (size_t i = 0; i < KS_COUNT(words); i++) {
        if (*in.at == (ks_u8)*words[i] && starts_with(in, words[i])) {
            ks_printf(out, "\"%s\"", words[i]);
            return in.at + strlen(words[i]);
        }
    }
    struct ks_json_fault fault;
    const ks_u8 *end = *in.at == '"' ? ks_json_skip(in.at, in.end, &fault) : in.at + 1;
    end = end ? end : in.end;
    ks_put(out, in.at, (size_t)(end - in.at));
    return end;
}

int ks_plain_document(KS_REFINE)
{
    size_t mark = ks_text_mark(rec);
    struct ks_value plain;
    for (struct ks_cursor in = {stored->p, stored->p + stored->size}; in.at < in.end;)
        in.at = copy_next(&rec->text, in);
    return ks_give_text(rec, &plain, mark) && ks_logical_json(rec, out, &plain);
}
