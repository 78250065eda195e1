/* Where emitted code and decoders meet: the slots that a body reads are declared and decoded in
 * front of it. */
#include "compiler/emit/decoder.h"
#include "compiler/emit/function.h"

#include <string.h>

#include "runtime/base/buffer.h"

enum {
    DECLARATION_WIDTH = 72
};

const char *emit_slot(struct emitter *e, struct slot *slot)
{
    if (!slot->local) {
        bool is_item = slot->parent && slot->parent->item == slot;
        slot->local =
            c_local(e, is_item ? ks_format(&e->c->arena, "%s item", slot->path) : slot->path);
    }
    for (struct slot *outer = slot; outer; outer = slot_container(outer)) {
        outer->wanted = true;
        if (outer->parent && outer->parent->document == outer)
            emit_slot(e, outer->parent);
    }
    return slot->local;
}

static void collect_locals(struct emitter *e, const struct slot *slot, struct ks_strings *locals)
{
    if (!slot || !slot->wanted)
        return;
    if (slot->local)
        ks_push(&e->c->arena, locals, slot->local);
    ks_each(child, &slot->children)
        collect_locals(e, *child, locals);
}

static void declare_locals(struct emitter *e, const struct slot *first, const struct slot *second)
{
    struct ks_strings locals = {0};
    collect_locals(e, first, &locals);
    collect_locals(e, second, &locals);
    for (size_t i = 0; i < locals.count;) {
        struct ks_strings line = {.items = &locals.items[i]};
        for (size_t width = 0; i < locals.count && width < DECLARATION_WIDTH; i++, line.count++)
            width += strlen(locals.items[i]) + strlen(", ");
        emit_line(e, "struct ks_value %s;", ks_join(&e->c->arena, &line, ", "));
    }
}

void emit_declare_locals(struct emitter *e, const struct slot *root)
{
    declare_locals(e, root, NULL);
}

void emit_forget_locals(struct slot *slot)
{
    if (!slot || !slot->wanted)
        return;
    slot->local = NULL;
    slot->wanted = slot->wants_bytes = false;
    ks_each(child, &slot->children)
        emit_forget_locals(*child);
}

void emit_null_slots(struct emitter *e, const struct slot *slot, const char *null)
{
    struct ks_strings locals = {0};
    collect_locals(e, slot, &locals);
    ks_each(local, &locals)
        emit_line(e, "%s.null = %s;", *local, null);
}

/* The text that holds it has been decoded. */
static void read_document(struct emitter *e, struct slot *document)
{
    const char *text = document->parent->local, *plain = c_local(e, "document");
    emit_declare_locals(e, document);
    emit_open(e, "if (%s.null)", text);
    emit_null_slots(e, document, "KS_NULL");
    emit_else(e, "else");
    emit_line(e, "struct ks_value %s = {0};", plain);
    emit_step(e, KS_STAGE_READ, document->path, "ks_plain_document(rec, &%s, &%s)", plain, text);
    document->decoder->read(e, document, plain);
    emit_close(e);
    emit_forget_locals(document);
}

void emit_read(struct emitter *e, struct slot *root, const char *bytes, const char *body)
{
    emit_declare_locals(e, root);
    root->decoder->read(e, root, bytes);
    ks_each(member, &root->children)
        if ((*member)->document && (*member)->document->wanted)
            read_document(e, (*member)->document);
    emit_forget_locals(root);
    emit_blank(e);
    emit_lines(e, body);
}

void emit_each(struct emitter *e, const struct expr *collection,
               void (*body)(struct emitter *e, const struct expr *key, const struct expr *item,
                            void *context),
               void *context)
{
    struct slot *layout = expr_layout(e->c, collection);
    if (!layout)
        return;
    const char *bytes = emit_value(e, collection);
    const struct expr *key =
        collection->type->kind == TYPE_MAP ? expr_item_key(e->c, collection) : NULL;

    struct aside aside = emit_aside(e);
    body(e, key, expr_item(e->c, collection), context);
    emit_turns(e, layout, bytes, aside);
}

void emit_turns(struct emitter *e, struct slot *layout, const char *bytes, struct aside aside)
{
    emit_step(e, KS_STAGE_WRITE, layout->path, "KS_WITHIN_SIZE(rec)");
    const char *lines = emit_aside_end(e, aside);

    declare_locals(e, layout->key, layout->item);
    layout->decoder->each(e, layout, bytes, lines);
    emit_forget_locals(layout->key);
    emit_forget_locals(layout->item);
}
