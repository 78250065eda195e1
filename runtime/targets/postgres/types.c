/* The table of types, and the reader of their names. */
#include "runtime/targets/postgres/types.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BY_TEXT (KS_PG_TEXT | KS_PG_BY_TEXT)

static const struct {
    const char *name, *array;
    uint32_t oid;
} wires[] = {
#define WIRE(name, oid)      \
    {                        \
        name, name "[]", oid \
    }
    [KS_PG_BOOLEAN] = WIRE("boolean", 16),
    [KS_PG_INT2] = WIRE("smallint", 21),
    [KS_PG_INT4] = WIRE("integer", 23),
    [KS_PG_INT8] = WIRE("bigint", 20),
    [KS_PG_FLOAT4] = WIRE("real", 700),
    [KS_PG_FLOAT8] = WIRE("double precision", 701),
    [KS_PG_NUMERIC] = WIRE("numeric", 1700),
    [KS_PG_TEXT] = WIRE("text", 25),
    [KS_PG_VARCHAR] = WIRE("character varying", 1043),
    [KS_PG_BPCHAR] = WIRE("bpchar", 1042),
    [KS_PG_BYTEA] = WIRE("bytea", 17),
    [KS_PG_DATE] = WIRE("date", 1082),
    [KS_PG_TIME] = WIRE("time without time zone", 1083),
    [KS_PG_TIMESTAMP] = WIRE("timestamp without time zone", 1114),
    [KS_PG_TIMESTAMPTZ] = WIRE("timestamp with time zone", 1184),
    [KS_PG_UUID] = WIRE("uuid", 2950),
    [KS_PG_JSON] = WIRE("json", 114),
    [KS_PG_JSONB] = WIRE("jsonb", 3802),
    [KS_PG_ENUM] = WIRE("text", 25),
#undef WIRE
};

uint32_t ks_pg_element_oid(int wire)
{
    return wires[wire & KS_PG_ELEMENT].oid;
}

const char *ks_pg_wire_type(int wire)
{
    return wire & KS_PG_ARRAY ? wires[wire & KS_PG_ELEMENT].array
                              : wires[wire & KS_PG_ELEMENT].name;
}

/* The catalogue prints `before`, the modifier, then `after`. */
static const struct known {
    const char *spellings; /* each between bars */
    const char *before, *after;
    int wire;
    int least, most; /* of the modifier's first number; 0 and 0 when it takes none */
    int implied;     /* that number when it is left out, or 0 */
    const char *bare;
} known_types[] = {
#define PLAIN(spellings, name, wire)             \
    {                                            \
        spellings, name, "", wire, 0, 0, 0, NULL \
    }
    PLAIN("|boolean|bool|", "boolean", KS_PG_BOOLEAN),
    PLAIN("|smallint|int2|", "smallint", KS_PG_INT2),
    PLAIN("|integer|int|int4|", "integer", KS_PG_INT4),
    PLAIN("|bigint|int8|", "bigint", KS_PG_INT8),
    PLAIN("|real|float4|", "real", KS_PG_FLOAT4),
    PLAIN("|double precision|float8|float|", "double precision", KS_PG_FLOAT8),
    PLAIN("|text|", "text", KS_PG_TEXT),
    PLAIN("|bytea|", "bytea", KS_PG_BYTEA),
    PLAIN("|date|", "date", KS_PG_DATE),
    PLAIN("|uuid|", "uuid", KS_PG_UUID),
    PLAIN("|json|", "json", KS_PG_JSON),
    PLAIN("|jsonb|", "jsonb", KS_PG_JSONB),
#undef PLAIN
    {"|numeric|decimal|dec|", "numeric", "", KS_PG_NUMERIC, 1, 1000, 0, NULL},
    {"|character varying|varchar|char varying|", "character varying", "", KS_PG_VARCHAR, 1,
     10485760, 0, NULL},
    {"|character|char|", "character", "", KS_PG_BPCHAR, 1, 10485760, 1, "bpchar"},
    {"|bpchar|", "bpchar", "", KS_PG_BPCHAR, 0, 0, 0, NULL},
    {"|time|time without time zone|", "time", " without time zone", KS_PG_TIME, 0, 6, 0, NULL},
    {"|timetz|time with time zone|", "time", " with time zone", BY_TEXT, 0, 6, 0, NULL},
    {"|timestamp|timestamp without time zone|", "timestamp", " without time zone", KS_PG_TIMESTAMP,
     0, 6, 0, NULL},
    {"|timestamptz|timestamp with time zone|", "timestamp", " with time zone", KS_PG_TIMESTAMPTZ, 0,
     6, 0, NULL},
    {"|bit|", "bit", "", BY_TEXT, 1, 83886080, 1, "\"bit\""},
    {"|bit varying|varbit|", "bit varying", "", BY_TEXT, 1, 83886080, 0, NULL},
};

static const char intervals[] =
    "|interval|interval year|interval month|interval day|interval hour|interval minute"
    "|interval second|interval year to month|interval day to hour|interval day to minute"
    "|interval day to second|interval hour to minute|interval hour to second"
    "|interval minute to second|";

static const char serials[] = "|smallserial|serial|bigserial|serial2|serial4|serial8|";
static const char malformed[] = "it is not the name of a type";

/* A name taken apart. */
struct spelling {
    struct ks_strings words;
    struct ks_strings modifiers;
    bool is_array;
};

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

static const char *skip_space(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

/* Returns its end, or NULL. What is not quoted is folded to lower case in place. */
static char *scan_identifier(char *at)
{
    if (*at != '"') {
        if (!is_word_byte(*at) || isdigit((unsigned char)*at))
            return NULL;
        for (; is_word_byte(*at) || *at == '$'; at++)
            *at = (char)tolower((unsigned char)*at);
        return at;
    }
    do
        at = strchr(at + 1, '"');
    while (at && *++at == '"');
    return at;
}

static const char *scan_word(struct ks_arena *arena, const char *at, struct spelling *out)
{
    char *word = ks_strdup(arena, at), *end = scan_identifier(word);

    if (end && *end == '.')
        end = scan_identifier(end + 1);
    if (!end)
        return NULL;
    *end = '\0';
    if (out->words.count && strcmp(word, "array") == 0)
        out->is_array = true;
    else
        ks_push(arena, &out->words, word);
    return at + (end - word);
}

static const char *scan_modifiers(struct ks_arena *arena, const char *at, struct spelling *out)
{
    if (out->modifiers.count)
        return NULL;
    do {
        const char *start = skip_space(at + 1);
        at = start + (*start == '-');
        if (!is_word_byte(*at))
            return NULL;
        while (is_word_byte(*at))
            at++;
        ks_push(arena, &out->modifiers, ks_strndup(arena, start, (size_t)(at - start)));
        at = skip_space(at);
    } while (*at == ',');
    return *at == ')' ? at + 1 : NULL;
}

/* The server ignores an array's declared bounds. */
static const char *scan_brackets(const char *at, struct spelling *out)
{
    at += 1 + strspn(at + 1, " 0123456789");
    out->is_array = true;
    return *at == ']' ? at + 1 : NULL;
}

static bool scan(struct ks_arena *arena, const char *at, struct spelling *out)
{
    while (at && *(at = skip_space(at))) {
        if (*at == '[' && out->words.count)
            at = scan_brackets(at, out);
        else if (out->is_array)
            return false;
        else if (*at == '(' && out->words.count)
            at = scan_modifiers(arena, at, out);
        else
            at = scan_word(arena, at, out);
    }
    return at && out->words.count;
}

static bool read_number(const char *text, int least, int most, int *out)
{
    char *end;
    long number = strtol(text, &end, 10);

    *out = (int)number;
    return !*end && number >= least && number <= most;
}

static const char *read_modifiers(const struct known *known, const struct ks_strings *modifiers,
                                  struct ks_pg_type *out)
{
    if (!modifiers->count) {
        out->precision = known->implied ? known->implied : -1;
        return NULL;
    }
    if (!known->most)
        return "that type takes no modifier";
    if (modifiers->count > (known->wire == KS_PG_NUMERIC ? 2 : 1))
        return "it has too many modifiers";
    if (!read_number(modifiers->items[0], known->least, known->most, &out->precision) ||
        (modifiers->count > 1 && !read_number(modifiers->items[1], -1000, 1000, &out->scale)))
        return "its modifier is out of range";
    return NULL;
}

static const char *describe_known(struct ks_arena *arena, const struct known *known,
                                  const struct ks_strings *modifiers, struct ks_pg_type *out)
{
    const char *why = read_modifiers(known, modifiers, out);
    const char *modifier = out->precision < 0 ? ""
                           : known->wire == KS_PG_NUMERIC
                               ? ks_format(arena, "(%d,%d)", out->precision, out->scale)
                               : ks_format(arena, "(%d)", out->precision);

    out->wire = known->wire;
    out->name = ks_format(arena, "%s%s%s", known->before, modifier, known->after);
    out->bare = known->bare ? known->bare : ks_format(arena, "%s%s", known->before, known->after);
    return why;
}

static bool is_among(struct ks_arena *arena, const char *spellings, const char *name)
{
    return strstr(spellings, ks_format(arena, "|%s|", name));
}

/* Two spellings whose modifier chooses the type. */
static const char *settle_alias(const char *name, struct ks_strings *modifiers)
{
    int bits;

    if (strcmp(name, "float") == 0 && modifiers->count == 1 &&
        read_number(modifiers->items[0], 1, 53, &bits)) {
        modifiers->count = 0;
        return bits <= 24 ? "real" : name;
    }
    return strcmp(name, "bpchar") == 0 && modifiers->count ? "character" : name;
}

static const char *describe(struct ks_arena *arena, struct spelling *spelling,
                            struct ks_pg_type *out)
{
    struct ks_strings *modifiers = &spelling->modifiers;
    const char *name = settle_alias(ks_join(arena, &spelling->words, " "), modifiers);

    for (size_t i = 0; i < KS_COUNT(known_types); i++)
        if (is_among(arena, known_types[i].spellings, name))
            return describe_known(arena, &known_types[i], modifiers, out);
    if (is_among(arena, serials, name))
        return "a serial is a default, not a type: write smallint, integer or bigint";

    bool is_interval = is_among(arena, intervals, name);
    if (spelling->words.count > 1 && !is_interval)
        return malformed;
    if (is_interval && modifiers->count && !read_number(modifiers->items[0], 0, 6, &out->precision))
        return "its modifier is out of range";

    out->bare = spelling->words.items[0];
    out->name =
        modifiers->count ? ks_format(arena, "%s(%s)", name, ks_join(arena, modifiers, ",")) : name;
    return NULL;
}

const char *ks_pg_type_parse(struct ks_arena *arena, const char *text, struct ks_pg_type *out)
{
    struct spelling spelling = {0};

    *out = (struct ks_pg_type){.wire = BY_TEXT, .precision = -1, .name = text, .bare = text};
    const char *why = scan(arena, text, &spelling) ? describe(arena, &spelling, out) : malformed;
    if (!why && spelling.is_array) {
        out->wire |= KS_PG_ARRAY;
        out->name = ks_format(arena, "%s[]", out->name);
        out->bare = ks_format(arena, "%s[]", out->bare);
    }
    return why;
}
