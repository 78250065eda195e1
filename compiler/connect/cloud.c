/* Confluent Cloud's managed sinks are Confluent's JDBC sink, with shorter options and defaults of
 * their own. This spells those out, as the service does. */
#include <string.h>

#include "compiler/connect/variables.h"

static void expand_format(struct importer *im, const char *option, const char *part,
                          const char *otherwise)
{
    static const char *const classes[] = {
        "io.confluent.connect.avro.AvroConverter",
        "io.confluent.connect.json.JsonSchemaConverter",
        "io.confluent.connect.protobuf.ProtobufConverter",
        "org.apache.kafka.connect.storage.StringConverter",
    };
    const char *converter = ks_format(im->arena, "%s.converter", part);
    if (!otherwise)
        config_required(im->config, option);
    int format =
        config_choice(im->config, option, CHOICES("AVRO", "JSON_SR", "PROTOBUF", "STRING"));
    config_imply(im->config, converter,
                 otherwise && !config_has(im->config, option) ? otherwise : classes[format]);
    config_imply(config_within(im->config, converter), "basic.auth.user.info",
                 "an API key for the registry");
}

static void expand_kafka(struct importer *im)
{
    struct config config = im->config, consumer = config_within(config, "consumer.override");
    const char *endpoint = config_text(config, "kafka.endpoint", NULL);
    const char *interval = config_text(config, "max.poll.interval.ms", NULL);
    if (endpoint)
        config_imply(consumer, "bootstrap.servers",
                     strstr(endpoint, "://") ? strstr(endpoint, "://") + strlen("://") : endpoint);
    if (interval)
        config_imply(consumer, "max.poll.interval.ms", interval);
    config_take(config, "kafka.api.key");
    config_take(config, "kafka.api.secret");
    config_imply(consumer, "security.protocol", "SASL_SSL");
    config_imply(consumer, "sasl.mechanism", "PLAIN");
    config_imply(consumer, "sasl.jaas.config", "an API key for the cluster");
}

/* The group and the dead letters' topic are named after an id that no config holds. */
static void expand_names(struct importer *im)
{
    static const char queue[] = "errors.deadletterqueue.topic.name";
    im->id = variables_own(im, "CONNECTOR_ID", "the connector's id, such as lcc-12ab3");
    config_imply(im->config, "errors.tolerance", "all");
    config_imply(im->config, queue, "dlq-${connector}");
}

static void expand(struct importer *im, const char *scheme, const char *port, const char *tls)
{
    struct config config = im->config;
    const struct entry *given_port = config_take(config, "connection.port");
    const struct entry *host = config_take(config, "connection.host");
    const struct entry *database = config_take(config, "db.name");
    config_imply(config, "connection.url",
                 ks_format(im->arena, "jdbc:%s://%s:%s/%s%s", scheme,
                           host ? host->value : config_required(config, "connection.host"),
                           given_port ? given_port->value : port,
                           database ? database->value : config_required(config, "db.name"), tls));
    expand_kafka(im);
    expand_format(im, "input.data.format", "value", NULL);
    expand_format(im, "input.key.format", "key",
                  "org.apache.kafka.connect.converters.ByteArrayConverter");
    expand_names(im);
    if (strcmp(config_text(config, "schema.context.name", "default"), "default") != 0)
        config_refuse(config, "schema.context.name", "has the schemas in a context")->help =
            "end SCHEMA_REGISTRY_URL with /contexts/ and that name";
    import_needless(im, config,
                    CHOICES("kafka.", "cloud.", "batch.sizes", "max.poll.records",
                            "auto.restart.on.user.error", "ssl.rootcertfile", "ssl.truststorefile",
                            "ssl.truststorepassword"));
}

static int ssl_mode(struct importer *im)
{
    return config_choice(im->config, "ssl.mode",
                         CHOICES("prefer", "require", "verify-ca", "verify-full"));
}

void cloud_expand_postgres(struct importer *im)
{
    static const char *const modes[] = {"", "?sslmode=require", "?sslmode=verify-ca",
                                        "?sslmode=verify-full"};
    const char *tls = modes[ssl_mode(im)];
    if (strstr(tls, "verify"))
        tls = ks_format(im->arena, "%s&sslrootcert=root.crt", tls);
    expand(im, "postgresql", "5432", tls);
    if (strstr(tls, "verify"))
        draft_note(im->sink,
                   "The URL's root.crt is the file that was uploaded as ssl.rootcertfile.");
}

void cloud_expand_mysql(struct importer *im)
{
    static const char *const modes[] = {"", "?sslMode=REQUIRED", "?sslMode=VERIFY_CA&trustStore=",
                                        "?sslMode=VERIFY_IDENTITY&trustStore="};
    expand(im, "mysql", "3306", modes[ssl_mode(im)]);
}
