/* Prints a draft as a person would write it: quotes only where needed, short things on one line. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "compiler/connect/draft.h"
#include "runtime/base/buffer.h"
#include "runtime/base/printable.h"

#define FLOW_MARKS ",[]{}?:"

enum {
    WIDTH = 100,
    INDENT = 2,
};

/* Control characters, and what YAML takes for a line break or refuses. */
static bool needs_escape(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x2028 || code == 0x2029 ||
           code == 0xfeff || code == 0xfffe || code == 0xffff;
}

/* With a backslash before each of `marks`. */
static const char *escaped(struct ks_arena *arena, const char *text, const char *marks)
{
    struct ks_buffer out = {0};
    for (const char *end = text + strlen(text); text < end;) {
        uint32_t code;
        size_t size = ks_character(text, (size_t)(end - text), &code);
        if (!size || needs_escape(code))
            ks_printf(&out, "\\u%04X", size ? code : 0xfffd);
        else
            ks_printf(&out, "%s%.*s", strchr(marks, *text) ? "\\" : "", (int)size, text);
        text += size ? size : 1;
    }
    return ks_buffer_finish(&out, arena);
}

/* Would some YAML reader take it for a flag, a number, a date or nothing? */
static bool looks_typed(const char *text)
{
    static const char *const words[] = {"null", "true", "false", "yes",  "no",  "on",
                                        "off",  "y",    "n",     ".inf", ".nan"};
    for (size_t i = 0; i < KS_COUNT(words); i++)
        if (strcasecmp(text, words[i]) == 0)
            return true;
    return strchr("+.0123456789", *text) && !text[strspn(text, "+-._: 0123456789abcdefxoABCDEFTZ")];
}

static bool can_be_plain(const char *text, bool in_flow)
{
    if (!*text || strchr("-?:,[]{}#&*!|>'\"%@`~=< ", *text) || strchr(": ", text[strlen(text) - 1]))
        return false;
    return !looks_typed(text) && !strstr(text, ": ") && !strstr(text, " #") &&
           !(in_flow && strpbrk(text, FLOW_MARKS));
}

static const char *scalar(struct ks_arena *arena, const char *text, bool in_flow)
{
    bool is_printable = strcmp(escaped(arena, text, ""), text) == 0;
    if (is_printable && can_be_plain(text, in_flow))
        return text;
    if (is_printable && strpbrk(text, "\\\"") && !strchr(text, '\''))
        return ks_format(arena, "'%s'", text);
    return ks_format(arena, "\"%s\"", escaped(arena, text, "\\\""));
}

static const char *on_one_line(const struct draft *draft, bool in_flow)
{
    struct ks_arena *arena = draft->arena;
    if (draft->text)
        return draft->kind == DRAFT_WORD ? draft->text : scalar(arena, draft->text, in_flow);
    struct ks_strings parts = {0};
    ks_each(child, &draft->children) {
        const char *key = (*child)->key, *value = on_one_line(*child, true);
        ks_push(arena, &parts,
                key ? ks_format(arena, "%s: %s", scalar(arena, key, true), value) : value);
    }
    return ks_format(arena, draft->kind == DRAFT_MAP ? "{%s}" : "[%s]",
                     ks_join(arena, &parts, ", "));
}

/* Comments, variables and expressions read better on lines of their own. */
static bool wants_lines(const struct draft *draft)
{
    ks_each(child, &draft->children) {
        const char *text = (*child)->text;
        if ((*child)->notes.count || wants_lines(*child) || (text && strpbrk(text, "{(")))
            return true;
    }
    return false;
}

static void print_note(struct ks_buffer *out, const char *note, int indent)
{
    for (const char *lead = "# "; *note; lead = "#   ") {
        size_t room = (size_t)(WIDTH - indent) - strlen(lead), size = strcspn(note, " ");
        while (note[size] && size + 1 + strcspn(note + size + 1, " ") <= room)
            size += 1 + strcspn(note + size + 1, " ");
        ks_printf(out, "%*s%s%.*s\n", indent, "", lead, (int)size, note);
        note += size + (note[size] == ' ');
    }
}

static void print_notes(struct ks_buffer *out, const struct draft *draft, int indent)
{
    ks_each(note, &draft->notes)
        print_note(out, escaped(draft->arena, *note, ""), indent);
}

static void print_child(struct ks_buffer *out, const struct draft *draft, int indent,
                        const char *bullet);

static void print_item(struct ks_buffer *out, const struct draft *item, int indent)
{
    print_notes(out, item, indent);
    if (!item->children.count)
        ks_printf(out, "%*s- %s\n", indent, "", on_one_line(item, false));
    ks_each(child, &item->children)
        print_child(out, *child, indent + INDENT, child == item->children.items ? "- " : "");
}

/* The bullet stands in the last columns of the indentation. */
static void print_child(struct ks_buffer *out, const struct draft *draft, int indent,
                        const char *bullet)
{
    const char *key = scalar(draft->arena, draft->key, false);
    const char *line = ks_format(draft->arena, "%s: %s", key, on_one_line(draft, false));
    bool fits = indent && (size_t)indent + strlen(line) <= WIDTH && !wants_lines(draft);
    print_notes(out, draft, indent - (int)strlen(bullet));
    if (fits || !draft->children.count) {
        ks_printf(out, "%*s%s\n", indent, bullet, line);
        return;
    }
    ks_printf(out, "%*s%s:\n", indent, bullet, key);
    ks_each(child, &draft->children) {
        if (draft->kind == DRAFT_LIST)
            print_item(out, *child, indent + INDENT);
        else
            print_child(out, *child, indent + INDENT, "");
    }
}

const char *draft_print(const struct draft *root)
{
    struct ks_buffer out = {0};
    print_notes(&out, root, 0);
    ks_each(section, &root->children) {
        if ((*section)->text || (*section)->children.count)
            print_child(&out, *section, 0, "");
        else
            print_notes(&out, *section, 0);
    }
    return ks_buffer_finish(&out, root->arena);
}
