/* Registers a sink's schema under a subject, or asks whether that would work. */
#include "runtime/registry/subject.h"

#include "runtime/base/settings.h"
#include "runtime/base/try.h"
#include "runtime/registry/http.h"

#define UNREGISTERED "it is not registered there, and sink.register is false"

enum {
    HTTP_NOT_FOUND = 404,
    HTTP_CONFLICT = 409,
    HTTP_UNPROCESSABLE = 422,
};

/* One schema for one subject. */
struct offer {
    struct ks_arena arena;
    struct ks_http *http;
    const char *subject;
    bool may_register;
    json_t *request, *reply;
};

static enum ks_status post(struct offer *offer, const char *before, const char *after)
{
    const char *subject = ks_http_escape(offer->http, offer->subject);
    json_decref(offer->reply);
    return ks_http_post(offer->http, ks_format(&offer->arena, "%s/%s%s", before, subject, after),
                        offer->request, &offer->reply);
}

/* Leaves a reply if the subject has the schema already. */
static enum ks_status look_up(struct offer *offer, const struct ks_setting *list,
                              const char *subject, const char *schema, struct ks_error *error)
{
    struct ks_settings settings = {.list = list, .arena = &offer->arena, .error = error};
    *offer = (struct offer){.subject = subject, .request = json_pack("{ss}", "schema", schema)};
    offer->may_register = ks_setting_flag(&settings, "sink.register");
    bool has_own = ks_setting_text(&settings, "sink.registry.url");
    KS_TRY(
        ks_http_open_as(has_own ? "sink.registry" : "source.registry", list, &offer->http, error));
    KS_TRY(settings.status);
    return post(offer, "/subjects", "");
}

static void close_offer(struct offer *offer)
{
    ks_http_close(offer->http);
    json_decref(offer->request);
    json_decref(offer->reply);
    ks_arena_free(&offer->arena);
}

static enum ks_status add_version(struct offer *offer)
{
    const char *why = UNREGISTERED;
    if (offer->may_register) {
        enum ks_status status = post(offer, "/subjects", "/versions");
        if (ks_http_status(offer->http) == HTTP_CONFLICT)
            why = "it is incompatible with an earlier version";
        else if (ks_http_status(offer->http) == HTTP_UNPROCESSABLE)
            why = "the subject's mode is not READWRITE, or it finds the schema invalid or too "
                  "large (HTTP 422)";
        else
            return status;
    }
    return ks_http_fail(offer->http, KS_FAULT,
                        "does not take the derived schema for subject %s: %s; `kspec plan` prints "
                        "the schema",
                        offer->subject, why);
}

enum ks_status ks_subject_id(const struct ks_setting *settings, const char *subject,
                             const char *schema, uint32_t *id, struct ks_error *error)
{
    struct offer offer;
    enum ks_status status = look_up(&offer, settings, subject, schema, error);
    if (status == KS_OK && !offer.reply)
        status = add_version(&offer);
    const json_t *number = json_object_get(offer.reply, "id");
    if (status == KS_OK && !json_is_integer(number))
        status = ks_http_fail(offer.http, KS_FAULT, "gave no schema id for subject %s", subject);
    *id = (uint32_t)json_integer_value(number);
    close_offer(&offer);
    return status;
}

/* A subject that does not exist takes anything. */
static enum ks_status ask_compatibility(struct offer *offer, struct ks_arena *arena,
                                        const char **objection)
{
    enum ks_status status = post(offer, "/compatibility/subjects", "/versions?verbose=true");
    /* Apicurio's v6 API compares with one version only. */
    if (status == KS_FAULT && ks_http_status(offer->http) == HTTP_NOT_FOUND)
        status = post(offer, "/compatibility/subjects", "/versions/latest?verbose=true");
    KS_TRY(status);
    if (!offer->reply || json_is_true(json_object_get(offer->reply, "is_compatible")))
        return KS_OK;
    const char *reason =
        json_string_value(json_array_get(json_object_get(offer->reply, "messages"), 0));
    *objection = ks_format(arena, "it is incompatible with an earlier version%s%.500s",
                           reason ? ": " : "", reason ? reason : "");
    return KS_OK;
}

enum ks_status ks_subject_check(const struct ks_setting *settings, const char *subject,
                                const char *schema, struct ks_arena *arena, const char **objection,
                                struct ks_error *error)
{
    struct offer offer;
    enum ks_status status = look_up(&offer, settings, subject, schema, error);
    *objection = NULL;
    if (status == KS_OK && !offer.reply && offer.may_register)
        status = ask_compatibility(&offer, arena, objection);
    else if (status == KS_OK && !offer.reply)
        *objection = UNREGISTERED;
    close_offer(&offer);
    return status;
}
