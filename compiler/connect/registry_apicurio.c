/* Apicurio's own converters. */
#include <string.h>
#include <strings.h>

#include "compiler/connect/registries.h"
#include "compiler/connect/variables.h"

#define URL "apicurio.registry.url"

/* Release 2 has global ids, and release 3 content ids. Both can speak to /v2, but only release 2
 * has as-confluent. */
static void add_id_type(struct importer *im, struct draft *registry, struct config own)
{
    const char *url = config_peek(own, "url");
    if (config_has(own, "use-id"))
        draft_text(registry, "id_type",
                   config_choice(own, "use-id", CHOICES("globalId", "contentId")) ? "content"
                                                                                  : "global");
    else if (strstr(url, "/apis/registry/v3"))
        draft_text(registry, "id_type", "content");
    else if (config_has(own, "as-confluent") || strstr(config_peek(own, "id-handler"), "Legacy4"))
        draft_text(registry, "id_type", "global");
    else
        draft_note(im->source, "Assumed: an id of 8 bytes is a global one, and one of 4 is a "
                               "content id. If not, set registry.id_type.");
}

static void connect_to(struct importer *im, struct config options)
{
    struct config own = config_within(options, "apicurio.registry");
    struct draft *registry = registry_begin(im, options, URL);
    /* Release 2 has its login under apicurio.auth. */
    struct config auth = config_within(own, "auth");
    if (!config_rest(auth).count)
        auth = config_within(options, "apicurio.auth");
    config_take(auth, "password");
    if (config_take(auth, "username"))
        registry_add_login(im, registry, "the converter's auth options");
    if (config_has(auth, "client.id"))
        registry_add_oauth(im, registry, auth,
                           (struct oauth_names){"service.token.endpoint", "client.id",
                                                "client.secret", "client.scope"});
    registry_add_tls(im, registry, config_within(own, "tls"));
    registry_add_tls(im, registry, config_within(own, "request.ssl"));
    const char *group = variables_option(im, own, "artifact.group-id");
    if (group)
        draft_text(registry, "group", group);
    add_id_type(im, registry, own);
    registry_end(im, registry);
}

static void name_subjects(struct importer *im, struct config options, const char *name,
                          struct draft *part)
{
    static const char option[] = "artifact-resolver-strategy";
    struct config own = config_within(options, "apicurio.registry");
    const char *strategy = registry_class(own, option, "TopicIdStrategy");
    const char *artifact = variables_option(im, own, "artifact.artifact-id");
    if (artifact)
        draft_text(part, "subjects", artifact);
    else if (strcmp(strategy, "SimpleTopicIdStrategy") == 0)
        draft_text(part, "strategy", "bare_topic");
    else if (strcmp(strategy, "TopicRecordIdStrategy") == 0)
        draft_text(part, "strategy", "topic_record");
    else if (strcmp(strategy, "TopicIdStrategy") != 0)
        registry_refuse_strategy(im, own, option, name, part);
    config_choice(own, "avro.encoding", CHOICES("BINARY"));
}

const struct registry_kind apicurio_registry = {
    .package = "io.apicurio.registry.utils.converter.",
    .framing = "apicurio",
    .address = URL,
    .connect = connect_to,
    .name_subjects = name_subjects,
    .connection = CHOICES(URL, "apicurio.auth.", "apicurio.registry.auth.",
                          "apicurio.registry.tls.", "apicurio.registry.request.ssl."),
    /* kspec reads an id from the headers or from the record, and tells its width. */
    .needless =
        CHOICES("apicurio.registry.auto-register", "apicurio.registry.auto-register.",
                "apicurio.registry.find-latest", "apicurio.registry.check-period-ms",
                "apicurio.registry.retry-count", "apicurio.registry.retry-backoff-ms",
                "apicurio.registry.headers.enabled", "apicurio.registry.as-confluent",
                "apicurio.registry.id-handler", "apicurio.registry.dereference-schema",
                "apicurio.registry.use-id", "apicurio.registry.artifact.group-id",
                "apicurio.registry.tls.", "apicurio.registry.request.ssl.", "schema.registry.url"),
};
