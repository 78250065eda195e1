#include "compiler/spec/inherited.h"

#include <string.h>

#include "compiler/diag/diag.h"

static const char *const lists[] = {"transforms", "routes"};

struct items {
    struct node **items;
    size_t count, capacity;
};

static bool is_word(const struct node *node, const char *word)
{
    return node->kind == NODE_SCALAR && strcmp(node->text, word) == 0;
}

bool inherited_is_named(const struct node *item)
{
    return is_word(item, INHERITED);
}

/* One bare item is a list of one. */
static struct items items_of(struct compilation *c, const struct node *document, const char *key)
{
    struct node *list = node_get(document, key);
    struct items items = {0};
    if (list && list->kind == NODE_LIST)
        ks_each(item, &list->items)
            ks_push(&c->arena, &items, *item);
    else if (list && list->kind != NODE_NULL)
        ks_push(&c->arena, &items, list);
    return items;
}

static bool has_word(struct items items, const char *word)
{
    ks_each(item, &items)
        if (is_word(*item, word))
            return true;
    return false;
}

static struct node *filled_in(struct compilation *c, const struct node *list, struct items own,
                              struct items inherited)
{
    struct node filled = {NODE_LIST, list->span, .key = list->key};
    ks_each(item, &own) {
        if (!inherited_is_named(*item))
            ks_push(&c->arena, &filled.items, *item);
        else
            ks_each(each, &inherited)
                ks_push(&c->arena, &filled.items, *each);
    }
    return ks_copy(&c->arena, &filled, sizeof filled);
}

bool inherited_applies(const char *key)
{
    for (size_t i = 0; i < KS_COUNT(lists); i++)
        if (strcmp(key, lists[i]) == 0)
            return true;
    return false;
}

const struct node *inherited_fill_in(struct compilation *c, const struct node *under,
                                     const struct node *over)
{
    struct node filled = {NODE_MAP, over->span, .key = over->key};
    ks_each(pair, &over->pairs) {
        struct node_pair *copy = ks_push(&c->arena, &filled.pairs, *pair);
        if (!inherited_applies(pair->key->text))
            continue;
        struct items own = items_of(c, over, pair->key->text);
        if (has_word(own, INHERITED))
            copy->value = filled_in(c, pair->value, own, items_of(c, under, pair->key->text));
    }
    return ks_copy(&c->arena, &filled, sizeof filled);
}

static bool same_text(const struct node *a, const struct node *b)
{
    return a->size == b->size && !memcmp(a->text, b->text, a->size);
}

static bool are_equal(const struct node *a, const struct node *b)
{
    return node_equals(a, b, same_text);
}

static bool has_equal(struct items items, const struct node *wanted)
{
    ks_each(item, &items)
        if (are_equal(wanted, *item))
            return true;
    return false;
}

/* `owed` has the items that no later file has given up. */
static void add_owed(struct compilation *c, struct items *owed, const struct node *document,
                     const char *key)
{
    const struct node *list = node_get(document, key);
    bool is_removed = list && list->kind == NODE_NULL && list->size;
    if (is_removed || has_word(items_of(c, document, "replaces"), key))
        owed->count = 0;
    struct items own = items_of(c, document, key);
    ks_each(item, &own)
        if (!inherited_is_named(*item))
            ks_push(&c->arena, owed, *item);
}

static void check_list(struct compilation *c, const struct node *own, const struct node *merged,
                       const char *key)
{
    struct items owed = {0}, kept = items_of(c, merged, key);
    ks_each(base, &c->bases)
        add_owed(c, &owed, base->root, key);
    add_owed(c, &owed, own, key);
    ks_each(item, &owed) {
        if (has_equal(kept, *item))
            continue;
        const struct node *list = node_get(merged, key);
        diag_help(c,
                  diag_error(c, list ? node_label(list) : (*item)->span, DIAG_BASE_LOST,
                             "these would take the place of the %s in %s", key,
                             (*item)->span.source->path),
                  "to keep those too, add the item `" INHERITED "` to this list, where they are to "
                  "apply\nor, to do without them and write what they hold back, add `replaces: %s`",
                  key);
        return;
    }
}

void inherited_check(struct compilation *c, const struct source *file, const struct node *merged)
{
    struct items replaced = items_of(c, merged, "replaces");
    ks_each(name, &replaced)
        if ((*name)->kind == NODE_SCALAR && !inherited_applies((*name)->text))
            diag_error(c, (*name)->span, DIAG_OPTION_VALUE, "`replaces` does not take \"%s\"",
                       (*name)->text)
                ->help = "write `transforms` or `routes`; any other list replaces a base's anyway";

    const struct node *own = c->bases.count ? node_from_yaml(c, file) : NULL;
    for (size_t i = 0; own && i < KS_COUNT(lists); i++)
        check_list(c, own, merged, lists[i]);
}
