/* The options of a connector or a worker. Reading one ticks it off, so that those which nobody
 * translated can be named at the end. */
#pragma once

#include "compiler/diag/compilation.h"
#include "runtime/base/map.h"

struct entry {
    const char *name, *value;
    struct span name_span, value_span;
    bool is_taken;
    bool is_public; /* known to be no secret, so an excerpt may show it */
};

struct entries {
    struct entry **items;
    size_t count, capacity;
};

struct config_file {
    struct compilation *c;
    struct source source;
    char *text; /* the source's, in which config_hide_secrets blots values out */
    struct entries entries;
    struct ks_map by_name;
    struct ks_strings wanted; /* every name that was asked for, to suggest */
    bool is_ksql, is_malformed;
};

/* The options of a file that start with a prefix, named without it. */
struct config {
    struct config_file *file;
    const char *prefix;
};

/* Reads JSON, properties or ksqlDB's SQL; a NULL source has no options. Sets is_malformed after a
 * diagnostic. */
struct config config_read(struct compilation *c, const struct source *source);

/* Call it last: from then on the excerpts of diagnostics show only public values. */
void config_hide_secrets(struct config config);

/* The options under `name` and a dot. */
struct config config_within(struct config config, const char *name);

/* Those not yet taken, in the order of the file; and the name of one within the prefix. */
struct entries config_rest(struct config config);
const char *config_name(struct config config, const struct entry *entry);

/* Is it there at all; is it there and not empty? Neither takes it. */
bool config_names(struct config config, const char *name);
bool config_has(struct config config, const char *name);

/* Does a config provider supply some of its value? It is not taken. */
bool config_is_provided(struct config config, const char *name);

/* For a value that may be secret or come from a config provider. NULL when absent or empty. */
struct entry *config_take(struct config config, const char *name);

/* These report a value that is wrong, or that only a config provider knows, and then return the
 * default. An empty value counts as absent, except in config_exact. */
const char *config_exact(struct config config, const char *name);
const char *config_text(struct config config, const char *name, const char *fallback);
const char *config_required(struct config config, const char *name); /* "" after an error */
struct ks_strings config_list(struct config config, const char *name);
bool config_flag(struct config config, const char *name, bool fallback);
long config_count(struct config config, const char *name, long fallback);

/* An index into `choices`, which ends with NULL. The first is the default. */
int config_choice(struct config config, const char *name, const char *const *choices);
#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `old` when only that is there, otherwise `name`. */
const char *config_either(struct config config, const char *name, const char *old);

/* Reports "<option> <why>" as something that the spec leaves out. Returns the diagnostic. */
struct diagnostic *config_refuse(struct config config, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Refuses the class that an option names, and with it all the options within the prefix. */
struct diagnostic *config_refuse_all(struct config config, const char *name,
                                     const char *class_name);

/* The trimmed pieces of a text that are not empty. */
struct ks_strings config_split(struct ks_arena *arena, const char *text, const char *separators);

/* What follows `prefix`, or NULL when the text does not start with it. */
const char *config_after(const char *text, const char *prefix);
