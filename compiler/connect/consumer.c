/* The properties of Connect's Java consumer, as librdkafka's. */
#include <string.h>
#include <strings.h>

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

static struct draft *set(struct importer *im, const char *name, const char *value)
{
    return draft_text(draft_map(im->source, "properties"), name, value);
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
    set(im, name, config_choice(config, name, CHOICES("none", "https")) ? "https" : "none");
}

static void translate_mechanism(struct importer *im, struct config config, const char *name)
{
    const char *mechanism = config_text(config, name, "GSSAPI");
    if (strcasecmp(mechanism, "PLAIN") == 0 || config_after(mechanism, "SCRAM-"))
        set(im, name, mechanism);
    else
        config_refuse(config, name, "%s is set up in another way in librdkafka", mechanism)->help =
            "add its sasl.* options to source.properties by hand";
}

static void translate_login(struct importer *im, struct config config, const char *name)
{
    const struct entry *entry = config_take(config, name);
    if (!entry)
        return;
    if (!strstr(entry->value, "password") && !variables_is_reference(entry->value)) {
        config_refuse(config, name, "is not a login with a user name and a password")->help =
            "add librdkafka's sasl.* options to source.properties by hand";
        return;
    }
    set(im, "sasl.username",
        variables_require(im, "KAFKA_USER", "the username in sasl.jaas.config"));
    set(im, "sasl.password",
        variables_require(im, "KAFKA_PASSWORD", "the password in sasl.jaas.config"));
}

static const struct property properties[] = {
    {"auto.offset.reset", CUSTOM, .translate = translate_reset},
    {"isolation.level", CUSTOM, .translate = translate_isolation},
    {"security.protocol", .treatment = COPY},
    {"sasl.mechanism", CUSTOM, .translate = translate_mechanism},
    {"sasl.jaas.config", CUSTOM, .translate = translate_login},
    {"ssl.endpoint.identification.algorithm", CUSTOM, .translate = translate_host_check},
    {"ssl.truststore.location", PEM_FILE, "ssl.ca.location", .variable = "KAFKA_CA_FILE"},
    {"ssl.truststore.certificates", SECRET, "ssl.ca.pem", .variable = "KAFKA_CA"},
    {"ssl.keystore.location", PEM_FILE, "ssl.certificate.location", .variable = "KAFKA_CERT_FILE"},
    {"ssl.keystore.location", PEM_FILE, "ssl.key.location", .variable = "KAFKA_KEY_FILE"},
    {"ssl.keystore.certificate.chain", SECRET, "ssl.certificate.pem", .variable = "KAFKA_CERT"},
    {"ssl.keystore.key", SECRET, "ssl.key.pem", .variable = "KAFKA_KEY"},
    {"ssl.key.password", SECRET, .variable = "KAFKA_KEY_PASSWORD"},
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
        set(im, property->target ? property->target : name, value);
}

void import_consumer(struct importer *im)
{
    struct config own = config_within(im->config, "consumer.override");
    struct config shared = config_within(im->worker, "consumer");
    for (const struct property *row = properties; row < properties + KS_COUNT(properties); row++) {
        if (config_names(own, row->name)) {
            config_take(shared, row->name);
            translate(im, own, row);
        } else if (config_names(shared, row->name)) {
            translate(im, shared, row);
        }
    }
    import_needless(im, own, needless);
    import_needless(im, shared, needless);

    struct entries rest = config_rest(shared);
    ks_each(entry, &rest)
        config_refuse(im->worker, (*entry)->name, "is not a known option")->help =
            "if librdkafka has its like, add that to source.properties";
}
