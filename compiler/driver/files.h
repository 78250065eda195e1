/* Reads the compiler's input files. */
#pragma once

#include <stdio.h>

#include "compiler/diag/diag.h"

/* A whole file, with a NUL after it, and in UTF-8 if its byte order mark names another encoding.
 * NULL, with errno set, when it cannot be read. */
const struct source *file_read(struct ks_arena *arena, const char *path);

/* The same of an open file of at most `most` bytes, which it closes. */
const struct source *file_read_rest(struct ks_arena *arena, FILE *file, const char *path,
                                    size_t most);

bool file_is_regular(const char *path);

/* Do both paths lead to one file? */
bool file_is_same(const char *a, const char *b);

/* A text that is the same for all paths to one file. */
const char *file_identity(struct ks_arena *arena, const char *path);
