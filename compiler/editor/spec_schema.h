/* The spec language as a JSON Schema, for editors. It is made from the option tables, and knows
 * what they know: names, kinds and ranges, but nothing that takes a schema or a table. */
#pragma once

#include "compiler/diag/compilation.h"

const char *spec_schema_print(struct compilation *c);
