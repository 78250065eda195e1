/* Confluent's registry, and what the others have in common with it. */
#include <string.h>

#include "compiler/connect/registries.h"
#include "compiler/connect/variables.h"
#include "runtime/base/buffer.h"

void registry_add_login(struct importer *im, struct draft *registry, const char *origin)
{
    draft_text(registry, "user",
               variables_require(im, "SCHEMA_REGISTRY_USER",
                                 ks_format(im->arena, "the user in %s", origin)));
    draft_text(registry, "password",
               variables_require(im, "SCHEMA_REGISTRY_PASSWORD",
                                 ks_format(im->arena, "the password in %s", origin)));
}

void registry_add_tls(struct importer *im, struct draft *registry, struct config stores)
{
    static const char *const files[][3] = {
        {"truststore.location", "ca", "SCHEMA_REGISTRY_CA_FILE"},
        {"keystore.location", "cert", "SCHEMA_REGISTRY_CERT_FILE"},
        {"keystore.location", "key", "SCHEMA_REGISTRY_KEY_FILE"},
    };
    for (size_t i = 0; i < KS_COUNT(files); i++)
        if (config_take(stores, files[i][0]))
            draft_text(
                registry, files[i][1],
                variables_require(
                    im, files[i][2],
                    ks_format(im->arena, "a PEM file made from the registry's %s", files[i][0])));
}

void registry_add_oauth(struct importer *im, struct draft *registry, struct config options,
                        struct oauth_names names)
{
    struct draft *oauth = draft_map(registry, "oauth");
    const struct entry *url = config_take(options, names.url);
    const struct entry *secret = config_take(options, names.secret);
    /* One with a login in it is a secret. */
    const char *address =
        url && !strchr(url->value, '@') ? variables_translate(im, url->value) : NULL;
    draft_text(oauth, "url",
               variables_address(im, "SCHEMA_REGISTRY_TOKEN_URL", address,
                                 "the URL of the registry's token endpoint"));
    draft_text(oauth, "client_id",
               variables_default(im, "SCHEMA_REGISTRY_CLIENT_ID",
                                 variables_option(im, options, names.client),
                                 "the id of the registry's OAuth client"));
    draft_text(oauth, "client_secret",
               secret ? variables_secret(im, secret, "SCHEMA_REGISTRY_CLIENT_SECRET")
                      : variables_require(im, "SCHEMA_REGISTRY_CLIENT_SECRET",
                                          "the secret of the registry's OAuth client"));
    const char *scope = variables_option(im, options, names.scope);
    if (scope)
        draft_text(oauth, "scope", scope);
}

/* The listed URLs, with any login moved out of them. A password may hold a comma, so they are told
 * apart by their schemes. */
static const char *without_logins(struct importer *im, struct draft *registry, const char *option,
                                  const char *urls)
{
    struct ks_buffer out = {0};
    while (*urls) {
        const char *mark = strstr(urls, "://");
        const char *end = mark ? mark + strlen("://") : urls + strlen(urls);
        const char *at = memrchr(urls, '@', (size_t)(end - urls));
        if (at) {
            registry_add_login(im, registry, option);
            urls = at + 1;
        }
        ks_put(&out, urls, (size_t)(end - urls));
        urls = end;
    }
    return variables_translate(im, ks_buffer_finish(&out, im->arena));
}

struct draft *registry_begin(struct importer *im, struct config options, const char *option)
{
    struct draft *registry = draft_map(im->source, "registry");
    struct draft *url = draft_text(registry, "url", "");
    const struct entry *urls = config_take(options, option);
    url->text = variables_address(im, "SCHEMA_REGISTRY_URL",
                                  urls ? without_logins(im, registry, option, urls->value) : NULL,
                                  ks_format(im->arena, "the converter's %s", option));
    return registry;
}

void registry_end(struct importer *im, struct draft *registry)
{
    if (registry->children.count > 1)
        return;
    registry->children.count = 0;
    draft_text(im->source, "registry", registry->children.items[0]->text);
}

const char *registry_class(struct config options, const char *option, const char *fallback)
{
    const char *name = config_text(options, option, fallback);
    return strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
}

void registry_refuse_strategy(struct importer *im, struct config options, const char *option,
                              const char *name, const struct draft *part)
{
    diag_help(im->c,
              config_refuse(options, option, "%s does not say which subjects are read",
                            registry_class(options, option, "")),
              "list them, as in `%s: {format: %s, subjects: [com.example.Order]}`", name,
              draft_find(part, "format")->text);
}

static void add_basic(struct importer *im, struct draft *registry, struct config options)
{
    const char *info =
        config_either(options, "basic.auth.user.info", "schema.registry.basic.auth.user.info");
    const char *source = config_either(options, "basic.auth.credentials.source",
                                       "schema.registry.basic.auth.credentials.source");
    bool inherits =
        config_choice(options, source, CHOICES("URL", "USER_INFO", "SASL_INHERIT")) == 2;
    const struct entry *login = config_take(options, info);
    if (login || inherits)
        registry_add_login(im, registry,
                           inherits            ? "sasl.jaas.config"
                           : login->is_implied ? login->value
                                               : "basic.auth.user.info");
}

static void add_bearer(struct importer *im, struct draft *registry, struct config bearer)
{
    static const char *const headers[][2] = {{"logical.cluster", "cluster"},
                                             {"identity.pool.id", "pool"}};
    int source = config_choice(bearer, "credentials.source",
                               CHOICES("STATIC_TOKEN", "OAUTHBEARER", "SASL_OAUTHBEARER_INHERIT"));
    const struct entry *token = config_take(bearer, "token");
    if (source)
        registry_add_oauth(
            im, registry, bearer,
            (struct oauth_names){"issuer.endpoint.url", "client.id", "client.secret", "scope"});
    else if (token)
        draft_text(registry, "token", variables_secret(im, token, "SCHEMA_REGISTRY_TOKEN"));
    if (source == 2)
        draft_note(draft_map(registry, "oauth"),
                   "Connect took what is missing here from the consumer's login.");
    for (size_t i = 0; (source || token) && i < KS_COUNT(headers); i++) {
        const char *value = variables_option(im, bearer, headers[i][0]);
        if (value)
            draft_text(registry, headers[i][1], value);
    }
    import_needless(im, bearer,
                    CHOICES("cache.expiry.buffer.seconds", "scope.claim.name", "sub.claim.name"));
}

static void connect_to(struct importer *im, struct config options)
{
    struct draft *registry = registry_begin(im, options, "schema.registry.url");
    add_basic(im, registry, options);
    add_bearer(im, registry, config_within(options, "bearer.auth"));
    registry_add_tls(im, registry, config_within(options, "schema.registry.ssl"));
    registry_end(im, registry);
}

static void name_subjects(struct importer *im, struct config options, const char *name,
                          struct draft *part)
{
    const char *option = ks_format(im->arena, "%s.subject.name.strategy", name);
    const char *strategy = registry_class(options, option, "TopicNameStrategy");
    bool routes_name_records = im->value_format && strcmp(name, "value") == 0;
    if (strcmp(strategy, "TopicRecordNameStrategy") == 0)
        draft_text(part, "strategy", "topic_record");
    else if (strcmp(strategy, "RecordNameStrategy") == 0 && routes_name_records)
        draft_text(part, "strategy", "record");
    else if (strcmp(strategy, "TopicNameStrategy") != 0)
        registry_refuse_strategy(im, options, option, name, part);
    if (config_flag(options, "use.latest.version", false))
        draft_note(part,
                   "Differs: with use.latest.version, Connect read every record as the latest "
                   "schema has it. kspec reads each by its own, so an old record still writes "
                   "a field that the latest lacks, unless replace_field excludes it.");
}

const struct registry_kind confluent_registry = {
    .package = "io.confluent.",
    .address = "schema.registry.url",
    .connect = connect_to,
    .name_subjects = name_subjects,
    .connection = CHOICES("basic.auth.", "bearer.auth.", "schema.registry."),
    .needless = CHOICES("schema.registry.ssl.", "reference.subject.name.strategy",
                        "max.schemas.per.subject", "use.schema.id", "id.compatibility.strict"),
};
