/* Column types, read from a spec or from the catalogue. */
#pragma once

#include "runtime/targets/mysql/row.h"

/* What may stand in a type's brackets. */
enum ks_mysql_modifier {
    KS_MYSQL_PLAIN,
    KS_MYSQL_WIDTH,  /* of an integer on display, which means nothing to its values */
    KS_MYSQL_LENGTH, /* or a time's digits after the point */
    KS_MYSQL_DIGITS, /* a precision, and perhaps a scale */
    KS_MYSQL_MEMBERS,
};

struct ks_mysql_base {
    const char *name;
    enum ks_mysql_wire wire;
    const char *encoder; /* after ks_mysql_ */
    enum ks_mysql_modifier modifier;
    int64_t size; /* without a modifier: bits, bytes, a length or a precision; -1 if it needs one */
    int most;     /* that a modifier may say */
};

/* Ends with a null name. */
extern const struct ks_mysql_base ks_mysql_bases[];

struct ks_mysql_type {
    const char *name; /* one spelling for each type, the same on both servers */
    const struct ks_mysql_base *base;
    enum ks_mysql_wire wire;
    int64_t size;
    int scale;
    bool is_unsigned;
    struct ks_strings members;
    const char *charset; /* of a TEXT that is not in UTF-8, whose size then counts other bytes */
};

/* Returns NULL, or why kspec cannot write such a column; its wire is then KS_MYSQL_UNKNOWN, and its
 * name as given. */
const char *ks_mysql_type_parse(struct ks_arena *arena, const char *text,
                                struct ks_mysql_type *out);

static inline bool ks_mysql_type_is(const struct ks_mysql_type *type, const char *base)
{
    return strcmp(type->base->name, base) == 0;
}

/* TEXT, BLOB or JSON, which an index cannot take whole. */
static inline bool ks_mysql_is_large(const struct ks_mysql_type *type)
{
    return type->wire >= KS_MYSQL_TEXT && type->base->modifier == KS_MYSQL_PLAIN &&
           !ks_mysql_type_is(type, "uuid");
}

/* A string in SQL. */
const char *ks_mysql_string(struct ks_arena *arena, const char *text);
