/* Checks the options that say how a key or value is laid out around its format. */
#pragma once

#include "compiler/formats/format.h"

void spec_check_encoding(struct compilation *c, const struct spec *spec,
                         const struct spec_part *part, const struct format *format);
