/* The registry's resources: artifacts, their versions, and contents with all that they refer to. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/settings.h"
#include "runtime/base/try.h"
#include "runtime/registry/apicurio/apicurio.h"

#define DEFAULT_GROUP "default"

enum {
    PAGE = 500
};

static const char *const id_names[] = {[KS_GLOBAL_ID] = "globalId", [KS_CONTENT_ID] = "contentId"};

/* A path that it does not serve gives a bare NotFoundException. */
static bool is_not_found(const json_t *body)
{
    const char *name = ks_text_of(body, "name");
    const char *end = name ? strstr(name, "NotFoundException") : NULL;
    return end && end != name;
}

static const struct ks_http_api api = {
    .accept = "Accept: */*",
    .is_not_found = is_not_found,
    .advice = ": under `framing: apicurio`, it ends with /apis/registry/v2 or v3",
};

enum ks_status ks_apicurio_open(struct ks_apicurio *s, const struct ks_setting *settings,
                                struct ks_arena *arena, struct ks_error *error)
{
    *s = (struct ks_apicurio){.session.arena = arena};
    KS_TRY(ks_http_open(settings, &s->session.http, error));
    ks_http_speak(s->session.http, &api);
    struct ks_settings reader = {.list = settings, .arena = arena, .error = error};
    const char *group = ks_setting_text(&reader, "source.registry.group");
    s->group = group && *group ? group : DEFAULT_GROUP;
    return reader.status;
}

/* Versions 2 and 3 of the API differ in the names of some members. */
static const char *either_text(const json_t *object, const char *in_v2, const char *in_v3)
{
    return ks_text_of(object, in_v3) ? ks_text_of(object, in_v3) : ks_text_of(object, in_v2);
}

static const char *group_in(const json_t *object)
{
    const char *group = ks_text_of(object, "groupId");
    return group ? group : DEFAULT_GROUP;
}

/* `path` has a query already. The caller releases *list. */
static enum ks_status fetch_list(struct ks_session *s, const char *path, const char *member,
                                 json_t **list)
{
    *list = json_array();
    for (bool has_more = true; has_more;) {
        json_t *page;
        KS_TRY(ks_http_get(
            s->http,
            ks_format(s->arena, "%s&limit=%d&offset=%zu", path, PAGE, json_array_size(*list)),
            &page));
        json_t *items = json_object_get(page, member);
        bool is_malformed = page && !json_is_array(items);
        json_array_extend(*list, items);
        has_more = json_array_size(items) && (json_int_t)json_array_size(*list) <
                                                 json_integer_value(json_object_get(page, "count"));
        json_decref(page);
        if (is_malformed)
            return ks_session_malformed(s, path);
    }
    return KS_OK;
}

/* A version's label is any text. It is its number too, as long as those rise. */
static int number_of(const char *label, int before)
{
    char *end;
    long number = strtol(label, &end, 10);
    return !*end && number > before && number < INT32_MAX / 2 ? (int)number : before + 1;
}

static bool read_version(struct ks_arena *arena, const json_t *item, int before,
                         struct ks_apicurio_version *out)
{
    const char *label = ks_text_of(item, "version"), *state = ks_text_of(item, "state");
    const char *type = either_text(item, "type", "artifactType");
    if (!label || !type)
        return false;
    *out = (struct ks_apicurio_version){
        .label = ks_strdup(arena, label),
        .type = ks_strdup(arena, type),
        .number = number_of(label, before),
        .is_live = !state || (strcmp(state, "DISABLED") != 0 && strcmp(state, "DRAFT") != 0),
    };
    for (size_t i = 0; i < KS_COUNT(id_names); i++)
        out->ids[i] = json_integer_value(json_object_get(item, id_names[i]));
    return true;
}

static enum ks_status list_artifact(struct ks_apicurio *s, const char *group, const char *artifact,
                                    struct ks_apicurio_versions *out)
{
    struct ks_arena *arena = s->session.arena;
    const char *path = ks_format(arena, "/groups/%s/artifacts/%s/versions?orderby=globalId",
                                 ks_http_escape(s->session.http, group),
                                 ks_http_escape(s->session.http, artifact));
    const struct ks_apicurio_versions *known = ks_map_find(&s->listed, path);
    *out = known ? *known : (struct ks_apicurio_versions){0};
    if (known)
        return KS_OK;

    json_t *list;
    enum ks_status status = fetch_list(&s->session, path, "versions", &list);
    for (size_t i = 0; !status && i < json_array_size(list); i++) {
        int before = i ? out->items[i - 1].number : 0;
        if (!read_version(arena, json_array_get(list, i), before, ks_push(arena, out, {0})))
            status = ks_session_malformed(&s->session, path);
    }
    json_decref(list);
    ks_map_set(&s->listed, arena, path, ks_copy(arena, out, sizeof *out));
    return status;
}

enum ks_status ks_apicurio_list(struct ks_apicurio *s, const char *subject,
                                struct ks_apicurio_versions *out)
{
    const char *colon = strchr(subject, ':');
    if (!colon)
        return list_artifact(s, s->group, subject, out);
    return list_artifact(s, ks_strndup(s->session.arena, subject, (size_t)(colon - subject)),
                         colon + 1, out);
}

static enum ks_status read_version_content(struct ks_apicurio *s,
                                           const struct ks_apicurio_version *version,
                                           struct ks_schema *out);

static enum ks_status fetch_referred(struct ks_session *session,
                                     const struct ks_reference *reference, struct ks_schema *out)
{
    struct ks_apicurio *s = (struct ks_apicurio *)session;
    struct ks_apicurio_versions versions;
    KS_TRY(list_artifact(s, group_in(reference->context),
                         ks_text_of(reference->context, "artifactId"), &versions));
    ks_each(version, &versions)
        if (strcmp(version->label, reference->version) == 0)
            return read_version_content(s, version, out);
    return KS_OK;
}

static enum ks_status read_references(struct ks_session *s, const json_t *list,
                                      struct ks_schema *out)
{
    const struct ks_schema **references =
        ks_new_array(s->arena, const struct ks_schema *, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const char *artifact = ks_text_of(item, "artifactId");
        struct ks_reference reference = {.name = ks_text_of(item, "name"),
                                         .version = ks_text_of(item, "version"),
                                         .fetch = fetch_referred,
                                         .context = item};
        if (!artifact || !reference.name || !reference.version)
            return ks_http_fail(s->http, KS_FAULT,
                                "has a reference without a name, an artifact or a version");
        reference.subject = ks_format(s->arena, "%s:%s", group_in(item), artifact);
        KS_TRY(ks_session_follow(s, &reference, &references[i]));
    }
    out->references = references;
    return KS_OK;
}

static const char *path_of(struct ks_session *s, struct ks_apicurio_id id)
{
    return ks_format(s->arena, "/ids/%ss/%" PRId64, id_names[id.type], id.number);
}

/* A server can be set to resolve references by default, which would define their types twice. */
static enum ks_status read_text(struct ks_session *s, struct ks_apicurio_id id, int64_t patience,
                                struct ks_schema *out)
{
    const char *query = id.type == KS_GLOBAL_ID ? "?references=PRESERVE" : "";
    return ks_http_await_text(s->http, ks_format(s->arena, "%s%s", path_of(s, id), query), patience,
                              s->arena, &out->text);
}

/* For a schema that has its text. */
static enum ks_status complete(struct ks_session *s, struct ks_apicurio_id id, const char *type,
                               struct ks_schema *out)
{
    out->format = ks_format_of_type(type);
    if (!out->format)
        return ks_http_fail(s->http, KS_REFUSED,
                            "has an artifact of type %.20s at %s, which kspec does not read", type,
                            path_of(s, id));
    const char *path = ks_format(s->arena, "%s/references", path_of(s, id));
    json_t *list;
    KS_TRY(ks_http_get(s->http, path, &list));
    enum ks_status status =
        json_is_array(list) ? read_references(s, list, out) : ks_session_malformed(s, path);
    json_decref(list);
    if (!status)
        out->fingerprint = ks_fingerprint(s->arena, out);
    return status;
}

/* By its content id, which also serves a disabled version. */
static enum ks_status read_version_content(struct ks_apicurio *s,
                                           const struct ks_apicurio_version *version,
                                           struct ks_schema *out)
{
    struct ks_apicurio_id id = {.number = version->ids[KS_CONTENT_ID], .type = KS_CONTENT_ID};
    KS_TRY(read_text(&s->session, id, 0, out));
    return out->text ? complete(&s->session, id, version->type, out) : KS_OK;
}

enum ks_status ks_apicurio_fetch_version(struct ks_apicurio *s,
                                         const struct ks_apicurio_version *version,
                                         struct ks_schema **out)
{
    struct ks_schema *schema = ks_new(s->session.arena, struct ks_schema);
    ks_session_next_schema(&s->session);
    enum ks_status status = read_version_content(s, version, schema);
    *out = schema->fingerprint ? schema : NULL;
    return status;
}

/* Only an artifact has a type, so a content that none holds any more is as good as gone. */
enum ks_status ks_apicurio_fetch_id(struct ks_apicurio *s, struct ks_apicurio_id id,
                                    int64_t patience, struct ks_schema **out)
{
    struct ks_session *session = &s->session;
    struct ks_schema *schema = ks_new(session->arena, struct ks_schema);
    json_t *found = NULL;
    *out = NULL;
    KS_TRY(read_text(session, id, patience, schema));
    if (schema->text)
        KS_TRY(ks_http_get(session->http,
                           ks_format(session->arena, "/search/artifacts?limit=1&%s=%" PRId64,
                                     id_names[id.type], id.number),
                           &found));
    const char *type =
        either_text(json_array_get(json_object_get(found, "artifacts"), 0), "type", "artifactType");
    ks_session_next_schema(session);
    enum ks_status status = type ? complete(session, id, type, schema) : KS_OK;
    json_decref(found);
    *out = schema->fingerprint ? schema : NULL;
    return status;
}

static enum ks_status fetch_versions(struct ks_apicurio *s, const char *subject, int min_version,
                                     struct ks_schemas *out)
{
    struct ks_apicurio_versions versions;
    KS_TRY(ks_apicurio_list(s, subject, &versions));
    ks_each(version, &versions) {
        struct ks_schema *schema = NULL;
        if (version->is_live && version->number >= min_version)
            KS_TRY(ks_apicurio_fetch_version(s, version, &schema));
        if (schema) {
            schema->version = version->number;
            ks_push(s->session.arena, out, schema);
        }
    }
    return KS_OK;
}

enum ks_status ks_apicurio_versions(const struct ks_setting *settings, const char *subject,
                                    int min_version, struct ks_arena *arena, struct ks_schemas *out,
                                    struct ks_error *error)
{
    struct ks_apicurio s;
    enum ks_status status = ks_apicurio_open(&s, settings, arena, error);
    if (!status)
        status = fetch_versions(&s, subject, min_version, out);
    ks_http_close(s.session.http);
    return status == KS_REFUSED ? KS_FAULT : status; /* there is no record to blame */
}

enum ks_status ks_apicurio_subjects(const struct ks_setting *settings, struct ks_arena *arena,
                                    struct ks_strings *out, struct ks_error *error)
{
    static const char path[] = "/search/artifacts?orderby=createdOn";
    struct ks_apicurio s;
    json_t *list = NULL;
    enum ks_status status = ks_apicurio_open(&s, settings, arena, error);
    if (!status)
        status = fetch_list(&s.session, path, "artifacts", &list);

    for (size_t i = 0; !status && i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const char *group = group_in(item), *artifact = either_text(item, "id", "artifactId");
        if (!artifact)
            status = ks_session_malformed(&s.session, path);
        else if (strcmp(group, s.group) == 0 && !strchr(artifact, ':'))
            ks_push(arena, out, ks_strdup(arena, artifact));
        else
            ks_push(arena, out, ks_format(arena, "%s:%s", group, artifact));
    }
    json_decref(list);
    ks_http_close(s.session.http);
    return status;
}

/* No schema has id 0. */
enum ks_status ks_apicurio_check(const struct ks_setting *settings, struct ks_error *error)
{
    struct ks_arena arena = {0};
    struct ks_apicurio s;
    json_t *reply = NULL;
    enum ks_status status = ks_apicurio_open(&s, settings, &arena, error);
    if (!status)
        status = ks_http_get(s.session.http, "/ids/globalIds/0", &reply);
    json_decref(reply);
    ks_http_close(s.session.http);
    ks_arena_free(&arena);
    return status;
}
