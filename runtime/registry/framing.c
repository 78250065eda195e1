/* Confluent's framing: a schema's id or GUID, then Protobuf's message indexes. They stand in a
 * header, or else in front of the body. */
#include "runtime/registry/framing.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/base/clock.h"
#include "runtime/base/map.h"
#include "runtime/base/settings.h"
#include "runtime/base/try.h"
#include "runtime/codecs/binary.h"
#include "runtime/formats/guess.h"
#include "runtime/formats/json_envelope.h"
#include "runtime/formats/proto_lexer.h"
#include "runtime/formats/varint.h"
#include "runtime/registry/envelope.h"
#include "runtime/registry/lookup.h"

enum {
    MAGIC_ID = 0,
    ID_END = 1 + 4,
    GUID_END = 1 + KS_UUID_SIZE,
    MAX_INDEXES = 32,
    FIRST_DOUBT_MILLIS = 250,
    LAST_DOUBT_MILLIS = 10000,
    IDS_OF_A_TOPIC = 8, /* that do not count as a burden */
};

/* What an id stands for: the file, a schema, or neither. A refusal holds only for a while, which
 * doubles each time that it is confirmed. */
struct answer {
    bool is_file;
    const struct ks_schema *schema;
    const char *refusal;
    int64_t until, doubt;
};

struct topic {
    const char *name;
    struct ks_map answers;  /* by id or GUID */
    struct ks_map messages; /* schemas, by id or GUID with indexes */
};

struct ks_framing {
    /* The last prefix, when it is an id followed by at most one byte of indexes. */
    ks_u8 last[ID_END + 1];
    size_t last_size;
    const struct ks_schema *last_schema;

    bool is_key, is_framed, has_indexes, is_local, names_message, is_json, has_envelope;
    bool has_registry;
    const char *part, *format, *header;
    struct ks_lookup lookup;
    const struct ks_schema *file; /* the spec's; a .proto one is whole unless a message is named */
    struct ks_strings file_ids;
    struct ks_first_ids *first_ids;
    struct ks_error bad_ids; /* why `ids` cannot be resolved; or empty */
    struct ks_arena names;

    struct ks_map topics;
    struct topic *topic;
    size_t remembered; /* answers and messages */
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

/* Beside a file the registry is optional, so a URL that is empty, as ${URL:-} can be, is none. */
static void read_file_options(struct ks_framing *framing, const struct ks_setting *list)
{
    struct ks_error unset;
    struct ks_settings settings = {.list = list, .arena = &framing->names, .error = &unset};
    const char *url = ks_setting_text(&settings, "source.registry.url");
    framing->has_registry = framing->lookup.registry && (settings.status || (url && *url));

    settings = (struct ks_settings){list, &framing->names, KS_OK, &framing->bad_ids};
    framing->file_ids =
        ks_setting_list(&settings, ks_format(&framing->names, "source.%s.ids", framing->part));
}

struct ks_framing *ks_framing_open(const struct ks_setting *settings, bool is_key,
                                   struct ks_registry *registry)
{
    struct ks_framing *framing = ks_resize(NULL, sizeof *framing);
    *framing = (struct ks_framing){
        .is_key = is_key,
        .part = is_key ? "key" : "value",
        .header = is_key ? "__key_schema_id" : "__value_schema_id",
        .lookup = {registry, settings, .part = is_key ? "key" : "value"},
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
    framing->has_registry = framing->is_framed;
    if (framing->is_framed && framing->is_local)
        read_file_options(framing, settings);
    ks_framing_set_topic(framing, "");
    return framing;
}

void ks_framing_use_file(struct ks_framing *framing, const struct ks_schema *schema,
                         struct ks_first_ids *first_ids)
{
    if (!schema || !framing->is_local)
        return;
    struct ks_schema *file = ks_copy(&framing->names, schema, sizeof *schema);
    if (framing->has_indexes && !framing->names_message) {
        file->message = NULL;
        file->fingerprint = ks_fingerprint(&framing->names, file);
    }
    framing->file = file;
    framing->first_ids = first_ids;
}

void ks_framing_set_topic(struct ks_framing *framing, const char *topic)
{
    framing->last_size = 0;
    framing->topic = ks_map_find(&framing->topics, topic);
    if (framing->topic)
        return;
    framing->topic = ks_new(&framing->arena, struct topic);
    framing->topic->name = ks_strdup(&framing->arena, topic);
    ks_map_set(&framing->topics, &framing->arena, topic, framing->topic);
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
    if (*framing->bad_ids.text)
        return ks_fail(error, KS_FAULT, "%s", framing->bad_ids.text);
    return framing->has_registry && !framing->file_ids.count
               ? ks_registry_check(framing->lookup.registry, error)
               : KS_OK;
}

bool ks_framing_is_given(const struct ks_framing *framing)
{
    return framing->is_framed ? framing->is_local : !framing->has_envelope;
}

bool ks_framing_has_defaults(const struct ks_framing *framing)
{
    return strcmp(framing->format, "avro") == 0 && !framing->is_local;
}

enum ks_status ks_framing_versions(struct ks_framing *framing, const char *topic, int min_version,
                                   struct ks_arena *arena, struct ks_schemas *out,
                                   struct ks_error *error)
{
    struct ks_strings subjects;
    if (!framing->is_framed || framing->is_local)
        return KS_OK;
    KS_TRY(ks_lookup_subjects(&framing->lookup, topic, arena, &subjects, error));
    if (subjects.count != 1)
        return KS_OK;
    return ks_registry_versions(framing->lookup.registry, subjects.items[0], min_version, arena,
                                out, error);
}

size_t ks_framing_count(const struct ks_framing *framing)
{
    size_t allowed = MIN(framing->remembered, IDS_OF_A_TOPIC * framing->topics.count);
    return framing->remembered - allowed + framing->envelopes.schemas.count;
}

void ks_framing_forget(struct ks_framing *framing)
{
    ks_arena_free(&framing->arena);
    framing->topics = (struct ks_map){0};
    framing->remembered = 0;
    ks_framing_set_topic(framing, "");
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

/* Where the spec names the file's message, the indexes select none, and so count as a part of the
 * id: 7/1.2. */
static bool indexes_are_in_id(const struct ks_framing *framing)
{
    return framing->is_local && framing->names_message;
}

static const char *file_id_text(struct ks_framing *framing, struct ks_arena *arena,
                                const struct tag *tag)
{
    if (!indexes_are_in_id(framing) || is_first_message(tag))
        return id_text(arena, tag);
    return ks_format(arena, "%s/%s", id_text(arena, tag), indexes_text(arena, tag));
}

static bool is_listed(const struct ks_framing *framing, const char *id)
{
    ks_each(listed, &framing->file_ids)
        if (strcmp(*listed, id) == 0)
            return true;
    return false;
}

/* Without a registry: is this id the file's? */
static enum ks_status judge(struct ks_framing *framing, const char *id, struct ks_error *error)
{
    const char *first;
    if (framing->file_ids.count)
        return ks_fail(error, KS_REFUSED,
                       "schema id %s is not among source.%s.ids: set source.registry, or add it "
                       "there if the schema file is its schema",
                       id, framing->part);
    if (!framing->first_ids)
        return KS_OK;
    switch (ks_first_ids_meet(framing->first_ids, framing->topic->name, framing->is_key, id,
                              framing->file->fingerprint, &first)) {
    case KS_ID_IS_ANOTHER:
        return ks_fail(error, KS_REFUSED,
                       "its schema id is %s, and the schema file stands for %s: set "
                       "source.registry, or if the file suits both, `ids: [%s, %s]` in source.%s",
                       id, first, first, id, framing->part);
    case KS_ID_HAD_OTHER_FILE:
        return ks_fail(error, KS_REFUSED,
                       "the schema file has changed since it stood for schema id %s: set "
                       "source.registry, or if it still does, `ids: [%s]` in source.%s",
                       id, id, framing->part);
    case KS_ID_IS_FIRST:
        break;
    }
    return KS_OK;
}

static enum ks_status look_up(struct ks_framing *framing, const struct tag *tag,
                              const struct ks_schema **out, struct ks_error *error)
{
    const char *id = id_text(&framing->arena, tag);
    const struct ks_schema *schema;
    KS_TRY(ks_lookup_id(&framing->lookup, framing->topic->name, id, tag->id_size == GUID_END,
                        &framing->arena, &schema, error));
    if (!schema && framing->is_local)
        return ks_fail(error, KS_REFUSED,
                       "the schema registry has no schema with id %s: if the schema file is its "
                       "schema, add it to source.%s.ids",
                       file_id_text(framing, &framing->arena, tag), framing->part);
    if (!schema)
        return ks_fail(error, KS_REFUSED, "the schema registry has no schema with id %s", id);
    if (strcmp(schema->format, framing->format) != 0)
        return ks_fail(error, KS_REFUSED, "schema id %s is %s, not %s: set source.%s to %s", id,
                       schema->format, framing->format, framing->part, schema->format);
    *out = schema;
    return KS_OK;
}

static enum ks_status find_answer(struct ks_framing *framing, const struct tag *tag,
                                  struct answer *answer, struct ks_error *error)
{
    const char *id = file_id_text(framing, &framing->arena, tag);
    enum ks_status status = KS_OK;
    framing->remembered++;
    if (!is_listed(framing, id))
        status = framing->has_registry ? look_up(framing, tag, &answer->schema, error)
                                       : judge(framing, id, error);
    answer->is_file = status == KS_OK && !answer->schema;
    if (status == KS_REFUSED) {
        answer->refusal = ks_strdup(&framing->arena, error->text);
        answer->doubt = MIN(MAX(2 * answer->doubt, FIRST_DOUBT_MILLIS), LAST_DOUBT_MILLIS);
        answer->until = ks_now_millis() + answer->doubt;
    }
    return status;
}

static enum ks_status ask(struct ks_framing *framing, const struct tag *tag,
                          const struct answer **out, struct ks_error *error)
{
    size_t size = indexes_are_in_id(framing) ? tag->size : tag->id_size;
    struct answer *answer = ks_map_get(&framing->topic->answers, tag->p, size);
    if (!answer) {
        answer = ks_new(&framing->arena, struct answer);
        ks_map_put(&framing->topic->answers, &framing->arena, tag->p, size, answer);
    }
    *out = answer;
    if (answer->schema || answer->is_file)
        return KS_OK;
    if (ks_now_millis() < answer->until)
        return ks_fail(error, KS_REFUSED, "%s", answer->refusal);
    return find_answer(framing, tag, answer, error);
}

/* Narrows a schema to the message that the indexes select. */
static enum ks_status select_message(struct ks_framing *framing, const struct tag *tag,
                                     const struct ks_schema **schema, struct ks_error *error)
{
    if (is_first_message(tag))
        return KS_OK;
    struct ks_schema *narrowed = ks_map_get(&framing->topic->messages, tag->p, tag->size);
    if (!narrowed) {
        narrowed = ks_copy(&framing->arena, *schema, sizeof **schema);
        narrowed->message = indexes_text(&framing->arena, tag);
        narrowed->fingerprint =
            ks_proto_lacks_message(narrowed->text, tag->indexes, tag->index_count)
                ? NULL
                : ks_fingerprint(&framing->arena, narrowed);
        framing->remembered++;
        ks_map_put(&framing->topic->messages, &framing->arena, tag->p, tag->size, narrowed);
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
    /* The registry can say more of a record without indexes: that it is in another format. */
    bool lacks_indexes = framing->has_indexes && !read_indexes(tag, bytes->p + bytes->size);
    const struct answer *answer = NULL;
    if (!lacks_indexes || !framing->is_local)
        KS_TRY(ask(framing, tag, &answer, error));
    if (lacks_indexes)
        return ks_fail(error, KS_REFUSED, "no message indexes follow the schema id");

    bool is_only_one = answer->is_file && (!framing->has_indexes || framing->names_message);
    *out = is_only_one ? NULL : answer->is_file ? framing->file : answer->schema;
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
