/* Merging works on trees, before any option is read, so each value keeps its own file and line.
 * It follows the option tables only to know two spellings of a name as one, and a shorthand as the
 * mapping that it stands for. */
#include "compiler/spec/bases.h"

#include <string.h>

#include "compiler/spec/inherited.h"
#include "compiler/spec/spec.h"
#include "runtime/base/buffer.h"
#include "runtime/base/map.h"
#include "runtime/base/variable.h"

static struct node *merge_maps(struct compilation *c, const struct option *table,
                               const struct node *under, const struct node *over);

static const struct option *option_of(const struct option *table, const struct node *key)
{
    return table ? option_find(table, key->text) : NULL;
}

static const struct node_pair *find_pair(const struct option *table, const struct node *map,
                                         const struct node *key)
{
    const struct option *option = option_of(table, key);
    ks_each(pair, &map->pairs)
        if (option ? option_of(table, pair->key) == option : !strcmp(pair->key->text, key->text))
            return pair;
    return NULL;
}

/* `errors: skip` as `errors: {action: skip}`. */
static struct node *written_out(struct compilation *c, const struct option *table,
                                struct node *value)
{
    for (; table && table->name && value->kind == NODE_SCALAR; table++) {
        if (!(table->flags & OPTION_SHORTHAND))
            continue;
        struct node key = {NODE_SCALAR, value->span, .text = table->name, strlen(table->name)};
        struct node map = {NODE_MAP, value->span, .key = value->key};
        ks_push(&c->arena, &map.pairs, {ks_copy(&c->arena, &key, sizeof key), value});
        return ks_copy(&c->arena, &map, sizeof map);
    }
    return value;
}

/* NULL where `over` removes the value. Only a null that is spelled out does: a key whose lines were
 * all commented out must not take a mask or a login away. */
static struct node *merge_values(struct compilation *c, const struct option *table,
                                 const struct option *option, struct node *under, struct node *over)
{
    const struct option *inner = option ? option->options : NULL;
    if (over->kind == NODE_NULL && over->size)
        return NULL;
    if (over->kind == NODE_NULL && (inner || under->kind != NODE_SCALAR))
        return under;

    /* A mapping in the place of routes, transforms or tests is a list of one. */
    bool is_list = table == spec_options && option && option->kind == OPTION_NODE;
    under = written_out(c, inner, under);
    if (is_list || under->kind != NODE_MAP || over->kind != NODE_MAP)
        return over;
    return merge_maps(c, inner, under, over);
}

static bool restates_all(const struct option *table, const struct node *under,
                         const struct node *over)
{
    ks_each(pair, &under->pairs)
        if (!find_pair(table, over, pair->key))
            return false;
    return true;
}

static void add_merged(struct compilation *c, const struct option *table, struct node *map,
                       const struct node_pair *under, const struct node_pair *over)
{
    struct node_pair pair = over ? *over : *under;
    if (under && over)
        pair.value = merge_values(c, table, option_of(table, over->key), under->value, over->value);
    if (pair.value)
        ks_push(&c->arena, &map->pairs, pair);
}

/* Order matters to the columns of CSV. A key keeps its inherited place, unless all are restated. */
static struct node *merge_maps(struct compilation *c, const struct option *table,
                               const struct node *under, const struct node *over)
{
    struct node *map =
        ks_copy(&c->arena, &(struct node){NODE_MAP, over->span, .key = over->key}, sizeof *map);
    bool keeps_order = !restates_all(table, under, over);
    if (keeps_order)
        ks_each(pair, &under->pairs)
            add_merged(c, table, map, pair, find_pair(table, over, pair->key));
    ks_each(pair, &over->pairs) {
        const struct node_pair *inherited = find_pair(table, under, pair->key);
        if (find_pair(table, over, pair->key) != pair) /* a second spelling, to be reported */
            add_merged(c, table, map, NULL, pair);
        else if (!inherited || !keeps_order)
            add_merged(c, table, map, inherited, pair);
    }
    return map;
}

static const struct node *lay_over(struct compilation *c, const struct node *under,
                                   const struct node *over)
{
    if (!c->bases.count || over->kind != NODE_MAP)
        return over;
    over = inherited_fill_in(c, under, over);
    return under ? merge_maps(c, spec_options, under, over) : over;
}

const struct node *bases_merge(struct compilation *c, const struct source *file)
{
    const struct node *merged = NULL;
    ks_each(base, &c->bases) {
        base->root = node_from_yaml(c, base->file);
        if (!base->root)
            return NULL;
        if (base->root->kind == NODE_MAP)
            merged = lay_over(c, merged, base->root);
    }
    const struct node *own = node_from_yaml(c, file);
    return own ? lay_over(c, merged, own) : NULL;
}

const char *bases_folder_of(struct compilation *c, const struct source *file)
{
    ks_each(base, &c->bases)
        if (base->file == file)
            return ks_strndup(&c->arena, base->name, (size_t)(basename(base->name) - base->name));
    return "";
}

const char *bases_locate_files(struct compilation *c, const struct source *file, const char *text)
{
    const char *folder = bases_folder_of(c, file);
    if (!*folder)
        return text;
    struct ks_buffer out = {0};
    struct ks_pieces pieces = ks_variable_split(&c->arena, text);
    ks_each(piece, &pieces) {
        if (piece->kind == KS_PIECE_FILE && *piece->text != '/')
            ks_printf(&out, "${file:%s%s}", folder, piece->text);
        else if (piece->fallback)
            ks_printf(&out, "${%s:-%s}", piece->text, bases_locate_files(c, file, piece->fallback));
        else
            ks_put(&out, text + piece->start, piece->end - piece->start);
    }
    return ks_buffer_finish(&out, &c->arena);
}

/* Scalars are told apart by where they start, since an alias may make a key of a value. */
static void note_scalars(struct compilation *c, const struct node *node, const struct source *file,
                         struct ks_map *starts)
{
    if (node->kind == NODE_SCALAR && node->span.source == file)
        ks_map_put(starts, &c->arena, &node->span.start, sizeof node->span.start, node);
    ks_each(item, &node->items)
        note_scalars(c, *item, file, starts);
    ks_each(pair, &node->pairs) {
        note_scalars(c, pair->key, file, starts);
        note_scalars(c, pair->value, file, starts);
    }
}

static void blank_others(const struct node *node, const struct ks_map *starts, char *text)
{
    ks_each(item, &node->items)
        blank_others(*item, starts, text);
    ks_each(pair, &node->pairs)
        blank_others(pair->value, starts, text);
    if (node->kind != NODE_SCALAR || inherited_is_named(node) ||
        ks_map_get(starts, &node->span.start, sizeof node->span.start))
        return;
    for (size_t at = node->span.start; at < node->span.end; at++)
        if (text[at] != '\n' && text[at] != '\r')
            text[at] = at == node->span.start ? 'x' : ' ';
}

const char *bases_text_in_force(struct compilation *c, const struct base *base,
                                const struct node *merged)
{
    struct ks_map starts = {0};
    char *text = ks_strdup(&c->arena, base->file->text);
    note_scalars(c, merged, base->file, &starts);
    blank_others(base->root, &starts, text);
    return text;
}
