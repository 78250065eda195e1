/* Says what a person got wrong in YAML, where libyaml says only what it expected. */
#pragma once

#include "compiler/spec/node.h"

/* Reports libyaml's `problem` at `place`. `last` is the scalar that was read last, or NULL. */
void yaml_report_problem(struct compilation *c, const char *problem, struct span place,
                         const struct node *last);

/* In {type: decimal(10,2)} YAML sees a second key, "2)". Reports a `value` that was cut like that,
 * up to the end of `rest`. */
void yaml_report_comma(struct compilation *c, const struct node *value, const struct node *rest);
