/* The registry's resources: subjects, versions and schemas, with all that they refer to. */
#include "runtime/registry/confluent/confluent.h"

#include <string.h>

#include "runtime/registry/session.h"

const char *ks_confluent_context(struct ks_arena *arena, const char *subject)
{
    if (!subject || strncmp(subject, ":.", 2) != 0)
        return "";
    return ks_format(arena, ":%.*s:", (int)strcspn(subject + 1, ":"), subject + 1);
}

static enum ks_status fetch_schema(struct ks_session *s, const char *path, const char *context,
                                   struct ks_schema *out);

static enum ks_status fetch_referred(struct ks_session *s, const struct ks_reference *reference,
                                     struct ks_schema *out)
{
    const char *path = ks_format(s->arena, "/subjects/%s/versions/%s?deleted=true",
                                 ks_http_escape(s->http, reference->subject), reference->version);
    return fetch_schema(s, path, ks_confluent_context(s->arena, reference->subject), out);
}

/* A subject that names no context is in that of the schema which refers to it. */
static enum ks_status read_reference(struct ks_session *s, const json_t *item, const char *context,
                                     const struct ks_schema **out)
{
    int version = (int)json_integer_value(json_object_get(item, "version"));
    struct ks_reference reference = {ks_text_of(item, "name"), ks_text_of(item, "subject"),
                                     ks_format(s->arena, "%d", version), .fetch = fetch_referred};
    if (!reference.name || !reference.subject)
        return ks_http_fail(s->http, KS_FAULT, "has a reference without a name or subject");
    if (!*ks_confluent_context(s->arena, reference.subject))
        reference.subject = ks_format(s->arena, "%s%s", context, reference.subject);
    return ks_session_follow(s, &reference, out);
}

/* A condition changes no value, and what a rule does only on writing has been done. */
static bool changes_reading(const json_t *rule)
{
    const char *kind = ks_text_of(rule, "kind"), *mode = ks_text_of(rule, "mode");
    return !json_is_true(json_object_get(rule, "disabled")) &&
           !(kind && strcmp(kind, "CONDITION") == 0) && !(mode && strcmp(mode, "WRITE") == 0);
}

/* A rule set has a list for each phase: migration, domain and encoding. */
static const char *const *read_rules(struct ks_session *s, json_t *set)
{
    struct ks_strings names = {0};
    for (void *at = json_object_iter(set); at; at = json_object_iter_next(set, at)) {
        const json_t *list = json_object_iter_value(at);
        for (size_t i = 0; i < json_array_size(list); i++) {
            const json_t *rule = json_array_get(list, i);
            const char *name = ks_text_of(rule, "name");
            if (changes_reading(rule))
                ks_push(s->arena, &names, ks_strdup(s->arena, name && *name ? name : "unnamed"));
        }
    }
    if (names.count)
        ks_push(s->arena, &names, NULL);
    return names.items;
}

static enum ks_status read_schema(struct ks_session *s, const char *path, const char *context,
                                  const json_t *reply, struct ks_schema *out)
{
    const char *text = ks_text_of(reply, "schema");
    const char *type = ks_text_of(reply, "schemaType");
    out->format = ks_format_of_type(type ? type : "AVRO");
    if (!text || !out->format)
        return ks_session_malformed(s, path);
    out->text = ks_strdup(s->arena, text);
    out->version = (int)json_integer_value(json_object_get(reply, "version"));
    out->rules = read_rules(s, json_object_get(reply, "ruleSet"));

    const json_t *list = json_object_get(reply, "references");
    size_t count = json_array_size(list);
    const struct ks_schema **references =
        ks_new_array(s->arena, const struct ks_schema *, count + 1);
    for (size_t i = 0; i < count; i++) {
        enum ks_status status = read_reference(s, json_array_get(list, i), context, &references[i]);
        if (status)
            return status;
    }
    out->references = references;
    out->fingerprint = ks_fingerprint(s->arena, out);
    return KS_OK;
}

/* Leaves *out without text when the registry has no such schema. */
static enum ks_status fetch_schema(struct ks_session *s, const char *path, const char *context,
                                   struct ks_schema *out)
{
    json_t *reply;
    enum ks_status status = ks_http_get(s->http, path, &reply);
    if (reply)
        status = read_schema(s, path, context, reply, out);
    json_decref(reply);
    return status;
}

/* A server may be set to cut a list short, and does not say so. An older one ignores the offset,
 * and gives the same again. */
static enum ks_status fetch_list(struct ks_session *s, const char *path, json_t **list)
{
    *list = json_array();
    for (const char *next = path;;) {
        json_t *page;
        enum ks_status status = ks_http_get(s->http, next, &page);
        if (page && !json_is_array(page))
            status = ks_session_malformed(s, path);
        const json_t *first = json_array_get(page, 0);
        bool is_new = first && !json_equal(first, json_array_get(*list, 0));
        if (is_new)
            json_array_extend(*list, page);
        json_decref(page);
        if (!is_new)
            return status;
        next = ks_format(s->arena, "%s?offset=%zu", path, json_array_size(*list));
    }
}

/* No schema has id 0, and a login that may read only some schemas is refused that one with a 403,
 * which proves it all the same. */
enum ks_status ks_confluent_check(const struct ks_setting *settings, struct ks_error *error)
{
    struct ks_http *http;
    json_t *reply = NULL;
    enum ks_status status = ks_http_open(settings, &http, error);
    if (!status)
        status = ks_http_get(http, "/schemas/ids/0", &reply);
    if (status == KS_DENIED && ks_http_status(http) == 403)
        status = KS_OK;
    json_decref(reply);
    ks_http_close(http);
    return status;
}

enum ks_status ks_confluent_subjects(const struct ks_setting *settings, struct ks_arena *arena,
                                     struct ks_strings *out, struct ks_error *error)
{
    struct ks_session s = {.arena = arena};
    json_t *list = NULL;
    enum ks_status status = ks_http_open(settings, &s.http, error);
    if (!status)
        status = fetch_list(&s, "/subjects", &list);

    for (size_t i = 0; !status && i < json_array_size(list); i++) {
        const char *subject = json_string_value(json_array_get(list, i));
        if (subject)
            ks_push(arena, out, ks_strdup(arena, subject));
        else
            status = ks_session_malformed(&s, "/subjects");
    }
    json_decref(list);
    ks_http_close(s.http);
    return status;
}

static enum ks_status fetch_versions(struct ks_session *s, const char *subject, int min_version,
                                     struct ks_schemas *out)
{
    const char *path =
        ks_format(s->arena, "/subjects/%s/versions", ks_http_escape(s->http, subject));
    json_t *list;
    enum ks_status status = fetch_list(s, path, &list);

    for (size_t i = 0; !status && i < json_array_size(list); i++) {
        int version = (int)json_integer_value(json_array_get(list, i));
        if (version < min_version)
            continue;
        struct ks_schema *schema = ks_new(s->arena, struct ks_schema);
        ks_session_next_schema(s);
        status = fetch_schema(s, ks_format(s->arena, "%s/%d", path, version),
                              ks_confluent_context(s->arena, subject), schema);
        if (schema->fingerprint) /* or it was deleted a moment ago */
            ks_push(s->arena, out, schema);
    }
    json_decref(list);
    return status;
}

enum ks_status ks_confluent_versions(const struct ks_setting *settings, const char *subject,
                                     int min_version, struct ks_arena *arena,
                                     struct ks_schemas *out, struct ks_error *error)
{
    struct ks_session s = {.arena = arena};
    size_t first = out->count;
    enum ks_status status = ks_http_open(settings, &s.http, error);
    if (!status)
        status = fetch_versions(&s, subject, min_version, out);
    ks_sort_versions(out, first);
    ks_http_close(s.http);
    return status;
}

/* A subject that names no context is searched for in all, and the reply says where it was. */
static const char *context_of_reply(struct ks_session *s, const json_t *reply, const char *subject)
{
    const char *context = ks_confluent_context(s->arena, ks_text_of(reply, "subject"));
    return *context ? context : ks_confluent_context(s->arena, subject);
}

enum ks_status ks_confluent_fetch(const struct ks_setting *settings, const char *id, bool is_guid,
                                  const char *subject, int64_t patience, struct ks_arena *arena,
                                  const struct ks_schema **out, struct ks_error *error)
{
    struct ks_session s = {.arena = arena};
    struct ks_schema *schema = ks_new(arena, struct ks_schema);
    const char *path = ks_format(arena, "/schemas/%s/%s", is_guid ? "guids" : "ids", id);
    json_t *reply = NULL;
    enum ks_status status = ks_http_open(settings, &s.http, error);
    if (*subject && !is_guid)
        path = ks_format(arena, "%s?subject=%s", path, ks_http_escape(s.http, subject));
    if (!status)
        status = ks_http_await(s.http, path, patience, &reply);
    if (reply)
        status = read_schema(&s, path, context_of_reply(&s, reply, subject), reply, schema);
    *out = schema->fingerprint ? schema : NULL;
    json_decref(reply);
    ks_http_close(s.http);
    return status;
}
