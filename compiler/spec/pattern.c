#include "compiler/spec/pattern.h"

#include <string.h>

#include "runtime/codecs/regex.h"

int pattern_check(struct compilation *c, struct text pattern)
{
    /* PCRE2 would take Java's intersection of classes for plain characters. */
    const char *intersection = strstr(pattern.value, "&&[");
    if (intersection) {
        size_t at = (size_t)(intersection - pattern.value);
        diag_error(c, node_span_within(pattern.node, at, at + 2), DIAG_BAD_REGEX,
                   "character classes cannot be intersected")
            ->help = "use a look-ahead: (?![aeiou])[a-z] for Java's [a-z&&[^aeiou]]";
        return -1;
    }

    struct ks_regex_fault fault;
    struct ks_value text = {.p = (const ks_u8 *)pattern.value, .size = strlen(pattern.value)};
    int groups = ks_regex_groups(&text, &fault);
    if (groups < 0)
        diag_error(c, node_span_within(pattern.node, fault.offset, fault.offset + 1),
                   DIAG_BAD_REGEX, "this regular expression is not well-formed: %s", fault.why)
            ->help = "\".*\" matches any text, and a backslash makes a symbol such as \"(\" plain";
    return groups;
}
