/* Literals and the names of types. */
#include "compiler/sql/syntax.h"

#include <string.h>
#include <strings.h>

#include "compiler/expr/cast.h"
#include "compiler/expr/fold.h"
#include "compiler/expr/variable.h"
#include "compiler/spec/bases.h"
#include "runtime/codecs/number.h"

/* SQL's names for kspec's types. */
static const char *const type_aliases[][2] = {
    {"bool", "boolean"},    {"tinyint", "int8"},
    {"smallint", "int16"},  {"int", "int32"},
    {"integer", "int32"},   {"bigint", "int64"},
    {"long", "int64"},      {"real", "float32"},
    {"float", "float64"},   {"double", "float64"},
    {"numeric", "decimal"}, {"text", "string"},
    {"varchar", "string"},  {"bytea", "bytes"},
    {"jsonb", "json"},      {"timestamptz", "timestamp"},
};

/* Passes what is in the brackets after a type's name. */
static void skip_parameters(struct lexer *in)
{
    int depth = 0;

    do {
        depth += token_is(in->token, "(") || token_is(in->token, "<");
        depth -= token_is(in->token, ")") || token_is(in->token, ">");
        lexer_advance(in);
    } while (depth > 0 && in->token.kind != TOKEN_END);
}

const struct type *sql_parse_type(struct lexer *in)
{
    if (in->token.kind != TOKEN_WORD)
        lexer_unexpected(in, "a type", "such as int64, string, decimal(10,2) or timestamp");

    struct token word = lexer_advance(in);
    const char *name = word.text;
    for (size_t i = 0; i < KS_COUNT(type_aliases); i++)
        if (token_is(word, type_aliases[i][0]))
            name = type_aliases[i][1];
    if (token_is(word, "double"))
        lexer_take(in, "precision");

    size_t name_end = in->previous_end;
    bool is_generic = token_is(word, "array") || token_is(word, "map") || token_is(word, "struct");
    if (token_is(in->token, is_generic ? "<" : "("))
        skip_parameters(in);
    if (in->failed)
        return type_of(TYPE_ERROR);

    const char *text = ks_format(&in->c->arena, "%s%.*s", name, (int)(in->previous_end - name_end),
                                 in->scalar->text + name_end);
    const struct type *type = type_parse(in->c, text, lexer_span_from(in, word.start));
    if (type->kind == TYPE_ERROR)
        lexer_give_up(in);
    return type;
}

static struct sql *literal(struct lexer *in, const struct expr *value, size_t start)
{
    struct sql *node = sql_new(in, SQL_LITERAL, start);
    node->literal = value;
    return node;
}

static const struct expr *read_as(struct lexer *in, const char *text, enum type_kind kind)
{
    return cast_try(in->c, expr_string(in->c, text), type_of(kind), in->scalar->span);
}

static struct sql *typed_literal(struct lexer *in, const char *text, enum type_kind kind,
                                 size_t start)
{
    struct sql *node = literal(in, read_as(in, text, kind), start);

    if (node->literal->kind != EXPR_LITERAL)
        lexer_fail(in, node->span,
                   kind == TYPE_DECIMAL ? "a name that starts with a digit goes in backticks"
                                        : NULL,
                   "%s", fold_refusal(in->c, node->literal));
    return node;
}

/* A string, or a constant of that kind in quotes. Either may hold variables. */
static struct sql *parse_quoted(struct lexer *in, enum type_kind kind, size_t start)
{
    struct token token = lexer_advance(in);
    struct span span = lexer_span_of(in, token);
    const struct expr *text =
        variable_text(in->c, bases_locate_files(in->c, span.source, token.text), span);

    if (text->kind == EXPR_LITERAL)
        return typed_literal(in, (const char *)text->literal.p, kind, start);
    if (text->type->kind == TYPE_ERROR)
        lexer_give_up(in);
    return literal(in, cast_try(in->c, text, type_of(kind), span), start);
}

/* The narrowest of int32, int64 and decimal that holds it as it is written. */
static struct sql *parse_number(struct lexer *in)
{
    size_t start = in->token.start;
    const char *sign = lexer_take(in, "-") ? "-" : "";
    const char *text = ks_format(&in->c->arena, "%s%s", sign, lexer_advance(in).text);

    for (enum type_kind kind = TYPE_INT32; kind <= TYPE_INT64 && !strpbrk(text, ".eE"); kind++) {
        const struct expr *value = read_as(in, text, kind);
        if (value->kind == EXPR_LITERAL)
            return literal(in, value, start);
    }
    return typed_literal(in, text, TYPE_DECIMAL, start);
}

static const struct interval_unit {
    const char *name;
    int64_t months, micros;
} interval_units[] = {
    {"microsecond", 0, 1},
    {"millisecond", 0, 1000},
    {"second", 0, KS_MICROS},
    {"minute", 0, 60L * KS_MICROS},
    {"hour", 0, 3600L * KS_MICROS},
    {"day", 0, 86400L * KS_MICROS},
    {"week", 0, 7 * 86400L * KS_MICROS},
    {"month", 1, 0},
    {"year", 12, 0},
};

static const struct interval_unit *find_unit(const char *word)
{
    for (size_t i = 0; word && i < KS_COUNT(interval_units); i++) {
        size_t size = strlen(interval_units[i].name);
        if (strncasecmp(word, interval_units[i].name, size) == 0 &&
            (!word[size] || strcasecmp(word + size, "s") == 0))
            return &interval_units[i];
    }
    return NULL;
}

/* Reads "1 day 2 hours". Each total stays far from overflow, so it can be negated. */
static bool read_interval(char *text, struct sql *out)
{
    __int128 months = 0, micros = 0;
    char *rest, *word = strtok_r(text, " ", &rest);

    do {
        const struct interval_unit *unit = word ? find_unit(strtok_r(NULL, " ", &rest)) : NULL;
        int64_t count;
        if (!unit || ks_parse_integer(word, strlen(word), &count))
            return false;
        months += (__int128)count * unit->months;
        micros += (__int128)count * unit->micros;
    } while ((word = strtok_r(NULL, " ", &rest)));

    out->months = (int64_t)months;
    out->micros = (int64_t)micros;
    return months == (int32_t)months && micros > -INT64_MAX && micros < INT64_MAX;
}

static struct sql *parse_interval(struct lexer *in, size_t start)
{
    const char *amount = lexer_advance(in).text;
    bool has_unit = in->token.kind == TOKEN_WORD && find_unit(in->token.text);
    char *text = ks_format(&in->c->arena, "%s %s", amount, has_unit ? lexer_advance(in).text : "");
    struct sql *node = sql_new(in, SQL_INTERVAL, start);

    if (!read_interval(text, node))
        lexer_fail(
            in, node->span,
            "write whole numbers with units from microseconds to years: INTERVAL '1 day 2 hours'",
            "this is not an interval");
    return node;
}

struct sql *sql_parse_literal(struct lexer *in)
{
    static const struct {
        const char *word;
        enum type_kind kind;
    } prefixes[] = {{"DATE", TYPE_DATE},
                    {"TIME", TYPE_TIME},
                    {"TIMESTAMP", TYPE_TIMESTAMP},
                    {"UUID", TYPE_UUID}};
    struct compilation *c = in->c;
    size_t start = in->token.start;
    enum token_kind next = lexer_peek(in).kind;

    if (in->token.kind == TOKEN_NUMBER || (token_is(in->token, "-") && next == TOKEN_NUMBER))
        return parse_number(in);
    if (in->token.kind == TOKEN_STRING)
        return parse_quoted(in, TYPE_STRING, start);
    if (lexer_take(in, "NULL"))
        return literal(in, expr_null(c, type_of(TYPE_NULL)), start);
    if (token_is(in->token, "TRUE") || token_is(in->token, "FALSE"))
        return literal(in, expr_boolean(c, token_is(lexer_advance(in), "TRUE")), start);
    if ((next == TOKEN_STRING || next == TOKEN_NUMBER) && lexer_take(in, "INTERVAL"))
        return parse_interval(in, start);
    for (size_t i = 0; i < KS_COUNT(prefixes) && next == TOKEN_STRING; i++)
        if (lexer_take(in, prefixes[i].word))
            return parse_quoted(in, prefixes[i].kind, start);
    return NULL;
}
