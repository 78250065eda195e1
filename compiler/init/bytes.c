/* Values go by their majority, since a topic may hold a few bad records. Keys have to agree, as any
 * key at all can be taken as bytes. Where two readings give different values, such as an integer
 * and a float, the bytes are kept. */
#include "compiler/init/bytes.h"

#include <string.h>

#include "runtime/codecs/json_scan.h"
#include "runtime/formats/guess.h"
#include "runtime/formats/json_envelope.h"
#include "runtime/registry/signs.h"

enum {
    MOST_CSV_COLUMNS = 250
};

struct parts {
    struct ks_value *items;
    size_t count, capacity;
};

static struct ks_value part_of(const struct ks_message *message, const struct part_findings *part)
{
    struct ks_window window;
    if (!part->is_key)
        return message->value;
    return !message->key.null && part->window &&
                   ks_window_split(part->window, &message->key, &window)
               ? window.key
               : message->key;
}

static bool is_enough(const struct part_findings *part, size_t count, size_t total)
{
    return count && (part->is_key ? count == total : count > total / 2);
}

enum ks_window_kind bytes_window(const struct ks_messages *sample)
{
    enum ks_window_kind least = KS_WINDOW_SESSION;
    bool any = false;
    ks_each(message, sample) {
        if (message->key.null)
            continue;
        enum ks_window_kind kind = ks_window_guess(&message->key);
        least = kind < least ? kind : least;
        any = true;
    }
    return any ? least : KS_WINDOW_NONE;
}

static const char *framing_of(const struct ks_message *message, const struct part_findings *part)
{
    struct ks_message plain = *message;
    if (part->is_key)
        plain.key = part_of(message, part);
    return ks_framing_guess(&plain, part->is_key);
}

const char *bytes_framing(const struct ks_messages *sample, const struct part_findings *part)
{
    const char *leader = NULL;
    size_t lead = 0, framed = 0, total = 0;
    ks_each(message, sample) { /* Boyer and Moore's vote */
        const char *framing = framing_of(message, part);
        total += !part_of(message, part).null;
        if (!framing)
            continue;
        framed++;
        leader = lead ? leader : framing;
        lead = strcmp(leader, framing) == 0 ? lead + 1 : lead - 1;
    }
    return is_enough(part, framed, total) ? leader : NULL;
}

bool bytes_may_be_numbers(const struct ks_messages *sample, const struct part_findings *part)
{
    ks_each(message, sample) {
        struct ks_value bytes = part_of(message, part);
        if (!bytes.null && bytes.size != sizeof(int64_t))
            return false;
    }
    return true;
}

static size_t count_if(const struct parts *parts, bool (*holds)(const struct ks_value *))
{
    size_t count = 0;
    ks_each(bytes, parts)
        count += holds(bytes);
    return count;
}

/* A bare number or string is taken as text, which keeps it whichever it is. */
static bool is_json(const struct ks_value *bytes)
{
    struct ks_json_fault fault;
    const ks_u8 *end = bytes->p + bytes->size, *at = ks_json_skip_preamble(bytes->p, end);
    return at < end && (*at == '{' || *at == '[') &&
           ks_json_validate(at, (size_t)(end - at), &fault);
}

static bool is_envelope(const struct ks_value *bytes)
{
    struct ks_json_envelope envelope;
    if (!is_json(bytes) || !ks_json_envelope_split(bytes, &envelope))
        return false;
    struct ks_arena scratch = {0};
    struct json_members schema = json_members_of(&scratch, &envelope.schema);
    bool has_type = json_member(&schema, "type");
    ks_arena_free(&scratch);
    return has_type;
}

static bool is_text(const struct ks_value *bytes)
{
    return !bytes->size || ks_looks_like_text(bytes);
}

/* Its first 12 bits are alike, so as a float it would be NaN or next to nothing. */
static bool is_no_float(const struct ks_value *bytes)
{
    static const ks_u8 zero[sizeof(int64_t)];
    unsigned top = (unsigned)bytes->p[0] << 4 | bytes->p[1] >> 4;
    if (bytes->size == sizeof(int32_t))
        return (top < 8 && memcmp(bytes->p, zero, bytes->size) != 0) || top > 0xffc;
    return (top == 0 && memcmp(bytes->p, zero, bytes->size) != 0) ||
           (top == 0xfff && bytes->p[1] > 0xf8);
}

static bool all_have_size(const struct parts *parts, size_t size)
{
    ks_each(bytes, parts)
        if (bytes->size != size)
            return false;
    return true;
}

static void recognise_binary(const struct parts *parts, struct part_findings *part)
{
    bool is_short = all_have_size(parts, sizeof(int32_t));
    part->format = "bytes";
    if (!is_short && !all_have_size(parts, sizeof(int64_t)))
        part->doubt = "Not text, and no registry has its schema. For Avro or Protobuf, give the "
                      "format with `framing: none` and a `schema` file.";
    else if (count_if(parts, is_no_float) > parts->count / 2)
        part->format = is_short ? "int32" : "int64";
    else
        part->doubt = is_short ? "Four bytes, which may be an int32 or a float32."
                               : "Eight bytes, which may be an int64 or a float64.";
}

/* The columns of one line of CSV; 0 if it is none, or reads like a sentence. */
static size_t count_columns(const struct ks_value *line, ks_u8 delimiter)
{
    size_t count = 1, size = line->size;
    while (size && (line->p[size - 1] == '\n' || line->p[size - 1] == '\r'))
        size--;
    bool is_quoted = false;
    for (size_t i = 0; i < size; i++) {
        is_quoted ^= line->p[i] == '"';
        if (is_quoted)
            continue;
        bool divides = line->p[i] == delimiter;
        if (strchr("\r\n{", line->p[i]) || (divides && i + 1 < size && line->p[i + 1] == ' '))
            return 0;
        count += divides;
    }
    return is_quoted ? 0 : count;
}

static void recognise_csv(struct ks_arena *arena, const struct parts *parts,
                          struct part_findings *part)
{
    /* The comma is last, as a file with another delimiter may have it in its numbers. */
    static const char *const delimiters[] = {"\t", ";", "|", ","};
    for (size_t i = 0; i < KS_COUNT(delimiters) && parts->count > 1; i++) {
        size_t count = count_columns(parts->items, (ks_u8)*delimiters[i]);
        ks_each(line, parts)
            count = count_columns(line, (ks_u8)*delimiters[i]) == count ? count : 0;
        if (count < 2 || count > MOST_CSV_COLUMNS)
            continue;
        part->format = "csv";
        part->delimiter = i ? delimiters[i] : "tab";
        for (size_t column = 1; column <= count; column++)
            ks_push(arena, &part->members, ks_format(arena, "column_%zu", column));
        return;
    }
}

/* The row of a change event, or NULL if it is no such event. A delete's is JSON's null. */
static const struct ks_value *row_of(const struct json_members *event)
{
    static const struct ks_value none = {.p = (const ks_u8 *)"null", .size = 4};
    const struct ks_value *op = json_member(event, "op"), *after = json_member(event, "after");
    bool has_op = op && op->size == 3 && strchr("crudtm", op->p[1]) && *op->p == '"';
    const struct ks_value *source = json_member(event, "source");
    if (!has_op || !(after || json_member(event, "before")) || (source && *source->p != '{'))
        return NULL;
    return after ? after : &none;
}

/* Adds the rows of change events, and returns how many events there were. A delete's old row
 * counts only if there is no other, since it may be filled up with zeros and empty texts. */
static size_t add_rows(struct ks_arena *arena, const struct parts *parts,
                       struct part_findings *part)
{
    struct ks_arena scratch = {0};
    struct json_columns deleted = {0};
    size_t events = 0;
    part->changes = CHANGES_ROWS;
    ks_each(bytes, parts) {
        ks_arena_reset(&scratch);
        struct json_members event = json_members_of(&scratch, bytes);
        const struct ks_value *row = row_of(&event), *before = json_member(&event, "before");
        events += row != NULL;
        if (row && *row->p == '"')
            part->changes = CHANGES_DOCUMENTS;
        else if (row && *row->p == '{')
            json_columns_add(arena, &part->columns, row);
        else if (row && before && *before->p == '{')
            json_columns_add(arena, &deleted, before);
    }
    if (!part->columns.records)
        part->columns = deleted;
    ks_arena_free(&scratch);
    return events;
}

static void recognise_json(struct ks_arena *arena, const struct parts *all,
                           struct part_findings *part)
{
    struct parts parts = {0};
    ks_each(bytes, all)
        if (is_json(bytes))
            ks_push(arena, &parts, *bytes);
    part->format = "json";
    if (part->is_key || add_rows(arena, &parts, part) <= parts.count / 2) {
        part->columns = (struct json_columns){0};
        ks_each(bytes, &parts)
            json_columns_add(arena, &part->columns, bytes);
        part->changes =
            ks_map_find(&part->columns.by_name, "__deleted") ? CHANGES_FLATTENED : CHANGES_NONE;
    }
    /* To `debezium`, such fields would describe the event, and not its row. */
    bool is_ambiguous = part->changes && (ks_map_find(&part->columns.by_name, "before") ||
                                          ks_map_find(&part->columns.by_name, "after"));
    if (json_columns_fit(&part->columns) && !is_ambiguous)
        ks_each(column, &part->columns.list)
            ks_push(arena, &part->members, (*column)->name);
}

void bytes_recognise(struct ks_arena *arena, const struct ks_messages *sample,
                     struct part_findings *part)
{
    struct parts parts = {0};
    size_t nulls = 0; /* JSON's, which are tombstones if the rest is JSON */
    ks_each(message, sample) {
        struct ks_value bytes = part_of(message, part);
        if (!bytes.null && ks_json_is_null(&bytes))
            nulls++;
        else if (!bytes.null)
            ks_push(arena, &parts, bytes);
    }
    if (!parts.count) {
        part->format = nulls ? "string" : NULL;
    } else if (is_enough(part, count_if(&parts, is_envelope), parts.count)) {
        part->format = "connect_json";
    } else if (is_enough(part, count_if(&parts, is_json), parts.count)) {
        recognise_json(arena, &parts, part);
    } else if (count_if(&parts, is_text) < parts.count) {
        recognise_binary(&parts, part);
    } else {
        part->format = "string";
        if (!part->is_key && !nulls)
            recognise_csv(arena, &parts, part);
    }
}

static bool is_same_text(const struct ks_value *json, const struct ks_value *text)
{
    size_t quote = *json->p == '"';
    return json->size == text->size + 2 * quote && !memcmp(json->p + quote, text->p, text->size);
}

static bool has_key(const struct ks_message *message, const struct findings *findings,
                    struct ks_arena *scratch)
{
    struct json_members value = json_members_of(scratch, &message->value);
    if (strcmp(findings->key.format, "json") != 0) {
        ks_each(member, &value)
            if (is_same_text(&member->value, &message->key))
                return true;
        return false;
    }
    struct json_members key = json_members_of(scratch, &message->key);
    ks_each(member, &key) {
        const struct ks_value *other = member->name ? json_member(&value, member->name) : NULL;
        if (!other || other->size != member->value.size ||
            memcmp(other->p, member->value.p, other->size) != 0)
            return false;
    }
    return key.count;
}

/* Only JSON is compared here. With schemas, the fields' names have to do. */
bool bytes_value_repeats_key(const struct ks_messages *sample, const struct findings *findings)
{
    const struct part_findings *key = &findings->key;
    if (!key->format || strcmp(findings->value.format, "json") != 0)
        return key->members.count &&
               findings_count_shared(key, &findings->value) == key->members.count;
    struct ks_arena scratch = {0};
    bool repeats = true;
    ks_each(message, sample) {
        ks_arena_reset(&scratch);
        if (repeats && !message->key.null && !message->value.null && is_json(&message->value))
            repeats = has_key(message, findings, &scratch);
    }
    ks_arena_free(&scratch);
    return repeats;
}
