#include "runtime/base/variable.h"

#include <ctype.h>
#include <string.h>

#define FILE_PREFIX "file:"

enum {
    MAX_NESTING = 8
};

static const char *find_variable(const char *text)
{
    const char *at = strstr(text, "${");
    while (at && at > text && at[-1] == '$')
        at = strstr(at + 2, "${");
    return at;
}

bool ks_has_variables(const char *text)
{
    return find_variable(text) != NULL;
}

/* The } that closes the variable at `text`; NULL when there is none, or too many are open. */
static const char *find_close(const char *text)
{
    for (int open = 0; *text && open <= MAX_NESTING; text++) {
        if (text[0] == '$' && text[1] == '{')
            open++;
        else if (*text == '}' && --open == 0)
            return text;
    }
    return NULL;
}

static bool is_name(const char *text)
{
    if (!*text || isdigit((unsigned char)*text))
        return false;
    while (isalnum((unsigned char)*text) || *text == '_')
        text++;
    return !*text;
}

static struct ks_piece malformed(const char *why)
{
    return (struct ks_piece){.kind = KS_PIECE_MALFORMED, .text = why};
}

/* `body` is what stands between the braces. */
static struct ks_piece read_variable(char *body)
{
    if (strncmp(body, FILE_PREFIX, strlen(FILE_PREFIX)) == 0) {
        const char *path = body + strlen(FILE_PREFIX);
        if (!*path || strstr(path, "${"))
            return malformed("${file:PATH} needs a plain path");
        return (struct ks_piece){.kind = KS_PIECE_FILE, .text = path};
    }
    if (strcmp(body, "topic") == 0)
        return (struct ks_piece){.kind = KS_PIECE_TOPIC, .text = body};

    char *fallback = strstr(body, ":-");
    if (fallback)
        *fallback = '\0';
    if (strchr(body, ':'))
        return malformed("a default follows \":-\", as in ${NAME:-default}");
    if (!is_name(body))
        return malformed("a variable's name has only letters, digits and \"_\"");
    return (struct ks_piece){
        .kind = KS_PIECE_ENVIRONMENT, .text = body, .fallback = fallback ? fallback + 2 : NULL};
}

static struct ks_piece read_text(struct ks_arena *arena, const char *text, size_t size)
{
    char *plain = ks_strndup(arena, text, size);
    char *to = plain;
    for (const char *from = plain; *from; from++)
        if (strncmp(from, "$${", 3) != 0)
            *to++ = *from;
    *to = '\0';
    return (struct ks_piece){.kind = KS_PIECE_TEXT, .text = plain};
}

/* Reads the piece at *text, and moves past it. */
static struct ks_piece read_piece(struct ks_arena *arena, const char **text)
{
    const char *start = *text;
    const char *variable = find_variable(start);
    if (variable != start) {
        *text = variable ? variable : start + strlen(start);
        return read_text(arena, start, (size_t)(*text - start));
    }
    const char *close = find_close(start);
    *text = close ? close + 1 : start + strlen(start);
    if (!close)
        return malformed("\"${\" is not closed, or has more than 8 variables open inside it");
    return read_variable(ks_strndup(arena, start + 2, (size_t)(close - start - 2)));
}

struct ks_pieces ks_variable_split(struct ks_arena *arena, const char *text)
{
    struct ks_pieces pieces = {0};
    for (const char *at = text; *at;) {
        size_t start = (size_t)(at - text);
        struct ks_piece piece = read_piece(arena, &at);
        piece.start = start;
        piece.end = (size_t)(at - text);
        ks_push(arena, &pieces, piece);
    }
    return pieces;
}
