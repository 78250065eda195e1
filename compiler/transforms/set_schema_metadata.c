/* set_schema_metadata: renames the part's type. No table shows that name. */
#include "compiler/transforms/transform.h"

struct metadata {
    struct text schema_name;
    struct number schema_version;
};

static const struct option options[] = {
    {OPTION(metadata, schema_name, TEXT, "the schema's new name"), .flags = OPTION_SHORTHAND},
    {OPTION(metadata, schema_version, NUMBER, "its version, which no sink stores"),
     .max = INT32_MAX},
    {0},
};

static void prepare(struct compilation *c, const struct node *node, void *given)
{
    const struct metadata *metadata = given;
    if (!metadata->schema_name.value && !metadata->schema_version.node)
        diag_error(c, node_label(node), DIAG_MISSING_OPTION, "set_schema_metadata sets nothing")
            ->help = "add schema_name or schema_version";
}

static void apply(const struct rewrite *rewrite, const void *given)
{
    const struct metadata *metadata = given;
    if (!metadata->schema_name.value)
        return;
    struct type *renamed = type_copy(rewrite->c, (*rewrite->part)->type);
    renamed->name = metadata->schema_name.value;
    *rewrite->part = expr_retype(rewrite->c, *rewrite->part, renamed);
}

const struct transform_kind set_schema_metadata_transform = {
    .name = "set_schema_metadata",
    .help = "renames the value's schema",
    .flags = TRANSFORM_HAS_PART,
    .options = options,
    .size = sizeof(struct metadata),
    .prepare = prepare,
    .apply = apply,
};
