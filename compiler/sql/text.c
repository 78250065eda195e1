/* The string functions that are more than one call. */
#include "compiler/sql/function.h"

#include <string.h>

#include "compiler/expr/variable.h"
#include "runtime/codecs/regex.h"

static const struct expr *as_text(const struct sql_call *call, size_t index)
{
    return sql_cast(call->c, call->args[index], type_of(TYPE_STRING), call->span);
}

const struct expr *sql_lower_append(const struct sql_call *call)
{
    const struct type *a = call->args[0]->type, *b = call->args[1]->type;

    if (a->kind == TYPE_BYTES && b->kind == TYPE_BYTES)
        return sql_run(call, type_of(TYPE_BYTES), "ks_text_append", call->args[0], call->args[1]);
    if (a->kind == TYPE_BOOLEAN && b->kind == TYPE_BOOLEAN)
        return sql_mistake(call->c, call->span, "SQL spells it OR",
                           "|| joins strings, and these are booleans");
    return sql_run(call, type_of(TYPE_STRING), "ks_text_append", as_text(call, 0),
                   as_text(call, 1));
}

/* Null only when all of them are. */
static const struct expr *join(const struct sql_call *call, const struct expr *separator,
                               size_t first, size_t count)
{
    if (count == 1)
        return as_text(call, first);

    const struct expr *a = join(call, separator, first, count / 2);
    const struct expr *b = join(call, separator, first + count / 2, count - count / 2);
    return expr_call_on_null(call->c, call->span,
                             type_nullable(call->c, type_of(TYPE_STRING), true), "ks_text_join", a,
                             separator, b);
}

const struct expr *sql_lower_concat(const struct sql_call *call)
{
    struct compilation *c = call->c;
    size_t first = (size_t)call->function->variant;
    const struct expr *empty = expr_string(c, ""), *separator = first ? call->args[0] : empty;
    const struct expr *joined = join(call, separator, first, call->count - first);

    joined = expr_if(c, expr_is_null(c, joined), empty, expr_present(c, joined));
    return expr_if(c, expr_is_null(c, separator), expr_null(c, joined->type), joined);
}

const struct expr *sql_lower_length(const struct sql_call *call)
{
    const struct expr *value = call->args[0];
    const struct type *count = type_of(TYPE_INT64);

    switch (value->type->kind) {
    case TYPE_BYTES:
        return sql_run(call, count, "ks_bytes_length", value);
    case TYPE_ARRAY:
    case TYPE_MAP:
        value = expr_each(call->c, value, expr_boolean(call->c, true));
        return sql_run(call, count, "ks_json_length", expr_json(call->c, value));
    case TYPE_JSON:
    case TYPE_UNION:
        return sql_run(call, type_nullable(call->c, count, true), "ks_json_length",
                       expr_json(call->c, value));
    default:
        value = sql_argument(call, 'S', value, call->sql->args.items[0]->span);
        return sql_run(call, count, "ks_text_length", value);
    }
}

const struct expr *sql_lower_like(const struct sql_call *call)
{
    const struct expr **args = call->args;

    for (size_t i = 0; call->function->variant && i < call->count; i++)
        args[i] = sql_run(call, type_of(TYPE_STRING), "ks_text_lower", args[i]);
    return sql_run(call, type_of(TYPE_BOOLEAN), "ks_text_like", args[0], args[1], args[2]);
}

/* The second argument. A mistake in it is reported now, or stops the program if a variable has
 * brought it. */
static const struct expr *pattern_of(const struct sql_call *call)
{
    const struct expr *pattern = call->args[1];
    struct span span = call->sql->args.items[1]->span;
    struct ks_regex_fault fault;

    if (pattern->kind == EXPR_LITERAL && ks_regex_groups(&pattern->literal, &fault) < 0)
        return sql_mistake(call->c, span, "the syntax is PCRE2's, which is close to Java's",
                           "at character %zu of this regular expression: %s", fault.offset + 1,
                           fault.why);
    if (variable_within(call->c, pattern))
        return expr_call(call->c, span, type_of(TYPE_STRING), "ks_text_pattern", pattern);
    return pattern;
}

const struct expr *sql_lower_matches(const struct sql_call *call)
{
    const struct expr *pattern = pattern_of(call);
    return sql_run(call, type_of(TYPE_BOOLEAN), "ks_text_matches", call->args[0], pattern,
                   expr_immediate(call->c, call->function->variant));
}

const struct expr *sql_lower_regexp_replace(const struct sql_call *call)
{
    struct compilation *c = call->c;
    const struct expr *pattern = pattern_of(call), *letters = call->args[3];
    const char *flags = letters->kind == EXPR_LITERAL
                            ? ks_strndup(&c->arena, letters->literal.p, letters->literal.size)
                            : NULL;

    if (!flags || flags[strspn(flags, "gi")])
        return sql_mistake(c, call->sql->args.items[3]->span,
                           "write 'g' for every match, 'i' for any letter case, or 'gi'",
                           "regexp_replace() does not know these flags");
    if (strchr(flags, 'i'))
        pattern =
            sql_run(call, type_of(TYPE_STRING), "ks_text_append", expr_string(c, "(?i)"), pattern);
    return sql_run(call, type_of(TYPE_STRING), "ks_text_regexp_replace", call->args[0], pattern,
                   call->args[2], expr_immediate(c, strchr(flags, 'g') != NULL));
}

const struct expr *sql_lower_chr(const struct sql_call *call)
{
    const struct expr *text = sql_run(call, type_of(TYPE_STRING), "ks_text_chr", call->args[0]);

    if (call->args[0]->kind != EXPR_LITERAL || text->kind == EXPR_LITERAL)
        return text;
    return sql_mistake(call->c, call->span, "give a Unicode code point, such as 233 for é", "%s",
                       fold_refusal(call->c, text));
}
