/* From a message's bytes to its schema. The registry's kind says which id the bytes carry. That id
 * then stands for the spec's schema file, for a schema that the registry has, or for nothing, and
 * the answer is kept in the topic's cache. Most records repeat the last one's prefix, and so are
 * settled by one comparison. */
#include "runtime/registry/framing.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/base/buffer.h"
#include "runtime/base/clock.h"
#include "runtime/base/map.h"
#include "runtime/base/settings.h"
#include "runtime/base/try.h"
#include "runtime/formats/guess.h"
#include "runtime/formats/json_envelope.h"
#include "runtime/formats/json_unquote.h"
#include "runtime/formats/proto_lexer.h"
#include "runtime/formats/window.h"
#include "runtime/registry/kind.h"

enum {
    FIRST_BACKOFF_MILLIS = 250,
    LAST_BACKOFF_MILLIS = 10000,
};

/* What an id stands for: the file, a schema, or neither. A refusal holds only for a while, which
 * doubles each time that it is confirmed. */
struct answer {
    bool is_file;
    const struct ks_schema *schema;
    const char *refusal;
    int64_t until, backoff;
};

struct ks_framing {
    bool is_key, is_framed, has_indexes, is_local, names_message, is_json, has_envelope;
    bool has_registry;
    bool is_bare; /* `framing: none` */
    enum ks_window_kind window;
    struct ks_unquoter unquoter;
    const char *part, *format;
    const struct ks_registry_kind *kind;
    struct ks_registry *registry;
    struct ks_lookup lookup;
    const struct ks_schema *file; /* the spec's; a .proto one is whole unless a message is named */
    struct ks_strings file_ids;
    struct ks_first_ids *first_ids;
    struct ks_error bad_ids; /* why `ids` cannot be resolved; or empty */
    struct ks_arena names;

    struct ks_schema_cache *cache; /* of the current topic */
    struct ks_schema_cache own;    /* for a caller that names none */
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
    framing->has_registry = framing->registry && (settings.status || (url && *url));

    settings = (struct ks_settings){list, &framing->names, KS_OK, &framing->bad_ids};
    framing->file_ids =
        ks_setting_list(&settings, ks_format(&framing->names, "source.%s.ids", framing->part));
}

static bool option_is(struct ks_framing *framing, const struct ks_setting *settings,
                      const char *name, const char *choice)
{
    const char *text = part_option(framing, settings, name);
    return text && strcmp(text, choice) == 0;
}

static void read_layout_options(struct ks_framing *framing, const struct ks_setting *list)
{
    struct ks_error unused; /* the paths have no variables */
    struct ks_settings settings = {list, &framing->names, KS_OK, &unused};
    framing->unquoter.paths =
        ks_setting_list(&settings, ks_format(&framing->names, "source.%s.unquote", framing->part));
    framing->is_bare = option_is(framing, list, "framing", "none");
    framing->window = option_is(framing, list, "window", "time")      ? KS_WINDOW_TIME
                      : option_is(framing, list, "window", "session") ? KS_WINDOW_SESSION
                                                                      : KS_WINDOW_NONE;
}

struct ks_framing *ks_framing_open(const struct ks_setting *settings, bool is_key,
                                   struct ks_registry *registry)
{
    struct ks_framing *framing = ks_resize(NULL, sizeof *framing);
    *framing = (struct ks_framing){
        .is_key = is_key,
        .part = is_key ? "key" : "value",
        .kind = ks_registry_kind(settings),
        .registry = registry,
        .cache = &framing->own,
        .own = {.topic = "", .arena = &framing->names},
    };
    const char *format = part_option(framing, settings, "format");

    framing->format = format ? format : "bytes";
    framing->has_indexes = strcmp(framing->format, "protobuf") == 0;
    read_layout_options(framing, settings);
    framing->is_framed =
        !framing->is_bare && (framing->has_indexes || strcmp(framing->format, "avro") == 0 ||
                              strcmp(framing->format, "json_schema") == 0);
    framing->has_envelope = strcmp(framing->format, "connect_json") == 0;
    framing->is_json = framing->has_envelope || strcmp(framing->format, "json") == 0 ||
                       strcmp(framing->format, "json_schema") == 0;
    framing->is_local = part_option(framing, settings, "schema");
    framing->names_message = part_option(framing, settings, "message");
    framing->has_registry = framing->is_framed;
    if (framing->is_framed && framing->is_local)
        read_file_options(framing, settings);
    framing->lookup =
        (struct ks_lookup){settings, framing->format, is_key, framing->has_indexes, 0};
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

void ks_framing_use_cache(struct ks_framing *framing, struct ks_schema_cache *cache)
{
    framing->cache = cache;
}

void ks_schema_cache_clear(struct ks_schema_cache *cache)
{
    ks_envelopes_free(&cache->envelopes);
    *cache = (struct ks_schema_cache){.topic = cache->topic, .arena = cache->arena};
}

void ks_framing_close(struct ks_framing *framing)
{
    if (!framing)
        return;
    ks_schema_cache_clear(&framing->own);
    ks_unquoter_free(&framing->unquoter);
    ks_arena_free(&framing->names);
    free(framing);
}

enum ks_status ks_framing_check(struct ks_framing *framing, struct ks_error *error)
{
    if (*framing->bad_ids.text)
        return ks_fail(error, KS_FAULT, "%s", framing->bad_ids.text);
    return framing->has_registry && !framing->file_ids.count
               ? ks_registry_check(framing->registry, error)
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

static bool is_subject_of_topic(const char *subject, const char *own)
{
    const char *colon = strrchr(subject, ':');
    return strcmp(colon ? colon + 1 : subject, own) == 0;
}

/* The subjects that hold a topic's schemas; none where only its records could tell. */
static enum ks_status find_subjects(const struct ks_framing *framing, const char *topic,
                                    struct ks_arena *arena, struct ks_strings *out,
                                    struct ks_error *error)
{
    struct ks_settings settings = {
        .list = framing->lookup.settings, .arena = arena, .error = error};
    const char *own = ks_format(arena, "%s-%s", topic, framing->part);
    const char *strategy =
        ks_setting_text(&settings, ks_format(arena, "source.%s.strategy", framing->part));
    struct ks_strings listed =
        ks_setting_list(&settings, ks_format(arena, "source.%s.subjects", framing->part));

    *out = (struct ks_strings){0};
    ks_each(subject, &listed)
        if (is_subject_of_topic(*subject, own))
            ks_push(arena, out, *subject);
    if (!out->count)
        *out = listed;
    if (!out->count && (!strategy || strcmp(strategy, "topic") == 0))
        ks_push(arena, out, own);
    return settings.status;
}

enum ks_status ks_framing_versions(struct ks_framing *framing, const char *topic, int min_version,
                                   struct ks_arena *arena, struct ks_schemas *out,
                                   struct ks_error *error)
{
    struct ks_strings subjects;
    if (!framing->is_framed || framing->is_local)
        return KS_OK;
    KS_TRY(find_subjects(framing, topic, arena, &subjects, error));
    if (subjects.count != 1)
        return KS_OK;
    return ks_registry_versions(framing->registry, subjects.items[0], min_version, arena, out,
                                error);
}

static bool is_first_message(const struct ks_schema_tag *tag)
{
    return tag->index_count == 0 || (tag->index_count == 1 && tag->indexes[0] == 0);
}

static const char *indexes_text(struct ks_arena *arena, const struct ks_schema_tag *tag)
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
                                const struct ks_schema_tag *tag)
{
    if (!indexes_are_in_id(framing) || is_first_message(tag))
        return framing->kind->id_text(arena, tag);
    return ks_format(arena, "%s/%s", framing->kind->id_text(arena, tag), indexes_text(arena, tag));
}

static bool is_listed(const struct ks_framing *framing, const char *id)
{
    ks_each(listed, &framing->file_ids)
        if (strcmp(*listed, id) == 0)
            return true;
    return false;
}

/* Without a registry: is this id the file's? */
static enum ks_status match_file(struct ks_framing *framing, const char *id, struct ks_error *error)
{
    const char *first;
    if (framing->file_ids.count)
        return ks_fail(error, KS_REFUSED,
                       "schema id %s is not among source.%s.ids: set source.registry, or add it "
                       "there if the schema file is its schema",
                       id, framing->part);
    if (!framing->first_ids)
        return KS_OK;
    switch (ks_first_ids_meet(framing->first_ids, framing->cache->topic, framing->is_key, id,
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

static enum ks_status look_up(struct ks_framing *framing, const struct ks_schema_tag *tag,
                              const struct ks_schema **out, struct ks_error *error)
{
    struct ks_arena *arena = framing->cache->arena;
    const char *id = framing->kind->id_text(arena, tag);
    struct ks_strings subjects;
    const struct ks_schema *schema;
    KS_TRY(find_subjects(framing, framing->cache->topic, arena, &subjects, error));
    KS_TRY(framing->kind->schema(&framing->lookup, tag, subjects, arena, &schema, error));
    if (!schema && framing->is_local)
        return ks_fail(error, KS_REFUSED,
                       "the schema registry has no schema with id %s: if the schema file is its "
                       "schema, add it to source.%s.ids",
                       file_id_text(framing, arena, tag), framing->part);
    if (!schema)
        return ks_fail(error, KS_REFUSED, "the schema registry has no schema with id %s", id);
    if (strcmp(schema->format, framing->format) != 0)
        return ks_fail(error, KS_REFUSED, "schema id %s is %s, not %s: set source.%s to %s", id,
                       schema->format, framing->format, framing->part, schema->format);
    *out = schema;
    return KS_OK;
}

static enum ks_status find_answer(struct ks_framing *framing, const struct ks_schema_tag *tag,
                                  struct answer *answer, struct ks_error *error)
{
    const char *id = file_id_text(framing, framing->cache->arena, tag);
    enum ks_status status = KS_OK;
    framing->cache->count++;
    if (!is_listed(framing, id))
        status = framing->has_registry ? look_up(framing, tag, &answer->schema, error)
                                       : match_file(framing, id, error);
    answer->is_file = status == KS_OK && !answer->schema;
    if (status == KS_REFUSED) {
        answer->refusal = ks_strdup(framing->cache->arena, error->text);
        answer->backoff = MIN(MAX(2 * answer->backoff, FIRST_BACKOFF_MILLIS), LAST_BACKOFF_MILLIS);
        answer->until = ks_now_millis() + answer->backoff;
    }
    return status;
}

static enum ks_status ask(struct ks_framing *framing, const struct ks_schema_tag *tag,
                          const struct answer **out, struct ks_error *error)
{
    size_t size = indexes_are_in_id(framing) ? tag->size : tag->id_size;
    struct answer *answer = ks_map_get(&framing->cache->answers, tag->p, size);
    if (!answer) {
        answer = ks_new(framing->cache->arena, struct answer);
        ks_map_put(&framing->cache->answers, framing->cache->arena, tag->p, size, answer);
    }
    *out = answer;
    if (answer->schema || answer->is_file)
        return KS_OK;
    if (ks_now_millis() < answer->until)
        return ks_fail(error, KS_REFUSED, "%s", answer->refusal);
    return find_answer(framing, tag, answer, error);
}

/* Narrows a schema to the message that the indexes select. */
static enum ks_status select_message(struct ks_framing *framing, const struct ks_schema_tag *tag,
                                     const struct ks_schema **schema, struct ks_error *error)
{
    if (is_first_message(tag))
        return KS_OK;
    struct ks_schema *narrowed = ks_map_get(&framing->cache->messages, tag->p, tag->size);
    if (!narrowed) {
        narrowed = ks_copy(framing->cache->arena, *schema, sizeof **schema);
        narrowed->message = indexes_text(framing->cache->arena, tag);
        narrowed->fingerprint =
            ks_proto_lacks_message(narrowed->text, tag->indexes, tag->index_count)
                ? NULL
                : ks_fingerprint(framing->cache->arena, narrowed);
        framing->cache->count++;
        ks_map_put(&framing->cache->messages, framing->cache->arena, tag->p, tag->size, narrowed);
    }
    *schema = narrowed;
    if (!narrowed->fingerprint)
        return ks_fail(error, KS_REFUSED, "its schema has no message at index %s",
                       narrowed->message);
    return KS_OK;
}

static enum ks_status resolve(struct ks_framing *framing, const struct ks_schema_tag *tag,
                              const struct ks_schema **out, struct ks_error *error)
{
    /* The registry can say more of a record without indexes: that it is in another format. */
    const struct answer *answer = NULL;
    if (!tag->lacks_indexes || !framing->is_local)
        KS_TRY(ask(framing, tag, &answer, error));
    if (tag->lacks_indexes)
        return ks_fail(error, KS_REFUSED, "no message indexes follow the schema id");

    bool is_only_one = answer->is_file && (!framing->has_indexes || framing->names_message);
    *out = is_only_one ? NULL : answer->is_file ? framing->file : answer->schema;
    return *out ? select_message(framing, tag, out, error) : KS_OK;
}

__attribute__((noinline)) static enum ks_status
unframe_slowly(struct ks_framing *framing, const struct ks_message *message,
               const struct ks_value *part, struct ks_frame *out, struct ks_error *error)
{
    struct ks_schema_tag tag;
    KS_TRY(framing->kind->unframe(&framing->lookup, message, &tag, error));
    KS_TRY(resolve(framing, &tag, &out->schema, error));

    struct ks_schema_cache *cache = framing->cache;
    size_t prefix = tag.is_prefix ? tag.size : 0;
    out->body = (struct ks_value){.p = part->p + prefix, .size = part->size - prefix};
    if (prefix == KS_SHORT_PREFIX || prefix == KS_SHORT_PREFIX + 1) {
        memcpy(cache->last, tag.p, prefix);
        cache->last_size = prefix;
        cache->last_schema = out->schema;
    }
    return KS_OK;
}

static enum ks_status find_body(struct ks_framing *framing, const struct ks_message *message,
                                struct ks_frame *out, struct ks_error *error)
{
    const struct ks_value *part = framing->is_key ? &message->key : &message->value;
    const struct ks_schema *given = framing->is_key ? message->key_schema : message->value_schema;
    struct ks_schema_cache *cache = framing->cache;
    size_t size = cache->last_size;

    if (given) {
        *out = (struct ks_frame){.body = *part, .schema = given};
        return KS_OK;
    }
    if (size && part->size >= size && message->headers.count == 0 &&
        memcmp(part->p, cache->last, KS_SHORT_PREFIX) == 0 &&
        part->p[size - 1] == cache->last[size - 1]) {
        out->body = (struct ks_value){.p = part->p + size, .size = part->size - size};
        out->schema = cache->last_schema;
        return KS_OK;
    }
    if (framing->is_framed)
        return unframe_slowly(framing, message, part, out, error);
    if (framing->has_envelope && !ks_json_is_null(part))
        return ks_unwrap(&cache->envelopes, part, framing->is_key, out, error);
    *out = (struct ks_frame){.body = *part};
    return KS_OK;
}

__attribute__((noinline)) static enum ks_status
find_body_before_window(struct ks_framing *framing, const struct ks_message *message,
                        struct ks_frame *out, struct ks_error *error)
{
    struct ks_window window;
    if (!ks_window_split(framing->window, &message->key, &window))
        return ks_fail(error, KS_REFUSED, "%s", ks_window_refusal(framing->window, &message->key));
    struct ks_message plain = *message;
    plain.key = window.key;
    return find_body(framing, &plain, out, error);
}

enum ks_status ks_unframe(struct ks_framing *framing, const struct ks_message *message,
                          struct ks_frame *out, struct ks_error *error)
{
    enum ks_status status = framing->window ? find_body_before_window(framing, message, out, error)
                                            : find_body(framing, message, out, error);
    if (!status && framing->unquoter.paths.count && !out->body.null)
        out->body = ks_unquote(&framing->unquoter, out->body);
    if (!status && framing->is_json && ks_json_is_null(&out->body))
        *out = (struct ks_frame){.body.null = KS_NULL};
    return status;
}

const char *ks_framing_advice(const struct ks_framing *framing, const struct ks_message *message)
{
    const struct ks_value *part = framing->is_key ? &message->key : &message->value;
    if (part->null)
        return "";
    if (framing->is_key && ks_window_guess(part) > framing->window)
        return ks_guess_window(part);
    /* Registries count their ids from 1, and few get to 2^24. */
    if (framing->is_bare && ks_looks_framed(part) && memcmp(part->p, "\0\0", 2) == 0 &&
        memcmp(part->p, "\0\0\0\0", KS_SHORT_PREFIX) != 0)
        return "; the bytes start like a schema id: remove `framing: none`";
    return "";
}
