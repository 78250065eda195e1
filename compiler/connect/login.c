/* How Connect's consumer logs in with SASL: by a password, OAuth's client credentials or
 * AWS's IAM. */
#include <string.h>

#include "compiler/connect/jaas.h"
#include "compiler/connect/variables.h"

#define JAAS "sasl.jaas.config"
#define HANDLER "sasl.login.callback.handler.class"
#define CLIENT_HANDLER "sasl.client.callback.handler.class"
#define JAAS_FORM "write it as: Module required name=\"value\" ...;"
#define BY_HAND "add librdkafka's sasl.* options to source.properties by hand"

enum {
    URL,
    CLIENT,
    SECRET,
    SCOPE,
    CA,
    SETTING_COUNT
};

/* Each as an option of the consumer, which wins, and in JAAS for Apache's and Strimzi's handler. */
static const struct {
    const char *option, *apache, *strimzi;
} spellings[SETTING_COUNT] = {
    [URL] = {"sasl.oauthbearer.token.endpoint.url", NULL, "oauth.token.endpoint.uri"},
    [CLIENT] = {"sasl.oauthbearer.client.credentials.client.id", "clientId", "oauth.client.id"},
    [SECRET] = {"sasl.oauthbearer.client.credentials.client.secret", "clientSecret",
                "oauth.client.secret"},
    [SCOPE] = {"sasl.oauthbearer.scope", "scope", "oauth.scope"},
    [CA] = {NULL, "ssl.truststore.location", "oauth.ssl.truststore.location"},
};

static const char *const handlers[] = {
    "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler",
    "org.apache.kafka.common.security.oauthbearer.secured.OAuthBearerLoginCallbackHandler",
    "io.strimzi.kafka.oauth.client.JaasClientOauthLoginCallbackHandler",
};

struct oauth {
    const char *settings[SETTING_COUNT]; /* as Connect has them */
    struct ks_strings extensions;
};

static bool is(const char *text, const char *name)
{
    return name && strcmp(text, name) == 0;
}

/* Returns whether the option is known. */
static bool read_option(struct importer *im, const struct jaas_option *option, struct oauth *oauth)
{
    for (int i = 0; i < SETTING_COUNT; i++) {
        if (is(option->name, spellings[i].apache) || is(option->name, spellings[i].strimzi)) {
            oauth->settings[i] = *option->value ? option->value : NULL;
            return true;
        }
    }
    const char *extension = config_after(option->name, "extension_");
    extension = extension ? extension : config_after(option->name, "oauth.sasl.extension.");
    if (extension)
        ks_push(im->arena, &oauth->extensions,
                ks_format(im->arena, "%s=%s", extension, option->value));
    return extension || strstr(option->name, "ssl.truststore.password") ||
           strstr(option->name, "ssl.truststore.type");
}

static void read_jaas(struct importer *im, struct oauth *oauth)
{
    struct config config = import_consumer_config(im, JAAS);
    const struct entry *entry = config_take(config, JAAS);
    struct jaas_options options = {0};
    if (!entry)
        return;
    if (variables_is_reference(entry->value)) {
        draft_note(draft_map(im->source, "properties"),
                   "Assumed: " JAAS " names no scope, extensions or trust store.");
    } else if (!jaas_parse(im->arena, entry->value, &options)) {
        config_refuse(config, JAAS, "cannot be read")->help = JAAS_FORM;
        return;
    }
    ks_each(option, &options)
        if (!read_option(im, option, oauth))
            config_refuse(config, JAAS, "has the option %s, which kspec lacks", option->name)
                ->help = "kspec gets its tokens with a client's id and secret alone";
}

static const char *translated(struct importer *im, const char *text)
{
    return text ? variables_translate(im, text) : NULL;
}

static void write_oauth(struct importer *im, const struct oauth *oauth)
{
    const char *const *settings = oauth->settings;
    /* One with a login in it is a secret. */
    const char *url = settings[URL] && !strchr(settings[URL], '@') ? settings[URL] : NULL;
    import_property(
        im, "sasl.oauthbearer.token.endpoint.url",
        variables_address(im, "KAFKA_TOKEN_URL", translated(im, url), "the token endpoint's URL"));
    import_property(im, "sasl.oauthbearer.client.id",
                    variables_default(im, "KAFKA_CLIENT_ID", translated(im, settings[CLIENT]),
                                      "the OAuth client's id"));
    struct entry secret = {.name = "the OAuth client's secret",
                           .value = settings[SECRET] ? settings[SECRET] : ""};
    import_property(im, "sasl.oauthbearer.client.secret",
                    variables_secret(im, &secret, "KAFKA_CLIENT_SECRET"));
    if (settings[SCOPE])
        import_property(im, "sasl.oauthbearer.scope", translated(im, settings[SCOPE]));
    if (oauth->extensions.count)
        import_property(im, "sasl.oauthbearer.extensions",
                        translated(im, ks_join(im->arena, &oauth->extensions, ",")));
    if (settings[CA])
        import_property(im, "https.ca.location",
                        variables_require(im, "KAFKA_TOKEN_CA_FILE",
                                          "a PEM file made from the trust store in " JAAS));
}

static void check_handler(struct importer *im)
{
    struct config config = import_consumer_config(im, HANDLER);
    const char *handler = config_text(config, HANDLER, "");
    for (size_t i = 0; i < KS_COUNT(handlers); i++)
        if (is(handler, handlers[i]))
            return;
    config_refuse(config, HANDLER,
                  *handler ? "gets its tokens in a way of its own"
                           : "is missing, so the tokens were unsigned")
        ->help = "kspec gets its tokens with a client's id and secret alone";
}

static void import_oauth(struct importer *im)
{
    struct oauth oauth = {0};
    check_handler(im);
    read_jaas(im, &oauth);
    for (int i = 0; i < SETTING_COUNT; i++) {
        const char *name = spellings[i].option;
        const struct entry *entry =
            name ? config_take(import_consumer_config(im, name), name) : NULL;
        if (entry)
            oauth.settings[i] = entry->value;
    }
    write_oauth(im, &oauth);
}

static void import_password(struct importer *im)
{
    struct config config = import_consumer_config(im, JAAS);
    const struct entry *entry = config_take(config, JAAS);
    if (!entry)
        return;
    if (!entry->is_implied && !strstr(entry->value, "password") &&
        !variables_is_reference(entry->value)) {
        config_refuse(config, JAAS, "is not a login with a user name and a password")->help =
            BY_HAND;
        return;
    }
    const char *origin = entry->is_implied ? entry->value : JAAS;
    import_property(
        im, "sasl.username",
        variables_require(im, "KAFKA_USER", ks_format(im->arena, "the username in %s", origin)));
    import_property(im, "sasl.password",
                    variables_require(im, "KAFKA_PASSWORD",
                                      ks_format(im->arena, "the password in %s", origin)));
}

/* Returns whether the option is known. */
static bool read_iam_option(struct importer *im, const struct jaas_option *option)
{
    static const char *const names[][2] = {
        {"awsProfileName", "profile"},
        {"awsRoleArn", "role_arn"},
        {"awsRoleSessionName", "session_name"},
        {"awsRoleExternalId", "external_id"},
    };
    for (size_t i = 0; i < KS_COUNT(names); i++) {
        if (is(option->name, names[i][0])) {
            draft_text(draft_map(im->source, "aws"), names[i][1], translated(im, option->value));
            return true;
        }
    }
    return config_is_among(option->name, CHOICES("awsStsRegion", "awsDebugCreds", "awsMaxRetries",
                                                 "awsMaxBackOffTimeMs", "awsAddDefaultProviders"));
}

static void import_iam(struct importer *im)
{
    struct config config = import_consumer_config(im, JAAS);
    const struct entry *entry = config_take(config, JAAS);
    struct jaas_options options = {0};
    import_property(im, "sasl.mechanism", "AWS_MSK_IAM");
    config_take(import_consumer_config(im, HANDLER), HANDLER);
    config_take(import_consumer_config(im, CLIENT_HANDLER), CLIENT_HANDLER);
    if (entry && variables_is_reference(entry->value))
        draft_note(draft_map(im->source, "properties"),
                   "Assumed: " JAAS " names no role or profile.");
    else if (entry && !jaas_parse(im->arena, entry->value, &options))
        config_refuse(config, JAAS, "cannot be read")->help = JAAS_FORM;
    ks_each(option, &options)
        if (!read_iam_option(im, option))
            config_refuse(config, JAAS, "has the option %s, which kspec lacks", option->name)
                ->help = "kspec takes AWS's keys from the environment, a profile or the machine";
}

void import_login(struct importer *im)
{
    static const char protocol_name[] = "security.protocol", name[] = "sasl.mechanism";
    const char *protocol =
        variables_option(im, import_consumer_config(im, protocol_name), protocol_name);
    if (protocol)
        import_property(im, protocol_name, protocol);

    struct config config = import_consumer_config(im, name);
    const char *mechanism = import_fold(im, config_text(config, name, "GSSAPI"), CASE_UPPER);
    const char *handler = config_peek(import_consumer_config(im, HANDLER), HANDLER);
    bool is_oauth = is(mechanism, "OAUTHBEARER");
    if (is(mechanism, "AWS_MSK_IAM") ||
        (is_oauth && config_after(handler, "software.amazon.msk.auth.iam."))) {
        import_iam(im);
        return;
    }
    if (is_oauth || is(mechanism, "PLAIN") || config_after(mechanism, "SCRAM-"))
        import_property(im, name, mechanism);
    else if (config_names(config, name))
        config_refuse(config, name, "%s is set up in another way in librdkafka", mechanism)->help =
            "add its sasl.* options to source.properties by hand";
    if (is_oauth)
        import_oauth(im);
    else
        import_password(im);
}
