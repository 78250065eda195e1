/* Reads the list of transforms. */
#include "compiler/transforms/transform.h"

#include <string.h>

#include "compiler/sql/sql.h"

enum {
    MAX_TRANSFORMS = 500
};

const struct transform_kind *const transform_kinds[] = {
#define KIND(name) &name##_transform,
#include "compiler/transforms/kinds.def"
#undef KIND
    NULL,
};

/* What may stand beside a transform's name. */
struct modifiers {
    struct number part;
    const struct node *when;
};

const struct option transform_modifiers[] = {
    {OPTION(modifiers, part, CHOICE, "the part of the record that is changed"),
     OPTION_CHOICES("value", "key")},
    {OPTION(modifiers, when, NODE, "a condition, without which the transform is passed over")},
    {0},
};

static const struct transform_kind *kind_named(const char *name)
{
    for (const struct transform_kind *const *kind = transform_kinds; *kind; kind++)
        if (strcmp((*kind)->name, name) == 0)
            return *kind;
    return NULL;
}

static void report_unknown(struct compilation *c, const struct node *name)
{
    struct ks_strings names = {0};
    for (const struct transform_kind *const *kind = transform_kinds; *kind; kind++)
        ks_push(&c->arena, &names, (*kind)->name);

    /* Connect's own name, as in org.apache.kafka.connect.transforms.Cast$Value, is a usual slip. */
    const char *last = strrchr(name->text, '.') ? strrchr(name->text, '.') + 1 : name->text;
    const char *word = ks_strndup(&c->arena, last, strcspn(last, "$"));
    struct diagnostic *d = diag_error(c, name->span, DIAG_UNKNOWN_TRANSFORM,
                                      "there is no transform \"%s\"", name->text);
    if (strcmp(word, "filter") == 0 || strcmp(word, "Filter") == 0)
        d->help = "write `keep_if: <condition>` or `drop_if: <condition>`";
    else
        diag_suggest(c, d, word, &names);
}

/* The entry that names the transform, or failing that the one that was meant to. */
static const struct node_pair *naming_entry(const struct node *item)
{
    const struct node_pair *meant = NULL;
    ks_each(pair, &item->pairs) {
        if (kind_named(pair->key->text))
            return pair;
        if (!meant && !option_find(transform_modifiers, pair->key->text))
            meant = pair;
    }
    return meant;
}

static void report_stray(struct compilation *c, const struct transform_kind *kind,
                         const struct node *key)
{
    struct diagnostic *d = diag_error(c, key->span, DIAG_TRANSFORM_ITEM,
                                      "\"%s\" cannot stand beside %s", key->text, kind->name);
    if (kind_named(key->text))
        diag_help(c, d, "each transform is an item of its own: write `- %s`", key->text);
    else
        diag_help(c, d, "only when and part can; indent options further than \"%s\"", kind->name);
}

static bool read_modifiers(struct compilation *c, const struct node *item,
                           struct transform *transform)
{
    const struct transform_kind *kind = transform->kind;
    struct modifiers modifiers = {0};
    bool ok = true;
    ks_each(pair, &item->pairs) {
        const struct option *option = option_find(transform_modifiers, pair->key->text);
        if (option) {
            ok &= option_read(c, option, pair->value, option->name, &modifiers);
        } else if (strcmp(pair->key->text, kind->name) != 0) {
            report_stray(c, kind, pair->key);
            ok = false;
        }
    }
    if (modifiers.part.node && !(kind->flags & TRANSFORM_HAS_PART)) {
        diag_error(c, node_label(modifiers.part.node), DIAG_TRANSFORM_ITEM, "%s takes no part",
                   kind->name)
            ->help = "remove it: this transform does not choose between key and value";
        return false;
    }
    transform->on_key = modifiers.part.value != 0;
    if (modifiers.when && !(transform->when = sql_parse(c, modifiers.when)))
        return false;
    return ok;
}

static bool has_modifier_inside(struct compilation *c, const struct transform_kind *kind,
                                const struct node *options)
{
    ks_each(pair, &options->pairs) {
        if (option_find(transform_modifiers, pair->key->text)) {
            struct diagnostic *d = diag_error(c, pair->key->span, DIAG_TRANSFORM_ITEM,
                                              "%s is no option of %s", pair->key->text, kind->name);
            diag_help(c, d, "put it on a line of its own, indented as far as \"%s\"", kind->name);
            return true;
        }
    }
    return false;
}

/* Many of Connect's transforms take replace.null.with.default. Here a null always stays null. */
static const struct node *without_null_option(struct compilation *c, const struct node *options)
{
    static const struct option table[] = {
        {.name = "replace_null_with_default", .kind = OPTION_FLAG, .help = "true or false"},
        {0},
    };
    struct node *rest = ks_copy(&c->arena, options, sizeof *options);
    memset(&rest->pairs, 0, sizeof rest->pairs);
    ks_each(pair, &options->pairs) {
        struct number replaces = {0};
        if (!option_find(table, pair->key->text))
            ks_push(&c->arena, &rest->pairs, *pair);
        else if (option_read(c, table, pair->value, table->name, &replaces) && replaces.value)
            diag_error(c, pair->key->span, DIAG_OPTION_UNUSED,
                       "a null is never replaced by a default")
                ->help = "remove this; to fill in a value, use COALESCE in an sql transform";
    }
    return rest;
}

static bool read_options(struct compilation *c, const struct node *node,
                         struct transform *transform)
{
    const struct transform_kind *kind = transform->kind;
    void *options = ks_alloc(&c->arena, kind->size);
    size_t errors = diag_error_count(c);
    node = without_null_option(c, node);
    if (kind->options && (has_modifier_inside(c, kind, node) ||
                          !options_read(c, kind->options, node, kind->name, options)))
        return false;
    if (kind->prepare)
        kind->prepare(c, node, options);
    transform->options = options;
    return diag_error_count(c) == errors;
}

static bool read_transform(struct compilation *c, const struct node *item, struct transform *out)
{
    const struct node_pair *entry = naming_entry(item);
    if (!entry && item->kind != NODE_SCALAR) {
        diag_error(c, item->span, DIAG_TRANSFORM_ITEM, "this item names no transform")->help =
            "write `- flatten` or `- cast: {id: int64}`; when and part follow, without a \"-\"";
        return false;
    }
    const struct node *name = entry ? entry->key : item;
    *out = (struct transform){.kind = kind_named(name->text), .span = name->span};
    if (!out->kind) {
        report_unknown(c, name);
        return false;
    }
    struct node *nothing = ks_new(&c->arena, struct node);
    *nothing = (struct node){.kind = NODE_NULL, .span = name->span, .text = ""};
    return read_modifiers(c, item, out) && read_options(c, entry ? entry->value : nothing, out);
}

static void add_transform(struct compilation *c, const struct node *item, struct transforms *list)
{
    struct transform transform;
    if (!read_transform(c, item, &transform))
        return;
    ks_each(earlier, list)
        transform.on_new_key |= transform.on_key && earlier->kind == &value_to_key_transform;
    ks_push(&c->arena, list, transform);
}

struct transforms transforms_read(struct compilation *c, const struct node *list)
{
    struct transforms transforms = {0};
    if (!list || list->kind == NODE_NULL)
        return transforms;
    if (list->items.count > MAX_TRANSFORMS) {
        diag_error(c, node_label(list), DIAG_TOO_LARGE, "there are more than %d transforms",
                   MAX_TRANSFORMS)
            ->help = "one `sql`, `cast` or `replace_field` takes any number of fields";
        return transforms;
    }
    if (list->kind != NODE_LIST)
        add_transform(c, list, &transforms);
    ks_each(item, &list->items)
        add_transform(c, *item, &transforms);
    return transforms;
}
