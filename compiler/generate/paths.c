#include "compiler/generate/paths.h"

#include "runtime/base/buffer.h"

/* `fields` gives open types that are exhaustive, which no schema does. */
static bool is_unvouched(const struct slot *slot)
{
    const struct type *object = slot->parent->type;
    return slot->index < 0 || (object->open && object->exhaustive);
}

static bool leads_to_unvouched(const struct slot *slot)
{
    if (!slot->wanted)
        return false;
    ks_each(child, &slot->children)
        if (leads_to_unvouched(*child))
            return true;
    return slot->parent && is_unvouched(slot);
}

/* Each comes straight before those within it. */
static void add_members(struct emitter *e, const struct slot *object, int parent,
                        struct ks_strings *entries)
{
    ks_each(each, &object->children) {
        const struct slot *slot = *each;
        if (!leads_to_unvouched(slot))
            continue;
        ks_push(&e->c->arena, entries,
                ks_format(&e->c->arena, "{%s, %s, %d, %d}", c_string(e, slot->path),
                          c_string(e, slot->name), parent, slot->index >= 0));
        add_members(e, slot, (int)entries->count - 1, entries);
    }
}

const char *emit_paths(struct emitter *e, const struct slot *root)
{
    struct ks_strings entries = {0};
    add_members(e, root, -1, &entries);
    if (!entries.count)
        return NULL;

    const char *name = c_global(e, "paths");
    ks_printf(&e->streams, "static const struct ks_path %s[] = {\n", name);
    ks_each(entry, &entries)
        ks_printf(&e->streams, "    %s,\n", *entry);
    ks_puts(&e->streams, "    {0},\n};\n\n");
    return name;
}
