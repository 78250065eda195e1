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
    OPTION_SHORTHAND = 2,  /* a bare value in place of the section's mapping is this option */
    OPTION_VARIABLES = 4,  /* may hold ${NAME} */
    OPTION_RUNTIME = 8,    /* becomes a setting of the program */
    OPTION_SECRET = 16,    /* `build` refuses a literal */
    OPTION_PER_TOPIC = 32, /* may hold ${topic} */
    OPTION_EMPTY = 64,     /* may be "" */
    OPTION_COMMAS = 128,   /* a bare `a,b` is a list and `a:b,c:d` a mapping, as in Connect */
    OPTION_PATTERN = 256,  /* its ${...} belong to a transform, and are no variables */
    OPTION_REPEATS = 512,  /* a list may hold an item twice */
    OPTION_JOINS = 1024,   /* a text may be written as a list, whose items commas then join */
    OPTION_BY_NAME = 2048, /* a number may be a mapping instead, with one for each name */
};

/* The options that only some targets take. Each target lists its groups. */
enum option_group {
    TAKES_SERVER = 1,   /* a URL and a password */
    TAKES_TABLES = 2,   /* names, keys, modes and DDL */
    TAKES_DELIVERY = 4, /* a choice between exactly once and at least once */
    TAKES_EMPTY_AS_NULL = 8,
    TAKES_HANDLER = 16,  /* a file of the user's C */
    TAKES_COMMANDS = 32, /* a template for each topic */
    TAKES_SOCKET = 64,   /* TLS, timeouts and TCP, where no URL holds them */
    TAKES_TOPICS = 128,  /* a producer, its topic and its encodings */
    TAKES_RDS = 256,     /* a login by AWS's IAM */
};

/* A table ends with a row that has no name. */
struct option {
    const char *name; /* may be written with dots for its underscores, as in Connect */
    enum option_kind kind;
    size_t offset;
    const char *help;
    unsigned flags;
    const char *fallback;    /* the default, as it would be written */
    const char *alias;       /* an older name */
    enum option_group group; /* 0 for an option that every target takes */
    int64_t min, max;
    const char *const *choices; /* ends with NULL; of a flag, its further values from 2 on */
    const struct option *options;
};

/* The start of a row for the member of that name. */
#define OPTION(type, member, option_kind, text)                                             \
    .name = #member, .kind = OPTION_##option_kind, .offset = offsetof(struct type, member), \
    .help = (text)

#define OPTION_CHOICES(...)          \
    .choices = (const char *const[]) \
    {                                \
        __VA_ARGS__, NULL            \
    }

/* NULL when the table has none of that name. */
const struct option *option_find(const struct option *table, const char *name);

/* Is it an option of a target that takes these groups? */
bool option_is_for(const struct option *option, unsigned groups);

/* The parser of a flag, number, duration or size; NULL for other kinds. */
const struct ks_quantity *option_quantity(const struct option *option);

/* The value of an OPTION_BY_NAME for that name: its own, the one for all, or the default. */
int64_t option_number_for(struct number number, const char *name);

/* Reads one option's value into its member of `out`. `path` names it in messages. */
bool option_read(struct compilation *c, const struct option *option, const struct node *node,
                 const char *path, void *out);

/* Fills `out` from a mapping, reporting every mistake; a null node gives the defaults. `what`
 * names the mapping in messages. Returns whether all was well. */
bool options_read(struct compilation *c, const struct option *table, const struct node *node,
                  const char *what, void *out);
