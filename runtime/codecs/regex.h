/* Regular expressions over UTF-8, by PCRE2. Each thread keeps the patterns that it has compiled, so
 * callers pass the text every time. A match that takes too many steps fails rather than hangs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "runtime/abi/record.h"

struct ks_regex_fault {
    char why[160];
    size_t offset; /* in the pattern, when it is not well-formed */
};

enum ks_match {
    KS_NO_MATCH,
    KS_MATCH,
    KS_MATCH_FAILED, /* the fault says why */
};

/* The number of its groups, or -1 when it is not well-formed. */
int ks_regex_groups(const struct ks_value *pattern, struct ks_regex_fault *fault);
bool ks_regex_has_group(const struct ks_value *pattern, const char *name);

/* Matches the whole text if `whole`, and otherwise any part of it. */
enum ks_match ks_regex_match(const struct ks_value *pattern, const struct ks_value *text,
                             bool whole, struct ks_regex_fault *fault);

/* Appends the text with its first match replaced, or `every` one. A result of more than `most`
 * bytes fails. */
bool ks_regex_replace(const struct ks_value *pattern, const struct ks_value *replacement,
                      const struct ks_value *text, bool every, size_t most, struct ks_buffer *out,
                      struct ks_regex_fault *fault);

/* What Connect's RegexRouter does: when the whole text matches, replaces the first match. `out`
 * is good until this thread's next call. */
bool ks_regex_route(const struct ks_value *pattern, const struct ks_value *replacement,
                    const struct ks_value *text, struct ks_value *out,
                    struct ks_regex_fault *fault);
