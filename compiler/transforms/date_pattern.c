#include "compiler/transforms/date_pattern.h"

#include <ctype.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/java_time.h"

enum {
    MAX_LETTERS = 9
};

static bool refuse(struct compilation *c, struct text text, size_t start, size_t end,
                   const char *message, const char *help)
{
    diag_error(c, node_span_within(text.node, start, end), DIAG_DATE_PATTERN, "%s", message)->help =
        help;
    return false;
}

/* Adds the run of letters at *at, and moves past it. */
static bool add_field(struct compilation *c, struct text text, size_t *at,
                      struct date_pattern *pattern, struct ks_buffer *layout)
{
    size_t start = *at;
    char letter = text.value[start];
    while (text.value[*at] == letter)
        ++*at;
    if (!strchr(KS_JAVA_TIME_LETTERS, letter))
        return refuse(c, text, start, *at,
                      ks_format(&c->arena, "%c means nothing in a date pattern", letter),
                      "put plain letters in single quotes, as in yyyy-MM-dd'T'HH:mm:ss");
    if (*at - start > MAX_LETTERS)
        return refuse(c, text, start, *at, "a field has at most nine letters", "shorten it");
    if (pattern->counts[(int)letter])
        pattern->repeated = letter;
    pattern->counts[(int)letter] = (unsigned char)(*at - start);
    ks_printf(layout, "%%%zu%c", *at - start, letter);
    return true;
}

static bool translate(struct compilation *c, struct text text, struct date_pattern *pattern,
                      struct ks_buffer *layout)
{
    const char *quote = NULL;
    for (size_t at = 0; text.value[at];) {
        const char *here = text.value + at;
        if (!quote && isalpha((unsigned char)*here)) {
            if (!add_field(c, text, &at, pattern, layout))
                return false;
        } else if (here[0] == '\'' && here[1] != '\'') {
            quote = quote ? NULL : here;
            at++;
        } else {
            ks_printf(layout, *here == '%' ? "%%1%c" : "%c", *here);
            at += *here == '\'' ? 2 : 1;
        }
    }
    return !quote || refuse(c, text, (size_t)(quote - text.value), strlen(text.value),
                            "this quote is never closed", "close it, or write '' for a plain '");
}

static bool has_any(const struct date_pattern *pattern, const char *letters)
{
    for (; *letters; letters++)
        if (pattern->counts[(int)*letters])
            return true;
    return false;
}

struct date_pattern date_pattern_compile(struct compilation *c, struct text text)
{
    struct date_pattern pattern = {.span = text.node ? text.node->span : (struct span){0}};
    if (!text.value)
        return pattern;
    if (text.value[0] == '%' && isalpha((unsigned char)text.value[1])) {
        refuse(c, text, 0, strlen(text.value), "this is a pattern for strftime",
               "write one for Java's SimpleDateFormat, such as yyyy-MM-dd HH:mm:ss");
        return pattern;
    }
    struct ks_buffer layout = {0};
    if (translate(c, text, &pattern, &layout))
        pattern.layout = ks_strdup(&c->arena, ks_buffer_text(&layout));
    ks_buffer_free(&layout);
    return pattern;
}

bool date_pattern_has_zone(const struct date_pattern *pattern)
{
    const char *layout = pattern->layout;
    if (has_any(pattern, "zZX") || strstr(layout, "UTC") || strstr(layout, "GMT"))
        return true;
    return *layout && (layout[strlen(layout) - 1] == 'Z' || strstr(layout, "+00"));
}

/* It applies to a pattern that has one of `with`, one of `and_with`, and none of `without`. */
static const struct pitfall {
    const char *with, *and_with, *without;
    const char *message, *help;
    bool only_parsing;
} pitfalls[] = {
    {"Y", "Y", "w", "Y is the year of the week, which is wrong around New Year", "write yyyy",
     false},
    {"D", "ML", "d", "D is the day of the year", "write dd for the day of the month", false},
    {"m", "yd", "HkKh", "m is the minute", "write MM for the month", false},
    {"hK", "hK", "a", "without \"a\" for AM or PM, noon and midnight look alike",
     "write HH for hours from 0 to 23", false},
    {"S", "m", "s", "S is the fraction of a second", "write ss for the second", false},
    {"D", "d", "", "D is the day of the year", "write dd for the day of the month", true},
    {"wWF", "wWF", "", "a date cannot be read from its week", "use y, M and d, or y and D", true},
};

static const struct pitfall *pitfall_in(const struct date_pattern *pattern)
{
    for (const struct pitfall *pitfall = pitfalls; pitfall < pitfalls + KS_COUNT(pitfalls);
         pitfall++)
        if (has_any(pattern, pitfall->with) && has_any(pattern, pitfall->and_with) &&
            !has_any(pattern, pitfall->without))
            return pitfall;
    return NULL;
}

void date_pattern_check_printing(struct compilation *c, const struct date_pattern *pattern)
{
    const struct pitfall *pitfall = pitfall_in(pattern);
    if (pitfall && !pitfall->only_parsing)
        diag_error(c, pattern->span, DIAG_DATE_PATTERN, "%s", pitfall->message)->help =
            pitfall->help;
}

bool date_pattern_check_parsing(struct compilation *c, const struct date_pattern *pattern)
{
    const struct pitfall *pitfall = pitfall_in(pattern);
    if (pitfall)
        diag_error(c, pattern->span, DIAG_DATE_PATTERN, "%s", pitfall->message)->help =
            pitfall->help;
    else if (pattern->repeated)
        diag_error(c, pattern->span, DIAG_DATE_PATTERN, "%c would be read twice", pattern->repeated)
            ->help = "MM is the month, mm the minute, ss the second and SSS its fraction";
    return !pitfall && !pattern->repeated;
}
