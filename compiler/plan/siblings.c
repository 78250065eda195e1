/* With `continue`, a mask may find its field in one route's row, while another's has it within an
 * array or struct, where no transform looks. leaks.c sees one route at a time, so this compares
 * them. A route that names the field in its `extract` has asked for it, as a copy has. */
#include "compiler/plan/siblings.h"

#include "compiler/plan/hidden.h"

static bool is_of_stream(const struct stream *stream, const struct write *write)
{
    ks_each(version, &stream->values)
        if (version == write->version)
            return true;
    return false;
}

static bool share_records(const struct route *a, const struct route *b)
{
    return a != b && (a < b ? a : b)->spec->continues.value;
}

static bool leaks(struct lowering *l, const struct hidden *hidden, const struct write *write,
                  const struct cell *cell, const struct ingredient *ingredient)
{
    /* A part of a value is taken for many reasons. */
    bool is_secret = hidden->how != CUT || hidden_is_replaced(l->c, hidden);
    if (!is_secret || ingredient->exposure != EXPOSED_WHOLE ||
        ingredient_is_absent_when(ingredient, hidden->when) ||
        !ingredient_overlaps(ingredient, hidden->place))
        return false;

    /* An array is excluded from the parent's row because its items have rows of their own. */
    const char *within = place_beyond(hidden->place, ingredient->place);
    if (within && hidden->how == EXCLUDED && write->route->for_each.count && strchr(within, '['))
        return false;
    const char *payload = l->plan->spec->sink.payload.value;
    bool is_payload = payload && cell->column->field && strcmp(cell->column->field, payload) == 0;
    return !within || !write->route->spec->extract || is_payload;
}

static void check_write(struct lowering *l, const struct hidden *hidden, const struct write *write)
{
    struct compilation *c = l->c;
    ks_each(cell, &write->cells) {
        const struct ingredients *ingredients = provenance_of(&l->hiding->provenance, cell->value);
        ks_each(ingredient, ingredients) {
            if (!leaks(l, hidden, write, cell, ingredient))
                continue;
            diag_help(c,
                      diag_error(c, hidden->span, DIAG_HIDDEN_LEAKS,
                                 "\"%s\" is %s, but \"%s\" of %s would hold it",
                                 place_name(hidden->place), hidden_how(hidden), cell->column->name,
                                 write->route->label),
                      "give %s an `extract` that leaves it out, or names it if it is meant",
                      write->route->label);
            return;
        }
    }
}

void siblings_check_hidden(struct lowering *l)
{
    ks_each(precedent, &l->hiding->precedents)
        ks_each(table, &precedent->stream->tables)
            ks_each(write, &(*table)->writes)
                if (share_records(precedent->route, (*write)->route) &&
                    is_of_stream(precedent->stream, *write) && !diag_error_count(l->c))
                    check_write(l, precedent->hidden, *write);
}
