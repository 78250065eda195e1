/* Columns that grow with their source, and what the log says of new ones. */
#pragma once

#include "runtime/sink/sink.h"

struct ks_decoder;

/* Meets KS_NEED_ROOM. */
enum ks_status ks_growth_provide(struct ks_decoder *decoder, struct ks_sink *sink,
                                 struct ks_error *error);

/* Says which columns will lack values that the source has, once the table is evolved, or created
 * if `live` is NULL. */
void ks_growth_advise(const struct ks_table *plan, const struct ks_live_table *live,
                      const char *label);
