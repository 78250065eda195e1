#include "runtime/formats/proto_messages.h"

#include <ctype.h>

#include "runtime/base/buffer.h"
#include "runtime/formats/proto_lexer.h"

enum {
    MAX_NAME = 1024
};

/* The file, or a message whose closing brace is still to come. */
struct scope {
    const char *name, *indexes; /* each is empty, or ends with a dot */
    size_t name_size;
    int depth, children;
    struct scope *outer;
};

struct walk {
    struct ks_arena *arena;
    struct ks_proto_messages found;
    struct scope *scope;
    int depth;                      /* in braces and brackets */
    struct ks_proto_token declared; /* the message that a brace at this depth would open */
    int declared_depth;
};

static void open_message(struct walk *w)
{
    struct scope *outer = w->scope;
    struct ks_proto_message *message = ks_push(
        w->arena, &w->found,
        {ks_format(w->arena, "%s%.*s", outer->name, (int)w->declared.size, w->declared.text),
         ks_format(w->arena, "%s%d", outer->indexes, outer->children++)});
    w->scope = ks_new(w->arena, struct scope);
    *w->scope = (struct scope){.name = ks_format(w->arena, "%s.", message->name),
                               .indexes = ks_format(w->arena, "%s.", message->indexes),
                               .name_size = outer->name_size + w->declared.size + 1,
                               .depth = w->depth,
                               .outer = outer};
    w->declared.size = 0;
}

/* The field `line_items` has entries called LineItemsEntry. */
static void add_map_entry(struct walk *w, struct ks_proto_token field)
{
    struct ks_buffer name = {0};
    ks_puts(&name, w->scope->name);
    for (size_t i = 0; i < field.size; i++) {
        int letter = (unsigned char)field.text[i];
        if (letter != '_')
            ks_putc(&name, i == 0 || field.text[i - 1] == '_' ? toupper(letter) : letter);
    }
    ks_puts(&name, "Entry");
    ks_push(w->arena, &w->found, {ks_buffer_finish(&name, w->arena), NULL});
}

/* Looks at `token`, with the two that came before it. */
static void step(struct walk *w, struct ks_proto_token first, struct ks_proto_token second,
                 struct ks_proto_token token)
{
    bool opens = ks_proto_is(token, "{"), assigns = ks_proto_is(token, "=");
    if (second.kind == KS_PROTO_WORD) {
        if ((opens && ks_proto_is(first, "message")) || (assigns && ks_proto_is(first, "group"))) {
            w->declared = second;
            w->declared_depth = w->depth;
        } else if (assigns && ks_proto_is(first, ">") && w->depth == w->scope->depth + 1) {
            add_map_entry(w, second);
        }
    }
    if (w->declared.size && w->depth == w->declared_depth) {
        if (opens)
            open_message(w);
        else if (ks_proto_is(token, ";"))
            w->declared.size = 0;
    }
    if (opens || ks_proto_is(token, "["))
        w->depth++;
    else if ((ks_proto_is(token, "}") || ks_proto_is(token, "]")) &&
             --w->depth == w->scope->depth && w->scope->outer)
        w->scope = w->scope->outer;
}

struct ks_proto_messages ks_proto_messages(struct ks_arena *arena, const char *text)
{
    struct walk w = {.arena = arena, .scope = &(struct scope){.name = "", .indexes = ""}};
    struct ks_proto_token first = {0}, second = {0}, token = ks_proto_token(text);
    for (; token.kind != KS_PROTO_END;
         first = second, second = token, token = ks_proto_token(token.text + token.size)) {
        step(&w, first, second, token);
        if (w.scope->name_size > MAX_NAME)
            return (struct ks_proto_messages){0};
    }
    return w.found;
}
