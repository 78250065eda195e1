/* hmac_sha256, whose key a binary must not give away. */
#include "compiler/expr/variable.h"
#include "compiler/sql/function.h"
#include "runtime/base/variable.h"

struct makeup {
    bool text, variable, fallback;
};

static void survey_text(struct compilation *c, const char *text, bool is_fallback,
                        struct makeup *makeup)
{
    struct ks_pieces pieces = ks_variable_split(&c->arena, text);
    ks_each(piece, &pieces) {
        makeup->variable |= piece->kind != KS_PIECE_TEXT;
        makeup->fallback |= piece->kind == KS_PIECE_TEXT && is_fallback;
        if (piece->fallback)
            survey_text(c, piece->fallback, true, makeup);
    }
}

static void survey(struct compilation *c, const struct sql *sql, struct makeup *makeup)
{
    const char *written = sql->literal ? variable_within(c, sql->literal) : NULL;
    if (written)
        survey_text(c, written, false, makeup);
    else if (sql->literal && !type_is_number(sql->literal->type))
        makeup->text |= sql->literal->literal.size > 0;
    ks_each(arg, &sql->args)
        survey(c, *arg, makeup);
}

/* Text beside a variable is a label, as in '${KEY}' || ':email'. */
void sql_refuse_written_key(struct compilation *c, const struct sql *key)
{
    struct makeup makeup = {0};
    survey(c, key, &makeup);
    if (makeup.fallback || (makeup.text && !makeup.variable))
        diag_error(c, key->span, DIAG_LITERAL_SECRET,
                   "hmac_sha256() spells out its key, which anyone could read in the binary")
            ->help = "write '${NAME}' or '${file:PATH}' in its place, without a default";
}

/* The parser has seen the key as it is written. Only now does it show whether that is a field which
 * an earlier transform has filled with a constant. */
const struct expr *sql_lower_hmac(const struct sql_call *call)
{
    const struct sql key = {.literal = expr_unguarded(call->args[0]),
                            .span = call->sql->args.items[0]->span};
    if (call->c->for_a_binary && !expr_origin(key.literal))
        sql_refuse_written_key(call->c, &key);
    return sql_run(call, type_of(TYPE_STRING), "ks_bytes_hmac_sha256", call->args[0],
                   call->args[1]);
}
