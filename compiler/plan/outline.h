/* What decides where a record goes, read off its steps. */
#pragma once

#include "compiler/plan/lowering.h"

struct outline {
    struct exprs conditions; /* but for those that only check a record */
    KS_LIST(struct write *) writes;
};

struct outline outline_of(struct compilation *c, const struct step *step);

/* The values by which the target knows the write's row within its table. */
struct exprs write_identity(struct lowering *l, const struct write *write);

/* Does the write's topic choose its table? */
bool write_goes_by_topic(const struct write *write);
