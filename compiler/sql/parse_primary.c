/* Paths, calls, CASE and CAST. */
#include "compiler/sql/syntax.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "compiler/sql/function.h"
#include "compiler/sql/sql.h"
#include "runtime/base/buffer.h"

bool sql_is_name(struct token token)
{
    static const char *const reserved[] = {
        "AND",  "AS",  "BETWEEN", "CASE", "ELSE",   "END",  "FALSE", "FROM", "IN",    "IS",
        "LIKE", "NOT", "NULL",    "OR",   "SELECT", "THEN", "TRUE",  "WHEN", "WHERE",
    };

    for (size_t i = 0; i < KS_COUNT(reserved); i++)
        if (token_is(token, reserved[i]))
            return false;
    return token.kind == TOKEN_WORD || token.kind == TOKEN_QUOTED;
}

const char *sql_spell_name(struct compilation *c, const char *name)
{
    bool is_word = *name && !isdigit((unsigned char)*name);
    for (const char *at = name; *at; at++)
        is_word = is_word && (isalnum((unsigned char)*at) || *at == '_');
    if (is_word && sql_is_name((struct token){.kind = TOKEN_WORD, .text = name}))
        return name;

    struct ks_buffer out = {0};
    ks_putc(&out, '`');
    for (; *name; name++)
        ks_printf(&out, *name == '`' ? "`%c" : "%c", *name);
    ks_putc(&out, '`');
    return ks_buffer_finish(&out, &c->arena);
}

static void parse_root(struct lexer *in, struct sql *path)
{
    static const char *const roots[] = {
        [SQL_VALUE] = "$value",           [SQL_KEY] = "$key",
        [SQL_TOPIC] = "$topic",           [SQL_PARTITION] = "$partition",
        [SQL_OFFSET] = "$offset",         [SQL_TIMESTAMP] = "$timestamp",
        [SQL_HEADERS] = "$headers",       [SQL_WINDOW_START] = "$window_start",
        [SQL_WINDOW_END] = "$window_end", [SQL_ITEM] = "$item",
        [SQL_INDEX] = "$index",
    };
    struct token token = lexer_advance(in);
    struct ks_strings names = {0};

    for (size_t root = SQL_VALUE; root < KS_COUNT(roots); root++) {
        size_t size = strlen(roots[root]);
        const char *rest = strncasecmp(roots[root], token.text, size) ? "?" : token.text + size;
        bool has_level = root >= SQL_ITEM && *rest >= '1' && *rest <= '9' && !rest[1];
        if (!*rest || has_level) {
            path->level = has_level ? *rest - '0' : 0;
            path->root = (enum sql_root)root;
            path->variable = roots[root] + 1;
            return;
        }
        ks_push(&in->c->arena, &names, roots[root]);
    }
    diag_suggest(in->c,
                 diag_error(in->c, lexer_span_of(in, token), DIAG_EXPRESSION_SYNTAX,
                            "a record has no %s", token.text),
                 token.text, &names);
    lexer_give_up(in);
}

static void parse_named_step(struct lexer *in, struct sql *path, bool allow_star)
{
    if (allow_star && lexer_take(in, "*")) {
        path->star = true;
    } else if (in->token.kind == TOKEN_WORD || in->token.kind == TOKEN_QUOTED) {
        struct token name = lexer_advance(in);
        struct sql_step step = {.span = lexer_span_of(in, name)};
        step.name = lexer_name_of(in, name);
        ks_push(&in->c->arena, &path->steps, step);
    } else {
        lexer_unexpected(in, "a field's name", "any name can be written in backticks");
    }
}

/* ['name'] is another way to write .`name`. */
static void parse_index(struct lexer *in, struct sql *path)
{
    struct token first = in->token;
    if (lexer_take(in, "]")) {
        ks_push(&in->c->arena, &path->steps, {.span = lexer_span_of(in, first)});
        return;
    }
    const struct sql *index = sql_parse_expression(in);
    struct sql_step step = {.index = index, .span = index->span};

    if (first.kind == TOKEN_STRING && index->literal && index->literal->kind == EXPR_LITERAL)
        step = (struct sql_step){.name = lexer_name_of(in, first), .span = index->span};
    sql_adopt(in, path, index);
    ks_push(&in->c->arena, &path->steps, step);
    lexer_expect(in, "]");
}

struct sql *sql_parse_path(struct lexer *in, bool allow_star)
{
    size_t start = in->token.start;
    struct sql *path = sql_new(in, SQL_PATH, start);

    if (in->token.kind == TOKEN_VARIABLE)
        parse_root(in, path);
    else
        parse_named_step(in, path, allow_star);
    while (!path->star) {
        if (lexer_take(in, "."))
            parse_named_step(in, path, allow_star);
        else if (lexer_take(in, "["))
            parse_index(in, path);
        else
            break;
        sql_adopt(in, path, path);
    }
    sql_finish(in, path, start);
    path->is_like_string = in->scalar->text[start] == '"' && path->steps.count == 1;
    if (path->root == SQL_HEADERS && !(path->steps.count && path->steps.items[0].name))
        lexer_fail(in, path->span, "write $headers.name, or $headers.`trace-id`",
                   "$headers needs a header's name");
    return path;
}

/* The arguments are conditions and results in turn, then ELSE's if there is one. */
static struct sql *parse_case(struct lexer *in, size_t start)
{
    bool has_subject = !token_is(in->token, "WHEN");
    struct sql *call = has_subject
                           ? sql_new_call(in, "CASE of a value", start, sql_parse_expression(in))
                           : sql_new_call(in, "CASE", start, NULL);

    lexer_expect(in, "WHEN");
    do {
        sql_add_arg(in, call, sql_parse_expression(in));
        lexer_expect(in, "THEN");
        sql_add_arg(in, call, sql_parse_expression(in));
    } while (lexer_take(in, "WHEN"));
    if (lexer_take(in, "ELSE"))
        sql_add_arg(in, call, sql_parse_expression(in));
    lexer_expect(in, "END");
    return sql_finish(in, call, start);
}

static struct sql *string_literal(struct lexer *in, const char *text, size_t start)
{
    struct sql *node = sql_new(in, SQL_LITERAL, start);
    node->literal = expr_string(in->c, text);
    return node;
}

/* The forms that the standard spells with words. Each reads what is between the parentheses, or
 * returns false having read nothing. */
static bool parse_extract(struct lexer *in, struct sql *call)
{
    if (!token_is(lexer_peek(in), "FROM"))
        return false;

    struct token part = lexer_advance(in);
    sql_add_arg(in, call, string_literal(in, part.text, part.start));
    lexer_advance(in);
    return sql_add_arg(in, call, sql_parse_expression(in));
}

static bool parse_position(struct lexer *in, struct sql *call)
{
    sql_add_arg(in, call, sql_parse_operand(in));
    if (!lexer_take(in, ","))
        lexer_expect(in, "IN");
    return sql_add_arg(in, call, sql_parse_operand(in));
}

static bool parse_substring(struct lexer *in, struct sql *call)
{
    sql_add_arg(in, call, sql_parse_expression(in));
    if (lexer_take(in, "FROM") || lexer_take(in, ","))
        sql_add_arg(in, call, sql_parse_expression(in));
    if (call->args.count == 2 && (lexer_take(in, "FOR") || lexer_take(in, ",")))
        sql_add_arg(in, call, sql_parse_expression(in));
    return true;
}

static bool parse_trim(struct lexer *in, struct sql *call)
{
    struct token after = lexer_peek(in);
    bool has_side = token_is(in->token, "LEADING") || token_is(in->token, "TRAILING") ||
                    token_is(in->token, "BOTH");
    if (!token_is(after, "FROM") &&
        !(has_side && (after.kind == TOKEN_STRING || sql_is_name(after))))
        return false;

    if (lexer_take(in, "LEADING"))
        call->function = sql_function("ltrim");
    else if (lexer_take(in, "TRAILING"))
        call->function = sql_function("rtrim");
    else
        lexer_take(in, "BOTH");

    const struct sql *characters = token_is(in->token, "FROM") ? NULL : sql_parse_expression(in);
    lexer_expect(in, "FROM");
    sql_add_arg(in, call, sql_parse_expression(in));
    return !characters || sql_add_arg(in, call, characters);
}

static void parse_arguments(struct lexer *in, struct sql *call)
{
    static const struct {
        const char *name;
        bool (*parse)(struct lexer *in, struct sql *call);
    } forms[] = {
        {"extract", parse_extract},
        {"position", parse_position},
        {"substring", parse_substring},
        {"trim", parse_trim},
    };

    if (token_is(in->token, ")"))
        return;
    for (size_t i = 0; i < KS_COUNT(forms); i++)
        if (strcmp(forms[i].name, call->function->name) == 0 && forms[i].parse(in, call))
            return;
    do
        sql_add_arg(in, call, sql_parse_expression(in));
    while (lexer_take(in, ","));
}

static struct sql *parse_call(struct lexer *in)
{
    struct token name = lexer_advance(in);
    struct sql *call = sql_new(in, SQL_CALL, name.start);

    call->function = sql_function(name.text);
    if (!call->function) {
        sql_report_unknown_function(in->c, name.text, call->span);
        lexer_give_up(in);
        return call;
    }
    lexer_expect(in, "(");
    parse_arguments(in, call);
    lexer_expect(in, ")");
    sql_finish(in, call, name.start);
    if (!in->failed && !sql_check_arguments(in->c, call))
        lexer_give_up(in);
    if (!in->failed && in->c->for_a_binary && call->function == sql_function("hmac_sha256"))
        sql_refuse_written_key(in->c, call->args.items[0]);
    return call;
}

static struct sql *parse_cast(struct lexer *in, size_t start)
{
    struct sql *cast = sql_new(in, SQL_CAST, start);

    lexer_expect(in, "(");
    sql_add_arg(in, cast, sql_parse_expression(in));
    lexer_expect(in, "AS");
    cast->type = sql_parse_type(in);
    lexer_expect(in, ")");
    return sql_finish(in, cast, start);
}

struct sql *sql_parse_primary(struct lexer *in)
{
    size_t start = in->token.start;
    struct sql *node = sql_parse_literal(in);
    bool is_word = in->token.kind == TOKEN_WORD;

    if (node)
        return node;
    if (lexer_take(in, "(")) {
        node = sql_parse_expression(in);
        lexer_expect(in, ")");
        return node;
    }
    if (is_word && token_is(lexer_peek(in), "."))
        return sql_parse_path(in, false);
    if (lexer_take(in, "CASE"))
        return parse_case(in, start);
    if (lexer_take(in, "CURRENT_TIMESTAMP"))
        return sql_new_call(in, "CURRENT_TIMESTAMP", start, NULL);
    if (is_word && sql_is_name(in->token) && token_is(lexer_peek(in), "("))
        return lexer_take(in, "CAST") ? parse_cast(in, start) : parse_call(in);
    if (sql_is_name(in->token) || in->token.kind == TOKEN_VARIABLE)
        return sql_parse_path(in, false);

    lexer_unexpected(in, "a value",
                     is_word ? "a field that is named like a keyword goes in backticks" : NULL);
    return sql_new(in, SQL_LITERAL, start);
}
