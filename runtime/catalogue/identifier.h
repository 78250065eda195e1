/* The names of columns, tables and schemas: how sink.identifiers respells them, and which of them
 * are probably not what was meant. */
#pragma once

#include "runtime/base/settings.h"

/* `style` is the option's word: keep (or NULL), lower, upper or snake_case. Only ASCII changes, and
 * respelling twice changes nothing more. */
char *ks_respell(struct ks_arena *arena, const char *style, const char *name);

/* The name of a table or schema, as generated code has it, for one topic: resolved and respelled.
 * NULL stays NULL. */
const char *ks_resolve_name(struct ks_settings *settings, const char *path, const char *name,
                            const char *topic);

/* What a table's name has before its first dot, as "sales" in sales.orders; NULL if there is none,
 * or if a `schema` that is not the same shows the dot to be meant. Topics have dots of their own,
 * so in `name` each is still ${topic}. */
const char *ks_name_qualifier(struct ks_arena *arena, const char *name, const char *schema);

/* The same for a table of generated code, resolved and respelled. Sets *name to its whole name. */
const char *ks_resolve_qualifier(struct ks_settings *settings, const char *unquoted,
                                 const char *schema, const char **name);

/* The ways out, where that is a schema's name. */
const char *ks_qualified_name_help(struct ks_arena *arena, const char *name);

#define KS_TABLE_CLASH_HELP \
    "rename one topic with `regex_router`: to the other's name, if they are to share the table"
