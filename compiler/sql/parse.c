/* Operators and statements, by recursive descent with PostgreSQL's precedence. */
#include "compiler/sql/syntax.h"

#include <string.h>

#include "compiler/sql/function.h"
#include "compiler/zone/zones.h"

struct sql *sql_new(struct lexer *in, enum sql_kind kind, size_t start)
{
    struct sql *node = ks_new(&in->c->arena, struct sql);
    node->kind = kind;
    return sql_finish(in, node, start);
}

struct sql *sql_finish(struct lexer *in, struct sql *node, size_t start)
{
    node->span = lexer_span_from(in, start);
    return node;
}

static void fail_too_deep(struct lexer *in)
{
    lexer_fail(in, lexer_span_of(in, in->token),
               "use IN for a long list, or split it into several transforms",
               "the expression is more than %d levels deep", SQL_MAX_HEIGHT);
}

void sql_adopt(struct lexer *in, struct sql *parent, const struct sql *child)
{
    if (parent->height <= child->height)
        parent->height = child->height + 1;
    if (parent->height > SQL_MAX_HEIGHT)
        fail_too_deep(in);
}

struct sql *sql_add_arg(struct lexer *in, struct sql *call, const struct sql *arg)
{
    ks_push(&in->c->arena, &call->args, arg);
    sql_adopt(in, call, arg);
    return call;
}

struct sql *sql_new_call(struct lexer *in, const char *function, size_t start,
                         const struct sql *first)
{
    struct sql *call = sql_new(in, SQL_CALL, start);
    call->function = sql_operator(function);
    return first ? sql_add_arg(in, call, first) : call;
}

typedef struct sql *parse_level(struct lexer *in);

static struct sql *nested(struct lexer *in, parse_level *parse)
{
    if (++in->depth > SQL_MAX_HEIGHT)
        fail_too_deep(in);
    struct sql *node = parse(in);
    in->depth--;
    return node;
}

static const char *take_any(struct lexer *in, const char *const *operators)
{
    while (*operators && !lexer_take(in, *operators))
        operators++;
    return *operators;
}

/* Operands with any of the operators between them, grouped from the left. */
static struct sql *chain(struct lexer *in, parse_level *operand, const char *const *operators)
{
    size_t start = in->token.start;
    struct sql *left = operand(in);

    for (const char *name; (name = take_any(in, operators));) {
        left = sql_new_call(in, name, start, left);
        sql_finish(in, sql_add_arg(in, left, operand(in)), start);
    }
    return left;
}

#define ANY(...) ((const char *const[]){__VA_ARGS__, NULL})

static struct sql *parse_cast(struct lexer *in)
{
    size_t start = in->token.start;
    struct sql *value = sql_parse_primary(in);

    while (lexer_take(in, "::")) {
        value = sql_add_arg(in, sql_new(in, SQL_CAST, start), value);
        value->type = sql_parse_type(in);
        sql_finish(in, value, start);
    }
    return value;
}

static struct sql *parse_signed(struct lexer *in)
{
    size_t start = in->token.start;
    bool is_negative_number = token_is(in->token, "-") && lexer_peek(in).kind == TOKEN_NUMBER;
    const char *sign = is_negative_number ? NULL : take_any(in, ANY("-", "+"));

    if (!sign)
        return parse_cast(in);
    struct sql *value = nested(in, parse_signed);
    return sql_new_call(in, *sign == '-' ? "a minus sign" : "a plus sign", start, value);
}

/* The zone is found now, so that a program carries it even if no known schema gets this far. */
static const struct zone *parse_zone(struct lexer *in)
{
    if (in->token.kind != TOKEN_STRING) {
        lexer_unexpected(in, "a zone's name", "write it in single quotes: 'Europe/Oslo'");
        return NULL;
    }
    struct token name = lexer_advance(in);
    const char *text = lexer_name_of(in, name);
    const struct zone *zone = in->failed ? NULL : zones_find(in->c, text, lexer_span_of(in, name));
    if (!zone)
        lexer_give_up(in);
    return zone;
}

static struct sql *parse_zoned(struct lexer *in)
{
    size_t start = in->token.start;
    struct sql *value = parse_signed(in);

    while (lexer_take(in, "AT")) {
        lexer_expect(in, "TIME");
        lexer_expect(in, "ZONE");
        value = sql_new_call(in, "AT TIME ZONE", start, value);
        value->zone = parse_zone(in);
        sql_finish(in, value, start);
    }
    return value;
}

static struct sql *parse_product(struct lexer *in)
{
    return chain(in, parse_zoned, ANY("*", "/", "%"));
}

static struct sql *parse_sum(struct lexer *in)
{
    return chain(in, parse_product, ANY("+", "-"));
}

static struct sql *parse_concatenation(struct lexer *in)
{
    return chain(in, parse_sum, ANY("||"));
}

static bool is_concatenation(const struct sql *sql)
{
    return sql->function && strcmp(sql->function->name, "||") == 0;
}

struct sql *sql_parse_operand(struct lexer *in)
{
    return nested(in, parse_concatenation);
}

static void parse_list(struct lexer *in, struct sql *call)
{
    lexer_expect(in, "(");
    do
        sql_add_arg(in, call, sql_parse_expression(in));
    while (lexer_take(in, ","));
    lexer_expect(in, ")");
}

static struct sql *negated_if(struct lexer *in, bool negated, struct sql *call, size_t start)
{
    sql_finish(in, call, start);
    return negated ? sql_new_call(in, "NOT", start, call) : call;
}

static struct sql *parse_membership(struct lexer *in)
{
    size_t start = in->token.start;
    struct sql *value = parse_concatenation(in);
    bool negated = lexer_take(in, "NOT");
    const char *name = take_any(in, ANY("IN", "BETWEEN", "LIKE", "ILIKE"));

    if (!name) {
        if (negated)
            lexer_unexpected(in, "IN, BETWEEN or LIKE", "a test for null is IS NOT NULL");
        return value;
    }

    struct sql *call = sql_new_call(in, name, start, value);
    if (strcmp(name, "IN") == 0) {
        parse_list(in, call);
    } else if (strcmp(name, "BETWEEN") == 0) {
        sql_add_arg(in, call, parse_concatenation(in));
        lexer_expect(in, "AND");
        sql_add_arg(in, call, parse_concatenation(in));
    } else {
        sql_add_arg(in, call, parse_concatenation(in));
        if (lexer_take(in, "ESCAPE"))
            sql_add_arg(in, call, parse_concatenation(in));
    }
    return negated_if(in, negated, call, start);
}

static struct sql *parse_comparison(struct lexer *in)
{
    static const char *const operators[] = {"=", "<>", "!=", "<", "<=", ">", ">=", NULL};
    size_t start = in->token.start;
    struct sql *left = parse_membership(in);
    const char *name = take_any(in, operators);

    if (!name)
        return left;
    struct sql *call = sql_new_call(in, name, start, left);
    struct sql *right = parse_membership(in);
    sql_finish(in, sql_add_arg(in, call, right), start);
    if (take_any(in, operators))
        lexer_fail(in, lexer_span_from(in, start),
                   is_concatenation(right) ? "|| joins strings: write OR"
                                           : "join them with AND, or use BETWEEN",
                   "comparisons cannot be chained");
    return call;
}

static struct sql *parse_is(struct lexer *in)
{
    size_t start = in->token.start;
    struct sql *value = parse_comparison(in);

    while (lexer_take(in, "IS")) {
        bool negated = lexer_take(in, "NOT");
        const char *test = take_any(in, ANY("NULL", "TRUE", "FALSE", "DISTINCT"));
        if (!test) {
            lexer_unexpected(in, "NULL, TRUE, FALSE or DISTINCT FROM",
                             "values are compared with =");
            break;
        }
        value = sql_new_call(in, ks_format(&in->c->arena, "IS %s", test), start, value);
        if (strcmp(test, "DISTINCT") == 0) {
            lexer_expect(in, "FROM");
            sql_add_arg(in, value, parse_comparison(in));
        }
        value = negated_if(in, negated, value, start);
    }
    return value;
}

static struct sql *parse_not(struct lexer *in)
{
    size_t start = in->token.start;

    if (!lexer_take(in, "NOT"))
        return parse_is(in);
    struct sql *value = nested(in, parse_not);
    return sql_new_call(in, "NOT", start, value);
}

static struct sql *parse_and(struct lexer *in)
{
    return chain(in, parse_not, ANY("AND"));
}

static struct sql *parse_or(struct lexer *in)
{
    return chain(in, parse_and, ANY("OR"));
}

struct sql *sql_parse_expression(struct lexer *in)
{
    return nested(in, parse_or);
}

const struct sql *sql_parse(struct compilation *c, const struct node *scalar)
{
    struct lexer in = lexer_start(c, scalar);
    const struct sql *sql = sql_parse_expression(&in);

    if (in.token.kind != TOKEN_END)
        lexer_unexpected(&in, "an operator",
                         "a string goes in single quotes, and a name with spaces in backticks");
    return in.failed ? NULL : sql;
}

static bool comes_star(const struct lexer *in)
{
    struct lexer ahead = *in;

    while (sql_is_name(ahead.token) || ahead.token.kind == TOKEN_VARIABLE ||
           (ahead.token.kind == TOKEN_WORD && ahead.token.start > in->token.start)) {
        lexer_advance(&ahead);
        if (!lexer_take(&ahead, "."))
            return false;
    }
    return token_is(ahead.token, "*");
}

static struct sql_column parse_column(struct lexer *in)
{
    if (comes_star(in))
        return (struct sql_column){sql_parse_path(in, true), NULL};

    struct sql_column column = {sql_parse_expression(in), NULL};
    if (lexer_take(in, "AS")) {
        if (in->token.kind != TOKEN_WORD && (in->token.kind != TOKEN_QUOTED || !*in->token.text))
            lexer_unexpected(in, "the column's name", "any name can be written in backticks");
        column.alias = lexer_name_of(in, lexer_advance(in));
    } else if (column.value->kind != SQL_PATH) {
        lexer_fail(in, column.value->span, "add one: ... AS total",
                   "a computed column needs a name");
    }
    return column;
}

static const char *parse_label(struct lexer *in)
{
    struct token token = in->token;
    const char *label = lexer_take_label(in);

    if (!label || !*label)
        lexer_fail(in, lexer_span_of(in, token), NULL, "expected a topic's name");
    return label;
}

/* It is a name, whatever it looks like. */
static const char *parse_destination(struct lexer *in)
{
    struct token label = in->token;
    bool is_quoted = label.kind == TOKEN_QUOTED || label.kind == TOKEN_STRING;
    label.text = parse_label(in);
    label.end = in->previous_end;

    const char *name = label.text ? lexer_name_of(in, label) : NULL;
    if (!in->failed && !is_quoted && strpbrk(name, "$({|'\"`")) {
        diag_help(in->c,
                  diag_error(in->c, lexer_span_of(in, label), DIAG_LITERAL_NAME,
                             "INSERT INTO takes a name, and would not work out %s", name),
                  "choose the table with `routes`, each with a `when` and a `table`\n"
                  "or, if the name is meant, put it in backticks");
        lexer_give_up(in);
    }
    return name;
}

bool sql_parse_select(struct compilation *c, const struct node *scalar, struct sql_select *out)
{
    struct lexer in = lexer_start(c, scalar);

    if (lexer_take(&in, "INSERT")) {
        lexer_expect(&in, "INTO");
        out->topic = parse_destination(&in);
    }
    lexer_expect(&in, "SELECT");
    do
        ks_push(&c->arena, &out->columns, parse_column(&in));
    while (lexer_take(&in, ","));
    if (lexer_take(&in, "FROM"))
        parse_label(&in);
    out->with_structure = lexer_take(&in, "WITHSTRUCTURE");
    if (lexer_take(&in, "WHERE"))
        out->where = sql_parse_expression(&in);
    out->with_structure |= lexer_take(&in, "WITHSTRUCTURE");
    lexer_take(&in, ";");

    if (in.token.kind != TOKEN_END)
        lexer_unexpected(&in, "the end",
                         "the form is SELECT a, b AS c FROM label [WHERE ...] [WITHSTRUCTURE]\n"
                         "it sees one record at a time: joins and aggregates belong upstream");
    return !in.failed;
}

bool sql_reads_value_field(const struct sql *sql)
{
    if (sql->kind == SQL_PATH &&
        (sql->root == SQL_BARE || sql->root == SQL_VALUE || sql->root >= SQL_ITEM))
        return true;
    if (sql->function == sql_operator("IS NULL") && sql->args.items[0]->kind == SQL_PATH &&
        !sql->args.items[0]->steps.count)
        return false;
    ks_each(step, &sql->steps)
        if (step->index && sql_reads_value_field(step->index))
            return true;
    ks_each(arg, &sql->args)
        if (sql_reads_value_field(*arg))
            return true;
    return false;
}
