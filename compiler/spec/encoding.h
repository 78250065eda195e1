/* Text files as editors save them. */
#pragma once

#include "compiler/compilation.h"

/* The source itself when it is UTF-8, and a converted copy when it is UTF-16 with a byte order
 * mark, as Windows PowerShell writes. Otherwise NULL, after a diagnostic. */
const struct source *encoding_to_utf8(struct compilation *c, const struct source *source);
