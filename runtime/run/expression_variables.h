/* The values of the variables in a program's expressions. Unlike a setting's, they are resolved
 * only once, so that every record of a run sees the same. */
#pragma once

#include "runtime/base/settings.h"

/* `written` is the program's list. A failure is left in `settings`. */
const struct ks_variable *ks_variables_resolve(struct ks_settings *settings,
                                               const struct ks_setting *written);
