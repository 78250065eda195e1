/* Option tables: the one description of a YAML mapping, for parsing, settings and the manual. */
#pragma once

#include <stdint.h>

#include "compiler/spec/node.h"

/* Option values remember where they were written. `node` is NULL when one was left out. */
struct text {
    const char *value; /* the default, or NULL, when left out */
    const struct node *node;
};

struct number {
    int64_t value; /* a flag, a count, milliseconds, bytes, or an index into `choices` */
    const struct node *node;
};

struct texts {
    struct text *items;
    size_t count, capacity;
};

struct pairs {
    struct pair {
        struct text name, value;
    } * items;
    size_t count, capacity;
};

enum option_kind {
    OPTION_TEXT,     /* struct text */
    OPTION_TEXTS,    /* struct texts; one bare item is a list of one */
    OPTION_PAIRS,    /* struct pairs, from a mapping of scalars */
    OPTION_FLAG,     /* struct number */
    OPTION_NUMBER,   /* struct number */
    OPTION_DURATION, /* struct number */
    OPTION_SIZE,     /* struct number */
    OPTION_CHOICE,   /* struct number; any letter case */
    OPTION_SECTION,  /* a struct that `options` describes */
    OPTION_NODE,     /* const struct node *, for another stage to read */
};

enum option_flag {
    OPTION_REQUIRED = 1,
    OPTION_SHORTHAND = 2, /* a bare value in place of the section's mapping is this option */
    OPTION_VARIABLES = 4, /* may hold ${NAME} */
    OPTION_RUNTIME = 8,   /* becomes a setting of the program */
    OPTION_SECRET = 16,   /* `build` refuses a literal */
};

/* A table ends with a row that has no name. */
struct option {
    const char *name;
    enum option_kind kind;
    size_t offset;
    const char *help;
    unsigned flags;
    const char *fallback; /* the default, as it would be written */
    int64_t min, max;
    const char *const *choices; /* ends with NULL */
    const struct option *options;
};

/* Fills `out` from a mapping, reporting every mistake; a null node gives the defaults. `what`
 * names the mapping in messages. Returns whether all was well. */
bool options_read(struct compilation *c, const struct option *table, const struct node *node,
                  const char *what, void *out);
