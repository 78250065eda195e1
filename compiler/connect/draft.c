#include "compiler/connect/draft.h"

#include <string.h>

#include "runtime/base/map.h"

struct draft *draft_new(struct ks_arena *arena)
{
    struct draft *draft = ks_new(arena, struct draft);
    draft->arena = arena;
    return draft;
}

struct draft *draft_find(const struct draft *parent, const char *key)
{
    ks_each(child, &parent->children)
        if (key && strcmp((*child)->key, key) == 0)
            return *child;
    return NULL;
}

static struct draft *child_of(struct draft *parent, const char *key, enum draft_kind kind,
                              const char *text)
{
    struct draft *child = draft_find(parent, key);
    if (!child)
        child = *ks_push(parent->arena, &parent->children, draft_new(parent->arena));
    child->kind = kind;
    child->key = key;
    child->text = text;
    return child;
}

struct draft *draft_map(struct draft *parent, const char *key)
{
    return child_of(parent, key, DRAFT_MAP, NULL);
}

struct draft *draft_list(struct draft *parent, const char *key)
{
    return child_of(parent, key, DRAFT_LIST, NULL);
}

struct draft *draft_text(struct draft *parent, const char *key, const char *text)
{
    return child_of(parent, key, DRAFT_TEXT, text);
}

struct draft *draft_texts(struct draft *parent, const char *key, const struct ks_strings *texts)
{
    struct draft *list = draft_list(parent, key);
    struct ks_map seen = {0};
    ks_each(text, texts) {
        if (!ks_map_find(&seen, *text))
            ks_map_set(&seen, parent->arena, *text, draft_text(list, NULL, *text));
    }
    return list;
}

struct draft *draft_number(struct draft *parent, const char *key, long number)
{
    return child_of(parent, key, DRAFT_WORD, ks_format(parent->arena, "%ld", number));
}

struct draft *draft_true(struct draft *parent, const char *key)
{
    return child_of(parent, key, DRAFT_WORD, "true");
}

void draft_remove(struct draft *parent, const char *key)
{
    size_t kept = 0;
    ks_each(child, &parent->children)
        if (strcmp((*child)->key, key) != 0)
            parent->children.items[kept++] = *child;
    parent->children.count = kept;
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool draft_equal(const struct draft *a, const struct draft *b)
{
    bool same = a->kind == b->kind && same_text(a->key, b->key) && same_text(a->text, b->text) &&
                a->children.count == b->children.count;
    for (size_t i = 0; same && i < a->children.count; i++)
        same = draft_equal(a->children.items[i], b->children.items[i]);
    return same;
}

void draft_last_to_front(struct draft *parent)
{
    struct draft **children = parent->children.items;
    struct draft *last = children[parent->children.count - 1];
    for (size_t i = parent->children.count - 1; i > 0; i--)
        children[i] = children[i - 1];
    children[0] = last;
}

void draft_note(struct draft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ks_push(draft->arena, &draft->notes, ks_vformat(draft->arena, format, arguments));
    va_end(arguments);
}
