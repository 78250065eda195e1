/* The properties of Connect's Java consumer, as librdkafka's. */
#include "compiler/connect/variables.h"

enum treatment {
    COPY,
    SECRET,
    PEM_FILE, /* a Java key store, which has to be converted */
    CUSTOM,
};

struct property {
    const char *name;
    enum treatment treatment;
    const char *target;   /* when it is not the same */
    const char *variable; /* of a secret or a file */
    void (*translate)(struct importer *im, struct config config, const char *name);
};

void import_property(struct importer *im, const char *name, const char *value)
{
    draft_text(draft_map(im->source, "properties"), name, value);
}

static void translate_reset(struct importer *im, struct config config, const char *name)
{
    int start = config_choice(config, name, CHOICES("earliest", "latest", "none"));
    struct draft *draft = draft_text(im->source, "start", start == 1 ? "latest" : "earliest");
    if (start == 2)
        draft_note(draft, "Differs: Connect stopped at a partition that had no offset.");
}

static void translate_isolation(struct importer *im, struct config config, const char *name)
{
    if (config_choice(config, name, CHOICES("read_committed", "read_uncommitted")))
        draft_note(im->source, "Differs: the records of aborted transactions are not read.");
}

static void translate_host_check(struct importer *im, struct config config, const char *name)
{
    import_property(im, name,
                    config_choice(config, name, CHOICES("none", "https")) ? "https" : "none");
}

static void translate_protocol(struct importer *im, struct config config, const char *name)
{
    if (config_choice(config, name, CHOICES("classic", "consumer")))
        import_property(im, name, "consumer");
}

static const struct property properties[] = {
    {"auto.offset.reset", CUSTOM, .translate = translate_reset},
    {"group.protocol", CUSTOM, .translate = translate_protocol},
    {"isolation.level", CUSTOM, .translate = translate_isolation},
    {"ssl.endpoint.identification.algorithm", CUSTOM, .translate = translate_host_check},
    {"ssl.truststore.location", PEM_FILE, "ssl.ca.location", .variable = "KAFKA_CA_FILE"},
    {"ssl.truststore.certificates", SECRET, "ssl.ca.pem", .variable = "KAFKA_CA"},
    {"ssl.keystore.location", PEM_FILE, "ssl.certificate.location", .variable = "KAFKA_CERT_FILE"},
    {"ssl.keystore.location", PEM_FILE, "ssl.key.location", .variable = "KAFKA_KEY_FILE"},
    {"ssl.keystore.certificate.chain", SECRET, "ssl.certificate.pem", .variable = "KAFKA_CERT"},
    {"ssl.keystore.key", SECRET, "ssl.key.pem", .variable = "KAFKA_KEY"},
    {"ssl.key.password", SECRET, .variable = "KAFKA_KEY_PASSWORD"},
    {"group.remote.assignor", .treatment = COPY},
    {"client.id", .treatment = COPY},
    {"client.rack", .treatment = COPY},
    {"session.timeout.ms", .treatment = COPY},
    {"heartbeat.interval.ms", .treatment = COPY},
    {"max.poll.interval.ms", .treatment = COPY},
    {"metadata.max.age.ms", .treatment = COPY},
    {"connections.max.idle.ms", .treatment = COPY},
    {"reconnect.backoff.ms", .treatment = COPY},
    {"reconnect.backoff.max.ms", .treatment = COPY},
    {"check.crcs", .treatment = COPY},
    {"fetch.min.bytes", .treatment = COPY},
    {"fetch.max.bytes", .treatment = COPY},
    {"max.partition.fetch.bytes", .treatment = COPY},
    {"fetch.max.wait.ms", COPY, .target = "fetch.wait.max.ms"},
};

static const char *const needless[] = {
    "max.poll.records",
    "request.timeout.ms",
    "default.api.timeout.ms",
    "retry.backoff.ms",
    "receive.buffer.bytes",
    "send.buffer.bytes",
    "enable.auto.commit",
    "client.dns.lookup",
    "partition.assignment.strategy",
    "ssl.truststore.type",
    "ssl.truststore.password",
    "ssl.keystore.type",
    "ssl.keystore.password",
    "ssl.protocol",
    "ssl.enabled.protocols",
    "sasl.login.connect.timeout.ms",
    "sasl.login.read.timeout.ms",
    "sasl.login.refresh.",
    "sasl.login.retry.",
    "interceptor.classes",
    "confluent.monitoring.",
    NULL,
};

static void translate(struct importer *im, struct config config, const struct property *property)
{
    const char *name = property->name, *value = NULL;
    switch (property->treatment) {
    case COPY:
        value = variables_option(im, config, name);
        break;
    case SECRET:
        value = variables_secret(im, config_take(config, name), property->variable);
        break;
    case PEM_FILE:
        if (config_take(config, name))
            value = variables_require(im, property->variable,
                                      ks_format(im->arena, "a PEM file made from %s", name));
        break;
    case CUSTOM:
        property->translate(im, config, name);
        break;
    }
    if (value)
        import_property(im, property->target ? property->target : name, value);
}

struct config import_consumer_config(struct importer *im, const char *name)
{
    struct config own = config_within(im->config, "consumer.override");
    struct config shared = config_within(im->worker, "consumer");
    if (!config_names(own, name))
        return shared;
    config_take(shared, name);
    return own;
}

/* Without security.protocol Connect spoke plain text, whatever else was set. */
static void settle_protocol(struct importer *im)
{
    static const char name[] = "security.protocol";
    const struct draft *set = draft_find(im->source, "properties");
    if (!set || draft_find(set, name))
        return;
    bool secures = false;
    ks_each(property, &set->children)
        secures |=
            config_after((*property)->key, "sasl.") || config_after((*property)->key, "ssl.");
    if (secures)
        import_property(
            im, name,
            variables_require(im, "KAFKA_SECURITY_PROTOCOL",
                              "the worker's consumer.security.protocol, or else PLAINTEXT"));
}

static void scope_login(struct importer *im)
{
    variables_scope(im, im->worker,
                    CHOICES("bootstrap.servers", "consumer.sasl.", "consumer.ssl."));
    const char *of_worker = im->scope;
    variables_scope(im, im->config,
                    CHOICES("consumer.override.bootstrap.servers", "consumer.override.sasl.",
                            "consumer.override.ssl.", "kafka.api.key", "kafka.service.account.id"));
    im->scope = ks_format(im->arena, "%s\n%s", of_worker, im->scope);
}

void import_consumer(struct importer *im)
{
    struct config own = config_within(im->config, "consumer.override");
    struct config shared = config_within(im->worker, "consumer");
    scope_login(im);
    import_login(im);
    for (const struct property *row = properties; row < properties + KS_COUNT(properties); row++) {
        struct config config = import_consumer_config(im, row->name);
        if (config_names(config, row->name))
            translate(im, config, row);
    }
    settle_protocol(im);
    import_needless(im, own, needless);
    import_needless(im, shared, needless);

    struct entries rest = config_rest(shared);
    ks_each(entry, &rest)
        config_refuse(im->worker, (*entry)->name, "is not a known option")->help =
            "if librdkafka has its like, add that to source.properties";
}
