/* Connect's predicates, and the field names and texts of a config, as SQL expressions. */
#pragma once

#include "compiler/connect/importer.h"

/* The condition that a transform's `predicate` and `negate` make; NULL when it has none. */
const char *predicate_of(struct importer *im, struct config transform);

const char *predicate_string(struct importer *im, const char *text);

/* A path whose steps dots separate. */
const char *predicate_path(struct importer *im, const char *dotted);

/* One name as an expression spells it, whatever it holds. */
const char *predicate_name(struct importer *im, const char *name);
