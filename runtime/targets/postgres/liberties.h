/* What the catalogue allows to be done with a set of rows. The rule throughout: nobody can tell the
 * result from that of writing the records one by one. */
#pragma once

#include "runtime/targets/postgres/method.h"

struct ks_pg_liberties {
    bool counts;        /* a default draws from a sequence, which records the rows' order */
    bool repeats;       /* a key may come twice in one statement */
    bool reducible;     /* a row that another overwrites may be left out, if its values are valid */
    const char *singly; /* why each row needs a statement of its own; NULL if none does */
};

struct ks_pg_liberties ks_pg_liberties(const struct ks_pg_rows *rows, enum ks_pg_method method);

/* Can we tell, without the server, which of this cell's values are equal? */
bool ks_pg_comparable(const struct ks_pg_rows *rows, int cell);
