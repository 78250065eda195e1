/* Splits .proto text into tokens. */
#include "runtime/formats/proto_lexer.h"

#include <ctype.h>
#include <string.h>

static bool is_digit(char character)
{
    return isdigit((unsigned char)character);
}

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

/* Stops at a comment that is never closed. */
static const char *skip_space(const char *at)
{
    for (const char *close;;) {
        at += strspn(at, " \t\r\n\f\v");
        if (strncmp(at, "//", 2) == 0)
            at += strcspn(at, "\r\n");
        else if (strncmp(at, "/*", 2) == 0 && (close = strstr(at + 2, "*/")))
            at = close + 2;
        else
            return at;
    }
}

/* 0 when it is not closed on its line. */
static size_t string_size(const char *at)
{
    for (size_t i = 1; at[i] && at[i] != '\n'; i++) {
        if (at[i] == at[0])
            return i + 1;
        i += at[i] == '\\' && at[i + 1];
    }
    return 0;
}

static size_t number_size(const char *at)
{
    size_t size = 1;
    while (is_in_word(at[size]) || at[size] == '.' ||
           ((at[size] == '-' || at[size] == '+') && tolower(at[size - 1]) == 'e'))
        size++;
    return size;
}

struct ks_proto_token ks_proto_token(const char *at)
{
    at = skip_space(at);
    bool is_quote = *at == '"' || *at == '\'';
    size_t size = is_quote ? string_size(at) : 0;

    if (size)
        return (struct ks_proto_token){KS_PROTO_STRING, at, size};
    if (is_quote || strncmp(at, "/*", 2) == 0)
        return (struct ks_proto_token){KS_PROTO_UNCLOSED, at, strlen(at)};
    if (is_digit(at[*at == '.']))
        return (struct ks_proto_token){KS_PROTO_NUMBER, at, number_size(at)};
    while (is_in_word(at[size]))
        size++;
    if (size)
        return (struct ks_proto_token){KS_PROTO_WORD, at, size};
    return (struct ks_proto_token){*at ? KS_PROTO_SYMBOL : KS_PROTO_END, at, *at != '\0'};
}

bool ks_proto_is(struct ks_proto_token token, const char *text)
{
    return token.size == strlen(text) && memcmp(token.text, text, token.size) == 0;
}

bool ks_proto_lacks_message(const char *text, const int64_t *indexes, int64_t count)
{
    struct ks_proto_token before = {0}, last = {0}, token = ks_proto_token(text);
    int64_t depth = 0, found = 0, passed = 0;

    for (; token.kind != KS_PROTO_END && found < count && depth >= found;
         before = last, last = token, token = ks_proto_token(token.text + token.size)) {
        bool opens_message = ks_proto_is(token, "{") && ks_proto_is(before, "message");
        if (opens_message && depth == found && passed++ == indexes[found]) {
            found++;
            passed = 0;
        }
        depth += ks_proto_is(token, "{") - ks_proto_is(token, "}");
    }
    return found < count && found + passed > 0;
}
