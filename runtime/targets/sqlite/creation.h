/* SQLite's catalogue is the text of each CREATE TABLE, and its pragmas do not tell all that is in
 * it. This finds the rest. The text is valid, since SQLite has parsed it. */
#pragma once

#include <stdbool.h>

#include "runtime/base/arena.h"

struct ks_sqlite_creation {
    bool has_check;
    bool has_conflict_clause;

    /* Of the columns, in order: from the character before the name, through the type and any NOT
     * NULL. Table constraints follow. */
    struct ks_strings definitions;

    KS_LIST(bool) deferred; /* for each foreign key, in order */
};

struct ks_sqlite_creation ks_sqlite_read_creation(struct ks_arena *arena, const char *sql);

/* The parts of such a definition. Each ends where the next starts. */
struct ks_sqlite_definition {
    const char *name, *after_name, *after_type;
    const char *not_null; /* or the end */
};

struct ks_sqlite_definition ks_sqlite_read_definition(const char *text);

/* Is this a type and no more: words, and perhaps one or two numbers in brackets? */
bool ks_sqlite_is_type(const char *text);
