/* Tells the syntaxes apart, reads JSON, and keeps secrets out of excerpts. */
#include "compiler/connect/syntax.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "compiler/spec/encoding.h"
#include "compiler/spec/node.h"
#include "runtime/base/bom.h"
#include "runtime/codecs/utf8.h"

enum {
    MOST_OPTIONS = 2000
};

struct span syntax_span(const struct config_file *file, const char *start, const char *end)
{
    return (struct span){&file->source, (size_t)(start - file->text), (size_t)(end - file->text)};
}

bool syntax_error(struct config_file *file, const char *at, const char *message, const char *help)
{
    diag_error(file->c, syntax_span(file, at, at + (*at != '\0')), DIAG_CONNECT_SYNTAX, "%s",
               message)
        ->help = help;
    return false;
}

bool syntax_add(struct config_file *file, struct entry entry)
{
    struct ks_arena *arena = &file->c->arena;
    if (file->entries.count == MOST_OPTIONS)
        return syntax_error(file, file->text + entry.name_span.start,
                            ks_format(arena, "a config has at most %d options", MOST_OPTIONS),
                            "check that this file is a connector's config");

    struct ks_strings trimmed = config_split(arena, entry.value, "");
    entry.value = trimmed.count ? trimmed.items[0] : "";
    struct entry *earlier = ks_map_find(&file->by_name, entry.name);
    if (earlier)
        earlier->is_taken = true;
    struct entry *kept = ks_copy(arena, &entry, sizeof entry);
    ks_push(arena, &file->entries, kept);
    ks_map_set(&file->by_name, arena, entry.name, kept);
    return true;
}

static bool has_nul(const struct node *node)
{
    return strlen(node->text) != node->size;
}

static bool add_member(struct config_file *file, const struct node_pair *member)
{
    const struct node *key = member->key, *value = member->value;
    if (value->kind == NODE_NULL)
        return true;
    if (value->kind == NODE_SCALAR && (has_nul(key) || has_nul(value)))
        return syntax_error(file, file->text + key->span.start, "this option holds a NUL",
                            "remove the \\u0000");
    if (value->kind != NODE_SCALAR)
        return syntax_error(file, file->text + value->span.start, "an option's value is not text",
                            "Connect takes strings; write a list as \"a,b\"");
    struct span inside = value->span;
    inside.start += value->quoted;
    inside.end -= value->quoted;
    return syntax_add(file,
                      (struct entry){key->text, value->text, key->span, .value_span = inside});
}

/* What the REST API says beside the config, which has no bearing on what is written. */
static bool is_status(const char *name)
{
    return strcmp(name, "tasks") == 0 || strcmp(name, "type") == 0 ||
           strcmp(name, "initial_state") == 0;
}

static bool add_members(struct config_file *file, const struct node *object)
{
    const struct node *wrapped = node_get(object, "config");
    if (wrapped && wrapped->kind == NODE_MAP && !add_members(file, wrapped))
        return false;
    ks_each(member, &object->pairs) {
        bool is_wrapping = wrapped && (member->value == wrapped || is_status(member->key->text));
        if (!is_wrapping && !add_member(file, member))
            return false;
    }
    return true;
}

static bool read_json(struct config_file *file)
{
    const struct node *root =
        node_from_json(file->c, (struct span){&file->source, 0, file->source.size});
    if (root && root->kind != NODE_MAP)
        return syntax_error(file, file->text + root->span.start, "this is a list, not one config",
                            "save each connector's config in a file of its own");
    return root && add_members(file, root);
}

static bool read_any(struct config_file *file)
{
    const char *start = file->text + strspn(file->text, " \t\r\n");
    if (!*start)
        return syntax_error(file, start, "the file is empty",
                            "GET /connectors/NAME on a worker gives a connector's config");
    if (*start == '{' || *start == '[')
        return read_json(file);
    file->is_ksql = syntax_is_ksql(file);
    return file->is_ksql ? syntax_read_ksql(file) : syntax_read_properties(file);
}

static void own_text(struct config_file *file, const struct source *source, size_t skipped)
{
    file->text = ks_strndup(&file->c->arena, source->text + skipped, source->size - skipped);
    file->source = (struct source){source->path, file->text, source->size - skipped};
}

/* That is how Java writes and reads properties. Many are UTF-8 all the same. */
static bool is_latin_1(const struct source *source)
{
    const char *ending = strrchr(source->path, '.');
    return ending && strcmp(ending, ".properties") == 0 && !encoding_marked(source) &&
           !ks_utf8_valid(source->text, source->size);
}

struct config config_read(struct compilation *c, const struct source *source)
{
    struct config_file *file = ks_new(&c->arena, struct config_file);
    file->c = c;
    if (source) {
        source = encoding_convert(&c->arena, source, is_latin_1(source) ? "ISO-8859-1" : NULL);
        own_text(file, source, ks_bom_size(source->text, source->size));
        file->is_malformed = !encoding_check(c, &file->source) || !read_any(file);
    }
    return (struct config){file, ""};
}

/* Lines and columns stay where they are. */
static void blot(char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (!isspace((unsigned char)text[i]) && !strchr("\"',", text[i]))
            text[i] = '*';
}

/* In a file that could not be read, a secret may be anywhere after a word that hints at one. */
static void hide_by_hint(struct config_file *file)
{
    static const char *const hints[] = {"password",  "secret", "token", "jaas.config",
                                        "user.info", ".url",   ".key"};
    for (char *at = file->text; at < file->text + file->source.size; at++)
        for (size_t i = 0; i < KS_COUNT(hints); i++)
            if (strncasecmp(at, hints[i], strlen(hints[i])) == 0)
                blot(at + strlen(hints[i]), strcspn(at + strlen(hints[i]), "\n"));
}

void config_hide_secrets(struct config config)
{
    struct config_file *file = config.file;
    if (file->is_malformed)
        hide_by_hint(file);
    else
        ks_each(entry, &file->entries) {
            struct span span = (*entry)->value_span;
            if (!(*entry)->is_public)
                blot(file->text + span.start, span.end - span.start);
        }
}
