/* The syntax of ${NAME}, ${NAME:-default}, ${file:PATH} and ${topic}. A default may hold further
 * variables, and $${ stands for a plain ${. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "runtime/base/arena.h"

enum ks_piece_kind {
    KS_PIECE_TEXT,
    KS_PIECE_ENVIRONMENT,
    KS_PIECE_FILE,
    KS_PIECE_TOPIC,
    KS_PIECE_MALFORMED,
};

struct ks_piece {
    enum ks_piece_kind kind;
    size_t start, end;    /* in the whole text */
    const char *text;     /* the text itself, the name, the path, or what is wrong */
    const char *fallback; /* what follows ":-", or NULL */
};

struct ks_pieces {
    struct ks_piece *items;
    size_t count, capacity;
};

struct ks_pieces ks_variable_split(struct ks_arena *arena, const char *text);

/* Does the text hold anything but plain text? */
bool ks_has_variables(const char *text);
