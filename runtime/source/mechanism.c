#include "runtime/source/mechanism.h"

#include <librdkafka/rdkafka.h>
#include <string.h>
#include <strings.h>

#include "runtime/base/letters.h"

#define MECHANISMS "PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER or " KS_MSK_IAM

bool ks_is_mechanism(const char *property)
{
    return strcmp(property, "sasl.mechanism") == 0 || strcmp(property, "sasl.mechanisms") == 0;
}

static bool is_protocol(const char *property)
{
    return strcmp(property, "security.protocol") == 0;
}

static bool has_own_brokers(const struct ks_setting *list)
{
    while (list->path && strcmp(list->path, "sink.brokers") != 0)
        list++;
    return list->path;
}

/* The last such property has the say. Its text is as ks_mechanism_of has it. */
static struct ks_setting in_effect(const struct ks_setting *list, bool is_sink,
                                   bool (*is_wanted)(const char *property), struct ks_arena *arena)
{
    const char *const sections[] = {is_sink && has_own_brokers(list) ? NULL : "source.properties.",
                                    is_sink ? "sink.properties." : NULL};
    const struct ks_setting *last = NULL;
    for (size_t i = 0; i < KS_COUNT(sections); i++)
        for (const struct ks_setting *setting = list; sections[i] && setting->path; setting++)
            if (strncmp(setting->path, sections[i], strlen(sections[i])) == 0 &&
                is_wanted(setting->path + strlen(sections[i])))
                last = setting;
    if (!last)
        return (struct ks_setting){NULL, ""};

    struct ks_error ignored;
    struct ks_settings settings = {.list = list, .arena = arena, .error = &ignored};
    const char *text = ks_setting_expand(&settings, last->path, last->text, NULL);
    return (struct ks_setting){last->path, settings.status ? NULL : text};
}

const char *ks_mechanism_of(const struct ks_setting *settings, bool is_sink, struct ks_arena *arena)
{
    return in_effect(settings, is_sink, ks_is_mechanism, arena).text;
}

static bool has_kerberos(void)
{
    char features[512] = "";
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_get(conf, "builtin.features", features, &(size_t){sizeof features});
    rd_kafka_conf_destroy(conf);
    return strstr(features, "sasl_gssapi");
}

static struct ks_plain_text find_missing(struct ks_setting mechanism, const char *protocol_path,
                                         struct ks_arena *arena)
{
    static const char *const known[] = {"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER",
                                        KS_MSK_IAM};
    const char *name = mechanism.text, *help = "write " MECHANISMS;
    for (size_t i = 0; i < KS_COUNT(known); i++) {
        if (strcmp(name, known[i]) == 0)
            return (struct ks_plain_text){0};
        if (ks_same_letters(name, strlen(name), known[i], strlen(known[i])))
            help = ks_format(arena, "write %s", known[i]);
    }
    if (*name && strcmp(name, "GSSAPI") != 0)
        return (struct ks_plain_text){
            mechanism.path, ks_format(arena, "kspec has no SASL mechanism \"%s\"", name), help};
    if (has_kerberos())
        return (struct ks_plain_text){0};
    if (*name)
        return (struct ks_plain_text){
            mechanism.path, "this kspec lacks GSSAPI, which takes a build with SYSTEM_LIBS=1",
            help};
    return (struct ks_plain_text){
        protocol_path, "without sasl.mechanism the login is GSSAPI, which this kspec lacks",
        "add sasl.mechanism: " MECHANISMS};
}

struct ks_plain_text ks_mechanism_mistake(const struct ks_setting *settings, bool is_sink,
                                          struct ks_arena *arena)
{
    struct ks_setting protocol = in_effect(settings, is_sink, is_protocol, arena);
    struct ks_setting mechanism = in_effect(settings, is_sink, ks_is_mechanism, arena);
    if (!mechanism.text || (!protocol.text && !*mechanism.text))
        return (struct ks_plain_text){0};
    if (!protocol.text || strcasecmp(protocol.text, "SASL_SSL") == 0)
        return find_missing(mechanism, protocol.path, arena);

    /* Whoever overhears its token can log in with it. */
    bool is_sasl = strcasecmp(protocol.text, "SASL_PLAINTEXT") == 0;
    if (strcmp(mechanism.text, KS_MSK_IAM) == 0 &&
        (is_sasl || strcasecmp(protocol.text, "SSL") == 0))
        return (struct ks_plain_text){protocol.path, KS_MSK_IAM " needs both SASL and TLS",
                                      "write SASL_SSL"};
    return is_sasl ? find_missing(mechanism, protocol.path, arena) : (struct ks_plain_text){0};
}
