/* insert_field: adds the record's coordinates, or a constant, as fields. */
#include <string.h>

#include "compiler/expr/variable.h"
#include "compiler/transforms/edit.h"

struct insertion {
    struct text topic_field, partition_field, offset_field, timestamp_field;
    struct text static_field, static_value;
    const struct expr *constant;
};

static const struct option options[] = {
    {OPTION(insertion, topic_field, TEXT, "a field for the topic")},
    {OPTION(insertion, partition_field, TEXT, "a field for the partition")},
    {OPTION(insertion, offset_field, TEXT, "a field for the offset")},
    {OPTION(insertion, timestamp_field, TEXT, "a field for the record's timestamp")},
    {OPTION(insertion, static_field, TEXT, "a field for static_value")},
    {OPTION(insertion, static_value, TEXT, "a constant string"),
     .flags = OPTION_EMPTY | OPTION_VARIABLES},
    {0},
};

static void prepare(struct compilation *c, const struct node *node, void *given)
{
    struct insertion *insertion = given;
    struct text constant = insertion->static_value;
    if (constant.value)
        insertion->constant = variable_text(c, constant.value, constant.node->span);
    if (!node->pairs.count)
        diag_error(c, node_label(node), DIAG_MISSING_OPTION, "insert_field names no field")->help =
            "add topic_field, partition_field, offset_field, timestamp_field or static_field";
    else if (!insertion->static_field.value != !insertion->static_value.value)
        diag_error(c, node_label(node), DIAG_MISSING_OPTION,
                   "static_field and static_value go together")
            ->help = "give both, as in {static_field: origin, static_value: kafka}";
}

/* A last "!" makes the field required; "?" says the default outright. */
static void insert(struct edit *edit, struct text name, const struct expr *value)
{
    struct compilation *c = edit->rewrite->c;
    if (!name.value)
        return;
    size_t size = strlen(name.value);
    char last = name.value[size - 1];
    if (last != '!')
        value = expr_optional(c, value);
    else if (value->type->nullable)
        value = expr_call_on_null(c, name.node->span, type_nullable(c, value->type, false),
                                  "ks_required_timestamp", value);
    size -= size > 1 && (last == '!' || last == '?');
    ks_push(&c->arena, &edit->fields, {ks_strndup(&c->arena, name.value, size), value});
}

static void apply(const struct rewrite *rewrite, const void *given)
{
    const struct insertion *insertion = given;
    const struct record *record = rewrite->record;
    struct edit edit;
    if (!edit_begin(&edit, rewrite))
        return;
    insert(&edit, insertion->topic_field, record->topic);
    insert(&edit, insertion->partition_field, record->partition);
    insert(&edit, insertion->offset_field, record->offset);
    insert(&edit, insertion->timestamp_field, record->timestamp);
    if (insertion->constant)
        insert(&edit, insertion->static_field, insertion->constant);
    edit_finish(&edit);
}

const struct transform_kind insert_field_transform = {
    .name = "insert_field",
    .help = "adds the record's coordinates, or a constant, as fields",
    .flags = TRANSFORM_HAS_PART,
    .options = options,
    .size = sizeof(struct insertion),
    .prepare = prepare,
    .apply = apply,
};
