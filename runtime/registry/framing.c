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
#include "runtime/formats/window.h"
#include "runtime/registry/kind.h"
#include "runtime/registry/signs.h"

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
    bool is_key, is_framed, is_protobuf, is_local, is_json, has_envelope;
    bool has_registry;
    bool is_bare; /* `framing: none` */
    enum ks_window_kind window;
    struct ks_unquoter unquoter;
    const char *part, *format;
    const char *message; /* as the spec names it; or NULL */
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

static void read_file_options(struct ks_framing *framing, const struct ks_setting *list)
{
    struct ks_settings settings = {list, &framing->names, KS_OK, &framing->bad_ids};
    framing->has_registry = framing->registry && ks_registry_is_named(framing->registry);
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
        .registry = registry,
        .cache = &framing->own,
        .own = {.topic = "", .arena = &framing->names},
    };
    const char *format = part_option(framing, settings, "format");

    framing->kind = ks_registry_kind(part_option(framing, settings, "framing"));
    framing->format = format ? format : "bytes";
    framing->is_protobuf = strcmp(framing->format, "protobuf") == 0;
    read_layout_options(framing, settings);
    framing->is_framed =
        !framing->is_bare && (framing->is_protobuf || strcmp(framing->format, "avro") == 0 ||
                              strcmp(framing->format, "json_schema") == 0);
    framing->has_envelope = strcmp(framing->format, "connect_json") == 0;
    framing->is_json = framing->has_envelope || strcmp(framing->format, "json") == 0 ||
                       strcmp(framing->format, "json_schema") == 0;
    framing->is_local = part_option(framing, settings, "schema");
    framing->message = part_option(framing, settings, "message");
    framing->has_registry = framing->is_framed;
    if (framing->is_framed && framing->is_local)
        read_file_options(framing, settings);
    framing->lookup =
        (struct ks_lookup){settings, framing->format, is_key, .is_protobuf = framing->is_protobuf};
    return framing;
}

void ks_framing_use_file(struct ks_framing *framing, const struct ks_schema *schema,
                         struct ks_first_ids *first_ids)
{
    if (!schema || !framing->is_local)
        return;
    struct ks_schema *file = ks_copy(&framing->names, schema, sizeof *schema);
    if (framing->is_protobuf && !framing->message) {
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
    ks_buffer_free(&framing->lookup.inflated);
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
    const char *strategy =
        ks_setting_text(&settings, ks_format(arena, "source.%s.strategy", framing->part));
    bool is_bare = strategy && strcmp(strategy, "bare_topic") == 0;
    const char *own = is_bare ? topic : ks_format(arena, "%s-%s", topic, framing->part);
    struct ks_strings listed =
        ks_setting_list(&settings, ks_format(arena, "source.%s.subjects", framing->part));

    *out = (struct ks_strings){0};
    ks_each(subject, &listed)
        if (is_subject_of_topic(*subject, own))
            ks_push(arena, out, *subject);
    if (!out->count)
        *out = listed;
    if (!out->count && (!strategy || is_bare || strcmp(strategy, "topic") == 0))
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

/* The spec's file may hold just the message that it names, so a place in the producer's file says
 * nothing about it. That place counts as a part of the id: 7/1.2. */
static bool selector_is_in_id(const struct ks_framing *framing, const struct ks_schema_tag *tag)
{
    return framing->is_local && framing->message && tag->selector != KS_BY_NAME;
}

static const char *file_id_text(struct ks_framing *framing, struct ks_arena *arena,
                                const struct ks_schema_tag *tag)
{
    const char *id = framing->kind->id_text(arena, tag);
    const char *place = selector_is_in_id(framing, tag) ? ks_tag_selector_text(arena, tag) : "0";
    return strcmp(place, "0") == 0 ? id : ks_format(arena, "%s/%s", id, place);
}

static bool is_listed(const struct ks_framing *framing, const char *id)
{
    ks_each(listed, &framing->file_ids)
        if (strcmp(*listed, id) == 0)
            return true;
    return false;
}

/* Without a registry: is this id the file's? */
static enum ks_status match_file(struct ks_framing *framing, const struct ks_schema_tag *tag,
                                 const char *id, struct ks_error *error)
{
    const char *first, *registry = framing->kind->section;
    if (framing->file_ids.count)
        return ks_fail(error, KS_REFUSED,
                       "schema id %s is not among source.%s.ids: set %s, or add it "
                       "there if the schema file is its schema",
                       id, framing->part, registry);
    /* That is how an id of eight bytes begins, whose rest the file could misread as fields. */
    if (strcmp(id, "0") == 0 && tag->body.size >= 4 && memcmp(tag->body.p, "\0", 2) == 0)
        return ks_fail(error, KS_REFUSED,
                       "no registry gives out schema id 0: if its producer means that, set `ids: "
                       "[0]` in source.%s",
                       framing->part);
    if (!framing->first_ids)
        return KS_OK;
    switch (ks_first_ids_meet(framing->first_ids, framing->cache->topic, framing->is_key, id,
                              framing->file->fingerprint, &first)) {
    case KS_ID_IS_ANOTHER:
        return ks_fail(error, KS_REFUSED,
                       "its schema id is %s, and the schema file stands for %s: set "
                       "%s, or if the file suits both, `ids: [%s, %s]` in source.%s",
                       id, first, registry, first, id, framing->part);
    case KS_ID_HAD_OTHER_FILE:
        return ks_fail(error, KS_REFUSED,
                       "the schema file has changed since it stood for schema id %s: set "
                       "%s, or if it still does, `ids: [%s]` in source.%s",
                       id, registry, id, framing->part);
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
                                       : match_file(framing, tag, id, error);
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
    size_t size = selector_is_in_id(framing, tag) ? tag->size : tag->id_size;
    struct answer *answer = ks_map_get(&framing->cache->answers, tag->bytes, size);
    if (!answer) {
        answer = ks_new(framing->cache->arena, struct answer);
        ks_map_put(&framing->cache->answers, framing->cache->arena, tag->bytes, size, answer);
    }
    *out = answer;
    if (answer->schema || answer->is_file)
        return KS_OK;
    if (ks_now_millis() < answer->until)
        return ks_fail(error, KS_REFUSED, "%s", answer->refusal);
    return find_answer(framing, tag, answer, error);
}

static const char *const selector_words[] = {
    [KS_BY_INDEXES] = "at index", [KS_BY_NAME] = "called", [KS_BY_RANK] = "at index"};

/* The file's first message is the schema itself. One that is not there has no fingerprint. */
static const struct ks_schema *narrow(struct ks_arena *arena, const struct ks_schema_tag *tag,
                                      const struct ks_schema *whole)
{
    const char *indexes = ks_tag_select(arena, tag, whole->text);
    if (indexes && strcmp(indexes, "0") == 0)
        return whole;
    struct ks_schema *narrowed = ks_copy(arena, whole, sizeof *whole);
    narrowed->message = indexes ? indexes : ks_tag_selector_text(arena, tag);
    narrowed->fingerprint = indexes ? ks_fingerprint(arena, narrowed) : NULL;
    return narrowed;
}

static enum ks_status select_message(struct ks_framing *framing, const struct ks_schema_tag *tag,
                                     const struct ks_schema **schema, struct ks_error *error)
{
    struct ks_schema_cache *cache = framing->cache;
    const struct ks_schema *narrowed = ks_map_get(&cache->messages, tag->bytes, tag->size);
    if (!narrowed) {
        narrowed = narrow(cache->arena, tag, *schema);
        cache->count++;
        ks_map_put(&cache->messages, cache->arena, tag->bytes, tag->size, narrowed);
    }
    *schema = narrowed;
    if (!narrowed->fingerprint)
        return ks_fail(error, KS_REFUSED, "its schema has no message %s %s",
                       selector_words[tag->selector], narrowed->message);
    return KS_OK;
}

/* The spec's file reads one message, and a record that names its own must be that one. */
static enum ks_status match_message(const struct ks_framing *framing,
                                    const struct ks_schema_tag *tag, struct ks_error *error)
{
    const char *dot = strrchr(framing->message, '.'), *wanted = dot ? dot + 1 : framing->message;
    struct ks_value name = ks_tag_selector(tag);
    if (tag->selector != KS_BY_NAME ||
        (name.size == strlen(wanted) && memcmp(name.p, wanted, name.size) == 0))
        return KS_OK;
    return ks_fail(error, KS_REFUSED, "it is a message %.*s, and source.%s.message is %s",
                   (int)name.size, name.p, framing->part, framing->message);
}

static enum ks_status resolve(struct ks_framing *framing, const struct ks_schema_tag *tag,
                              const struct ks_schema **out, struct ks_error *error)
{
    /* The registry can say more of a record without a selector: that it is in another format. */
    bool lacks_selector = framing->is_protobuf && !tag->selector;
    const struct answer *answer = NULL;
    if (!lacks_selector || !framing->is_local)
        KS_TRY(ask(framing, tag, &answer, error));
    if (lacks_selector)
        return ks_fail(error, KS_REFUSED, "%s", framing->kind->lacks_selector);

    if (answer->is_file && (!framing->is_protobuf || framing->message)) {
        *out = NULL;
        return framing->message ? match_message(framing, tag, error) : KS_OK;
    }
    *out = answer->is_file ? framing->file : answer->schema;
    return *out && tag->selector ? select_message(framing, tag, out, error) : KS_OK;
}

__attribute__((noinline)) static enum ks_status
unframe_slowly(struct ks_framing *framing, const struct ks_message *message,
               const struct ks_value *part, struct ks_frame *out, struct ks_error *error)
{
    struct ks_schema_tag tag;
    KS_TRY(framing->kind->unframe(&framing->lookup, message, &tag, error));
    KS_TRY(resolve(framing, &tag, &out->schema, error));
    out->body = tag.body;

    struct ks_schema_cache *cache = framing->cache;
    size_t prefix = tag.is_prefix ? part->size - tag.body.size : 0;
    if (prefix >= KS_SHORT_PREFIX && prefix <= KS_LONG_PREFIX) {
        memcpy(cache->last, part->p, prefix);
        cache->last_size = prefix;
        cache->last_schema = out->schema;
    }
    return KS_OK;
}

/* Confluent's usual prefixes need no call of memcmp. */
static bool repeats_last_prefix(const struct ks_schema_cache *cache, const struct ks_value *part)
{
    size_t size = cache->last_size;
    return size && part->size >= size && memcmp(part->p, cache->last, KS_SHORT_PREFIX) == 0 &&
           part->p[size - 1] == cache->last[size - 1] &&
           (size <= KS_SHORT_PREFIX + 1 || memcmp(part->p, cache->last, size) == 0);
}

static enum ks_status find_body(struct ks_framing *framing, const struct ks_message *message,
                                struct ks_frame *out, struct ks_error *error)
{
    const struct ks_value *part = framing->is_key ? &message->key : &message->value;
    const struct ks_schema *given = framing->is_key ? message->key_schema : message->value_schema;
    struct ks_schema_cache *cache = framing->cache;

    if (given) {
        *out = (struct ks_frame){.body = *part, .schema = given};
        return KS_OK;
    }
    if (message->headers.count == 0 && repeats_last_prefix(cache, part)) {
        out->body = ks_bytes_after(part, cache->last_size);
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

#define ADVICE(whose, name)                                                                \
    {                                                                                      \
        name,                                                                              \
        {                                                                                  \
            "; it looks like " whose " framing: set `framing: " name "` in source.value",  \
                "; it looks like " whose " framing: set `framing: " name "` in source.key" \
        }                                                                                  \
    }

static const struct {
    const char *framing, *advice[2];
} others[] = {ADVICE("Confluent's", "confluent"), ADVICE("Apicurio's", "apicurio"),
              ADVICE("AWS Glue's", "glue")};

static const char *advise_framing(const struct ks_framing *framing,
                                  const struct ks_message *message)
{
    const char *guess = ks_framing_guess(message, framing->is_key), *own = framing->kind->framing;
    bool in_header = ks_framing_header(message, framing->is_key, KS_CONFLUENT_ID);
    if (!guess)
        return "";
    if (strcmp(guess, "confluent") == 0 && !in_header) {
        if (framing->is_bare)
            return "; the bytes start like a schema id: remove `framing: none`";
        if (strcmp(own, "apicurio") == 0) /* which has that prefix too */
            return "";
    }
    for (size_t i = 0; i < KS_COUNT(others); i++)
        if (strcmp(guess, others[i].framing) == 0 && (framing->is_bare || strcmp(guess, own) != 0))
            return others[i].advice[framing->is_key];
    return "";
}

const char *ks_framing_advice(const struct ks_framing *framing, const struct ks_message *message)
{
    const struct ks_value *part = framing->is_key ? &message->key : &message->value;
    if (part->null)
        return "";
    if (framing->is_key && ks_window_guess(part) > framing->window)
        return ks_guess_window(part);
    const struct ks_schema *given = framing->is_key ? message->key_schema : message->value_schema;
    if (given || repeats_last_prefix(framing->cache, part)) /* its framing is not in doubt */
        return "";
    return framing->is_framed || framing->is_bare ? advise_framing(framing, message) : "";
}
