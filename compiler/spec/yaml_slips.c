#include "compiler/spec/yaml_slips.h"

#include <string.h>

#include "compiler/diag/password.h"
#include "runtime/base/buffer.h"

#define USE_SPACES "indent with spaces; YAML does not allow tabs there"
#define NO_BREAK_SPACE "\xc2\xa0"
#define LINE_UP "line it up with the other entries of its mapping or list"

/* The first row applies whose `problem` is part of libyaml's, and whose `at`, if it has one, holds
 * the character there. */
static const struct slip {
    const char *problem, *at;
    const char *message, *help;
} slips[] = {
    {"tab character", NULL, "a tab is used for indentation", USE_SPACES},
    {"cannot start any token", "\t", "a tab is used for indentation", USE_SPACES},
    {"cannot start any token", "`", "a backtick cannot start a value",
     "remove any Markdown fence (```) around the spec, or put the value in quotes"},
    {"cannot start any token", NULL, "a value without quotes cannot start with this character",
     "put the whole value in quotes"},
    {"mapping values are not allowed", NULL, "a key cannot start here",
     "if this is a key, check its indentation and the \":\" of the line before;\n"
     "if it is part of a value, put the whole value in quotes"},
    {"could not find expected ':'", NULL, "a key has no \":\"",
     "write `key: value`, with a space after the colon"},
    {"unknown escape character", NULL, "this is not an escape that double quotes allow",
     "use single quotes, inside which a backslash is an ordinary character"},
    {"unexpected end of stream", NULL, "this quote is never closed", "add the closing quote"},
    {"expected ',' or '}'", NULL, "expected \",\" or \"}\"",
     "close the \"{\" before this, or put the value in quotes"},
    {"expected ',' or ']'", NULL, "expected \",\" or \"]\"",
     "close the \"[\" before this, or put the item in quotes"},
    {"expected alphabetic or numeric", NULL, "YAML reads a leading \"*\" or \"&\" as an alias",
     "put the whole value in quotes"},
    {"expected key", NULL, "this does not belong to the mapping above it", LINE_UP},
    {"expected '-' indicator", NULL, "this does not belong to the list above it", LINE_UP},
    {"sequence entries are not allowed", NULL, "a list item cannot start here",
     "start the item on a line of its own"},
};

/* The span's text in YAML's quotes. A password is not repeated. */
static const char *in_quotes(struct compilation *c, struct span span, const struct node *value)
{
    const char *text = ks_strndup(&c->arena, span.source->text + span.start, span.end - span.start);
    size_t start, end = 0;
    bool is_secret = password_find(text, &start, &end) ||
                     (value->key && password_is_named(value->key->text, value->key->size));
    if (is_secret && (text[0] != '$' || strchr(text, ':')))
        return "\"...\"";
    if (!strpbrk(text, "\"\\"))
        return ks_format(&c->arena, "\"%s\"", text);

    struct ks_buffer out = {0};
    ks_putc(&out, '\'');
    for (; *text; text++)
        ks_printf(&out, *text == '\'' ? "'%c" : "%c", *text);
    ks_putc(&out, '\'');
    return ks_buffer_finish(&out, &c->arena);
}

/* Where the value that holds the bracket at `at` was meant to end. */
static size_t intended_end(const struct source *source, size_t at)
{
    for (int open = 0; at < source->size && !strchr("\r\n", source->text[at]); at++) {
        char byte = source->text[at];
        if (!open && strchr(",]}", byte))
            break;
        open += (strchr("([{", byte) != NULL) - (open && strchr(")]}", byte));
    }
    while (source->text[at - 1] == ' ')
        at--;
    return at;
}

static void report_bracket(struct compilation *c, const struct node *value, size_t at)
{
    struct span whole = value->span;
    const char *text = whole.source->text;
    whole.end = intended_end(whole.source, at);
    struct diagnostic *d = diag_error(c, whole, DIAG_NEEDS_QUOTES,
                                      "inside {} or [], a value with \"%s%c\" needs quotes",
                                      text[at - 1] == '$' ? "$" : "", text[at]);
    diag_help(c, d, "write %s", in_quotes(c, whole, value));
}

static void report_text_after_quotes(struct compilation *c, struct span place)
{
    struct diagnostic *d =
        diag_error(c, place, DIAG_YAML_SYNTAX, "the value goes on after its closing quote");
    diag_help(c, d, "put the whole value in quotes of the other kind, as in \"'web' = channel\"");
}

static bool follows_on_its_line(const struct node *last, struct span place)
{
    size_t at = last->span.end;
    while (at < place.start && place.source->text[at] == ' ')
        at++;
    return at == place.start && at > 0 && place.source->text[at - 1] != '\n';
}

/* Text copied from a web page has these where YAML needs a space. libyaml takes one for part of a
 * word, and stumbles on that line or the next. */
static bool report_no_break_space(struct compilation *c, struct span place)
{
    const char *text = place.source->text;
    size_t at = place.start;
    while (at < place.source->size && text[at] != '\n')
        at++;
    for (int lines = 0; at > 1 && lines < 2; at--) {
        lines += text[at - 1] == '\n';
        if (memcmp(text + at - 2, NO_BREAK_SPACE, 2) == 0 &&
            (at == 2 || strchr(":- \n", text[at - 3]))) {
            diag_error(c, (struct span){place.source, at - 2, at}, DIAG_YAML_SYNTAX,
                       "this is a no-break space (U+00A0), which YAML does not take for a space")
                ->help = "replace each with an ordinary space";
            return true;
        }
    }
    return false;
}

void yaml_report_problem(struct compilation *c, const char *problem, struct span place,
                         const struct node *last)
{
    if (report_no_break_space(c, place))
        return;
    char here = place.start < place.source->size ? place.source->text[place.start] : '\n';
    if (last && last->size && strstr(problem, "did not find expected") &&
        follows_on_its_line(last, place)) {
        if (!last->quoted && strchr("{[", here))
            return report_bracket(c, last, place.start);
        if (last->quoted && !strchr("\n]}", here))
            return report_text_after_quotes(c, place);
    }
    for (const struct slip *slip = slips; slip < slips + KS_COUNT(slips); slip++) {
        if (strstr(problem, slip->problem) && (!slip->at || strchr(slip->at, here))) {
            diag_error(c, place, DIAG_YAML_SYNTAX, "%s", slip->message)->help = slip->help;
            return;
        }
    }
    diag_error(c, place, DIAG_YAML_SYNTAX, "this is not well-formed YAML: %s", problem)->help =
        "check the indentation, quotes and brackets here and on the line before";
}

void yaml_report_comma(struct compilation *c, const struct node *value, const struct node *rest)
{
    struct span whole = {value->span.source, value->span.start, rest->span.end};
    struct diagnostic *d =
        diag_error(c, whole, DIAG_NEEDS_QUOTES, "inside {}, a value with \",\" needs quotes");
    diag_help(c, d, "write %s%s", in_quotes(c, whole, value),
              strpbrk(value->text, " (<") ? "" : ", or put a list in [], or give each key a value");
}
