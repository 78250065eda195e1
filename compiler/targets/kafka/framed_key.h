/* A key that is copied as bytes keeps any schema id, which names another schema in another
 * registry. `key: bytes` in both the source and the sink says that this is meant. */
#pragma once

#include "compiler/spec/spec.h"

/* For keys that are copied: reports those whose format has an id. */
void framed_key_check(struct compilation *c, const struct spec *spec);

/* Does the spec leave open whether they have one, where that matters? */
bool framed_key_is_possible(const struct spec *spec);

void framed_key_report(struct compilation *c, const struct spec *spec);
