/* sink.identifiers: how the names of columns, tables and schemas are respelled. */
#pragma once

#include "runtime/base/settings.h"

/* `style` is the option's word: keep (or NULL), lower, upper or snake_case. Only ASCII changes, and
 * respelling twice changes nothing more. */
char *ks_respell(struct ks_arena *arena, const char *style, const char *name);

/* The name of a table or schema, as generated code has it, for one topic: resolved and respelled.
 * NULL stays NULL. */
const char *ks_resolve_name(struct ks_settings *settings, const char *path, const char *name,
                            const char *topic);
