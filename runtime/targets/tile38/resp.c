#include "runtime/targets/tile38/resp.h"

#include <float.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/number.h"
#include "runtime/codecs/quote.h"
#include "runtime/codecs/utf8.h"
#include "runtime/targets/tile38/abi.h"

static char *put_line_end(char *at)
{
    return mempcpy(at, "\r\n", 2);
}

/* Leaves room for `more` bytes and their line end. */
static char *put_header(struct ks_buffer *out, char mark, size_t count, size_t more)
{
    char *at = (char *)ks_buffer_room(out, KS_NUMBER_TEXT + more);
    *at++ = mark;
    return put_line_end(at + ks_print_integer(at, (int64_t)count));
}

void ks_resp_command(struct ks_record *rec, int count)
{
    rec->out.at = (ks_u8 *)put_header(&rec->out, '*', (size_t)count, 0);
}

int ks_resp_argument(struct ks_record *rec, const struct ks_value *text)
{
    if (text->null)
        return ks_refuse(rec, "it is NULL, and the command needs it");
    char *at = put_header(&rec->out, '$', text->size, text->size);
    rec->out.at = (ks_u8 *)put_line_end(text->size ? mempcpy(at, text->p, text->size) : at);
    return ks_utf8_check(rec, text);
}

static size_t take_header(const ks_u8 **at)
{
    size_t count = 0;
    for (++*at; **at != '\r'; ++*at)
        count = 10 * count + (size_t)(**at - '0');
    *at += 2;
    return count;
}

static struct ks_cursor take_argument(const ks_u8 **at)
{
    size_t length = take_header(at);
    const ks_u8 *start = *at;
    *at += length + 2;
    return (struct ks_cursor){start, start + length};
}

void ks_resp_print_row(const struct ks_write *write, const ks_u8 *bytes, size_t size,
                       struct ks_buffer *json)
{
    (void)write;
    (void)size;
    ks_puts(json, "{\"command\":[");
    for (size_t left = take_header(&bytes); left > 0; left--) {
        struct ks_cursor argument = take_argument(&bytes);
        ks_json_quote(json, argument.at, (size_t)(argument.end - argument.at));
        ks_puts(json, left > 1 ? "," : "]}");
    }
}

/* Leaves *at after the key and the id. */
static const ks_u8 *take_key(const ks_u8 **at)
{
    take_header(at);
    take_argument(at);
    const ks_u8 *key = *at;
    take_argument(at);
    take_argument(at);
    return key;
}

struct ks_cursor ks_resp_row_key(const struct ks_write *write, const ks_u8 *bytes)
{
    (void)write;
    const ks_u8 *key = take_key(&bytes);
    return (struct ks_cursor){key, bytes};
}

/* Tile38 keeps a field's old value if it takes the new one for equal, ignoring the case of text and
 * comparing numbers as doubles. It tells documents and small integers apart. */
static bool may_pass_for_another(struct ks_cursor value)
{
    const ks_u8 *digit = value.at + (*value.at == '-');
    if (*value.at == '{' || *value.at == '[')
        return false;
    if (value.end - digit > DBL_DIG)
        return true;
    while (digit < value.end && *digit >= '0' && *digit <= '9')
        digit++;
    return digit < value.end;
}

static bool is_word(struct ks_cursor argument, const char *word)
{
    size_t size = strlen(word);
    return (size_t)(argument.end - argument.at) == size && memcmp(argument.at, word, size) == 0;
}

/* Moves through the options of a SET to the next field with such a value, and gives its first two
 * arguments: FIELD and the name. */
static bool next_field_to_clear(const ks_u8 **at, struct ks_cursor *field)
{
    for (;;) {
        field->at = *at;
        struct ks_cursor option = take_argument(at);
        if (is_word(option, "FIELD")) {
            take_argument(at);
            field->end = *at;
            if (may_pass_for_another(take_argument(at)))
                return true;
        } else if (is_word(option, "EX")) {
            take_argument(at);
        } else if (!is_word(option, "NX") && !is_word(option, "XX")) {
            return false;
        }
    }
}

/* A field that is set to 0 is removed. The server applies a SET's fields in order and stores the
 * object once, so no reader sees it without the field. */
void ks_resp_put_command(struct ks_buffer *out, const ks_u8 *bytes, size_t size)
{
    const ks_u8 *rest = bytes, *options = bytes;
    size_t count = take_header(&rest), cleared = 0;
    struct ks_cursor field;
    if (is_word(take_argument(&(const ks_u8 *){rest}), "SET")) {
        take_key(&options);
        for (const ks_u8 *at = options; next_field_to_clear(&at, &field);)
            cleared++;
    }
    out->at = (ks_u8 *)put_header(out, '*', count + 3 * cleared, 0);
    for (; cleared; cleared--) {
        next_field_to_clear(&options, &field);
        ks_put(out, rest, (size_t)(field.end - rest));
        ks_puts(out, "$1\r\n0\r\n");
        rest = field.at;
    }
    ks_put(out, rest, (size_t)(bytes + size - rest));
}
