#include "runtime/targets/sqlite/creation.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* A word, anything in quotes, or one other character. It is empty at the end of the text. */
struct token {
    const char *start, *end;
};

static const char *past(const char *at, const char *closer)
{
    const char *found = strstr(at, closer);
    return found ? found + strlen(closer) : at + strlen(at);
}

static const char *skip_blanks(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\n\f\r");
        if (strncmp(at, "--", 2) != 0 && strncmp(at, "/*", 2) != 0)
            return at;
        at = past(at + 2, *at == '-' ? "\n" : "*/");
    }
}

static bool is_in_word(unsigned char c)
{
    return isalnum(c) || c == '_' || c == '$' || c >= 0x80;
}

static struct token token_at(const char *at)
{
    const char *start = at = skip_blanks(at);
    if (*at == '[')
        return (struct token){start, past(at, "]")};
    while (*at == *start && *at && strchr("\"'`", *at)) /* a quote within is doubled */
        at = past(at + 1, (char[]){*start, 0});
    if (at > start)
        return (struct token){start, at};
    while (is_in_word((unsigned char)*at))
        at++;
    return (struct token){start, at + (at == start && *at)};
}

static bool is(struct token token, const char *word)
{
    size_t size = (size_t)(token.end - token.start);
    return size == strlen(word) && strncasecmp(token.start, word, size) == 0;
}

/* The next token, where all that is in brackets counts as one. */
static struct token after(struct token last)
{
    struct token whole = token_at(last.end);
    for (int depth = is(whole, "("); depth && *whole.end;) {
        struct token inner = token_at(whole.end);
        depth += is(inner, "(") - is(inner, ")");
        whole.end = inner.end;
    }
    return whole;
}

static bool ends_definition(struct token token)
{
    return is(token, ",") || is(token, ")") || !*token.start;
}

static bool starts_constraint(struct token token)
{
    static const char *const words[] = {"CONSTRAINT", "PRIMARY", "NOT",        "NULL",
                                        "UNIQUE",     "CHECK",   "DEFAULT",    "COLLATE",
                                        "REFERENCES", "AS",      "DEFERRABLE", "GENERATED"};
    for (size_t i = 0; i < KS_COUNT(words); i++)
        if (is(token, words[i]))
            return true;
    return false;
}

/* Sets *end past the type, or past NOT NULL and its conflict clause. */
static struct ks_sqlite_definition read_definition(struct token token, const char **end)
{
    struct ks_sqlite_definition parts = {token.start, token.end, token.end, NULL};
    for (token = after(token); !ends_definition(token) && !starts_constraint(token);
         token = after(token))
        parts.after_type = token.end;
    parts.not_null = *end = parts.after_type;
    for (; !ends_definition(token); token = after(token)) {
        if (!is(token, "NOT") || !is(after(token), "NULL"))
            continue;
        parts.not_null = token.start;
        token = after(token);
        *end = is(after(token), "ON") ? after(after(after(token))).end : token.end;
        break;
    }
    return parts;
}

struct ks_sqlite_definition ks_sqlite_read_definition(const char *text)
{
    return read_definition(token_at(text + 1), &(const char *){0});
}

struct ks_sqlite_creation ks_sqlite_read_creation(struct ks_arena *arena, const char *sql)
{
    struct ks_sqlite_creation creation = {0};
    struct token last = token_at(sql), token;
    while (*last.start && !is(last, "("))
        last = token_at(last.end);
    for (; token = after(last), *token.start && !is(token, ")"); last = token) {
        if (is(last, "(") || is(last, ",")) {
            const char *start = token.start - 1, *end;
            read_definition(token, &end);
            ks_push(arena, &creation.definitions, ks_strndup(arena, start, (size_t)(end - start)));
        }
        creation.has_check |= is(token, "CHECK");
        creation.has_conflict_clause |= is(last, "ON") && is(token, "CONFLICT");
        if (is(token, "REFERENCES"))
            ks_push(arena, &creation.deferred, false);
        if (is(token, "DEFERRABLE") && !is(last, "NOT") && creation.deferred.count)
            creation.deferred.items[creation.deferred.count - 1] =
                is(after(token), "INITIALLY") && is(after(after(token)), "DEFERRED");
    }
    return creation;
}

bool ks_sqlite_is_type(const char *text)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789 ", digits[] = "0123456789";
    const char *at = text + strspn(text, letters);
    for (struct token word = token_at(text); word.start < at; word = token_at(word.end))
        if (starts_constraint(word) || !isalpha((unsigned char)*word.start))
            return false;
    if (at == text || *text == ' ' || *at != '(')
        return at > text && *text != ' ' && !*at && at[-1] != ' ';
    int numbers = 0;
    do {
        at += 1 + strspn(at + 1, " ");
        if (!strspn(at, digits))
            return false;
        at += strspn(at, digits);
    } while (++numbers < 2 && *at == ',');
    return strcmp(at, ")") == 0;
}
