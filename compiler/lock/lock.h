/* A lock: what the registry, the brokers and the database answered about a spec, so that it can be
 * compiled without them. It holds no address and no credential. */
#pragma once

#include "compiler/diag/compilation.h"
#include "runtime/catalogue/catalogue.h"
#include "runtime/registry/registry.h"

#define LOCK_FORMAT 1

/* Something that the sink's role may not do. The words are the dialect's. */
struct lack {
    const char *need;
    const char *column; /* if it concerns just one */
    const char *grant;  /* what would supply it, if anything */
};

struct lacks {
    struct lack *items;
    size_t count, capacity;
};

/* Each section uses one of an entry's answers. */
struct lock_entry {
    const char *key;
    struct ks_strings names;
    struct ks_schemas schemas;
    const struct ks_live_table *table; /* NULL for one that does not exist */
    struct lacks lacks;
};

enum lock_section {
    LOCK_NAMES,    /* a topic or subject that holds variables: its name */
    LOCK_MATCHES,  /* topics_regex: the topics */
    LOCK_SUBJECTS, /* a subject: its versions */
    LOCK_SAMPLES,  /* <topic>-key or <topic>-value: the schemas that its records embed */
    LOCK_TABLES,   /* a table as the spec names it: its description */
    LOCK_LACKS,    /* such a table: the privileges that the role lacks */
    LOCK_SECTIONS,
};

struct lock_entries {
    struct lock_entry *items;
    size_t count, capacity;
};

struct lock {
    struct lock_entries sections[LOCK_SECTIONS];
    bool is_newer; /* in a format after LOCK_FORMAT, so nothing of it was read */
};

/* NULL when there is none. */
const struct lock_entry *lock_find(const struct lock *lock, enum lock_section section,
                                   const char *key);

/* Replaces any entry with that key. */
void lock_put(struct compilation *c, struct lock *lock, enum lock_section section,
              struct lock_entry entry);

/* The same answers give the same text, in whatever order they came. */
const char *lock_print(struct compilation *c, const struct lock *lock);

/* Returns false after a diagnostic. */
bool lock_parse(struct compilation *c, const struct source *file, struct lock *lock);

extern const char *const lock_section_names[LOCK_SECTIONS];
