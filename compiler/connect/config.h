/* The options of a connector or a worker. Reading one ticks it off, so that those which nobody
 * translated can be named at the end. */
#pragma once

#include "compiler/diag/compilation.h"
#include "runtime/base/map.h"

struct entry {
    const char *name, *value;
    struct span name_span, value_span;
    bool is_taken;
    bool is_implied; /* see config_imply. For a login, the value then says where that is */
    bool is_public;  /* known to be no secret, so an excerpt may show it */
};

struct entries {
    struct entry **items;
    size_t count, capacity;
};

/* A text that holds configs: a file, or a part of one. */
struct config_file {
    struct compilation *c;
    struct config_input *input;
    struct source source;
    char *text; /* the source's, in which config_hide_secrets blots values out */
};

/* The options of one connector or worker. */
struct config_table {
    struct config_file *file;
    struct span place; /* for what has none of its own */
    struct entries entries;
    struct ks_map by_name;
    struct ks_strings wanted; /* every name that was asked for, to suggest */
    struct ks_strings notes;  /* for the spec's heading, on how it was read */
    const char *cluster;      /* of a Kubernetes resource, which may not name it; or NULL */
    bool is_worker;           /* by its kind of resource */
};

/* All that one file holds. */
struct config_input {
    KS_LIST(struct config_file *) files;
    struct config_tables {
        struct config_table **items;
        size_t count, capacity;
    } tables;
    bool is_malformed;
};

/* The options of a table that start with a prefix, named without it. */
struct config {
    struct config_table *table;
    const char *prefix;
};

/* Reads any of the syntaxes. It has a table, unless it is malformed, which has been reported. */
struct config_input *config_read(struct compilation *c, const struct source *source);

/* Call it last: from then on the excerpts of diagnostics show only public values. */
void config_hide_secrets(struct config_input *input);

/* One without options. */
struct config config_empty(struct compilation *c);

/* Has every option untaken again, as a worker's are for each of its connectors. */
void config_reset(struct config config);

/* Adds an option that the file does not spell out, unless it is there. */
void config_imply(struct config config, const char *name, const char *value);

/* The options under `name` and a dot. */
struct config config_within(struct config config, const char *name);

/* Those not yet taken, in the order of the file; and the name of one within the prefix. */
struct entries config_rest(struct config config);
const char *config_name(struct config config, const struct entry *entry);

/* Is it there at all; is it there and not empty? Neither takes it. */
bool config_names(struct config config, const char *name);
bool config_has(struct config config, const char *name);

/* Its value, whatever that is, or "". It is not taken. */
const char *config_peek(struct config config, const char *name);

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

/* Is the name one of those, which end with NULL? One that ends with a dot stands for all
 * under it. */
bool config_is_among(const char *name, const char *const *names);

/* What follows `prefix`, or NULL when the text does not start with it. */
const char *config_after(const char *text, const char *prefix);
