/* Which values go into which of SQLite's columns.
 *
 * Any words may be a column's type. SQLite looks in them for an *affinity*, which says how it will
 * convert values; people read the first word for what the column means. So the encoding follows
 * from the affinity, then from that word if it is a known one, and last from the field's
 * own type. */
#include "compiler/targets/sqlite/types.h"

#include "compiler/expr/cast.h"
#include "compiler/schema/kind_set.h"
#include "compiler/targets/assign.h"
#include "runtime/catalogue/identifier.h"
#include "runtime/targets/sqlite/creation.h"

enum affinity {
    AFFINITY_NONE,
    AFFINITY_BLOB, /* the same to SQLite, but meant for bytes */
    AFFINITY_TEXT,
    AFFINITY_INTEGER,
    AFFINITY_REAL,
    AFFINITY_NUMERIC,
};

/* The first that a type has in it decides. */
static const struct {
    const char *part;
    enum affinity affinity;
} affinities[] = {
    {"INT", AFFINITY_INTEGER}, {"CHAR", AFFINITY_TEXT}, {"CLOB", AFFINITY_TEXT},
    {"TEXT", AFFINITY_TEXT},   {"BLOB", AFFINITY_BLOB}, {"REAL", AFFINITY_REAL},
    {"FLOA", AFFINITY_REAL},   {"DOUB", AFFINITY_REAL},
};

/* By how a type starts. */
static const struct meaning {
    const char *start;
    enum ks_sqlite_wire wire;
} meanings[] = {
    {"DATETIME", KS_SQLITE_TIMESTAMP}, {"TIMESTAMP", KS_SQLITE_TIMESTAMP},
    {"DATE", KS_SQLITE_DATE},          {"TIME", KS_SQLITE_TIME},
    {"DEC", KS_SQLITE_DECIMAL},        {"NUM", KS_SQLITE_DECIMAL},
    {"BOOL", KS_SQLITE_BOOLEAN},       {"JSON", KS_SQLITE_JSON},
};

/* What each encoder is given, and what it is made from besides JSON. */
static const struct {
    enum type_kind kind;
    unsigned takes;
} rules[] = {
    [KS_SQLITE_BOOLEAN] = {TYPE_BOOLEAN, KIND(BOOLEAN)},
    [KS_SQLITE_INTEGER] = {TYPE_INT64, INTEGERS | KIND(DECIMAL) | KIND(BOOLEAN)},
    [KS_SQLITE_MILLIS] = {TYPE_TIMESTAMP, KIND(TIMESTAMP) | KIND(DATE) | KIND(TIME)},
    [KS_SQLITE_REAL] = {TYPE_FLOAT64, NUMBERS},
    [KS_SQLITE_NUMBER] = {TYPE_DECIMAL, NUMBERS},
    [KS_SQLITE_BLOB] = {TYPE_BYTES, KIND(BYTES) | KIND(UUID)},
    [KS_SQLITE_DECIMAL] = {TYPE_DECIMAL, NUMBERS},
    [KS_SQLITE_DECIMAL_KEY] = {TYPE_DECIMAL, NUMBERS},
    [KS_SQLITE_JSON] = {TYPE_JSON, ANYTHING},
    [KS_SQLITE_TEXT] = {TYPE_STRING, ANYTHING & ~KIND(BYTES)},
    [KS_SQLITE_DATE] = {TYPE_DATE, KIND(DATE) | KIND(STRING)},
    [KS_SQLITE_TIME] = {TYPE_TIME, KIND(TIME) | KIND(STRING)},
    [KS_SQLITE_TIMESTAMP] = {TYPE_TIMESTAMP, KIND(TIMESTAMP) | KIND(DATE) | KIND(STRING)},
};

static enum affinity affinity_of(const char *sql_type)
{
    for (size_t i = 0; i < KS_COUNT(affinities); i++)
        if (strstr(sql_type, affinities[i].part))
            return affinities[i].affinity;
    return strcmp(sql_type, KS_SQLITE_ANY) == 0 ? AFFINITY_NONE : AFFINITY_NUMERIC;
}

static const struct meaning *meaning_of(const char *sql_type)
{
    for (const struct meaning *each = meanings; each < meanings + KS_COUNT(meanings); each++)
        if (strncmp(sql_type, each->start, strlen(each->start)) == 0)
            return each;
    return NULL;
}

bool sqlite_is_numeric(const char *sql_type)
{
    return affinity_of(sql_type) >= AFFINITY_INTEGER;
}

bool sqlite_is_decimal_text(const char *sql_type)
{
    const struct meaning *meaning = meaning_of(sql_type);
    return meaning && meaning->wire == KS_SQLITE_DECIMAL && affinity_of(sql_type) == AFFINITY_TEXT;
}

static enum ks_sqlite_wire own_wire(const struct type *type)
{
    switch (type->kind) {
    case TYPE_BOOLEAN:
        return KS_SQLITE_BOOLEAN;
    case TYPE_INT8 ... TYPE_INT64:
        return KS_SQLITE_INTEGER;
    case TYPE_FLOAT32:
    case TYPE_FLOAT64:
        return KS_SQLITE_REAL;
    case TYPE_DECIMAL:
        return KS_SQLITE_DECIMAL;
    case TYPE_BYTES:
        return KS_SQLITE_BLOB;
    case TYPE_DATE:
        return KS_SQLITE_DATE;
    case TYPE_TIME:
        return KS_SQLITE_TIME;
    case TYPE_TIMESTAMP:
        return KS_SQLITE_TIMESTAMP;
    default:
        return type->kind >= TYPE_JSON ? KS_SQLITE_JSON : KS_SQLITE_TEXT;
    }
}

/* DECIMAL or JSON alone would have a numeric affinity. */
const char *sqlite_default_type(struct compilation *c, const struct type *type)
{
    static const char *const names[] = {
        [KS_SQLITE_BOOLEAN] = "BOOLEAN",
        [KS_SQLITE_INTEGER] = "INTEGER",
        [KS_SQLITE_REAL] = "REAL",
        [KS_SQLITE_BLOB] = "BLOB",
        [KS_SQLITE_DECIMAL] = "DECIMAL TEXT",
        [KS_SQLITE_JSON] = "JSON TEXT",
        [KS_SQLITE_TEXT] = "TEXT",
        [KS_SQLITE_DATE] = "DATE",
        [KS_SQLITE_TIME] = "TIME",
        [KS_SQLITE_TIMESTAMP] = "TIMESTAMP",
    };
    (void)c;
    return names[own_wire(type)];
}

const char *sqlite_canonical_type(struct compilation *c, const char *text, struct span span)
{
    const char *name = ks_respell(&c->arena, "upper", text);
    if (ks_sqlite_is_type(name))
        return name;
    diag_help(c,
              diag_error(c, span, DIAG_BAD_SQL_TYPE, "\"%s\" cannot be a column's type: %s", text,
                         "there is more than a type"),
              "on %s kspec writes %s", "SQLite",
              "INTEGER, REAL, NUMERIC, DECIMAL TEXT, TEXT, JSON TEXT, BLOB, BOOLEAN, DATE, TIME, "
              "TIMESTAMP, ANY");
    return NULL;
}

/* A length or a precision in the type limits nothing. */
struct capacity sqlite_capacity(struct compilation *c, const char *sql_type)
{
    enum affinity affinity = affinity_of(sql_type);
    (void)c;
    if (affinity == AFFINITY_INTEGER)
        return (struct capacity){CAPACITY_INTEGER, .bits = 64};
    return affinity > AFFINITY_INTEGER ? (struct capacity){CAPACITY_FLOAT, .bits = 64}
                                       : (struct capacity){0};
}

/* A STRICT table takes no DECIMAL TEXT. */
struct widening sqlite_widen(struct compilation *c, const char *sql_type, struct capacity wanted)
{
    (void)c;
    bool grows = affinity_of(sql_type) == AFFINITY_INTEGER && wanted.kind == CAPACITY_DECIMAL;
    return (struct widening){grows ? "TEXT" : NULL, .rewrites = grows};
}

/* NUMERIC is what Kafka Connect creates for dates and times, which it then stores as counts. */
static enum ks_sqlite_wire numeric_wire(const char *sql_type, enum ks_sqlite_wire own)
{
    const struct meaning *meaning = meaning_of(sql_type);
    if (!meaning)
        return own == KS_SQLITE_DECIMAL ? KS_SQLITE_NUMBER : own;
    if (meaning->wire == KS_SQLITE_BOOLEAN && own == KS_SQLITE_INTEGER)
        return own;
    if (meaning->wire != KS_SQLITE_DECIMAL)
        return meaning->wire;
    if (own >= KS_SQLITE_DATE && strcmp(sql_type, "NUMERIC") == 0)
        return KS_SQLITE_MILLIS;
    return own <= KS_SQLITE_REAL ? own : KS_SQLITE_NUMBER;
}

static enum ks_sqlite_wire wire_for(const char *sql_type, const struct type *type)
{
    const struct meaning *meaning = meaning_of(sql_type);
    bool is_untyped = type->kind == TYPE_JSON && type->open;
    enum ks_sqlite_wire own = is_untyped ? KS_SQLITE_TEXT : own_wire(type);
    switch (affinity_of(sql_type)) {
    case AFFINITY_NONE:
        return own_wire(type);
    case AFFINITY_BLOB:
        return KS_SQLITE_BLOB;
    case AFFINITY_TEXT:
        if (meaning && meaning->wire > KS_SQLITE_BLOB)
            return meaning->wire;
        return own > KS_SQLITE_BLOB ? own : KS_SQLITE_TEXT;
    case AFFINITY_INTEGER:
        return own == KS_SQLITE_BOOLEAN ? own : KS_SQLITE_INTEGER;
    case AFFINITY_REAL:
        return KS_SQLITE_REAL;
    default:
        return numeric_wire(sql_type, own);
    }
}

/* An integer that is the primary key decides how the table is stored, so it has to stay one. */
static void keep_key_type(struct compilation *c, struct column *column)
{
    struct ks_live_column *live = ks_copy(&c->arena, column->live, sizeof *live);
    column->sql_type = live->type = live->base_type = column->former_type;
    column->live = live;
    column->former_type = NULL;
    column->rewrites = false;
}

void sqlite_bind(struct compilation *c, struct column *column)
{
    if (column->former_type && column->live->primary)
        keep_key_type(c, column);
    column->wire = wire_for(column->sql_type, column->type);
    /* NUMERIC holds every integer, which its capacity cannot say. */
    column->is_chosen |=
        column->wire == KS_SQLITE_INTEGER && affinity_of(column->sql_type) == AFFINITY_NUMERIC;
}

/* NULL when the column cannot take the value. */
static const struct expr *represent(struct compilation *c, const struct column *column,
                                    const struct expr *value)
{
    const struct type *from = value->type, *to = type_of(rules[column->wire].kind);

    /* A newer version may have made bytes of a string. */
    if (to->kind == TYPE_BYTES && from->kind == TYPE_STRING && column->type->kind == TYPE_BYTES)
        return expr_retype(c, value, to);
    bool is_taken = (rules[column->wire].takes | KIND(JSON)) >> from->kind & 1;
    if (!is_taken && !assign_is_forced(column, value))
        return NULL;
    bool is_whole = type_is_integer(from) || from->kind == TYPE_BOOLEAN;
    if (from->kind == to->kind || (is_whole && column->wire == KS_SQLITE_INTEGER) ||
        (from->kind == TYPE_TIME && column->wire == KS_SQLITE_MILLIS))
        return value;
    return assign_as(c, column, value, to);
}

const struct expr *sqlite_convert(struct compilation *c, const struct table *table,
                                  const struct column *column, const struct expr *value)
{
    if (value->type->kind == TYPE_ERROR || value->type->kind == TYPE_NULL)
        return value;
    const struct expr *converted = represent(c, column, value);
    if (!converted)
        return assign_refuse(c, table, column, value, type_of(rules[column->wire].kind), NULL,
                             sqlite_default_type(c, value->type));
    /* A count is of an instant, and a date's is that of its start in UTC. */
    if (column->wire == KS_SQLITE_MILLIS)
        return value->type->kind == TYPE_DATE || value->type->zoning == ZONING_LOCAL
                   ? converted
                   : assign_zoned(c, table, column, converted, true);
    bool has_zone = strstr(column->sql_type, "TZ") || strstr(column->sql_type, "WITH TIME ZONE");
    return assign_zoned(c, table, column, converted, has_zone);
}
