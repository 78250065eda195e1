/* ksqlDB's CREATE SINK CONNECTOR name WITH ('option' = 'value', ...). The script's other statements
 * stay in ksqlDB, and are passed over. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "compiler/connect/syntax.h"
#include "runtime/base/buffer.h"

#define FORM "write CREATE SINK CONNECTOR name WITH ('option' = 'value', ...);"

enum token_kind {
    TOKEN_END,
    TOKEN_BARE, /* a word, a number or one mark */
    TOKEN_QUOTED,
    TOKEN_UNCLOSED,
};

struct scanner {
    struct config_file *file;
    const char *start, *end; /* of the current token */
    enum token_kind kind;
};

static const char *skip_comments(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n\f");
        const char *close = config_after(at, "/*") ? strstr(at + 2, "*/") : NULL;
        if (close)
            at = close + 2;
        else if (config_after(at, "--"))
            at += strcspn(at, "\r\n");
        else
            return at;
    }
}

static bool in_word(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '.' || byte == '-';
}

/* A doubled quote stands for one. */
static void scan_quoted(struct scanner *s)
{
    const char *close = strchr(s->start + 1, *s->start);
    while (close && close[1] == *s->start)
        close = strchr(close + 2, *s->start);
    s->kind = close ? TOKEN_QUOTED : TOKEN_UNCLOSED;
    s->end = close ? close + 1 : s->start + strlen(s->start);
}

static void advance(struct scanner *s)
{
    s->start = s->end = skip_comments(s->end);
    s->kind = *s->start ? TOKEN_BARE : TOKEN_END;
    if (s->kind == TOKEN_END)
        return;
    if (strchr("'\"`", *s->start)) {
        scan_quoted(s);
        return;
    }
    s->end++;
    while (in_word(*s->start) && in_word(*s->end))
        s->end++;
}

static struct scanner scanner_of(struct config_file *file)
{
    struct scanner s = {.file = file, .end = file->text};
    advance(&s);
    return s;
}

static bool accept(struct scanner *s, const char *word)
{
    bool found = (size_t)(s->end - s->start) == strlen(word) &&
                 strncasecmp(s->start, word, strlen(word)) == 0;
    if (found)
        advance(s);
    return found;
}

static bool expected(struct scanner *s, const char *what)
{
    const char *message = s->kind == TOKEN_UNCLOSED
                              ? "this quote is not closed"
                              : ks_format(&s->file->c->arena, "expected %s here", what);
    return syntax_error(s->file, s->start, message, FORM);
}

static bool expect(struct scanner *s, const char *word)
{
    return accept(s, word) || expected(s, word);
}

static bool read_text(struct scanner *s, const char *what, const char **text, struct span *span)
{
    bool quoted = s->kind == TOKEN_QUOTED;
    if (!quoted && !in_word(*s->start))
        return expected(s, what);
    struct ks_buffer out = {0};
    for (const char *at = s->start + quoted; at < s->end - quoted; at++) {
        ks_putc(&out, *at);
        at += quoted && *at == *s->start;
    }
    *text = ks_buffer_finish(&out, &s->file->c->arena);
    *span = syntax_span(s->file, s->start + quoted, s->end - quoted);
    advance(s);
    return true;
}

/* ksqlDB puts a name without quotes in capitals, and so the group's name has them. */
static bool read_name(struct scanner *s, struct entry *entry)
{
    bool is_bare = s->kind == TOKEN_BARE;
    if (!read_text(s, "the connector's name", &entry->value, &entry->value_span))
        return false;
    char *name = ks_strdup(&s->file->c->arena, entry->value);
    for (char *at = name; is_bare && *at; at++)
        *at = (char)toupper((unsigned char)*at);
    *entry = (struct entry){"name", name, entry->value_span, .value_span = entry->value_span};
    return true;
}

static bool read_option(struct scanner *s, struct config_table *table)
{
    struct entry entry = {0};
    return read_text(s, "an option's name", &entry.name, &entry.name_span) && expect(s, "=") &&
           read_text(s, "a value", &entry.value, &entry.value_span) && syntax_add(table, entry);
}

static bool read_connector(struct scanner *s)
{
    struct entry name = {0};
    struct config_table *table = syntax_begin(s->file, s->start);
    if (!table)
        return false;
    if (accept(s, "IF") && !(expect(s, "NOT") && expect(s, "EXISTS")))
        return false;
    if (!read_name(s, &name) || !expect(s, "WITH") || !expect(s, "("))
        return false;
    while (!accept(s, ")")) {
        if (!read_option(s, table))
            return false;
        if (!accept(s, ",") && *s->start != ')')
            return expected(s, "a comma or )");
    }
    return syntax_add(table, name);
}

static bool find_connector(struct scanner *s)
{
    while (s->kind != TOKEN_END) {
        if (accept(s, "CREATE") && accept(s, "SINK") && accept(s, "CONNECTOR"))
            return true;
        advance(s);
    }
    return false;
}

bool syntax_is_ksql(struct config_file *file)
{
    static const char *const statements[] = {"CREATE", "DROP", "SET", "DEFINE", "INSERT"};
    struct scanner s = scanner_of(file);
    for (size_t i = 0; i < KS_COUNT(statements); i++)
        if (accept(&s, statements[i]))
            return true;
    return false;
}

bool syntax_read_ksql(struct config_file *file)
{
    struct scanner s = scanner_of(file);
    if (!find_connector(&s))
        return syntax_error(file, scanner_of(file).start,
                            "this script has no CREATE SINK CONNECTOR", FORM);
    do {
        if (!read_connector(&s))
            return false;
    } while (find_connector(&s));
    return true;
}
