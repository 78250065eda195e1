/* A letter stores its error as one sentence, so the values in it have to be told from the rest by
 * their looks: they are quoted, or start with a digit, or follow a key's columns as in (id)=(7).
 * The word in front says when such a thing is a name or a limit instead. */
#include "runtime/triage/cause.h"

#include <ctype.h>
#include <string.h>

#include "runtime/base/buffer.h"

#define FIELD "field "

static bool follows(const char *start, const char *at, const char *word)
{
    size_t size = strlen(word);
    return (size_t)(at - start) >= size && memcmp(at - size, word, size) == 0;
}

static bool is_constant(const char *start, const char *at)
{
    static const char *const leads[] = {
        "constraint ", "column ", "relation ", "table ",     "view ",
        "member ",     "key ",    "SQLSTATE ", "error ",     "from ",
        " to ",        "takes ",  "scale ",    "precision ", "years ",
    };
    for (size_t i = 0; i < KS_COUNT(leads); i++)
        if (follows(start, at, leads[i]))
            return true;
    return false;
}

static const char *end_of_quoted(const char *at)
{
    char quote = *at++;
    while (*at && (*at != quote || isalnum((unsigned char)at[1])))
        at += at[0] == '\\' && at[1] ? 2 : 1;
    at += *at != '\0';
    return strncmp(at, "...", 3) == 0 ? at + 3 : at;
}

/* Of a number, a date or a time. */
static const char *end_of_number(const char *at)
{
    at += strcspn(at, " ,;)");
    return at - (at[-1] == ':');
}

static const char *end_of_key(const char *at)
{
    const char *end = at + strlen(at);
    for (const char *found = at; (found = strstr(found, ") ")); found++)
        if (islower((unsigned char)found[2]))
            end = found + 1;
    return end;
}

/* The end of the value that starts here, or NULL. */
static const char *end_of_value(const char *start, const char *at)
{
    if (*at == '(' && follows(start, at, ")="))
        return end_of_key(at);
    if (at > start && at[-1] != ' ')
        return NULL;
    if (*at == '"' || (*at == '\'' && (follows(start, at, "entry ") || follows(start, at, ": "))))
        return end_of_quoted(at);
    return isdigit((unsigned char)at[*at == '-' || *at == '+']) ? end_of_number(at) : NULL;
}

static void put_without_values(struct ks_buffer *out, const char *text, bool hides)
{
    for (const char *at = text, *end; *at; at = end) {
        end = end_of_value(text, at);
        if (end && (hides || !is_constant(text, at))) {
            ks_puts(out, hides ? KS_HIDDEN : "_");
            continue;
        }
        end = end ? end : at + 1;
        ks_put(out, at, (size_t)(end - at));
    }
}

/* What follows "field NAME: "; all of an error that names no field. */
static const char *after_field(const char *error)
{
    const char *colon = strncmp(error, FIELD, strlen(FIELD)) == 0 ? strstr(error, ": ") : NULL;
    return colon ? colon + 2 : error;
}

/* As the plan calls it: lines[].sku for lines[3].sku. */
static const char *field_of(struct ks_arena *arena, const char *error)
{
    struct ks_buffer field = {0};
    for (const char *at = error + strlen(FIELD), *end = after_field(error) - 2; at < end; at++) {
        ks_putc(&field, *at);
        at += *at == '[' ? strspn(at + 1, "0123456789") : 0;
    }
    return ks_buffer_finish(&field, arena);
}

const char *ks_cause_of(struct ks_arena *arena, const char *error)
{
    struct ks_buffer cause = {0};
    if (after_field(error) != error)
        ks_printf(&cause, FIELD "%s: ", field_of(arena, error));
    put_without_values(&cause, after_field(error), false);
    return ks_buffer_finish(&cause, arena);
}

static bool is_quotable(const struct ks_stream *view, const char *field)
{
    for (const char *const *quotable = view->quotable; *quotable; quotable++)
        if (strcmp(*quotable, field) == 0)
            return true;
    return false;
}

/* These have names and ids, and nothing of the record's own. */
static bool is_about_schema(const char *text)
{
    static const char *const openings[] = {"its schema ", "the schema ", "schema id "};
    for (size_t i = 0; i < KS_COUNT(openings); i++)
        if (strncmp(text, openings[i], strlen(openings[i])) == 0)
            return true;
    return false;
}

/* The closing "(SQLSTATE 23505)" or "(error 1062)" of a database's message, or NULL. */
static const char *code_of(const char *error)
{
    const char *code = strrchr(error, '(');
    return code && (strstr(code, "(SQLSTATE ") || strstr(code, "(error ")) ? code : NULL;
}

/* A database may quote a row in any way. Only a constraint's refusal is known to start with names
 * alone. */
static const char *refusal_shown(struct ks_arena *arena, const char *error, const char *code)
{
    const char *broken = strstr(error, " violates "), *detail = strstr(error, ": ");
    if (!broken || (detail && detail < broken) || !strstr(code, "(SQLSTATE 23"))
        return ks_format(arena, "the database refused it: " KS_HIDDEN " %s", code);
    return detail ? ks_format(arena, "%.*s %s", (int)(detail - error), error, code) : error;
}

const char *ks_error_shown(struct ks_arena *arena, const struct ks_stream *view, const char *error,
                           bool is_from_kspec)
{
    if (!*view->secrets)
        return error;
    if (!is_from_kspec)
        return "Kafka Connect refused it: " KS_HIDDEN;
    const char *rest = after_field(error);
    if (strstr(rest, KS_HIDDEN) ||
        (rest != error && (is_about_schema(rest) || is_quotable(view, field_of(arena, error)))))
        return error;
    if (rest == error && code_of(error))
        return refusal_shown(arena, error, code_of(error));

    struct ks_buffer shown = {0};
    ks_put(&shown, error, (size_t)(rest - error));
    put_without_values(&shown, rest, true);
    return ks_buffer_finish(&shown, arena);
}
