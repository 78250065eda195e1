/* replace_field: drops and renames fields. Every option uses the names as they were. */
#include <string.h>

#include "compiler/expr/lookup.h"
#include "compiler/transforms/hide.h"
#include "runtime/base/map.h"

struct replacement {
    struct texts include, exclude;
    struct pairs renames;
};

static const struct option options[] = {
    {OPTION(replacement, include, TEXTS, "the only fields to keep"), .flags = OPTION_COMMAS,
     .alias = "whitelist"},
    {OPTION(replacement, exclude, TEXTS, "the fields to drop"), .flags = OPTION_COMMAS,
     .alias = "blacklist"},
    {OPTION(replacement, renames, PAIRS, "a mapping of old names to new ones"),
     .flags = OPTION_COMMAS},
    {0},
};

static bool lists(const struct texts *names, const char *name)
{
    ks_each(item, names)
        if (strcmp(item->value, name) == 0)
            return true;
    return false;
}

static bool keeps(const struct replacement *replacement, const char *name)
{
    return !lists(&replacement->exclude, name) &&
           (!replacement->include.count || lists(&replacement->include, name));
}

/* A field that is renamed is probably wanted, unless `exclude` says otherwise. */
static void report_unkept(struct compilation *c, const struct replacement *replacement,
                          struct text name)
{
    bool is_excluded = lists(&replacement->exclude, name.value);
    diag_help(
        c,
        (is_excluded ? diag_warning : diag_error)(c, name.node->span, DIAG_OPTION_UNUSED,
                                                  "\"%s\" is renamed, but not kept", name.value),
        "%s \"%s\" %s, which takes a field's old name; or remove it from renames",
        is_excluded ? "remove" : "add", name.value, is_excluded ? "from exclude" : "to include");
}

static void prepare(struct compilation *c, const struct node *node, void *given)
{
    const struct replacement *replacement = given;
    if (!replacement->include.count && !replacement->exclude.count && !replacement->renames.count)
        diag_error(c, node_label(node), DIAG_MISSING_OPTION, "replace_field names no field")->help =
            "add include, exclude or renames";
    ks_each(rename, &replacement->renames)
        if (!keeps(replacement, rename->name.value))
            report_unkept(c, replacement, rename->name);
}

/* With `include`, the other fields need not be known. */
static bool begin(struct edit *edit, const struct rewrite *rewrite, bool includes)
{
    if (!includes)
        return edit_begin(edit, rewrite);
    *edit = (struct edit){
        .rewrite = rewrite, .fields = expr_members(rewrite->c, *rewrite->part), .selects = true};
    return edit_has_fields(rewrite);
}

/* Files `text` under the name that the field has in this version. Its own name beats an alias. */
static void note(struct edit *edit, struct ks_map *map, struct text name, const char *text)
{
    const struct field *field = edit_find(edit, name);
    if (field && (strcmp(field->name, name.value) == 0 || !ks_map_find(map, field->name)))
        ks_map_set(map, &edit->rewrite->c->arena, field->name, text);
}

static void apply(const struct rewrite *rewrite, const void *given)
{
    const struct replacement *replacement = given;
    struct edit edit;
    if (!begin(&edit, rewrite, replacement->include.count > 0))
        return;
    struct ks_map included = {0}, new_names = {0};
    ks_each(name, &replacement->include)
        note(&edit, &included, *name, name->value);
    ks_each(rename, &replacement->renames)
        note(&edit, &new_names, rename->name, rename->value.value);
    edit_hide(&edit, &replacement->exclude, NULL, NULL);

    struct fields kept = {0};
    ks_each(field, &edit.fields) {
        const char *new_name = ks_map_find(&new_names, field->name);
        if (!edit.selects || ks_map_find(&included, field->name))
            ks_push(&rewrite->c->arena, &kept, {new_name ? new_name : field->name, field->value});
        else
            ks_push(&rewrite->c->arena, rewrite->concealed,
                    {field->name, rewrite->span, field->value, CONCEALED_UNLISTED});
    }
    edit.fields = kept;
    edit_finish(&edit);
}

static void share_name(struct compilation *c, struct text a, struct text b)
{
    if (strcmp(a.value, b.value) == 0)
        lookup_share(c, a.value, a.node->span, b.node->span);
}

static void share_names(struct compilation *c, const struct replacement *of_key,
                        const struct replacement *of_value)
{
    ks_each(a, &of_key->renames)
        ks_each(b, &of_value->renames)
            share_name(c, a->name, b->name);
    ks_each(a, &of_key->include)
        ks_each(b, &of_value->include)
            share_name(c, *a, *b);
}

void replace_field_share_names(struct compilation *c, const struct transforms *transforms)
{
    ks_each(a, transforms)
        ks_each(b, transforms)
            if (a->kind == &replace_field_transform && b->kind == a->kind && a->on_key &&
                !b->on_key)
                share_names(c, a->options, b->options);
}

static const struct texts *hides(const void *given)
{
    return &((const struct replacement *)given)->exclude;
}

const struct transform_kind replace_field_transform = {
    .name = "replace_field",
    .help = "drops and renames fields",
    .flags = TRANSFORM_HAS_PART,
    .options = options,
    .size = sizeof(struct replacement),
    .prepare = prepare,
    .apply = apply,
    .hides = hides,
};
