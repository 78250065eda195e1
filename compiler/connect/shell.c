/* Only as much of the shell as finds the words: quotes, here-documents, substitutions and
 * variables. Loops and conditions are words like any others. So a variable's value is known only if
 * the script sets it exactly once, on a line of its own that is not indented. The script is read
 * twice for that: the first time to count. */
#include "compiler/connect/shell.h"

#include <ctype.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/base/map.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define OPERATORS ";&|<>()"

enum {
    MOST_DEPTH = 32,
    MOST_SUBSTITUTED = 4 << 20, /* bytes; each variable could double the last */
};

struct variable {
    int assignments;
    const char *value;
};

struct document {
    const char *delimiter;
    bool expands;
};

struct reader {
    struct ks_arena *arena;
    const char *text, *at;
    const char *counted; /* up to where line_ends counts */
    size_t line_ends, computed;
    struct shell_script script;
    struct ks_map *variables;
    bool is_counting;
    size_t substituted;
    int depth;
};

/* A command that is being read, and the here-documents that follow its line. */
struct line {
    struct shell_command words;
    KS_LIST(struct document) documents;
};

static void read_commands(struct reader *r, char close);

static void fail(struct reader *r, const char *at, const char *fault)
{
    if (!r->script.fault) {
        r->script.fault = fault;
        r->script.fault_at = at;
    }
    r->at += strlen(r->at);
}

static bool accept(struct reader *r, const char *text)
{
    bool found = strncmp(r->at, text, strlen(text)) == 0;
    r->at += found ? strlen(text) : 0;
    return found;
}

static void skip_past(struct reader *r, const char *start, const char *close)
{
    const char *end = strstr(r->at, close);
    if (end)
        r->at = end + strlen(close);
    else
        fail(r, start, "this is not closed");
}

static struct variable *variable_named(struct reader *r, const char *name, size_t size)
{
    struct variable *variable = ks_map_get(r->variables, name, size);
    if (!variable)
        ks_map_put(r->variables, r->arena, name, size,
                   variable = ks_new(r->arena, struct variable));
    return variable;
}

static void put_variable(struct reader *r, const char *name, size_t size, struct ks_buffer *out)
{
    const struct variable *variable = variable_named(r, name, size);
    const char *value = variable->value;
    if (value && r->substituted < MOST_SUBSTITUTED) {
        r->substituted += strlen(value);
        ks_puts(out, value);
    } else {
        ks_printf(out, "${%s:%.*s}", variable->assignments > 1 ? "script" : "shell", (int)size,
                  name);
    }
}

/* It is known by its line and its number, since its text may hold a secret. */
static void put_computed(struct reader *r, struct ks_buffer *out)
{
    for (; r->counted < r->at; r->counted++)
        r->line_ends += *r->counted == '\n';
    ks_printf(out, "${script:line-%zu.%zu}", r->line_ends + 1, ++r->computed);
}

static void read_braces(struct reader *r, const char *start, struct ks_buffer *out)
{
    const char *name = r->at;
    size_t size = strspn(name, NAME_CHARACTERS);
    for (int open = 1; open; r->at++) {
        if (!*r->at) {
            fail(r, start, "this is not closed");
            return;
        }
        open += (*r->at == '{') - (*r->at == '}');
    }
    const char *rest = name + size + (name[size] == ':');
    const char *value = variable_named(r, name, size)->value;
    bool takes_default = name[size] == ':' && value && !*value;
    if (size && !takes_default && (name[size] == '}' || *rest == '-' || *rest == '?'))
        put_variable(r, name, size, out);
    else
        put_computed(r, out);
}

/* At a $ or a backquote. */
static void read_expansion(struct reader *r, struct ks_buffer *out)
{
    const char *start = r->at, *name = start + 1;
    size_t size = isdigit((unsigned char)*name) ? 1 : strspn(name, NAME_CHARACTERS);
    if (accept(r, "${")) {
        read_braces(r, start, out);
    } else if (accept(r, "$((") || accept(r, "`")) {
        skip_past(r, start, *start == '`' ? "`" : "))");
        put_computed(r, out);
    } else if (accept(r, "$(")) {
        read_commands(r, ')');
        put_computed(r, out);
    } else if (size) {
        r->at = name + size;
        put_variable(r, name, size, out);
    } else if (*name && strchr("$@*#?!", *name)) {
        r->at = name + 1;
        put_computed(r, out);
    } else {
        ks_putc(out, *r->at++);
    }
}

/* One piece of a text in which a backslash escapes only the `special` characters. */
static void read_expanding(struct reader *r, const char *special, struct ks_buffer *out)
{
    if (accept(r, "\\\n"))
        return;
    if (*r->at == '$' || *r->at == '`') {
        read_expansion(r, out);
        return;
    }
    r->at += r->at[0] == '\\' && r->at[1] && (!special || strchr(special, r->at[1]));
    ks_putc(out, *r->at++);
}

/* Of $'...'. The escapes that it leaves, such as \u00e9, mean the same in JSON. */
static void read_escaped(struct reader *r, struct ks_buffer *out)
{
    static const char letters[] = "nrt\\'\"", meanings[] = "\n\r\t\\'\"";
    const char *letter = r->at[0] == '\\' && r->at[1] ? strchr(letters, r->at[1]) : NULL;
    ks_putc(out, letter ? meanings[letter - letters] : *r->at);
    r->at += letter ? 2 : 1;
}

static void read_quoted(struct reader *r, struct ks_buffer *out)
{
    const char *start = r->at;
    bool has_escapes = accept(r, "$");
    char quote = *r->at++;
    while (*r->at && *r->at != quote) {
        if (quote == '"')
            read_expanding(r, "$`\"\\", out);
        else if (has_escapes)
            read_escaped(r, out);
        else
            ks_putc(out, *r->at++);
    }
    if (*r->at)
        r->at++;
    else
        fail(r, start, "this quote is not closed");
}

static struct shell_word read_word(struct reader *r)
{
    struct ks_buffer out = {0};
    const char *start = r->at;
    while (!strchr(" \t\n" OPERATORS, *r->at)) {
        if (*r->at == '"' || r->at[*r->at == '$'] == '\'')
            read_quoted(r, &out);
        else
            read_expanding(r, NULL, &out);
    }
    return (struct shell_word){ks_buffer_finish(&out, r->arena), start};
}

/* The line of the delimiter is taken with blanks around it, as people mean it. */
static bool accept_delimiter(struct reader *r, const char *delimiter)
{
    const char *start = r->at;
    r->at += strspn(r->at, " \t");
    if (accept(r, delimiter) && strchr("\n)", r->at[strspn(r->at, " \t")]))
        return true;
    r->at = start;
    return false;
}

static struct shell_word read_document(struct reader *r, const struct document *document)
{
    struct ks_buffer out = {0};
    const char *start = r->at;
    while (*r->at && !(r->at[-1] == '\n' && accept_delimiter(r, document->delimiter))) {
        if (document->expands)
            read_expanding(r, "$`\\", &out);
        else
            ks_putc(&out, *r->at++);
    }
    return (struct shell_word){ks_buffer_finish(&out, r->arena), start};
}

static void expect_document(struct reader *r, struct line *line)
{
    accept(r, "-");
    r->at += strspn(r->at, " \t");
    struct shell_word word = read_word(r);
    bool is_plain = strlen(word.text) == (size_t)(r->at - word.at);
    ks_push(r->arena, &line->documents, {word.text, is_plain});
}

static bool is_unconditional(const struct reader *r, const struct shell_command *words)
{
    const struct shell_word *first = words->items;
    bool declares = strcmp(first->text, "export") == 0 || strcmp(first->text, "readonly") == 0;
    return r->depth == 1 && words->count == 1U + declares &&
           (first->at == r->text || first->at[-1] == '\n');
}

/* A name alone may be set too, by `for` or `read`. */
static void note_assignments(struct reader *r, const struct shell_command *words)
{
    ks_each(word, words) {
        size_t size = strspn(word->at, NAME_CHARACTERS);
        if (!size || !strchr("=+", word->text[size]))
            continue;
        struct variable *variable = variable_named(r, word->text, size);
        if (r->is_counting)
            variable->assignments += word->text[size] || strcmp(words->items->text, "export") != 0;
        else if (variable->assignments == 1 && word->at[size] == '=' && is_unconditional(r, words))
            variable->value = word->text + size + 1;
    }
}

static void end_command(struct reader *r, struct line *line)
{
    note_assignments(r, &line->words);
    ks_each(document, &line->documents)
        ks_push(r->arena, &line->words, read_document(r, document));
    if (line->words.count)
        ks_push(r->arena, &r->script.commands, line->words);
    *line = (struct line){0};
}

static void read_token(struct reader *r, struct line *line)
{
    const char *start = r->at;
    if (accept(r, "\\\n") || accept(r, "<<<") || accept(r, "|\n"))
        return;
    if (accept(r, "\n") ||
        (!line->documents.count && (accept(r, ";") || accept(r, "&&") || accept(r, "||"))))
        end_command(r, line);
    else if (accept(r, "#"))
        r->at += strcspn(r->at, "\n");
    else if (accept(r, "<<"))
        expect_document(r, line);
    else if (accept(r, "(("))
        skip_past(r, start, "))");
    else if (accept(r, "("))
        read_commands(r, ')');
    else if (strchr(" \t" OPERATORS, *r->at))
        r->at++;
    else
        ks_push(r->arena, &line->words, read_word(r));
}

static void read_commands(struct reader *r, char close)
{
    struct line line = {0};
    const char *start = r->at;
    if (++r->depth > MOST_DEPTH)
        fail(r, start, "this is nested too deeply");
    while (*r->at && *r->at != close)
        read_token(r, &line);
    line.documents.count = 0;
    end_command(r, &line);
    r->depth--;
    if (*r->at)
        r->at++;
    else if (close)
        fail(r, start - 1, "this is not closed");
}

struct shell_script shell_read(struct ks_arena *arena, const char *text)
{
    struct ks_map variables = {0};
    struct reader counter = {arena, text, text, text, .variables = &variables, .is_counting = true};
    struct reader r = {arena, text, text, text, .variables = &variables};
    read_commands(&counter, '\0');
    read_commands(&r, '\0');
    return r.script;
}
