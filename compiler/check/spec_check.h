/* The checks between options that need no schema. */
#pragma once

#include "compiler/spec/spec.h"

/* Each takes a spec whose section of that name was read without a mistake. */
void spec_check_source(struct compilation *c, const struct spec *spec);
void spec_check_sink(struct compilation *c, const struct spec *spec);
void spec_check_errors(struct compilation *c, const struct spec *spec);
void spec_check_runtime(struct compilation *c, const struct spec *spec);
