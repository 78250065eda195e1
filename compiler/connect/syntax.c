/* Tells the syntaxes apart, collects their options, and keeps secrets out of excerpts. */
#include "compiler/connect/syntax.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "compiler/spec/encoding.h"
#include "runtime/base/bom.h"
#include "runtime/codecs/utf8.h"

#define HOW_TO_GET_ONE "GET /connectors/NAME on a worker gives a connector's config"

enum {
    MOST_OPTIONS = 2000,
    MOST_CONFIGS = 1000,
};

struct span syntax_span(const struct config_file *file, const char *start, const char *end)
{
    return (struct span){&file->source, (size_t)(start - file->text), (size_t)(end - file->text)};
}

size_t syntax_line(const struct config_file *file, const char *at)
{
    size_t line = 1;
    for (const char *each = file->text; each < at; each++)
        line += *each == '\n';
    return line;
}

bool syntax_error(struct config_file *file, const char *at, const char *message, const char *help)
{
    struct span span = syntax_span(file, at, at + (*at != '\0'));
    diag_error(file->c, span, DIAG_CONNECT_SYNTAX, "%s", message)->help = help;
    return false;
}

static bool has_room(struct config_file *file, const char *at, size_t count, size_t most,
                     const char *what)
{
    return count < most ||
           syntax_error(file, at, ks_format(&file->c->arena, "there are over %zu %s", most, what),
                        "check that this is the file you meant, or divide it");
}

static struct config_file *add_file(struct compilation *c, struct config_input *input,
                                    struct source source)
{
    struct config_file *file = ks_new(&c->arena, struct config_file);
    char *text = ks_strndup(&c->arena, source.text, source.size);
    *file = (struct config_file){c, input, {source.path, text, source.size}, text};
    return *ks_push(&c->arena, &input->files, file);
}

struct config_file *syntax_part(struct config_file *file, const char *at, const char *text)
{
    if (!has_room(file, at, file->input->files.count, MOST_CONFIGS, "configs"))
        return NULL;
    size_t before = syntax_line(file, at) - 1;
    char *placed = ks_format(&file->c->arena, "%*s%s", (int)before, "", text);
    memset(placed, '\n', before);
    return add_file(file->c, file->input,
                    (struct source){file->source.path, placed, strlen(placed)});
}

struct config_table *syntax_begin(struct config_file *file, const char *at)
{
    struct config_tables *tables = &file->input->tables;
    if (!has_room(file, at, tables->count, MOST_CONFIGS, "configs"))
        return NULL;
    struct config_table *table = ks_new(&file->c->arena, struct config_table);
    table->file = file;
    /* The first is known by its file alone. */
    table->place =
        tables->count ? syntax_span(file, at, at + 1) : (struct span){.source = &file->source};
    return *ks_push(&file->c->arena, tables, table);
}

bool syntax_add(struct config_table *table, struct entry entry)
{
    struct config_file *file = table->file;
    struct ks_arena *arena = &file->c->arena;
    if (!has_room(file, file->text + entry.name_span.start, table->entries.count, MOST_OPTIONS,
                  "options"))
        return false;

    struct ks_strings trimmed = config_split(arena, entry.value, "");
    entry.value = trimmed.count ? trimmed.items[0] : "";
    struct entry *earlier = ks_map_find(&table->by_name, entry.name);
    if (earlier)
        earlier->is_taken = true;
    struct entry *kept = ks_copy(arena, &entry, sizeof entry);
    ks_push(arena, &table->entries, kept);
    ks_map_set(&table->by_name, arena, entry.name, kept);
    return true;
}

static bool ends_with(const char *path, const char *ending)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ending) == 0;
}

bool syntax_has_ending(const struct config_file *file, const char *ending)
{
    return ends_with(file->source.path, ending);
}

/* People name these files freely, so the content decides before the name does. */
static bool read_any(struct config_file *file)
{
    const char *start = file->text + strspn(file->text, " \t\r\n");
    if (!*start)
        return syntax_error(file, start, "the file is empty", HOW_TO_GET_ONE);
    if (*start == '{' || (*start == '[' && !syntax_is_script(file)))
        return syntax_read_json(file);
    if (syntax_is_ksql(file))
        return syntax_read_ksql(file);
    if (syntax_is_yaml(file) && !config_after(start, "#!") && !syntax_has_ending(file, ".sh"))
        return syntax_read_yaml(file);
    return syntax_is_script(file) ? syntax_read_script(file) : syntax_read_properties(file);
}

/* That is how Java writes and reads properties. Many are UTF-8 all the same. */
static bool is_latin_1(const struct source *source)
{
    return ends_with(source->path, ".properties") && !encoding_marked(source) &&
           !ks_utf8_valid(source->text, source->size);
}

struct config_input *config_read(struct compilation *c, const struct source *source)
{
    struct config_input *input = ks_new(&c->arena, struct config_input);
    source = encoding_convert(&c->arena, source, is_latin_1(source) ? "ISO-8859-1" : NULL);
    size_t mark = ks_bom_size(source->text, source->size);
    struct config_file *file =
        add_file(c, input, (struct source){source->path, source->text + mark, source->size - mark});
    bool is_read = encoding_check(c, &file->source) && read_any(file);
    if (is_read && !input->tables.count)
        is_read =
            syntax_error(file, file->text, "nothing here has a connector.class", HOW_TO_GET_ONE);
    input->is_malformed = !is_read;
    return input;
}

/* Lines and columns stay where they are. */
void syntax_blot(struct config_file *file, size_t start, size_t end)
{
    for (char *at = file->text + start; at < file->text + end; at++)
        if (!isspace((unsigned char)*at) && !strchr("\"',", *at))
            *at = '*';
}

/* In a file that could not be read, a secret may be anywhere after a word that hints at one. */
static void hide_by_hint(struct config_file *file)
{
    static const char *const hints[] = {"password",  "secret", "token", "jaas.config",
                                        "user.info", ".url",   ".key"};
    for (size_t at = 0; at < file->source.size; at++) {
        for (size_t i = 0; i < KS_COUNT(hints); i++) {
            size_t end = at + strlen(hints[i]);
            if (strncasecmp(file->text + at, hints[i], end - at) == 0)
                syntax_blot(file, end, end + strcspn(file->text + end, "\n"));
        }
    }
}

void config_hide_secrets(struct config_input *input)
{
    if (input->is_malformed) {
        ks_each(file, &input->files)
            hide_by_hint(*file);
        return;
    }
    ks_each(table, &input->tables)
        ks_each(entry, &(*table)->entries)
            if (!(*entry)->is_public && !(*entry)->is_implied)
                syntax_blot((*table)->file, (*entry)->value_span.start, (*entry)->value_span.end);
}
