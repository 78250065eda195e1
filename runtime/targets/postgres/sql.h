/* Builds SQL text. Every name and value gets into it through here, so it stays text. */
#pragma once

#include <stdarg.h>

#include "runtime/base/arena.h"
#include "runtime/base/buffer.h"

/* In bytes. The server would cut a longer name without a word. */
#define KS_PG_LONGEST_NAME 63

/* Like PostgreSQL's own format():
 *
 *   %I   a name, quoted
 *   %T   a table, from two arguments: its schema, which may be NULL, and its name
 *   %L   a string literal, or NULL
 *   %s   text that is SQL already
 *   %d   an int
 *   %D   an int64_t */
void ks_pg_put(struct ks_buffer *sql, const char *format, ...);
const char *ks_pg_sql(struct ks_arena *arena, const char *format, ...);
const char *ks_pg_vsql(struct ks_arena *arena, const char *format, va_list arguments);
