#include "runtime/base/settings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/bom.h"
#include "runtime/base/buffer.h"
#include "runtime/base/quantity.h"
#include "runtime/base/variable.h"

enum {
    MAX_FILE_SIZE = 1 << 20
};

__attribute__((format(printf, 3, 4))) static void fail(struct ks_settings *settings,
                                                       const char *path, const char *format, ...)
{
    if (settings->status != KS_OK)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *why = ks_vformat(settings->arena, format, arguments);
    va_end(arguments);
    settings->status = ks_fail(settings->error, KS_FAULT, "%s: %s", path, why);
}

static const char *as_written(const struct ks_settings *settings, const char *path)
{
    for (const struct ks_setting *setting = settings->list; setting->path; setting++)
        if (strcmp(setting->path, path) == 0)
            return setting->text;
    return NULL;
}

static const char *in_folder(struct ks_settings *settings, const char *setting, const char *name)
{
    const char *folder = as_written(settings, setting);
    return folder && *name != '/' ? ks_format(settings->arena, "%s%s", folder, name) : name;
}

const char *ks_setting_locate(struct ks_settings *settings, const char *path, const char *name)
{
    name = in_folder(settings, ks_format(settings->arena, KS_FOLDER_OF "%s", path), name);
    return in_folder(settings, KS_SPEC_FOLDER, name);
}

/* Such an option may also hold PEM text, or librdkafka's word for the system's authorities. */
static bool names_a_file(const char *path, const char *value)
{
    static const char *const endings[] = {
        ".registry.ca", ".registry.cert", ".registry.key", ".oauth.ca", ".tls.ca",
        ".tls.cert",    ".tls.key",       ".location",     ".keytab",
    };
    for (size_t i = 0; i < KS_COUNT(endings); i++) {
        const char *found = strstr(path, endings[i]);
        if (found && strcmp(found, endings[i]) == 0)
            return *value && !strstr(value, "-----BEGIN") && strcmp(value, "probe") != 0;
    }
    return false;
}

/* Returns NULL, or why it cannot. */
static const char *read_file(const char *name, struct ks_buffer *out)
{
    FILE *file = fopen(name, "rbe");
    if (!file)
        return strerror(errno);
    ks_u8 *room = ks_buffer_room(out, MAX_FILE_SIZE + 1);
    size_t size = fread(room, 1, MAX_FILE_SIZE + 1, file);
    const char *problem = ferror(file) ? strerror(errno) : NULL;
    fclose(file);
    out->at += size;
    if (size > MAX_FILE_SIZE)
        return "it is larger than 1 MiB";
    return memchr(room, '\0', size) ? "it is not UTF-8 text" : problem;
}

/* An editor's byte order mark and last line break are no part of a secret. */
static void put_file(struct ks_settings *settings, const char *path, const char *name,
                     struct ks_buffer *out)
{
    struct ks_buffer contents = {0};
    const char *problem = read_file(name, &contents);
    if (problem)
        fail(settings, path, "cannot read %s: %s", name, problem);
    const char *text = ks_after_bom(ks_buffer_text(&contents));
    size_t size = strlen(text);
    while (size && (text[size - 1] == '\n' || text[size - 1] == '\r'))
        size--;
    ks_put(out, text, size);
    ks_buffer_free(&contents);
}

static const char *expand(struct ks_settings *settings, const char *path, const char *text,
                          const char *topic);

/* An empty variable is refused like a missing one: an empty address would mean a library's
 * default server. */
static const char *from_environment(struct ks_settings *settings, const char *path,
                                    const struct ks_piece *piece, const char *topic)
{
    const char *value = getenv(piece->text);
    if (value && *value)
        return value;
    if (piece->fallback)
        return expand(settings, path, piece->fallback, topic);
    if (value)
        fail(settings, path, "the variable %s is empty; if it may be, write ${%s:-}", piece->text,
             piece->text);
    else
        fail(settings, path, "the variable %s is not set", piece->text);
    return "";
}

static const char *expand(struct ks_settings *settings, const char *path, const char *text,
                          const char *topic)
{
    struct ks_buffer out = {0};
    struct ks_pieces pieces = ks_variable_split(settings->arena, text);
    ks_each(piece, &pieces) {
        switch (piece->kind) {
        case KS_PIECE_TEXT:
            ks_puts(&out, piece->text);
            break;
        case KS_PIECE_ENVIRONMENT:
            ks_puts(&out, from_environment(settings, path, piece, topic));
            break;
        case KS_PIECE_FILE:
            put_file(settings, path, in_folder(settings, KS_SPEC_FOLDER, piece->text), &out);
            break;
        case KS_PIECE_TOPIC:
            ks_puts(&out, topic ? topic : "${topic}");
            break;
        case KS_PIECE_MALFORMED:
            fail(settings, path, "%s", piece->text);
            break;
        }
    }
    return ks_buffer_finish(&out, settings->arena);
}

const char *ks_setting_expand(struct ks_settings *settings, const char *path, const char *text,
                              const char *topic)
{
    const char *value = expand(settings, path, text, topic);
    return names_a_file(path, value) ? ks_setting_locate(settings, path, value) : value;
}

const char *ks_setting_text(struct ks_settings *settings, const char *path)
{
    const char *text = as_written(settings, path);
    return text ? ks_setting_expand(settings, path, text, NULL) : NULL;
}

struct ks_strings ks_setting_list(struct ks_settings *settings, const char *path)
{
    struct ks_strings list = {0};
    for (const struct ks_setting *setting = settings->list; setting->path; setting++)
        if (strcmp(setting->path, path) == 0)
            ks_push(settings->arena, &list, ks_setting_expand(settings, path, setting->text, NULL));
    return list;
}

struct ks_properties ks_setting_map(struct ks_settings *settings, const char *path)
{
    struct ks_properties map = {0};
    size_t size = strlen(path);
    for (const struct ks_setting *setting = settings->list; setting->path; setting++) {
        if (strncmp(setting->path, path, size) != 0 || setting->path[size] != '.')
            continue;
        const char *text = ks_setting_expand(settings, setting->path, setting->text, NULL);
        ks_push(settings->arena, &map, {setting->path + size + 1, text});
    }
    return map;
}

/* The compiler cannot check what a variable will hold, so it passes on the option's range, as the
 * list "<path>:range". */
static bool within_range(struct ks_settings *settings, const char *path,
                         const struct ks_quantity *quantity, int64_t value)
{
    struct ks_strings range =
        ks_setting_list(settings, ks_format(settings->arena, "%s:range", path));
    int64_t min, max;
    if (range.count != 2 || !ks_quantity_parse(quantity, range.items[0], &min) ||
        !ks_quantity_parse(quantity, range.items[1], &max) || (value >= min && value <= max))
        return true;
    fail(settings, path, "%s is not between %s and %s",
         ks_quantity_print(settings->arena, quantity, value), range.items[0], range.items[1]);
    return false;
}

static int64_t read_quantity(struct ks_settings *settings, const char *path,
                             const struct ks_quantity *quantity)
{
    const char *text = ks_setting_text(settings, path);
    int64_t value;
    if (!text)
        return 0;
    if (ks_quantity_parse(quantity, text, &value))
        return within_range(settings, path, quantity, value) ? value : 0;
    fail(settings, path, "\"%s\" is not %s", text, quantity->expected);
    return 0;
}

bool ks_setting_flag(struct ks_settings *settings, const char *path)
{
    return read_quantity(settings, path, &ks_flag) != 0;
}

int64_t ks_setting_number(struct ks_settings *settings, const char *path)
{
    return read_quantity(settings, path, &ks_count);
}

int64_t ks_setting_millis(struct ks_settings *settings, const char *path)
{
    return read_quantity(settings, path, &ks_duration);
}

int64_t ks_setting_bytes(struct ks_settings *settings, const char *path)
{
    return read_quantity(settings, path, &ks_byte_size);
}

const char *ks_pipeline_name(const struct ks_setting *list)
{
    while (list->path && strcmp(list->path, KS_PIPELINE_NAME) != 0)
        list++;
    return list->path ? list->text : "";
}
