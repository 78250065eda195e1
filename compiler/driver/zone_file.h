/* Reads a zone from this machine's copy of the IANA database. */
#pragma once

#include "compiler/zone/zones.h"

/* For a compilation's `load_zone`. NULL after a diagnostic. */
const struct zone *zone_file_read(struct compilation *c, const char *name, struct span span);
