/* Confluent's framing: a schema's id or GUID, then Protobuf's message indexes. They stand in a
 * header, or else in front of the body. */
#include "runtime/registry/framing.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "runtime/base/map.h"
#include "runtime/base/settings.h"
#include "runtime/base/try.h"
#include "runtime/codecs/binary.h"
#include "runtime/formats/guess.h"
#include "runtime/formats/json_envelope.h"
#include "runtime/formats/proto_lexer.h"
#include "runtime/formats/varint.h"
#include "runtime/registry/envelope.h"

enum {
    MAGIC_ID = 0,
    ID_END = 1 + 4,
    GUID_END = 1 + KS_UUID_SIZE,
    MAX_INDEXES = 32,
    UNKNOWN_SECONDS = 10,
};

/* What the registry said of an id. That it has none is believed only for a while, since a replica
 * can lag. */
struct answer {
    const struct ks_schema *schema;
    time_t time;
};

struct ks_framing {
    /* The last prefix, when it is an id followed by at most one byte of indexes. */
    ks_u8 last[ID_END + 1];
    size_t last_size;
    const struct ks_schema *last_schema;

    bool is_key, is_framed, has_indexes, is_local, names_message, is_json, has_envelope;
    const char *part, *format, *header;
    const struct ks_setting *settings;
    struct ks_registry *registry;
    const struct ks_schema *file; /* a local one, when records say which message of it they are */
    struct ks_arena names;

    struct ks_map answers;  /* by id or GUID */
    struct ks_map messages; /* schemas, by id or GUID with indexes */
    struct ks_arena arena;
    struct ks_envelopes envelopes;
};

/* A parsed prefix or header. */
struct tag {
    const ks_u8 *p;
    size_t id_size, size;
    int64_t indexes[MAX_INDEXES], index_count;
};

/* As the spec wrote it: none of these options takes variables. */
static const char *part_option(struct ks_framing *framing, const struct ks_setting *settings,
                               const char *name)
{
    const char *path = ks_format(&framing->names, "source.%s.%s", framing->part, name);
    for (; settings->path; settings++)
        if (strcmp(settings->path, path) == 0)
            return ks_strdup(&framing->names, settings->text);
    return NULL;
}

struct ks_framing *ks_framing_open(const struct ks_setting *settings, bool is_key,
                                   struct ks_registry *registry)
{
    struct ks_framing *framing = ks_resize(NULL, sizeof *framing);
    *framing = (struct ks_framing){
        .is_key = is_key,
        .part = is_key ? "key" : "value",
        .header = is_key ? "__key_schema_id" : "__value_schema_id",
        .settings = settings,
        .registry = registry,
    };
    const char *format = part_option(framing, settings, "format");

    framing->format = format ? format : "bytes";
    framing->has_indexes = strcmp(framing->format, "protobuf") == 0;
    framing->is_framed = framing->has_indexes || strcmp(framing->format, "avro") == 0 ||
                         strcmp(framing->format, "json_schema") == 0;
    framing->has_envelope = strcmp(framing->format, "connect_json") == 0;
    framing->is_json = framing->has_envelope || strcmp(framing->format, "json") == 0 ||
                       strcmp(framing->format, "json_schema") == 0;
    framing->is_local = part_option(framing, settings, "schema");
    framing->names_message = part_option(framing, settings, "message");
    return framing;
}

void ks_framing_use_file(struct ks_framing *framing, const struct ks_schema *schema)
{
    if (!schema || !framing->is_local || !framing->has_indexes || framing->names_message)
        return;
    struct ks_schema *file = ks_copy(&framing->names, schema, sizeof *schema);
    file->message = NULL;
    file->fingerprint = ks_fingerprint(&framing->names, file);
    framing->file = file;
}

void ks_framing_close(struct ks_framing *framing)
{
    if (!framing)
        return;
    ks_arena_free(&framing->arena);
    ks_arena_free(&framing->names);
    ks_envelopes_free(&framing->envelopes);
    free(framing);
}

enum ks_status ks_framing_check(struct ks_framing *framing, struct ks_error *error)
{
    return framing->is_framed && !framing->is_local ? ks_registry_check(framing->registry, error)
                                                    : KS_OK;
}

size_t ks_framing_count(const struct ks_framing *framing)
{
    return framing->answers.count + framing->messages.count + framing->envelopes.schemas.count;
}

void ks_framing_forget(struct ks_framing *framing)
{
    ks_arena_free(&framing->arena);
    framing->answers = framing->messages = (struct ks_map){0};
    framing->last_size = 0;
    ks_envelopes_free(&framing->envelopes);
}

/* A count, then that many indexes; a count of 0 stands for the first message. */
static bool read_indexes(struct tag *tag, const ks_u8 *end)
{
    uint64_t number;
    const ks_u8 *at = ks_varint(tag->p + tag->id_size, end, &number);
    if (!at || number % 2 || number / 2 > MAX_INDEXES)
        return false;

    tag->index_count = ks_unzigzag(number);
    for (int64_t i = 0; i < tag->index_count; i++) {
        at = ks_varint(at, end, &number);
        if (!at || number % 2 || number / 2 > INT32_MAX)
            return false;
        tag->indexes[i] = ks_unzigzag(number);
    }
    tag->size = (size_t)(at - tag->p);
    return true;
}

static bool is_first_message(const struct tag *tag)
{
    return tag->index_count == 0 || (tag->index_count == 1 && tag->indexes[0] == 0);
}

static const char *id_text(struct ks_arena *arena, const struct tag *tag)
{
    if (tag->id_size == GUID_END) {
        char text[KS_UUID_TEXT];
        ks_print_uuid(text, tag->p + 1);
        return ks_strndup(arena, text, sizeof text);
    }
    uint32_t id;
    memcpy(&id, tag->p + 1, sizeof id);
    return ks_format(arena, "%d", (int32_t)be32toh(id));
}

static const char *indexes_text(struct ks_arena *arena, const struct tag *tag)
{
    struct ks_buffer text = {0};
    for (int64_t i = 0; i < tag->index_count; i++)
        ks_printf(&text, "%s%d", i ? "." : "", (int)tag->indexes[i]);
    return ks_buffer_finish(&text, arena);
}

/* Ids count within a context, which the first of the spec's subjects names. */
static enum ks_status fetch(struct ks_framing *framing, const struct tag *tag,
                            const struct ks_schema **out, struct ks_error *error)
{
    struct ks_arena *arena = &framing->arena;
    struct ks_settings settings = {.list = framing->settings, .arena = arena, .error = error};
    const char *subject =
        ks_setting_text(&settings, ks_format(arena, "source.%s.subjects", framing->part));
    KS_TRY(settings.status);
    return ks_registry_schema(framing->registry, id_text(arena, tag), tag->id_size == GUID_END,
                              subject, arena, out, error);
}

static enum ks_status ask(struct ks_framing *framing, const struct tag *tag,
                          const struct ks_schema **out, struct ks_error *error)
{
    struct answer *answer = ks_map_get(&framing->answers, tag->p, tag->id_size);
    if (!answer) {
        answer = ks_new(&framing->arena, struct answer);
        ks_map_put(&framing->answers, &framing->arena, tag->p, tag->id_size, answer);
    }
    enum ks_status status = KS_OK;
    if (!answer->schema && labs(time(NULL) - answer->time) > UNKNOWN_SECONDS) {
        status = fetch(framing, tag, &answer->schema, error);
        answer->time = status ? 0 : time(NULL);
    }
    *out = answer->schema;
    return status;
}

static enum ks_status refuse_schema(struct ks_framing *framing, const struct tag *tag,
                                    const struct ks_schema *schema, struct ks_error *error)
{
    struct ks_arena arena = {0};
    const char *id = id_text(&arena, tag);
    if (schema)
        ks_fail(error, KS_REFUSED, "schema id %s is %s, not %s: set source.%s to %s", id,
                schema->format, framing->format, framing->part, schema->format);
    else
        ks_fail(error, KS_REFUSED, "the schema registry has no schema with id %s", id);
    ks_arena_free(&arena);
    return KS_REFUSED;
}

/* Narrows a schema to the message that the indexes select. */
static enum ks_status select_message(struct ks_framing *framing, const struct tag *tag,
                                     const struct ks_schema **schema, struct ks_error *error)
{
    if (is_first_message(tag))
        return KS_OK;
    struct ks_schema *narrowed = ks_map_get(&framing->messages, tag->p, tag->size);
    if (!narrowed) {
        narrowed = ks_copy(&framing->arena, *schema, sizeof **schema);
        narrowed->message = indexes_text(&framing->arena, tag);
        narrowed->fingerprint =
            ks_proto_lacks_message(narrowed->text, tag->indexes, tag->index_count)
                ? NULL
                : ks_fingerprint(&framing->arena, narrowed);
        ks_map_put(&framing->messages, &framing->arena, tag->p, tag->size, narrowed);
    }
    *schema = narrowed;
    if (!narrowed->fingerprint)
        return ks_fail(error, KS_REFUSED, "its schema has no message at index %s",
                       narrowed->message);
    return KS_OK;
}

/* `bytes` start with an id or GUID. Fills in the rest of the tag. */
static enum ks_status resolve(struct ks_framing *framing, const struct ks_value *bytes,
                              struct tag *tag, const struct ks_schema **out, struct ks_error *error)
{
    *out = framing->file;
    if (!framing->is_local) {
        enum ks_status status = ask(framing, tag, out, error);
        if (status)
            return status;
        if (!*out || strcmp((*out)->format, framing->format) != 0)
            return refuse_schema(framing, tag, *out, error);
    }
    if (framing->has_indexes && !read_indexes(tag, bytes->p + bytes->size))
        return ks_fail(error, KS_REFUSED, "no message indexes follow the schema id");
    return *out ? select_message(framing, tag, out, error) : KS_OK;
}

static const struct ks_value *id_header(const struct ks_framing *framing,
                                        const struct ks_message *message)
{
    for (size_t i = message->headers.count; i-- > 0;) {
        const struct ks_header *header = &message->headers.items[i];
        if (strcmp(header->name, framing->header) == 0)
            return header->value.null ? NULL : &header->value;
    }
    return NULL;
}

__attribute__((noinline)) static enum ks_status
unframe_afresh(struct ks_framing *framing, const struct ks_message *message,
               const struct ks_value *part, struct ks_frame *out, struct ks_error *error)
{
    const struct ks_value *header = id_header(framing, message);
    const struct ks_value *bytes = header ? header : part;
    if (header && !ks_looks_framed(header))
        return ks_fail(error, KS_REFUSED, "the header %s holds no schema id", framing->header);
    if (!ks_looks_framed(bytes))
        return ks_fail(error, KS_REFUSED, "it does not start with a schema id, as %s does%s",
                       framing->format, ks_guess_format(part, framing->is_key));

    struct tag tag;
    tag.p = bytes->p;
    tag.size = tag.id_size = bytes->p[0] == MAGIC_ID ? ID_END : GUID_END;
    tag.index_count = 0;
    enum ks_status status = resolve(framing, bytes, &tag, &out->schema, error);
    if (status)
        return status;

    size_t prefix = header ? 0 : tag.size;
    out->body = (struct ks_value){.p = part->p + prefix, .size = part->size - prefix};
    if (!header && prefix <= sizeof framing->last) {
        memcpy(framing->last, tag.p, prefix);
        framing->last_size = prefix;
        framing->last_schema = out->schema;
    }
    return KS_OK;
}

static enum ks_status find_body(struct ks_framing *framing, const struct ks_message *message,
                                struct ks_frame *out, struct ks_error *error)
{
    const struct ks_value *part = framing->is_key ? &message->key : &message->value;
    const struct ks_schema *given = framing->is_key ? message->key_schema : message->value_schema;
    size_t size = framing->last_size;

    if (given) {
        *out = (struct ks_frame){.body = *part, .schema = given};
        return KS_OK;
    }
    if (size && part->size >= size && message->headers.count == 0 &&
        memcmp(part->p, framing->last, ID_END) == 0 &&
        part->p[size - 1] == framing->last[size - 1]) {
        out->body = (struct ks_value){.p = part->p + size, .size = part->size - size};
        out->schema = framing->last_schema;
        return KS_OK;
    }
    if (framing->is_framed)
        return unframe_afresh(framing, message, part, out, error);
    if (framing->has_envelope && !ks_json_is_null(part))
        return ks_unwrap(&framing->envelopes, part, framing->is_key, out, error);
    *out = (struct ks_frame){.body = *part};
    return KS_OK;
}

enum ks_status ks_unframe(struct ks_framing *framing, const struct ks_message *message,
                          struct ks_frame *out, struct ks_error *error)
{
    enum ks_status status = find_body(framing, message, out, error);
    if (!status && framing->is_json && ks_json_is_null(&out->body))
        *out = (struct ks_frame){.body.null = KS_NULL};
    return status;
}
