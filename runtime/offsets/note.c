#include "runtime/offsets/note.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/base/map.h"

enum {
    LONGEST_NOTE = 4000, /* offset.metadata.max.bytes is 4096 */
    LONGEST_TO = 3000,
};

static const char *escape(struct ks_arena *arena, const char *text)
{
    struct ks_buffer out = {0};
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at <= ' ' || *at > '~' || strchr("%/;", *at))
            ks_printf(&out, "%%%02X", *at);
        else
            ks_putc(&out, *at);
    }
    return ks_buffer_finish(&out, arena);
}

/* In place. */
static const char *unescape(char *text)
{
    char *out = text;
    for (const char *at = text; *at; at++) {
        if (*at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            *out++ = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else {
            *out++ = *at;
        }
    }
    *out = '\0';
    return text;
}

/* Puts as many of the list's last items as leave the text within `limit`. */
static void put_destinations(struct ks_buffer *out, struct ks_arena *arena, const char *key,
                             const struct ks_destinations *list, size_t limit)
{
    struct ks_strings entries = {0};
    size_t size = ks_buffer_size(out);
    for (size_t i = list->count; i-- > 0;) {
        const struct ks_destination *item = &list->items[i];
        const char *entry =
            ks_format(arena, ";%s=%s%s%s", key, item->schema ? escape(arena, item->schema) : "",
                      item->schema ? "/" : "", escape(arena, item->name));
        size += strlen(entry);
        if (size > limit)
            break;
        ks_push(arena, &entries, entry);
    }
    while (entries.count)
        ks_puts(out, entries.items[--entries.count]);
}

const char *ks_note_print(struct ks_arena *arena, const struct ks_note *note)
{
    struct ks_buffer out = {0};
    if (note->sink)
        ks_printf(&out, ";sink=%s", note->sink);
    put_destinations(&out, arena, "to", &note->to, LONGEST_TO);
    if (note->partitions)
        ks_printf(&out, ";partitions=%d", note->partitions);
    ks_printf(&out, "%s%s%s", note->unread ? ";unread" : "", note->backfill ? ";backfill" : "",
              note->keys_differ ? ";keys_differ" : "");
    if (note->scattered_until)
        ks_printf(&out, ";scattered_until=%lld", (long long)note->scattered_until);
    if (note->first_ids)
        ks_printf(&out, ";first_ids=%s", escape(arena, note->first_ids));
    if (note->source)
        ks_printf(&out, ";source=%s", note->source);
    if (note->snapshot.id)
        ks_printf(&out, ";snapshot=%x,%x,%lld,%lld", note->snapshot.id, note->snapshot.table,
                  (long long)note->snapshot.offset, (long long)note->snapshot.time);
    put_destinations(&out, arena, "filled", &note->filled, LONGEST_NOTE);
    const char *text = ks_buffer_finish(&out, arena);
    return *text ? text + 1 : NULL;
}

static struct ks_destination parse_destination(char *text)
{
    char *first = strsep(&text, "/");
    return text ? (struct ks_destination){unescape(first), unescape(text)}
                : (struct ks_destination){NULL, unescape(first)};
}

static struct ks_snapshot_note parse_snapshot(char *text)
{
    int64_t numbers[4] = {0};
    for (int i = 0; i < 4 && text; i++)
        numbers[i] = strtoll(strsep(&text, ","), NULL, i < 2 ? 16 : 10);
    return (struct ks_snapshot_note){(uint32_t)numbers[0], (uint32_t)numbers[1], numbers[2],
                                     numbers[3]};
}

struct ks_note ks_note_parse(struct ks_arena *arena, const char *text)
{
    struct ks_note note = {0};
    for (char *rest = text ? ks_strdup(arena, text) : NULL; rest;) {
        char *value = strsep(&rest, ";");
        const char *key = strsep(&value, "=");
        note.unread |= strcmp(key, "unread") == 0;
        note.backfill |= strcmp(key, "backfill") == 0;
        note.keys_differ |= strcmp(key, "keys_differ") == 0;
        if (value && strcmp(key, "sink") == 0)
            note.sink = value;
        if (value && strcmp(key, "to") == 0)
            ks_push(arena, &note.to, parse_destination(value));
        if (value && strcmp(key, "partitions") == 0)
            note.partitions = (int32_t)strtol(value, NULL, 10);
        if (value && strcmp(key, "filled") == 0)
            ks_push(arena, &note.filled, parse_destination(value));
        if (value && strcmp(key, "scattered_until") == 0)
            note.scattered_until = strtoll(value, NULL, 10);
        if (value && strcmp(key, "first_ids") == 0)
            note.first_ids = unescape(value);
        if (value && strcmp(key, "source") == 0)
            note.source = value;
        if (value && strcmp(key, "snapshot") == 0)
            note.snapshot = parse_snapshot(value);
    }
    return note;
}

uint64_t ks_note_hash(const char *text)
{
    return text ? ks_hash(text, strlen(text)) : 0;
}
