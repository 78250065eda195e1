/* Diagnostics: each has a place, a stable code and a remedy. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "runtime/abi/record.h"
#include "runtime/base/arena.h"

struct compilation;

struct source {
    const char *path;
    const char *text;
    size_t size;
};

/* Byte offsets into a source. */
struct span {
    const struct source *source;
    size_t start, end;
};

enum diag_code {
#define CODE(number, name, summary) DIAG_##name = (number),
#include "compiler/diag/codes.def"
#undef CODE
};

struct diagnostic {
    bool is_warning;
    enum diag_code code;
    struct span span;
    const char *message;
    const char *help;       /* may have several lines */
    const char *at_version; /* the first schema version that it arose in, if any */
};

/* One that repeats an earlier one's place, code and message is not kept: the same mistake shows
 * in every version of a schema. */
struct diagnostic *diag_error(struct compilation *c, struct span span, enum diag_code code,
                              const char *format, ...) __attribute__((format(printf, 4, 5)));
struct diagnostic *diag_warning(struct compilation *c, struct span span, enum diag_code code,
                                const char *format, ...) __attribute__((format(printf, 4, 5)));
void diag_help(struct compilation *c, struct diagnostic *diagnostic, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* As help: `did you mean "x"?` when a choice is close to `name`, otherwise the choices. */
void diag_suggest(struct compilation *c, struct diagnostic *diagnostic, const char *name,
                  const struct ks_strings *choices);

/* The choice that `name` is probably a slip for, or NULL. */
const char *diag_closest(const char *name, const struct ks_strings *choices);

/* The same with no benefit of the doubt, for where other names are allowed too: a choice that
 * differs only in case, in separators, or by one letter. */
const char *diag_near_miss(const char *name, const struct ks_strings *choices);

/* Do they differ in no more than letter case and punctuation? */
bool diag_same_letters(const char *a, const char *b);

size_t diag_error_count(const struct compilation *c);
size_t diag_warning_count(const struct compilation *c);

/* Counted from 1; the column in characters. */
void span_position(struct span span, int *line, int *column);

/* Appends them all in source order, as text with excerpt and caret. */
void diag_print(const struct compilation *c, bool colour, struct ks_buffer *out);

enum diag_format {
    DIAG_AS_TEXT,
    DIAG_AS_JSON,
    DIAG_AS_GITHUB,
    DIAG_AS_SARIF,
};

/* As `--format` spells them, in that order; ends with NULL. */
extern const char *const diag_format_names[];

/* One document for any number of compilations: begin, add each, end. */
struct diag_report {
    enum diag_format format;
    bool colour;
    struct ks_buffer *out;
    size_t count; /* so far */
};

void diag_report_begin(struct diag_report *report);
void diag_report_add(struct diag_report *report, const struct compilation *c);
void diag_report_end(struct diag_report *report);

/* All three, for one compilation. */
void diag_print_as(const struct compilation *c, enum diag_format format, bool colour,
                   struct ks_buffer *out);
