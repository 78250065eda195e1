/* Finds where an option was written, and reports mistakes there. */
#include "compiler/spec/spec.h"

#include <string.h>

#include "runtime/base/variable.h"

#define TOPIC_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

enum {
    LONGEST_TOPIC = 249
};

/* The value of an option, however its name was spelled. */
static const struct node *value_of(const struct node *map, const struct option *table,
                                   const struct option *option)
{
    ks_each(pair, &map->pairs)
        if (option_find(table, pair->key->text) == option)
            return pair->value;
    return NULL;
}

static const struct option *step_of(const struct option *table, const char *path, size_t size)
{
    for (const struct option *option = table; option && option->name; option++)
        if (strlen(option->name) == size && strncmp(option->name, path, size) == 0)
            return option;
    return NULL;
}

struct span spec_span(const struct spec *spec, const char *path)
{
    const struct node *node = spec->root;
    for (const struct option *table = spec_options; *path;) {
        size_t size = table ? strcspn(path, ".") : strlen(path);
        const struct option *option = step_of(table, path, size);
        const struct node *next = option ? value_of(node, table, option) : node_get(node, path);
        if (!next)
            break;
        node = next;
        table = option ? option->options : NULL;
        path += size + (path[size] == '.');
    }
    return node->kind == NODE_SCALAR ? node->span : node_label(node);
}

void spec_refuse(struct compilation *c, const struct spec *spec, const char *path,
                 enum diag_code code, const char *message, const char *help)
{
    diag_error(c, spec_span(spec, path), code, "%s", message)->help = help;
}

bool spec_has_framing(const struct spec *spec, enum framing framing)
{
    return spec->source.key.framing.value == framing || spec->source.value.framing.value == framing;
}

bool spec_names_registry(const struct spec *spec)
{
    return spec_has_framing(spec, FRAMING_GLUE) ? spec->source.glue.registry.value
                                                : spec->source.registry.url.value;
}

bool spec_is_topic(const char *name)
{
    size_t size = strlen(name);
    return size && size <= LONGEST_TOPIC && strspn(name, TOPIC_CHARACTERS) == size;
}

void spec_check_topic(struct compilation *c, struct text topic)
{
    if (ks_has_variables(topic.value) || spec_is_topic(topic.value))
        return;
    struct diagnostic *d = diag_error(c, topic.node->span, DIAG_OPTION_VALUE,
                                      "no topic can be named \"%s\"", topic.value);
    diag_help(c, d, "a name has up to %d letters, digits, \".\", \"_\" and \"-\"%s", LONGEST_TOPIC,
              strpbrk(topic.value, "*^+")
                  ? "; a pattern goes in source.topics_regex, where \".*\" stands for any text"
                  : "");
}

bool spec_has_changes(const struct spec *spec)
{
    const struct node *first = spec->transforms;
    if (first && first->items.count)
        first = first->items.items[0];
    return node_get(first, "debezium") ||
           (first && first->kind == NODE_SCALAR && strcmp(first->text, "debezium") == 0);
}
