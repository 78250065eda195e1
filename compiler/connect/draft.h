/* A YAML document in the making, with comments. Whatever its texts hold, they stay text. */
#pragma once

#include <stdbool.h>

#include "runtime/base/arena.h"

enum draft_kind {
    DRAFT_MAP,
    DRAFT_LIST,
    DRAFT_TEXT,
    DRAFT_WORD, /* a number or a flag, never quoted */
};

struct draft {
    struct ks_arena *arena;
    enum draft_kind kind;
    const char *key; /* NULL in a list */
    const char *text;
    struct ks_strings notes; /* the comments above it */
    KS_LIST(struct draft *) children;
};

struct draft *draft_new(struct ks_arena *arena);

/* Each returns the child of that key, added at the end when there is none. A NULL key always adds
 * one, for a list. */
struct draft *draft_map(struct draft *parent, const char *key);
struct draft *draft_list(struct draft *parent, const char *key);
struct draft *draft_text(struct draft *parent, const char *key, const char *text);
struct draft *draft_texts(struct draft *parent, const char *key, const struct ks_strings *texts);
struct draft *draft_number(struct draft *parent, const char *key, long number);
struct draft *draft_true(struct draft *parent, const char *key);

/* NULL when there is none. */
struct draft *draft_find(const struct draft *parent, const char *key);

void draft_remove(struct draft *parent, const char *key);

/* Do they say the same, whatever their comments? */
bool draft_equal(const struct draft *a, const struct draft *b);

/* Makes the last child the first. */
void draft_last_to_front(struct draft *parent);

void draft_note(struct draft *draft, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Leaves out the top-level sections that are empty, but not their comments. */
const char *draft_print(const struct draft *root);
