/* value_to_key: the key becomes a struct of some of the value's fields. */
#include "compiler/expr/lookup.h"
#include "compiler/transforms/edit.h"

struct new_key {
    struct texts fields;
};

static const struct option options[] = {
    {OPTION(new_key, fields, TEXTS, "the fields of the new key"),
     .flags = OPTION_REQUIRED | OPTION_SHORTHAND | OPTION_COMMAS},
    {0},
};

static void apply(const struct rewrite *rewrite, const void *given)
{
    struct compilation *c = rewrite->c;
    const struct new_key *key = given;
    struct record *record = rewrite->record;
    if (!record->own_key)
        record->own_key = record->key;
    if (!edit_has_fields(rewrite)) {
        record->key = record->value;
        return;
    }
    struct fields fields = {0};
    ks_each(name, &key->fields) {
        const struct expr *value = lookup_field(c, record->value, name->value, name->node->span);
        if (value)
            ks_push(&c->arena, &fields, {name->value, value});
    }
    record->key = expr_struct(c, NULL, &fields);
}

const struct transform_kind value_to_key_transform = {
    .name = "value_to_key",
    .help = "makes a key of some of the value's fields",
    .options = options,
    .size = sizeof(struct new_key),
    .apply = apply,
};
