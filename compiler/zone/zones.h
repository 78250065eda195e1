/* The zones that a spec names. The tool loads them from the machine, and a program carries them. */
#pragma once

#include "compiler/zone/tzif.h"

/* NULL after a diagnostic at `span`. */
const struct zone *zones_find(struct compilation *c, const char *name, struct span span);

/* `file` is as in struct zone. NULL unless it is a zone's. */
const struct zone *zones_add(struct compilation *c, const char *name, const char *file);
