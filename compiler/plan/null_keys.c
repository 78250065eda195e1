#include "compiler/plan/null_keys.h"

const struct step *null_keys_refuse(struct lowering *l, const struct record *record,
                                    struct write *write, const struct step *step)
{
    struct compilation *c = l->c;
    for (size_t i = write->key_count; i-- > 0;) {
        struct cell *key = &write->cells.items[i];
        const char *origin = expr_origin(key->value);
        const char *cause = ks_format(&c->arena, "key column \"%s\" is NULL", key->column->name);
        const struct expr *is_null = expr_is_null(c, key->value);
        step = step_if(c, (struct span){0}, is_null,
                       step_refuse(c, origin ? origin : key->column->field, cause), step);
        if (is_null->kind != EXPR_IS_NULL)
            continue;
        /* A record without a key names no row at all. */
        bool is_from_key =
            record->is_tombstone || l->plan->spec->sink.keys_from.value == KEYS_FROM_KEY;
        key->null_test = (struct expr *)is_null;
        key->lenient_test = is_from_key ? expr_is_null(c, record->key) : expr_boolean(c, false);
    }
    return step;
}

/* The test is changed in place, as other steps and conditions have been made from it since. */
void null_keys_bind(struct table *table)
{
    ks_each(write, &table->writes) {
        for (size_t i = 0; i < (*write)->key_count && table->live; i++) {
            struct cell *key = &(*write)->cells.items[i];
            if (!ks_live_quirk(table->live, "null-key", key->column->name))
                continue;
            key->column->flags |= KS_COLUMN_NULL_KEY;
            key->column->flags &= ~KS_COLUMN_NOT_NULL;
            if (key->null_test)
                *key->null_test = *key->lenient_test;
        }
    }
}
