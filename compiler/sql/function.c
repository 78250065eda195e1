/* Every function and operator, and the checking of their arguments. */
#include "compiler/sql/function.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "compiler/schema/kind_set.h"
#include "runtime/abi/sql.h"

#define RUNTIME(type, name) .result = TYPE_##type, .runtime = #name
#define LOWER(name, ...) .lower = sql_lower_##name, __VA_ARGS__

static const struct sql_function operators[] = {
    {"OR", "BB", LOWER(junction, .variant = true)},
    {"AND", "BB", LOWER(junction, .variant = false)},
    {"NOT", "B", LOWER(negation)},
    {"IS NULL", "A", LOWER(is_null)},
    {"IS TRUE", "B", LOWER(is_truth, .variant = true)},
    {"IS FALSE", "B", LOWER(is_truth, .variant = false)},
    {"IS DISTINCT", "AA", LOWER(is_distinct)},
    {"=", "AA", LOWER(comparison, .variant = KS_EQUAL)},
    {"<>", "AA", LOWER(comparison, .variant = KS_LESS | KS_GREATER)},
    {"!=", "AA", LOWER(comparison, .variant = KS_LESS | KS_GREATER)},
    {"<", "AA", LOWER(comparison, .variant = KS_LESS)},
    {"<=", "AA", LOWER(comparison, .variant = KS_LESS | KS_EQUAL)},
    {">", "AA", LOWER(comparison, .variant = KS_GREATER)},
    {">=", "AA", LOWER(comparison, .variant = KS_GREATER | KS_EQUAL)},
    {"IN", "AA*", LOWER(in)},
    {"BETWEEN", "AAA", LOWER(between)},
    {"LIKE", "SSs", LOWER(like, .fallback = "\\")},
    {"ILIKE", "SSs", LOWER(like, .variant = true, .fallback = "\\")},
    {"||", "AA", LOWER(append)},
    {"AT TIME ZONE", "A", LOWER(at_time_zone)},
    {"+", "AU", LOWER(arithmetic, .variant = '+')},
    {"-", "AU", LOWER(arithmetic, .variant = '-')},
    {"*", "AU", LOWER(arithmetic, .variant = '*')},
    {"/", "AU", LOWER(arithmetic, .variant = '/')},
    {"%", "AU", LOWER(arithmetic, .variant = '%')},
    {"a plus sign", "N", LOWER(sign, .variant = '+')},
    {"a minus sign", "N", LOWER(sign, .variant = '-')},
    {"CASE", "U*", LOWER(case, .variant = false)},
    {"CASE of a value", "AU*", LOWER(case, .variant = true)},
    {"CURRENT_TIMESTAMP", "", RUNTIME(TIMESTAMP, ks_now)},
};

static const struct sql_function functions[] = {
    {"has", "U", LOWER(has)},
    {"coalesce", "A*", LOWER(coalesce)},
    {"ifnull", "AA", LOWER(coalesce)},
    {"nullif", "AA", LOWER(nullif)},
    {"if", "UUU", LOWER(case, .variant = false)},
    {"least", "A*", LOWER(extreme, .variant = KS_LESS)},
    {"greatest", "A*", LOWER(extreme, .variant = KS_GREATER)},

    {"length", "A", LOWER(length)},
    {"char_length", "S", RUNTIME(INT64, ks_text_length)},
    {"octet_length", "Y", RUNTIME(INT64, ks_bytes_length)},
    {"lower", "S", RUNTIME(STRING, ks_text_lower)},
    {"upper", "S", RUNTIME(STRING, ks_text_upper)},
    {"concat", "A*", LOWER(concat, .variant = false)},
    {"concat_ws", "SA*", LOWER(concat, .variant = true)},
    {"substring", "SIi", RUNTIME(STRING, ks_text_substring), .fallback = "4611686018427387904"},
    {"substr", "SIi", RUNTIME(STRING, ks_text_substring), .fallback = "4611686018427387904"},
    {"left", "SI", RUNTIME(STRING, ks_text_left)},
    {"right", "SI", RUNTIME(STRING, ks_text_right)},
    {"trim", "Ss", RUNTIME(STRING, ks_text_trim), .fallback = " "},
    {"btrim", "Ss", RUNTIME(STRING, ks_text_trim), .fallback = " "},
    {"ltrim", "Ss", RUNTIME(STRING, ks_text_ltrim), .fallback = " "},
    {"rtrim", "Ss", RUNTIME(STRING, ks_text_rtrim), .fallback = " "},
    {"lpad", "SIs", RUNTIME(STRING, ks_text_lpad), .fallback = " "},
    {"rpad", "SIs", RUNTIME(STRING, ks_text_rpad), .fallback = " "},
    {"repeat", "SI", RUNTIME(STRING, ks_text_repeat)},
    {"reverse", "S", RUNTIME(STRING, ks_text_reverse)},
    {"replace", "SSS", RUNTIME(STRING, ks_text_replace)},
    {"split_part", "SSI", RUNTIME(STRING, ks_text_split_part)},
    {"position", "SS", RUNTIME(INT64, ks_text_position)},
    {"strpos", "SS", RUNTIME(INT64, ks_text_strpos)},
    {"starts_with", "SS", RUNTIME(BOOLEAN, ks_text_starts_with)},
    {"ends_with", "SS", RUNTIME(BOOLEAN, ks_text_ends_with)},
    {"matches", "SS", LOWER(matches, .variant = true)},
    {"regexp_like", "SS", LOWER(matches, .variant = false)},
    {"regexp_replace", "SSSs", LOWER(regexp_replace, .fallback = "")},
    {"chr", "I", LOWER(chr)},
    {"md5", "Y", RUNTIME(STRING, ks_bytes_md5)},
    {"sha256", "Y", RUNTIME(STRING, ks_bytes_sha256)},
    {"hmac_sha256", "YY", LOWER(hmac)},
    {"to_base64", "Y", RUNTIME(STRING, ks_bytes_to_base64)},
    {"from_base64", "S", RUNTIME(BYTES, ks_base64_to_bytes)},
    {"to_hex", "Y", RUNTIME(STRING, ks_bytes_to_hex)},
    {"from_hex", "S", RUNTIME(BYTES, ks_hex_to_bytes)},

    {"abs", "N", LOWER(sign, .variant = '|')},
    {"sign", "N", LOWER(sign, .variant = '?')},
    {"mod", "AU", LOWER(arithmetic, .variant = '%')},
    {"round", "Ni", LOWER(rounding, .variant = KS_ROUND, .fallback = "0")},
    {"trunc", "Ni", LOWER(rounding, .variant = KS_TRUNC, .fallback = "0")},
    {"floor", "Ni", LOWER(rounding, .variant = KS_FLOOR, .fallback = "0")},
    {"ceil", "Ni", LOWER(rounding, .variant = KS_CEIL, .fallback = "0")},
    {"ceiling", "Ni", LOWER(rounding, .variant = KS_CEIL, .fallback = "0")},
    {"power", "FF", RUNTIME(FLOAT64, ks_float_power)},
    {"sqrt", "F", RUNTIME(FLOAT64, ks_float_sqrt)},
    {"exp", "F", RUNTIME(FLOAT64, ks_float_exp)},
    {"ln", "F", RUNTIME(FLOAT64, ks_float_ln)},
    {"log10", "F", RUNTIME(FLOAT64, ks_float_log10)},

    {"now", "", RUNTIME(TIMESTAMP, ks_now)},
    {"date", "T", LOWER(date)},
    {"date_trunc", "ST", LOWER(date_trunc)},
    {"extract", "SA", LOWER(extract)},
    {"date_part", "SA", LOWER(extract)},
    {"year", "A", LOWER(part, .variant = KS_YEAR)},
    {"month", "A", LOWER(part, .variant = KS_MONTH)},
    {"day", "A", LOWER(part, .variant = KS_DAY)},
    {"hour", "A", LOWER(part, .variant = KS_HOUR)},
    {"minute", "A", LOWER(part, .variant = KS_MINUTE)},
    {"second", "A", LOWER(part, .variant = KS_SECOND)},
    {"epoch_seconds", "T", LOWER(epoch, .variant = KS_SECONDS)},
    {"epoch_millis", "T", LOWER(epoch, .variant = KS_MILLIS)},
    {"epoch_micros", "T", LOWER(epoch, .variant = KS_MICROS)},
    {"epoch_nanos", "T", LOWER(epoch, .variant = KS_NANOS)},
    {"from_epoch_seconds", "I", LOWER(from_epoch, .variant = KS_SECONDS)},
    {"from_epoch_millis", "I", LOWER(from_epoch, .variant = KS_MILLIS)},
    {"from_epoch_micros", "I", LOWER(from_epoch, .variant = KS_MICROS)},
    {"from_epoch_nanos", "I", LOWER(from_epoch, .variant = KS_NANOS)},
};

static const struct sql_function *find(const struct sql_function *table, size_t count,
                                       const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(table[i].name, name) == 0)
            return &table[i];
    return NULL;
}

const struct sql_function *sql_function(const char *name)
{
    return find(functions, KS_COUNT(functions), name);
}

const struct sql_function *sql_operator(const char *name)
{
    return find(operators, KS_COUNT(operators), name);
}

void sql_report_unknown_function(struct compilation *c, const char *name, struct span span)
{
    static const char *const aggregates[] = {"count", "sum", "avg", "min", "max"};
    struct diagnostic *error =
        diag_error(c, span, DIAG_UNKNOWN_FUNCTION, "unknown function \"%s\"", name);
    struct ks_strings names = {0};

    for (size_t i = 0; i < KS_COUNT(aggregates); i++) {
        if (strcasecmp(aggregates[i], name) == 0) {
            diag_help(c, error,
                      "an expression sees one record at a time: aggregates belong upstream");
            return;
        }
    }
    for (size_t i = 0; i < KS_COUNT(functions); i++)
        ks_push(&c->arena, &names, functions[i].name);
    diag_suggest(c, error, name, &names);
}

static const struct parameter {
    const char *what;
    unsigned takes;      /* as it is */
    unsigned converts;   /* like a value that has no settled type */
    enum type_kind kind; /* to this */
} parameters['Z' + 1] = {
    ['A'] = {"a value", ANYTHING, 0, TYPE_NULL},
    ['U'] = {"a value", ANYTHING, 0, TYPE_NULL},
    ['B'] = {"a boolean", KIND(BOOLEAN), 0, TYPE_BOOLEAN},
    ['I'] = {"an integer", INTEGERS, KIND(DECIMAL), TYPE_INT64},
    ['F'] = {"a number", NUMBERS, 0, TYPE_DECIMAL},
    ['N'] = {"a number", NUMBERS, 0, TYPE_DECIMAL},
    ['S'] = {"a string", KIND(STRING), KIND(BYTES) | KIND(UUID), TYPE_STRING},
    ['Y'] = {"a string or bytes", KIND(STRING) | KIND(BYTES), KIND(UUID), TYPE_STRING},
    ['T'] = {"a timestamp", KIND(TIMESTAMP), KIND(DATE), TYPE_TIMESTAMP},
};

static size_t declared_count(const struct sql_function *function)
{
    return strcspn(function->parameters, "*");
}

static int letter_at(const struct sql_function *function, size_t index)
{
    size_t count = declared_count(function);
    return toupper((unsigned char)function->parameters[index < count ? index : count - 1]);
}

bool sql_check_arguments(struct compilation *c, const struct sql *call)
{
    const struct sql_function *function = call->function;
    size_t most = declared_count(function), least = most - (function->fallback != NULL);
    bool repeats = function->parameters[most];

    if (call->args.count >= least && (repeats || call->args.count <= most))
        return true;

    struct ks_strings wanted = {0};
    for (size_t i = 0; i < most; i++)
        ks_push(&c->arena, &wanted,
                ks_format(&c->arena, "%s%s", i < least ? "" : "perhaps ",
                          parameters[letter_at(function, i)].what));
    sql_mistake(c, call->span,
                ks_format(&c->arena, "it takes %s%s",
                          most ? ks_join(&c->arena, &wanted, ", then ") : "none",
                          repeats ? ", or several" : ""),
                "%s() is given %zu argument%s", function->name, call->args.count,
                call->args.count == 1 ? "" : "s");
    return false;
}

const struct expr *sql_argument(const struct sql_call *call, int letter, const struct expr *value,
                                struct span span)
{
    struct compilation *c = call->c;
    const struct parameter *parameter = &parameters[letter];
    unsigned kind = 1U << value->type->kind;

    /* A field that this version lacks must not widen the result's column. */
    if (letter == 'N' && kind == KIND(NULL))
        return expr_null(c, type_of(TYPE_INT8));
    if (!(kind & (parameter->takes | KIND(ERROR)))) {
        if (!(kind & parameter->converts) && !sql_is_pliable(value))
            return sql_mistake(c, span, "convert it with CAST(... AS type)",
                               "%s needs %s here, not %s", sql_call_name(call), parameter->what,
                               type_print(c, value->type));
        value = sql_cast(c, value, type_of(parameter->kind), span);
    }
    return letter == 'F' ? sql_near_float(c, value, span) : value;
}

const char *sql_call_name(const struct sql_call *call)
{
    const char *name = call->function->name;
    return sql_function(name) ? ks_format(&call->c->arena, "%s()", name) : name;
}

static const struct expr *lower_argument(const struct sql_call *call, size_t index)
{
    int letter = letter_at(call->function, index);

    if (letter == 'U')
        return NULL;
    if (index == call->sql->args.count)
        return sql_argument(call, letter, expr_string(call->c, call->function->fallback),
                            call->span);

    const struct sql *arg = call->sql->args.items[index];
    if (letter == 'B')
        return sql_lower_condition(call->scope, arg);
    return sql_argument(call, letter, sql_lower(call->scope, arg), arg->span);
}

const struct expr *sql_lower_call(const struct sql_scope *scope, const struct sql *sql)
{
    struct compilation *c = scope->c;
    const struct sql_function *function = sql->function;
    struct sql_call call = {c, scope, sql, function, sql->span, NULL, sql->args.count};
    bool failed = false;

    call.count += call.count < declared_count(function);
    call.args = ks_new_array(&c->arena, const struct expr *, call.count + 1);
    for (size_t i = 0; i < call.count; i++) {
        call.args[i] = lower_argument(&call, i);
        failed |= call.args[i] && sql_is_error(call.args[i]);
    }
    if (failed)
        return expr_error(c);
    if (function->lower)
        return function->lower(&call);
    return fold_constant(c, expr_call_list(c, sql->span, type_of(function->result),
                                           function->runtime, false, call.count, call.args));
}
