/* Checks `delete_when`, `route_by`, `partial` and `soft_delete` against the rest of the spec. */
#pragma once

#include "compiler/spec/spec.h"

void spec_check_writes(struct compilation *c, const struct spec *spec);
