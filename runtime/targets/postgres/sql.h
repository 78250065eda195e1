/* What building PostgreSQL's SQL text takes, besides printf and quoted names. */
#pragma once

#include <inttypes.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/catalogue/quote.h"

/* In bytes. The server would cut a longer name without a word. */
#define KS_PG_LONGEST_NAME 63

/* A string literal, or NULL. E'' reads a backslash the same way whatever
 * standard_conforming_strings says. */
static inline const char *ks_pg_literal(struct ks_arena *arena, const char *text)
{
    if (!text)
        return "NULL";
    return ks_format(arena, "%s%s", strchr(text, '\\') ? "E" : "",
                     ks_sql_quote(arena, text, "'\\"));
}
