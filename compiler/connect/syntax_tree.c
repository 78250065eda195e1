/* Configs in JSON and YAML. They come alone, wrapped with their names, in lists, in the REST API's
 * answers and as Kubernetes resources, so the whole tree is searched for them. */
#include <string.h>

#include "compiler/connect/resources.h"
#include "compiler/connect/syntax.h"
#include "runtime/codecs/json_scan.h"

#define SPACE " \t\r\n"

static bool has_nul(const struct node *node)
{
    return strlen(node->text) != node->size;
}

/* Connect wants a list as "a,b", but what one means is clear. NULL for anything else. */
static const char *text_of(struct ks_arena *arena, const struct node *value)
{
    struct ks_strings items = {0};
    ks_each(item, &value->items) {
        if ((*item)->kind != NODE_SCALAR || has_nul(*item))
            return NULL;
        ks_push(arena, &items, (*item)->text);
    }
    return value->kind == NODE_LIST ? ks_join(arena, &items, ",") : value->text;
}

bool tree_add_option(struct config_table *table, const char *name, const struct node *key,
                     const struct node *value)
{
    struct config_file *file = table->file;
    if (!value || value->kind == NODE_NULL)
        return true;
    if (has_nul(key) || (value->text && has_nul(value)))
        return syntax_error(file, file->text + key->span.start, "this option holds a NUL",
                            "remove the \\u0000");
    const char *text = text_of(&file->c->arena, value);
    if (!text)
        return syntax_error(file, file->text + value->span.start, "an option's value is not text",
                            "Connect takes strings; if this is a template, import what it gives");
    struct span inside = value->span;
    bool has_quotes = inside.end - inside.start > 1 && strchr("\"'", file->text[inside.start]);
    inside.start += has_quotes;
    inside.end -= has_quotes;
    return syntax_add(table, (struct entry){name, text, key->span, .value_span = inside});
}

bool tree_add_options(struct config_table *table, const struct node *map)
{
    if (map)
        ks_each(member, &map->pairs)
            if (!tree_add_option(table, member->key->text, member->key, member->value))
                return false;
    return true;
}

static void hide(struct config_file *file, const struct node *node)
{
    syntax_blot(file, node->span.start, node->span.end);
}

/* What the REST API says beside the config, which has no bearing on what is written. */
static bool is_status(const struct node_pair *member)
{
    return !member->value->text || strcmp(member->key->text, "type") == 0 ||
           strcmp(member->key->text, "initial_state") == 0;
}

static bool add_config(struct config_file *file, const struct node *object)
{
    struct config_table *table = syntax_begin(file, file->text + object->span.start);
    const struct node *wrapped = node_get(object, "config");
    if (!wrapped || wrapped->kind != NODE_MAP)
        return table && tree_add_options(table, object);
    if (!table || !tree_add_options(table, wrapped))
        return false;
    ks_each(member, &object->pairs) {
        if (member->value == wrapped)
            continue;
        if (is_status(member))
            hide(file, member->value);
        else if (!tree_add_option(table, member->key->text, member->key, member->value))
            return false;
    }
    return true;
}

static bool is_config(const struct node *node)
{
    return node_get(node, "connector.class") ||
           node_get(node_get(node, "config"), "connector.class");
}

static bool add_all(struct config_file *file, const struct node *node)
{
    if (resource_is_known(node))
        return resource_read(file, node);
    if (is_config(node))
        return add_config(file, node);
    if (node->text)
        hide(file, node);
    ks_each(item, &node->items)
        if (!add_all(file, *item))
            return false;
    ks_each(member, &node->pairs)
        if (!add_all(file, member->value))
            return false;
    return true;
}

/* Returns where the value at `start` ends, or NULL. As in Connect, a repeated key's last wins. */
static const char *read_json_value(struct config_file *file, const char *start)
{
    struct ks_json_fault fault;
    const char *last = file->text + file->source.size;
    const char *end = (const char *)ks_json_skip((const ks_u8 *)start, (const ks_u8 *)last, &fault);
    const struct node *root =
        node_from_json_with_repeats(file->c, syntax_span(file, start, end ? end : last));
    size_t before = file->input->tables.count;
    if (!root || !add_all(file, root))
        return NULL;
    /* Such as a worker's config, which has no class. */
    if (file->input->tables.count == before && node_get(root, "bootstrap.servers"))
        return add_config(file, root) ? end : NULL;
    return end;
}

/* `before` counts the configs that there were before this text. */
static void note_leftover(struct config_file *file, const char *at, size_t before)
{
    const struct config_tables *tables = &file->input->tables;
    if (at[strspn(at, SPACE)] && tables->count > before)
        ks_push(&file->c->arena, &tables->items[tables->count - 1]->notes,
                ks_format(&file->c->arena,
                          "Assumed: what follows the config's end, from line %zu, is not meant.",
                          syntax_line(file, at + strspn(at, SPACE))));
}

bool syntax_read_json(struct config_file *file)
{
    size_t before = file->input->tables.count;
    const char *at = file->text + strspn(file->text, SPACE);
    while (*at == '{' || (*at == '[' && file->input->tables.count == before)) {
        if (!(at = read_json_value(file, at)))
            return false;
        at += strspn(at, SPACE);
    }
    note_leftover(file, at, before);
    syntax_blot(file, (size_t)(at - file->text), file->source.size);
    return true;
}

bool syntax_is_yaml(const struct config_file *file)
{
    return syntax_has_ending(file, ".yaml") || syntax_has_ending(file, ".yml") ||
           config_after(file->text, "apiVersion:") || strstr(file->text, "\napiVersion:");
}

/* What the parser says of a value may quote it. */
static void reword_faults(struct compilation *c, size_t first)
{
    for (size_t i = first; i < c->diagnostics.count; i++) {
        struct diagnostic *fault = c->diagnostics.items[i];
        if (fault->code == DIAG_REPEATED || fault->code == DIAG_TOO_LARGE)
            continue;
        fault->message = "this is not well-formed YAML";
        fault->help = "a value may need quotes; if this is a template, import what it gives";
    }
}

/* The other documents may be templates, and hold secrets. They are not parsed. */
static bool read_document(struct config_file *file, const char *start, const char *end)
{
    static const char end_mark[] = "\n...";
    const char *mark = memmem(start, (size_t)(end - start), end_mark, strlen(end_mark));
    const char *text = ks_strndup(&file->c->arena, start, (size_t)((mark ? mark : end) - start));
    if (!strstr(text, "KafkaConnect") && !strstr(text, "connector.class") &&
        !strstr(text, "kind: Connector"))
        return true;
    struct config_file *part = syntax_part(file, start, text);
    if (!part)
        return false;
    size_t faults = file->c->diagnostics.count, before = file->input->tables.count;
    const struct node *root = node_from_yaml(file->c, &part->source);
    reword_faults(file->c, faults);
    if (!root || !add_all(part, root))
        return false;
    const char *rest = mark ? mark + strlen(end_mark) : end;
    if (rest + strspn(rest, SPACE) < end)
        note_leftover(file, rest, before);
    return true;
}

bool syntax_read_yaml(struct config_file *file)
{
    bool is_read = true;
    for (const char *start = file->text, *end; is_read && *start; start = end) {
        end = strstr(start, "\n---");
        end = end ? end + 1 : start + strlen(start);
        is_read = read_document(file, start, end);
    }
    syntax_blot(file, 0, file->source.size);
    return is_read;
}
