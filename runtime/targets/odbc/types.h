/* A dialect's column types, read from a spec or from its catalogue. */
#pragma once

#include <stdbool.h>

#include "runtime/base/arena.h"
#include "runtime/targets/odbc/abi.h"
#include "runtime/targets/odbc/row.h"

enum ks_odbc_trait {
    KS_ODBC_LARGE = 1,    /* a LOB or a document, which cannot be compared */
    KS_ODBC_NATIONAL = 2, /* in the database's second character set */
    KS_ODBC_SIZED = 4,    /* has to be given a length */
    KS_ODBC_CLOCKED = 8,  /* a date that holds a time of day too, in whole seconds */
};

/* A type without its modifier. `size` is a length, a precision, an integer's bits or a time's
 * digits after the point. */
struct ks_odbc_base {
    const char *name;
    enum ks_odbc_kind kind;
    int size;           /* without a modifier */
    int most;           /* that a modifier may say; 0 when the type takes none */
    int rules, traits;  /* enum ks_odbc_rule, enum ks_odbc_trait */
    const char *marker; /* a parameter as this type, if the dialect spells each out */
};

/* Another name for a type, which may bring a modifier: {"INTEGER", "NUMBER(38)"}. */
struct ks_odbc_alias {
    const char *name, *meaning;
};

/* Both lists end with a null name. */
struct ks_odbc_types {
    const struct ks_odbc_base *bases;
    const struct ks_odbc_alias *aliases;
    bool any_scale; /* a scale may be negative, or greater than the precision */
};

struct ks_odbc_type {
    const char *name; /* one spelling for each type, modifier included */
    const struct ks_odbc_base *base;
    int size, scale, rules;
    bool floating; /* a decimal whose size counts significant digits */
};

/* Returns NULL, or why kspec cannot write such a column; it is then of the kind KS_ODBC_UNKNOWN,
 * and named as given. */
const char *ks_odbc_type_parse(struct ks_arena *arena, const struct ks_odbc_types *types,
                               const char *text, struct ks_odbc_type *out);
