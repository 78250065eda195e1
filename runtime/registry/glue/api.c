/* Three of Glue's actions: GetSchemaVersion, ListSchemaVersions and ListSchemas. */
#include <string.h>
#include <unistd.h>

#include "runtime/aws/call.h"
#include "runtime/base/try.h"
#include "runtime/base/wait.h"
#include "runtime/registry/glue/glue.h"
#include "runtime/registry/session.h"

enum {
    PAGE = 100 /* the most that Glue allows */
};

struct glue {
    struct ks_arena *arena;
    struct ks_error *error;
    struct ks_aws_login login;
    const char *registry, *url;
    const char *exception; /* of the last call */
};

/* Without a login of its own, the registry has the source's. */
static enum ks_status open_glue(struct glue *g, const struct ks_setting *list,
                                struct ks_arena *arena, struct ks_error *error)
{
    struct ks_settings settings = {.list = list, .arena = arena, .error = error};
    *g = (struct glue){.arena = arena, .error = error, .exception = ""};
    g->registry = ks_setting_text(&settings, "source.glue.registry");
    const char *url = ks_setting_text(&settings, "source.glue.url");
    g->url = url && *url ? url : NULL;
    bool has_own = ks_setting_map(&settings, "source.glue.aws").count;
    KS_TRY(settings.status);
    if (!g->registry || !*g->registry)
        return ks_fail(error, KS_FAULT, "source.glue is not set");

    /* MSK's names tell the region, which is most often the registry's too. */
    struct ks_error unused;
    const char *brokers =
        ks_setting_text(&(struct ks_settings){list, arena, KS_OK, &unused}, "source.brokers");
    return ks_aws_login_read(&settings, has_own ? "source.glue.aws" : "source.aws", brokers,
                             &g->login);
}

/* The caller releases *reply, which is NULL when Glue has no such thing. */
static enum ks_status call(struct glue *g, const char *action, const json_t *request,
                           json_t **reply)
{
    struct ks_aws_call call = {.service = "glue",
                               .target = ks_format(g->arena, "AWSGlue.%s", action),
                               .url = g->url,
                               .request = request};
    struct ks_wait wait = {0};
    ks_wait_begin(&wait, KS_WAIT_REGISTRY, "Glue to answer %s", action);
    enum ks_status status = ks_aws_call(&g->login, &call, g->arena, g->error);
    ks_wait_end(&wait);
    g->exception = call.exception ? call.exception : "";
    *reply = status ? NULL : call.reply;
    return strcmp(g->exception, "EntityNotFoundException") == 0 ? KS_OK : status;
}

static enum ks_status malformed(struct glue *g, const char *action)
{
    return ks_fail(g->error, KS_FAULT,
                   "Glue's answer to %s is not the API's: check source.glue.url", action);
}

/* Takes `request` over. The caller releases *list, which is NULL when Glue has no such thing. */
static enum ks_status fetch_list(struct glue *g, const char *action, json_t *request, json_t **list)
{
    enum ks_status status = KS_OK;
    *list = NULL;
    json_object_set_new(request, "MaxResults", json_integer(PAGE));
    for (bool has_more = request; has_more;) {
        json_t *page;
        status = call(g, action, request, &page);
        if (page && !*list)
            *list = json_array();
        json_array_extend(*list, json_object_get(page, "Schemas"));
        json_t *next = json_object_get(page, "NextToken");
        has_more =
            json_string_length(next) && !json_equal(next, json_object_get(request, "NextToken"));
        if (has_more)
            json_object_set(request, "NextToken", next);
        json_decref(page);
    }
    json_decref(request);
    return status;
}

static enum ks_status fetch_schema(struct glue *g, const char *id, struct ks_schema **out)
{
    json_t *request = json_pack("{ss}", "SchemaVersionId", id), *reply;
    enum ks_status status = call(g, "GetSchemaVersion", request, &reply);
    const char *text = ks_text_of(reply, "SchemaDefinition");
    const char *format = ks_format_of_type(ks_text_of(reply, "DataFormat"));
    *out = NULL;
    if (text && format) {
        *out = ks_new(g->arena, struct ks_schema);
        **out = (struct ks_schema){.format = format, .text = ks_strdup(g->arena, text)};
        (*out)->fingerprint = ks_fingerprint(g->arena, *out);
    } else if (reply) {
        status = malformed(g, "GetSchemaVersion");
    }
    json_decref(request);
    json_decref(reply);
    return status;
}

enum ks_status ks_glue_schema(struct ks_lookup *lookup, const struct ks_schema_tag *tag,
                              struct ks_strings subjects, struct ks_arena *arena,
                              const struct ks_schema **out, struct ks_error *error)
{
    (void)subjects;
    struct glue g;
    struct ks_schema *found;
    const char *id = ks_glue_id_text(arena, tag);
    KS_TRY(open_glue(&g, lookup->settings, arena, error));
    KS_TRY(fetch_schema(&g, id, &found));

    int64_t patience = ks_lookup_patience(lookup);
    for (int64_t pause = patience / 8; !found && pause && pause <= patience / 2; pause *= 2) {
        usleep((useconds_t)pause * 1000);
        KS_TRY(fetch_schema(&g, id, &found));
    }
    if (!found)
        ks_lookup_waited(lookup, patience);
    *out = found;
    return KS_OK;
}

/* A version that Glue is still checking, or has refused, is in no record. */
static enum ks_status add_version(struct glue *g, const json_t *item, int min_version,
                                  struct ks_schemas *out)
{
    const char *id = ks_text_of(item, "SchemaVersionId"), *state = ks_text_of(item, "Status");
    int number = (int)json_integer_value(json_object_get(item, "VersionNumber"));
    if (!id || !state)
        return malformed(g, "ListSchemaVersions");

    struct ks_schema *schema = NULL;
    if (strcmp(state, "AVAILABLE") == 0 && number >= min_version)
        KS_TRY(fetch_schema(g, id, &schema));
    if (schema) {
        schema->version = number;
        ks_push(g->arena, out, schema);
    }
    return KS_OK;
}

enum ks_status ks_glue_versions(const struct ks_setting *settings, const char *subject,
                                int min_version, struct ks_arena *arena, struct ks_schemas *out,
                                struct ks_error *error)
{
    struct glue g;
    json_t *list;
    size_t first = out->count;
    KS_TRY(open_glue(&g, settings, arena, error));
    enum ks_status status = fetch_list(
        &g, "ListSchemaVersions",
        json_pack("{s{ssss}}", "SchemaId", "RegistryName", g.registry, "SchemaName", subject),
        &list);
    for (size_t i = 0; !status && i < json_array_size(list); i++)
        status = add_version(&g, json_array_get(list, i), min_version, out);
    json_decref(list);
    ks_sort_versions(out, first);
    return status;
}

enum ks_status ks_glue_subjects(const struct ks_setting *settings, struct ks_arena *arena,
                                struct ks_strings *out, struct ks_error *error)
{
    struct glue g;
    json_t *list;
    KS_TRY(open_glue(&g, settings, arena, error));
    enum ks_status status = fetch_list(
        &g, "ListSchemas", json_pack("{s{ss}}", "RegistryId", "RegistryName", g.registry), &list);
    if (!status && !list)
        return ks_fail(error, KS_FAULT,
                       "Glue has no registry \"%s\" in %s for this account: check source.glue",
                       g.registry, g.login.region);

    for (size_t i = 0; !status && i < json_array_size(list); i++) {
        const char *name = ks_text_of(json_array_get(list, i), "SchemaName");
        if (name)
            ks_push(arena, out, ks_strdup(arena, name));
        else
            status = malformed(&g, "ListSchemas");
    }
    json_decref(list);
    return status;
}

/* No version has this id. A login that may read only some is denied it, which proves the login all
 * the same. */
enum ks_status ks_glue_check(const struct ks_setting *settings, struct ks_error *error)
{
    struct ks_arena arena = {0};
    struct glue g;
    struct ks_schema *none;
    enum ks_status status = open_glue(&g, settings, &arena, error);
    if (!status)
        status = fetch_schema(&g, "00000000-0000-4000-8000-000000000000", &none);
    if (strcmp(g.exception, "AccessDeniedException") == 0)
        status = KS_OK;
    ks_arena_free(&arena);
    return status;
}
