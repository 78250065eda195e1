/* One pass copies the text. It goes down only where a path leads, and carries what is left of each
 * path that does. So its depth is that of the longest path, whatever the record's is. */
#include "runtime/formats/json_unquote.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/json_scan.h"

/* What is left of the paths that lead to a value. Each is empty, or starts with a step. */
struct trail {
    const char **rests;
    size_t count;
};

/* Appends the text of a string token. False if it has half a surrogate pair. */
static bool put_unescaped(struct ks_buffer *out, const ks_u8 *token, size_t size)
{
    struct ks_json_fault fault;
    ks_u8 *end = ks_json_unescape(token + 1, size - 2, ks_buffer_room(out, size), &fault);
    if (end)
        out->at = end;
    return end;
}

/* The one value that the text is, without what surrounds it; empty if it is not JSON. */
static struct ks_cursor value_in(const ks_u8 *text, size_t size)
{
    struct ks_json_fault fault;
    const ks_u8 *end = text + size, *start = ks_json_skip_preamble(text, end);
    const ks_u8 *after = ks_json_skip(start, end, &fault);
    bool is_json = after && ks_json_skip_space(after, end) == end;
    return (struct ks_cursor){start, is_json ? after : start};
}

/* The JSON in a string token, kept in `text`; empty if there is none. */
static struct ks_cursor quoted_value(struct ks_buffer *text, const ks_u8 *token, size_t size)
{
    return put_unescaped(text, token, size) ? value_in(text->start, ks_buffer_size(text))
                                            : (struct ks_cursor){0};
}

/* What is left after a step to the member of that name, or with none to an item; or NULL. */
static const char *after_step(const char *rest, const struct ks_buffer *name)
{
    if (strncmp(rest, "[]", 2) == 0)
        return rest + 2;
    if (!name || !*rest)
        return NULL;
    size_t size = ks_buffer_size(name);
    rest += *rest == '.';
    bool is_named = strnlen(rest, size) == size && memcmp(rest, name->start, size) == 0;
    return is_named && strchr(".[", rest[size]) ? rest + size : NULL;
}

static void copy_value(struct ks_buffer *out, struct ks_cursor value, struct trail trail);

/* The end of the well-formed value that comes next, which *at is moved to. */
static const ks_u8 *end_of_next(const ks_u8 **at, const ks_u8 *end)
{
    struct ks_json_fault fault;
    *at = ks_json_skip_space(*at, end);
    return ks_json_skip(*at, end, &fault);
}

static void copy_collection(struct ks_buffer *out, struct ks_cursor value, struct trail trail)
{
    bool is_object = *value.at == '{';
    const ks_u8 *copied = value.at, *at = value.at + 1, *last = value.end - 1;
    struct trail inner = {.rests = ks_resize(NULL, trail.count * sizeof *trail.rests)};
    struct ks_buffer name = {0};

    while (ks_json_skip_space(at, value.end) < last) {
        bool has_name = false;
        if (is_object) {
            const ks_u8 *end = end_of_next(&at, value.end);
            name.at = name.start;
            has_name = put_unescaped(&name, at, (size_t)(end - at));
            at = ks_json_skip_space(end, value.end) + strlen(":");
        }
        inner.count = 0;
        for (size_t i = 0; i < trail.count; i++) {
            inner.rests[inner.count] = after_step(trail.rests[i], has_name ? &name : NULL);
            inner.count += inner.rests[inner.count] != NULL;
        }
        const ks_u8 *end = end_of_next(&at, value.end);
        if (inner.count) {
            ks_put(out, copied, (size_t)(at - copied));
            copy_value(out, (struct ks_cursor){at, end}, inner);
            copied = end;
        }
        at = ks_json_skip_space(end, value.end) + 1; /* a comma, or the closing bracket */
    }
    ks_put(out, copied, (size_t)(value.end - copied));
    ks_buffer_free(&name);
    free((void *)inner.rests);
}

static void copy_value(struct ks_buffer *out, struct ks_cursor value, struct trail trail)
{
    bool ends_here = false, goes_on = false;
    for (size_t i = 0; i < trail.count; i++)
        *(*trail.rests[i] ? &goes_on : &ends_here) = true;

    struct ks_buffer text = {0};
    if (ends_here && *value.at == '"') {
        struct ks_cursor held = quoted_value(&text, value.at, (size_t)(value.end - value.at));
        value = held.at < held.end ? held : value;
    }
    if (goes_on && (*value.at == '{' || *value.at == '['))
        copy_collection(out, value, trail);
    else
        ks_put(out, value.at, (size_t)(value.end - value.at));
    ks_buffer_free(&text);
}

static const char *after_root(const char *path)
{
    static const char *const roots[] = {"$value", "$key"};
    for (size_t i = 0; i < KS_COUNT(roots); i++) {
        size_t size = strlen(roots[i]);
        if (strncmp(path, roots[i], size) == 0 && strchr(".[", path[size]))
            return path + size;
    }
    return path;
}

struct ks_value ks_unquote(struct ks_unquoter *unquoter, struct ks_value json)
{
    struct ks_cursor value = json.size ? value_in(json.p, json.size) : (struct ks_cursor){0};
    if (value.at == value.end)
        return json;

    struct trail trail = {.count = unquoter->paths.count};
    trail.rests = ks_resize(NULL, trail.count * sizeof *trail.rests);
    for (size_t i = 0; i < trail.count; i++)
        trail.rests[i] = after_root(unquoter->paths.items[i]);
    ks_buffer_truncate(&unquoter->text, 0);
    copy_value(&unquoter->text, value, trail);
    free((void *)trail.rests);
    return (struct ks_value){.p = unquoter->text.start, .size = ks_buffer_size(&unquoter->text)};
}

void ks_unquoter_free(struct ks_unquoter *unquoter)
{
    ks_buffer_free(&unquoter->text);
}

ks_u8 ks_quoted_json_start(const ks_u8 *token, size_t size)
{
    struct ks_buffer text = {0};
    struct ks_cursor held = quoted_value(&text, token, size);
    ks_u8 first = held.at < held.end ? *held.at : 0;
    ks_buffer_free(&text);
    return first;
}

const char *ks_unquote_advice(struct ks_record *rec, const char *path)
{
    const char *part = strncmp(path, "$key", strlen("$key")) == 0 ? "key" : "value";
    const char *within = after_root(path), *shown = *within == '.' ? within + 1 : path;
    const char *quote = strpbrk(shown, "[]{},:# ") ? "\"" : "";
    return ks_format(rec->scratch, "; to read what it holds, add `unquote: [%s%s%s]` to source.%s",
                     quote, shown, quote, part);
}
