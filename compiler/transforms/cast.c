/* cast: converts fields, or the whole part, to other types. */
#include "compiler/expr/cast.h"

#include <string.h>

#include "compiler/expr/written.h"
#include "compiler/transforms/connect_text.h"
#include "compiler/transforms/edit.h"

struct cast {
    struct text field; /* without a value for the whole part */
    const struct type *type;
};

struct casts {
    KS_LIST(struct cast) list;
};

/* Connect's {spec: "id:int64"}, as opposed to a field that is named spec. */
static const struct node *unwrapped(const struct node *node)
{
    const struct node *spec = node->pairs.count == 1 ? node_get(node, "spec") : NULL;
    return spec && (spec->kind != NODE_SCALAR || strchr(spec->text, ':')) ? spec : node;
}

static void prepare(struct compilation *c, const struct node *node, void *given)
{
    static const struct option fields = {
        .name = "cast",
        .kind = OPTION_PAIRS,
        .help = "a mapping of fields to types, as in {id: int64}, or one type for the whole value",
        .flags = OPTION_COMMAS,
    };
    struct casts *casts = given;
    struct pairs pairs = {0};
    node = unwrapped(node);
    if (node->kind == NODE_SCALAR && !strchr(node->text, ':'))
        ks_push(&c->arena, &pairs, {.value = {node->text, node}});
    else if (option_read(c, &fields, node, fields.name, &pairs) && !pairs.count)
        diag_error(c, node_label(node), DIAG_MISSING_OPTION, "cast names no type")->help =
            "write `cast: {id: int64}` for a field, or `cast: int64` for the whole value";
    ks_each(pair, &pairs)
        ks_push(&c->arena, &casts->list,
                {pair->name, type_parse(c, pair->value.value, pair->value.node->span)});
}

/* A field counts in its schema's unit. What a transform has made counts milliseconds, as all of
 * Connect's own times do. */
static const struct expr *as_count(struct compilation *c, const struct expr *value,
                                   struct span span)
{
    enum type_kind kind = value->type->kind;
    if (kind != TYPE_DATE && kind != TYPE_TIME && kind != TYPE_TIMESTAMP)
        return value;
    const struct expr *ticks = written_ticks(c, value);
    if (ticks)
        return ticks;
    if (kind != TYPE_DATE && expr_unguarded(value)->span.source)
        value = cast_to(c, value, type_in_unit(c, kind, KS_MILLIS), span);
    return expr_call(c, span, type_of(TYPE_INT64), "ks_timestamp_to_ticks", value);
}

static const struct expr *convert(const struct rewrite *rewrite, const void *given,
                                  const struct expr *value, struct span span)
{
    struct compilation *c = rewrite->c;
    const struct type *to = given;
    if (value->type->kind == TYPE_JSON && (type_is_number(to) || to->kind == TYPE_BOOLEAN))
        value = cast_to(c, value, type_of(TYPE_STRING), span); /* "12" is cast as 12 is */
    else if (to->kind == TYPE_STRING)
        value = connect_text(c, value, span);
    else if (type_is_number(to))
        value = as_count(c, value, span);
    return cast_to(c, value, to, span);
}

static void apply(const struct rewrite *rewrite, const void *given)
{
    const struct casts *casts = given;
    const struct cast *first = casts->list.items;
    struct edit edit;
    if (!first->field.value) {
        edit_map(rewrite, first->field, first->type, convert);
    } else if (edit_begin(&edit, rewrite)) {
        ks_each(cast, &casts->list)
            edit_change(&edit, cast->field, cast->type, convert);
        edit_finish(&edit);
    }
}

const struct transform_kind cast_transform = {
    .name = "cast",
    .help = "converts fields, or the whole value, to other types",
    .flags = TRANSFORM_HAS_PART,
    .size = sizeof(struct casts),
    .prepare = prepare,
    .apply = apply,
};
