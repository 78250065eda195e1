/* Reads the zone that sink.time_zone names from this machine's copy of the IANA database. */
#pragma once

#include "compiler/spec/spec.h"
#include "compiler/zone/tzif.h"

/* NULL when the spec names none, or after a diagnostic. */
const struct zone *zone_file_read(struct compilation *c, const struct spec *spec);
