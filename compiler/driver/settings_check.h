/* Shows a spec's literal settings to the libraries that will read them when the program starts.
 * Nothing is contacted, and what holds a variable is left for then. */
#pragma once

#include "compiler/spec/spec.h"

void settings_check(struct compilation *c, const struct spec *spec);
