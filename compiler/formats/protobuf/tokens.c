/* The names, numbers and strings of a .proto file. */
#include "compiler/formats/protobuf/tokens.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/bom.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/number.h"
#include "runtime/codecs/utf8.h"

enum {
    SHOWN_SIZE = 40,
    MAX_CODE_POINT = 0x10ffff
};

struct diagnostic *proto_report(struct proto_pool *pool, struct proto_origin origin,
                                const char *format, ...)
{
    struct ks_arena *arena = &pool->c->arena;
    if (pool->failed)
        return ks_new(arena, struct diagnostic);
    pool->failed = true;

    va_list arguments;
    va_start(arguments, format);
    const char *mistake = ks_vformat(arena, format, arguments);
    va_end(arguments);

    int line = 1;
    for (const char *at = origin.file->text; at < origin.at; at++)
        line += *at == '\n';
    return diag_error(
        pool->c, pool->where, DIAG_BAD_SCHEMA, "the Protobuf schema%s is not valid: line %d: %s",
        origin.file->name ? ks_format(arena, " \"%s\"", origin.file->name) : "", line, mistake);
}

struct tokens tokens_open(struct proto_pool *pool, const struct ks_schema *file)
{
    return (struct tokens){pool, file, ks_proto_token(ks_after_bom(file->text))};
}

struct proto_origin tokens_origin(const struct tokens *t)
{
    return (struct proto_origin){t->file, t->next.text};
}

void tokens_advance(struct tokens *t)
{
    t->next = ks_proto_token(t->next.text + t->next.size);
}

bool tokens_ended(const struct tokens *t)
{
    return t->pool->failed || t->next.kind == KS_PROTO_END;
}

void tokens_unexpected(struct tokens *t, const char *wanted)
{
    size_t size =
        ks_utf8_prefix(t->next.text, t->next.size < SHOWN_SIZE ? t->next.size : SHOWN_SIZE);
    const char *found =
        t->next.kind == KS_PROTO_END        ? "the end of the file"
        : t->next.kind == KS_PROTO_UNCLOSED ? "a string or comment that does not end"
        : size == 0                         ? "a character that is not ASCII"
                    : ks_format(&t->pool->c->arena, "`%.*s`", (int)size, t->next.text);
    proto_report(t->pool, tokens_origin(t), "expected %s, not %s", wanted, found)->help =
        "a Protobuf schema is the text of a .proto file, as protoc accepts it";
}

bool tokens_at(const struct tokens *t, const char *text)
{
    return !tokens_ended(t) && t->next.size == strlen(text) &&
           memcmp(t->next.text, text, t->next.size) == 0;
}

bool tokens_take(struct tokens *t, const char *text)
{
    bool is_there = tokens_at(t, text);
    if (is_there)
        tokens_advance(t);
    return is_there;
}

void tokens_expect(struct tokens *t, const char *text)
{
    if (!tokens_take(t, text))
        tokens_unexpected(t, ks_format(&t->pool->c->arena, "`%s`", text));
}

bool tokens_within(struct tokens *t, const char *close)
{
    if (!tokens_ended(t) && !tokens_at(t, close))
        return true;
    tokens_expect(t, close);
    return false;
}

void tokens_skip_statement(struct tokens *t)
{
    for (int depth = 0; !tokens_ended(t) && t->next.kind != KS_PROTO_UNCLOSED;) {
        depth += tokens_at(t, "{") + tokens_at(t, "[") - tokens_at(t, "}") - tokens_at(t, "]");
        if (depth < 0)
            break;
        bool is_last = depth == 0 && (tokens_at(t, ";") || tokens_at(t, "}"));
        tokens_advance(t);
        if (is_last)
            return;
    }
    tokens_unexpected(t, "the end of the statement");
}

static const char *take_text(struct tokens *t, enum ks_proto_token_kind kind, const char *wanted)
{
    if (tokens_ended(t) || t->next.kind != kind) {
        tokens_unexpected(t, wanted);
        return "?";
    }
    const char *text = ks_strndup(&t->pool->c->arena, t->next.text, t->next.size);
    tokens_advance(t);
    return text;
}

const char *tokens_word(struct tokens *t)
{
    return take_text(t, KS_PROTO_WORD, "a name");
}

const char *tokens_dotted_name(struct tokens *t)
{
    struct ks_buffer name = {0};
    if (!tokens_at(t, "."))
        ks_puts(&name, tokens_word(t));
    while (tokens_take(t, "."))
        ks_printf(&name, ".%s", tokens_word(t));
    return ks_buffer_finish(&name, &t->pool->c->arena);
}

static const char *take_number(struct tokens *t, const char *sign)
{
    const char *text = take_text(t, KS_PROTO_NUMBER, "a number");
    char *end;
    errno = 0;
    uint64_t integer = strtoull(text, &end, 0);
    if (*end || errno)
        return ks_format(&t->pool->c->arena, "%s%s", sign, text);
    return ks_format(&t->pool->c->arena, "%s%" PRIu64, sign, integer);
}

int64_t tokens_integer(struct tokens *t, int64_t least, int64_t most)
{
    struct tokens start = *t;
    const char *text = take_number(t, tokens_take(t, "-") ? "-" : "");
    int64_t number = least;
    if (ks_parse_integer(text, strlen(text), &number) || number < least || number > most)
        tokens_unexpected(&start, ks_format(&t->pool->c->arena,
                                            "a number from %" PRId64 " to %" PRId64, least, most));
    return number;
}

/* Reads up to `count` digits. */
static uint32_t read_digits(const char **at, int base, int count)
{
    uint32_t number = 0;
    for (int digit; count-- > 0 && (digit = ks_hex_digit(**at)) >= 0 && digit < base; ++*at)
        number = number * (uint32_t)base + (uint32_t)digit;
    return number;
}

/* `at` is after the backslash. Returns the end of the escape. */
static const char *unescape(struct ks_buffer *out, const char *at)
{
    static const char letters[] = "abfnrtv", controls[] = "\a\b\f\n\r\t\v";
    if (*at >= '0' && *at <= '7') {
        ks_putc(out, (ks_u8)read_digits(&at, 8, 3));
        return at;
    }
    char letter = *at++;
    if (letter == 'x' || letter == 'X') {
        ks_putc(out, (ks_u8)read_digits(&at, 16, 2));
    } else if (letter == 'u' || letter == 'U') {
        uint32_t code_point = read_digits(&at, 16, letter == 'u' ? 4 : 8);
        ks_u8 bytes[4];
        ks_put(out, bytes, ks_utf8_encode(code_point > MAX_CODE_POINT ? '?' : code_point, bytes));
    } else {
        const char *found = strchr(letters, letter);
        ks_putc(out, found ? controls[found - letters] : letter);
    }
    return at;
}

static void take_strings(struct tokens *t, struct node *out)
{
    struct ks_buffer text = {0};
    for (; !tokens_ended(t) && t->next.kind == KS_PROTO_STRING; tokens_advance(t))
        for (const char *at = t->next.text + 1; at < t->next.text + t->next.size - 1;)
            if (*at == '\\')
                at = unescape(&text, at + 1);
            else
                ks_putc(&text, *at++);
    out->quoted = true;
    out->size = ks_buffer_size(&text);
    out->text = ks_buffer_finish(&text, &t->pool->c->arena);
}

struct node *tokens_constant(struct tokens *t)
{
    struct node *constant = ks_new(&t->pool->c->arena, struct node);
    constant->kind = NODE_SCALAR;
    if (t->next.kind == KS_PROTO_STRING) {
        take_strings(t, constant);
        return constant;
    }
    const char *sign = !tokens_take(t, "+") && tokens_take(t, "-") ? "-" : "";
    constant->text = t->next.kind == KS_PROTO_NUMBER
                         ? take_number(t, sign)
                         : ks_format(&t->pool->c->arena, "%s%s", sign, tokens_dotted_name(t));
    constant->size = strlen(constant->text);
    return constant;
}
