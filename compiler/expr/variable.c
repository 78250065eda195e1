#include "compiler/expr/variable.h"

#include <string.h>

#include "runtime/base/map.h"
#include "runtime/base/variable.h"

#define READER "ks_read_variable"

static const char *unescaped(struct compilation *c, const char *text)
{
    return *text ? ks_variable_split(&c->arena, text).items[0].text : text;
}

static bool check_pieces(struct compilation *c, const char *text, struct span span)
{
    struct ks_pieces pieces = ks_variable_split(&c->arena, text);
    ks_each(piece, &pieces) {
        if (piece->kind == KS_PIECE_MALFORMED) {
            diag_error(c, span, DIAG_BAD_VARIABLE, "%s", piece->text)->help =
                "write ${NAME}, ${NAME:-default} or ${file:PATH}; $${ stands for a plain ${";
            return false;
        }
        if (piece->kind == KS_PIECE_TOPIC ||
            (piece->kind == KS_PIECE_ENVIRONMENT && strcmp(piece->text, "route") == 0)) {
            diag_error(c, span, DIAG_MISPLACED_VARIABLE, "an expression cannot hold ${%s}",
                       piece->text)
                ->help = piece->kind == KS_PIECE_TOPIC ? "write $topic, outside the quotes"
                                                       : "write the route's name out";
            return false;
        }
        if (piece->fallback && !check_pieces(c, piece->fallback, span))
            return false;
    }
    return true;
}

const char *variable_place(struct compilation *c, struct span span)
{
    int line, column;
    span_position(span, &line, &column);
    return ks_format(&c->arena, "%s:%d:%d", basename(span.source->path), line, column);
}

static void list_once(struct compilation *c, const char *text, struct span span)
{
    ks_each(known, &c->variables)
        if (strcmp(known->text, text) == 0)
            return;
    ks_push(&c->arena, &c->variables, {text, span});
}

const struct expr *variable_text(struct compilation *c, const char *text, struct span span)
{
    if (!ks_has_variables(text))
        return expr_string(c, unescaped(c, text));
    if (!check_pieces(c, text, span))
        return expr_error(c);
    list_once(c, text, span);
    return expr_call(c, span, type_of(TYPE_STRING), READER, expr_string(c, text));
}

const char *variable_written(const struct expr *value)
{
    bool is_read = value->kind == EXPR_CALL && strcmp(value->name, READER) == 0;
    return is_read ? (const char *)value->args.items[0]->literal.p : NULL;
}

static const char *search(struct compilation *c, const struct expr *value, struct ks_map *seen)
{
    const char *found = variable_written(value);
    ks_each(arg, &value->args) {
        if (found || (*arg)->type->kind == TYPE_BOOLEAN ||
            ks_map_get(seen, (const void *)arg, sizeof(void *)))
            continue;
        ks_map_put(seen, &c->arena, (const void *)arg, sizeof(void *), *arg);
        found = search(c, *arg, seen);
    }
    return found;
}

const char *variable_within(struct compilation *c, const struct expr *value)
{
    return c->variables.count ? search(c, value, &(struct ks_map){0}) : NULL;
}

const char *variable_refuse(struct compilation *c, const char *text, struct span span,
                            const char *what)
{
    if (!ks_has_variables(text))
        return unescaped(c, text);
    diag_error(c, span, DIAG_MISPLACED_VARIABLE, "%s cannot hold a variable", what)->help =
        "it decides what is compiled, so write its value out; $${ stands for a plain ${";
    return NULL;
}
