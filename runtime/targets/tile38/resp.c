#include "runtime/targets/tile38/resp.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/abi/tile38.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/number.h"
#include "runtime/codecs/quote.h"
#include "runtime/codecs/utf8.h"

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
    char *end;
    size_t count = strtoul((const char *)*at + 1, &end, 10);
    *at = (const ks_u8 *)end + 2;
    return count;
}

void ks_resp_print_row(const struct ks_write *write, const ks_u8 *bytes, size_t size,
                       struct ks_buffer *json)
{
    (void)write;
    (void)size;
    ks_puts(json, "{\"command\":[");
    for (size_t left = take_header(&bytes); left > 0; left--) {
        size_t length = take_header(&bytes);
        ks_json_quote(json, bytes, length);
        ks_puts(json, left > 1 ? "," : "]}");
        bytes += length + 2;
    }
}

static const ks_u8 *next_argument(const ks_u8 *at)
{
    size_t length = take_header(&at);
    return at + length + 2;
}

struct ks_cursor ks_resp_row_key(const struct ks_write *write, const ks_u8 *bytes)
{
    (void)write;
    take_header(&bytes);
    const ks_u8 *key = next_argument(bytes);
    return (struct ks_cursor){key, next_argument(next_argument(key))};
}
