/* Checks that the framing of keys and values goes with the registry that the spec names. */
#pragma once

#include "compiler/spec/spec.h"

void spec_check_registry(struct compilation *c, const struct spec *spec);

/* For a part whose schemas have to come from a registry. */
void spec_require_registry(struct compilation *c, const struct spec *spec,
                           const struct spec_part *part);
