/* Finds and reads the tool's input files. */
#pragma once

#include <stdio.h>

#include "compiler/cli/command.h"
#include "compiler/diag/diag.h"

/* A whole file, with a NUL after it, and in UTF-8 if its byte order mark names another encoding.
 * NULL, with errno set, when it cannot be read. */
const struct source *file_read(struct ks_arena *arena, const char *path);

/* The same of an open file of at most `most` bytes, which it closes. */
const struct source *file_read_rest(struct ks_arena *arena, FILE *file, const char *path,
                                    size_t most);

/* Each path that was given or, for a folder, the YAML files below it that are not hidden. None,
 * after a message about wrong usage, when a folder has none. */
struct ks_strings file_find_specs(struct arguments *arguments);
