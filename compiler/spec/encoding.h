/* Text files as editors save them. The tool converts a file as it reads it, so all else sees UTF-8.
 * A static binary, whose iconv knows no other encoding, holds its spec already converted. */
#pragma once

#include "compiler/diag/compilation.h"

/* The encoding that the source's byte order mark names, as iconv spells it; NULL for UTF-8's, or
 * for none. */
const char *encoding_marked(const struct source *source);

/* A copy in UTF-8, or else the source itself: when `from` is NULL, or is not what it holds. */
const struct source *encoding_convert(struct ks_arena *arena, const struct source *source,
                                      const char *from);

/* Is it UTF-8 text? False after a diagnostic that says what it seems to be. */
bool encoding_check(struct compilation *c, const struct source *source);
