/* SQL's tokens. */
#include "compiler/sql/lexer.h"

#include <string.h>
#include <strings.h>

#include "compiler/expr/variable.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/numeral.h"

enum {
    MAX_SIZE = 128 << 10
};

static const char spaces[] = " \t\r\n";

static bool is_word_byte(char byte)
{
    int letter = byte | 0x20;
    return (letter >= 'a' && letter <= 'z') || ks_is_digit(byte) || byte == '_' || byte & 0x80;
}

static size_t skip_space(const char *text, size_t at)
{
    for (;;) {
        at += strspn(text + at, spaces);
        const char *close = strncmp(text + at, "/*", 2) == 0 ? strstr(text + at + 2, "*/") : NULL;
        if (close)
            at = (size_t)(close - text) + 2;
        else if (strncmp(text + at, "--", 2) == 0)
            at += strcspn(text + at, "\n");
        else
            return at;
    }
}

static size_t word_end(const char *text, size_t at)
{
    while (is_word_byte(text[at]))
        at++;
    return at;
}

/* A quote is doubled to stand for itself. One that is never closed is left as a symbol. */
static struct token scan_quoted(const struct lexer *in, size_t start)
{
    const char *text = in->scalar->text, quote = text[start];
    struct ks_buffer inside = {0};

    for (size_t at = start + 1; text[at]; at++) {
        if (text[at] == quote && text[++at] != quote)
            return (struct token){quote == '\'' ? TOKEN_STRING : TOKEN_QUOTED,
                                  ks_buffer_finish(&inside, &in->c->arena), start, at};
        ks_putc(&inside, text[at]);
    }
    ks_buffer_free(&inside);
    return (struct token){TOKEN_SYMBOL, ks_strndup(&in->c->arena, &quote, 1), start, start + 1};
}

static size_t symbol_size(const char *at)
{
    static const char *const pairs[] = {"<=", ">=", "<>", "!=", "==", "||", "&&", "::"};

    for (size_t i = 0; i < KS_COUNT(pairs); i++)
        if (strncmp(at, pairs[i], 2) == 0)
            return 2;
    return 1;
}

static struct token scan(const struct lexer *in, struct token previous)
{
    const char *text = in->scalar->text;
    size_t start = skip_space(text, previous.end);
    const char *at = text + start;
    struct token token = {TOKEN_SYMBOL, "", start, start};

    /* Within a path, a dot starts no number, and a digit does start a name. */
    bool in_path = token_is(previous, ".") ||
                   (*at == '.' && start == previous.end && previous.kind != TOKEN_END &&
                    (previous.kind != TOKEN_SYMBOL || token_is(previous, "]")));

    if (in->failed || start == in->scalar->size)
        return (struct token){TOKEN_END, "", start, start};
    if (*at == '\'' || *at == '`' || *at == '"')
        return scan_quoted(in, start);
    if (!in_path && ks_is_digit(at[*at == '.'])) {
        const char *end = ks_numeral_scan(at, text + in->scalar->size, &(struct ks_numeral){0});
        token.kind = TOKEN_NUMBER;
        token.end = word_end(text, (size_t)(end - text));
    } else if (is_word_byte(at[*at == '$'])) {
        token.kind = *at == '$' ? TOKEN_VARIABLE : TOKEN_WORD;
        token.end = word_end(text, start + 1);
    } else {
        token.end += symbol_size(at);
    }
    token.text = ks_strndup(&in->c->arena, at, token.end - start);
    return token;
}

struct lexer lexer_start(struct compilation *c, const struct node *scalar)
{
    struct lexer in = {.c = c, .scalar = scalar};

    if (scalar->kind != NODE_SCALAR)
        lexer_fail(&in, node_label(scalar),
                   "SQL is one piece of text: put it in quotes if YAML reads it as something else",
                   "expected SQL, found %s", node_describe(scalar));
    else if (strlen(scalar->text) < scalar->size)
        lexer_fail(&in, scalar->span, "remove it", "SQL cannot hold a NUL");
    else if (scalar->size > MAX_SIZE)
        lexer_fail(&in, node_label(scalar), "split it into several transforms",
                   "SQL can be at most %d KiB long", MAX_SIZE >> 10);
    else
        in.places = node_places(c, scalar);
    if (!in.failed)
        in.token = scan(&in, in.token);
    return in;
}

struct token lexer_peek(const struct lexer *in)
{
    return in->failed ? in->token : scan(in, in->token);
}

struct token lexer_advance(struct lexer *in)
{
    struct token taken = in->token;

    in->token = lexer_peek(in);
    in->previous_end = taken.end;
    return taken;
}

const char *lexer_take_label(struct lexer *in)
{
    if (in->token.kind == TOKEN_END || token_is(in->token, ";"))
        return NULL;
    if (in->token.kind != TOKEN_QUOTED && in->token.kind != TOKEN_STRING) {
        const char *at = in->scalar->text + in->token.start;
        size_t size = strcspn(at, " \t\r\n;");
        in->token.text = ks_strndup(&in->c->arena, at, size);
        in->token.end = in->token.start + size;
    }
    return lexer_advance(in).text;
}

bool token_is(struct token token, const char *text)
{
    return (token.kind == TOKEN_WORD || token.kind == TOKEN_SYMBOL) &&
           strcasecmp(token.text, text) == 0;
}

bool lexer_take(struct lexer *in, const char *text)
{
    bool found = token_is(in->token, text);
    if (found)
        lexer_advance(in);
    return found;
}

void lexer_expect(struct lexer *in, const char *text)
{
    if (!lexer_take(in, text))
        lexer_unexpected(in, is_word_byte(*text) ? text : ks_format(&in->c->arena, "\"%s\"", text),
                         NULL);
}

static struct span span_between(const struct lexer *in, size_t start, size_t end)
{
    if (in->failed || !in->places)
        return in->scalar->span;
    return node_span_between(in->scalar, in->places[start], in->places[end]);
}

struct span lexer_span_from(const struct lexer *in, size_t start)
{
    return span_between(in, start, in->previous_end);
}

struct span lexer_span_of(const struct lexer *in, struct token token)
{
    return span_between(in, token.start, token.end);
}

void lexer_give_up(struct lexer *in)
{
    in->failed = true;
    in->token = (struct token){TOKEN_END, "", 0, 0};
}

const char *lexer_name_of(struct lexer *in, struct token token)
{
    const char *name = variable_refuse(in->c, token.text, lexer_span_of(in, token), "a name");
    if (!name)
        lexer_give_up(in);
    return name ? name : "";
}

void lexer_fail(struct lexer *in, struct span span, const char *help, const char *format, ...)
{
    if (in->failed)
        return;

    va_list arguments;
    va_start(arguments, format);
    const char *message = ks_vformat(&in->c->arena, format, arguments);
    va_end(arguments);

    diag_help(in->c, diag_error(in->c, span, DIAG_EXPRESSION_SYNTAX, "%s", message), "%s",
              help ? help : "docs/reference/expressions.md has the grammar");
    lexer_give_up(in);
}

/* What someone who is used to another language meant. */
static const char *help_for(struct token token)
{
    static const char *const slips[][2] = {
        {"==", "SQL compares with ="},
        {"&&", "SQL spells it AND"},
        {"!", "SQL spells it NOT"},
        {"'", "this quote is never closed; within a string, write it twice"},
        {"\"", "this quote is never closed"},
        {"`", "this backtick is never closed"},
        {"$", "a variable goes in quotes, as in '${NAME}'; $topic and its kin take no braces"},
    };

    for (size_t i = 0; i < KS_COUNT(slips); i++)
        if (token_is(token, slips[i][0]))
            return slips[i][1];
    return NULL;
}

void lexer_unexpected(struct lexer *in, const char *what, const char *help)
{
    struct token token = in->token;
    const char *slip = help_for(token);
    const char *found = token.kind == TOKEN_END ? "the end"
                        : token.kind == TOKEN_STRING
                            ? "a string"
                            : ks_format(&in->c->arena, "\"%s\"", token.text);

    lexer_fail(in, lexer_span_of(in, token), slip ? slip : help, "expected %s, found %s", what,
               found);
}
