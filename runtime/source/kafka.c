#include "runtime/source/kafka.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/clock.h"
#include "runtime/base/log.h"
#include "runtime/source/group_protocol.h"
#include "runtime/source/login.h"
#include "runtime/source/mechanism.h"
#include "runtime/source/msk.h"
#include "runtime/source/oauth.h"

enum {
    /* A host name may have several addresses, and the client tries one at a time. */
    ALL_DOWN_GRACE = 1500,
    FIRST_WAIT = 250,
    COMMIT_TIMEOUT = 3000,
};

static const struct ks_setting common_defaults[] = {
    {"client.id", "kspec"},
    {"socket.nagle.disable", "true"},
    {"socket.keepalive.enable", "true"},
    /* A start waits for half of this, between the bootstrap broker and the first that it names. */
    {"reconnect.backoff.ms", "20"},
    {"reconnect.backoff.max.ms", "5000"},
    {"allow.auto.create.topics", "false"},
    /* With it, closing a client can miss a wake-up and take a second. */
    {"enable.metrics.push", "false"},
    {0},
};

/* MSK's smallest brokers take four IAM logins a second. A start that they throttle should still
 * have several attempts. */
static const struct ks_setting msk_defaults[] = {
    {"reconnect.backoff.ms", "250"},
    {"reconnect.backoff.max.ms", "2000"},
    {0},
};

/* Any other code is an outage. */
static const struct {
    rd_kafka_resp_err_t code;
    enum ks_status status;
} classes[] = {
    {RD_KAFKA_RESP_ERR__AUTHENTICATION, KS_DENIED},
    {RD_KAFKA_RESP_ERR_SASL_AUTHENTICATION_FAILED, KS_DENIED},
    {RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED, KS_DENIED},
    {RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED, KS_DENIED},
    {RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED, KS_DENIED},
    {RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID, KS_FENCED},
    {RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION, KS_FENCED},
    {RD_KAFKA_RESP_ERR_STALE_MEMBER_EPOCH, KS_FENCED},
    {RD_KAFKA_RESP_ERR_FENCED_MEMBER_EPOCH, KS_FENCED},
    {RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS, KS_FENCED},
    {RD_KAFKA_RESP_ERR__FATAL, KS_FAULT},
    {RD_KAFKA_RESP_ERR__INVALID_ARG, KS_FAULT},
    {RD_KAFKA_RESP_ERR_INVALID_GROUP_ID, KS_FAULT},
    {RD_KAFKA_RESP_ERR_INVALID_SESSION_TIMEOUT, KS_FAULT},
    {RD_KAFKA_RESP_ERR_INCONSISTENT_GROUP_PROTOCOL, KS_FAULT},
    {RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION, KS_FAULT},
    {RD_KAFKA_RESP_ERR_POLICY_VIOLATION, KS_FAULT},
    {RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE, KS_FAULT},
    {RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE, KS_FAULT},
    {RD_KAFKA_RESP_ERR_INVALID_RECORD, KS_FAULT},
    {RD_KAFKA_RESP_ERR_INVALID_TIMESTAMP, KS_FAULT},
    {RD_KAFKA_RESP_ERR_UNSUPPORTED_COMPRESSION_TYPE, KS_FAULT},
    {RD_KAFKA_RESP_ERR_UNSUPPORTED_FOR_MESSAGE_FORMAT, KS_FAULT},
    /* librdkafka would go on past the records that it cannot read. */
    {RD_KAFKA_RESP_ERR__BAD_MSG, KS_FAULT},
    {RD_KAFKA_RESP_ERR__BAD_COMPRESSION, KS_FAULT},
    {RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED, KS_FAULT},
};

/* A refusal may then be one of the old token or password, and says nothing of the new. */
static bool login_is_changing(const struct ks_kafka *kafka)
{
    return ks_oauth_has_lapsed(kafka) || ks_now_millis() < kafka->renewed_until;
}

static enum ks_status class_of(rd_kafka_resp_err_t code)
{
    for (size_t i = 0; i < KS_COUNT(classes); i++)
        if (classes[i].code == code)
            return classes[i].status;
    return KS_OUTAGE;
}

enum ks_status ks_kafka_fail(const struct ks_kafka *kafka, rd_kafka_resp_err_t code,
                             struct ks_error *error, const char *doing, ...)
{
    enum ks_status status = class_of(code);
    /* MSK's throttling has this code too. Only ks_kafka_reach sees the reason. */
    if (code == RD_KAFKA_RESP_ERR__AUTHENTICATION && (kafka->is_msk || login_is_changing(kafka)))
        status = KS_OUTAGE;
    if (status == KS_OUTAGE || status == KS_DENIED)
        KS_TRY(ks_oauth_check(kafka, error));

    char what[1024], fatal[512];
    va_list arguments;
    va_start(arguments, doing);
    vsnprintf(what, sizeof what, doing, arguments);
    va_end(arguments);
    const char *why = rd_kafka_err2str(code);
    rd_kafka_resp_err_t cause = rd_kafka_fatal_error(kafka->rk, fatal, sizeof fatal);
    if (cause) {
        status = cause == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED ? KS_DENIED : KS_FAULT;
        why = fatal;
    }
    if (kafka->has_consumer_protocol && (cause == RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE ||
                                         cause == RD_KAFKA_RESP_ERR_UNSUPPORTED_VERSION))
        why = "the brokers do not offer the consumer protocol, which came with Kafka 4.0; "
              "remove group.protocol from source.properties";
    return ks_fail(error, status, "Kafka at %s: cannot %s: %s", kafka->brokers, what, why);
}

/* The client repeats itself for as long as a problem lasts; the worker reports each one once. */
static void on_log(const rd_kafka_t *rk, int level, const char *facility, const char *text)
{
    (void)level;
    ks_log(KS_DEBUG, "%s: %s: %s", rd_kafka_name(rk), facility, text);
}

/* The client takes the broker's TLS alert for a fault of the network, and quotes OpenSSL. */
static bool refuses_certificate(const char *reason)
{
    static const char *const alerts[] = {" alert bad certificate", " alert certificate ",
                                         " alert unknown ca", " alert unsupported certificate"};
    for (size_t i = 0; i < KS_COUNT(alerts); i++)
        if (strstr(reason, alerts[i]))
            return true;
    return false;
}

static void on_error(rd_kafka_t *rk, int code, const char *reason, void *opaque)
{
    (void)rk;
    struct ks_kafka *kafka = opaque;
    if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
        kafka->all_down = true;
    } else if (code == RD_KAFKA_RESP_ERR__AUTHENTICATION && kafka->is_msk &&
               ks_msk_is_passing(reason)) {
        kafka->refused = false;
        kafka->put_off = true;
        snprintf(kafka->problem, sizeof kafka->problem, "%s", reason);
    } else if (code == RD_KAFKA_RESP_ERR__AUTHENTICATION &&
               (ks_oauth_has_lapsed(kafka) || ks_login_renew(kafka))) {
        kafka->refused = false;
    } else if (!kafka->refused) {
        bool certificate = refuses_certificate(reason);
        kafka->refused = certificate || code == RD_KAFKA_RESP_ERR__AUTHENTICATION;
        snprintf(kafka->problem, sizeof kafka->problem, "%s%s",
                 certificate
                     ? "it needs a client certificate that it trusts (ssl.certificate.location): "
                     : "",
                 reason);
    }
}

/* `option` is where the spec gives such properties. */
static void set_property(rd_kafka_conf_t *conf, const char *option,
                         const struct ks_setting *property, struct ks_settings *settings)
{
    char why[512];
    if (settings->status == KS_OK &&
        rd_kafka_conf_set(conf, property->path, property->text, why, sizeof why))
        settings->status =
            ks_fail(settings->error, KS_FAULT, "%s.%s: %s", option, property->path, why);
}

static void set_properties(rd_kafka_conf_t *conf, const struct ks_setting *list,
                           struct ks_settings *settings)
{
    for (; list && list->path; list++)
        set_property(conf, "properties", list, settings);
}

static void refuse_change(const char *option, const struct ks_setting *property,
                          const struct ks_setting *fixed, struct ks_settings *settings)
{
    for (; fixed && fixed->path && settings->status == KS_OK; fixed++)
        if (strcmp(fixed->path, property->path) == 0 && strcmp(fixed->text, property->text) != 0)
            settings->status = ks_fail(settings->error, KS_FAULT,
                                       "%s.%s: kspec sets this itself, to %s; remove it", option,
                                       fixed->path, fixed->text);
}

const char *ks_kafka_given(const struct ks_kafka *kafka, struct ks_settings *settings,
                           const char *name)
{
    const char *text = NULL;
    for (size_t i = KS_COUNT(kafka->options); !text && i-- > 0;)
        if (kafka->options[i])
            text = ks_setting_text(settings,
                                   ks_format(settings->arena, "%s.%s", kafka->options[i], name));
    return text && *text ? text : NULL;
}

int64_t ks_kafka_number(const rd_kafka_conf_t *conf, const char *name)
{
    char text[32] = "";
    rd_kafka_conf_get(conf, name, text, &(size_t){sizeof text});
    return strtol(text, NULL, 10);
}

static void set_given(rd_kafka_conf_t *conf, const char *option, const struct ks_kafka_role *role,
                      struct ks_settings *settings)
{
    struct ks_properties properties = ks_setting_map(settings, option);
    ks_each(property, &properties) {
        refuse_change(option, property, role->fixed, settings);
        if (ks_is_mechanism(property->path) && strcmp(property->text, KS_MSK_IAM) == 0)
            property->text = "OAUTHBEARER";
        if (!ks_oauth_reads(property->path))
            set_property(conf, option, property, settings);
    }
}

static void choose_mechanism(struct ks_kafka *kafka, rd_kafka_conf_t *conf, bool is_sink,
                             struct ks_settings *settings)
{
    struct ks_plain_text mistake = ks_mechanism_mistake(kafka->settings, is_sink, settings->arena);
    if (mistake.path && settings->status == KS_OK)
        settings->status = ks_fail(settings->error, KS_FAULT, "%s: %s; %s", mistake.path,
                                   mistake.message, mistake.help);
    const char *mechanism = ks_mechanism_of(kafka->settings, is_sink, settings->arena);
    kafka->is_msk = mechanism && strcmp(mechanism, KS_MSK_IAM) == 0;
    if (kafka->is_msk)
        set_properties(conf, msk_defaults, settings);
}

static void configure(struct ks_kafka *kafka, rd_kafka_conf_t *conf,
                      const struct ks_kafka_role *role, struct ks_settings *settings)
{
    const char *own = role->is_sink ? ks_setting_text(settings, "sink.brokers") : NULL;
    const char *brokers = own ? own : ks_setting_text(settings, "source.brokers");
    snprintf(kafka->brokers, sizeof kafka->brokers, "%s", brokers);

    set_properties(conf, common_defaults, settings);
    /* OpenSSL would look only where the system that built it keeps its authorities. */
    if (!getenv("SSL_CERT_FILE") && !getenv("SSL_CERT_DIR"))
        set_property(conf, "properties", &(struct ks_setting){"ssl.ca.location", "probe"},
                     settings);
    choose_mechanism(kafka, conf, role->is_sink, settings);
    kafka->options[0] = own ? NULL : "source.properties";
    kafka->options[1] = role->is_sink ? "sink.properties" : NULL;
    kafka->has_consumer_protocol =
        ks_is_consumer_protocol(ks_kafka_given(kafka, settings, "group.protocol"));
    for (const struct ks_setting *each = role->defaults; each && each->path; each++)
        if (!kafka->has_consumer_protocol || !ks_is_classic_property(each->path))
            set_property(conf, "properties", each, settings);
    for (size_t i = 0; i < KS_COUNT(kafka->options); i++)
        if (kafka->options[i])
            set_given(conf, kafka->options[i], role, settings);
    set_properties(conf, role->fixed, settings);
    set_properties(conf, (struct ks_setting[]){{"bootstrap.servers", brokers}, {0}}, settings);

    rd_kafka_conf_set_opaque(conf, kafka);
    rd_kafka_conf_set_log_cb(conf, on_log);
    rd_kafka_conf_set_error_cb(conf, on_error);
    if (role->add_callbacks)
        role->add_callbacks(conf);
}

enum ks_status ks_kafka_open(struct ks_kafka *kafka, const struct ks_setting *settings,
                             const struct ks_kafka_role *role, struct ks_error *error)
{
    static const struct ks_kafka_role asker = {.type = RD_KAFKA_CONSUMER};
    role = role ? role : &asker;
    *kafka = (struct ks_kafka){.settings = settings};

    struct ks_arena arena = {0};
    struct ks_settings reader = {.list = settings, .arena = &arena, .error = error};
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    configure(kafka, conf, role, &reader);
    ks_arena_free(&arena);

    char why[512];
    if (reader.status == KS_OK && !(kafka->rk = rd_kafka_new(role->type, conf, why, sizeof why)))
        reader.status =
            ks_fail(error, KS_FAULT, "%s.properties: %s", role->is_sink ? "sink" : "source", why);
    if (!kafka->rk) {
        rd_kafka_conf_destroy(conf);
        return reader.status;
    }
    enum ks_status status = ks_oauth_start(kafka, error);
    if (status != KS_OK)
        ks_kafka_close(kafka);
    return status;
}

void ks_kafka_close(struct ks_kafka *kafka)
{
    ks_oauth_stop(kafka);
    if (kafka->rk)
        rd_kafka_destroy_flags(kafka->rk, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
    kafka->rk = NULL;
}

static enum ks_status refuse_login(const struct ks_kafka *kafka, struct ks_error *error)
{
    char signer[512];
    ks_oauth_signer(kafka, signer, sizeof signer);
    return ks_fail(error, KS_DENIED, "Kafka at %s refused the login: %s%s", kafka->brokers,
                   kafka->problem, signer);
}

enum ks_status ks_kafka_reach(struct ks_kafka *kafka, struct ks_error *error)
{
    int64_t start = ks_now_millis();
    kafka->refused = false; /* a restarting broker may refuse a login that is good */
    for (int wait = FIRST_WAIT;; wait += wait / 2) {
        const struct rd_kafka_metadata *metadata;
        rd_kafka_resp_err_t code = rd_kafka_metadata(kafka->rk, 0, NULL, &metadata, wait);
        rd_kafka_poll(kafka->rk, code ? 10 : 0);
        if (!code) {
            bool from_bootstrap = metadata->orig_broker_id < 0 && metadata->broker_cnt;
            kafka->broker = from_bootstrap ? metadata->brokers[0].id : metadata->orig_broker_id;
            kafka->broker_count = metadata->broker_cnt;
            rd_kafka_metadata_destroy(metadata);
            kafka->all_down = kafka->put_off = false;
            kafka->problem[0] = '\0';
            return KS_OK;
        }
        KS_TRY(ks_oauth_check(kafka, error));
        if (kafka->refused)
            return refuse_login(kafka, error);
        bool is_down = kafka->all_down && !kafka->put_off;
        if (ks_now_millis() - start > (is_down ? ALL_DOWN_GRACE : KS_KAFKA_TIMEOUT))
            return ks_fail(error, KS_OUTAGE, "cannot reach Kafka at %s: %s", kafka->brokers,
                           *kafka->problem ? kafka->problem : rd_kafka_err2str(code));
    }
}

/* A request about partitions fails as a whole, or for some of them. */
static enum ks_status check_list(const struct ks_kafka *kafka, rd_kafka_resp_err_t code,
                                 const rd_kafka_topic_partition_list_t *list, const char *doing,
                                 struct ks_error *error)
{
    for (int i = 0; list && i < list->cnt; i++) {
        const rd_kafka_topic_partition_t *item = &list->elems[i];
        if (item->err)
            return ks_kafka_fail(kafka, item->err, error, "%s of topic %s, partition %d", doing,
                                 item->topic, item->partition);
    }
    return code ? ks_kafka_fail(kafka, code, error, "%s", doing) : KS_OK;
}

enum ks_status ks_kafka_look_up(struct ks_kafka *kafka, rd_kafka_topic_partition_list_t *list,
                                struct ks_error *error)
{
    if (!list->cnt)
        return KS_OK;
    rd_kafka_resp_err_t code = rd_kafka_offsets_for_times(kafka->rk, list, KS_KAFKA_TIMEOUT);
    return check_list(kafka, code, list, "look up the offsets", error);
}

enum ks_status ks_kafka_committed(struct ks_kafka *kafka, rd_kafka_topic_partition_list_t *list,
                                  struct ks_error *error)
{
    if (!list->cnt)
        return KS_OK;
    rd_kafka_resp_err_t code = rd_kafka_committed(kafka->rk, list, KS_KAFKA_TIMEOUT);
    return check_list(kafka, code, list, "read the group's offsets", error);
}

/* rd_kafka_commit would wait for an absent coordinator for a whole session. */
enum ks_status ks_kafka_commit(struct ks_kafka *kafka, const rd_kafka_topic_partition_list_t *list,
                               struct ks_error *error)
{
    if (!list->cnt)
        return KS_OK;
    rd_kafka_queue_t *queue = rd_kafka_queue_new(kafka->rk);
    rd_kafka_event_t *answer = NULL;
    rd_kafka_resp_err_t code = rd_kafka_commit_queue(kafka->rk, list, queue, NULL, NULL);
    if (!code) {
        answer = rd_kafka_queue_poll(queue, COMMIT_TIMEOUT);
        code = answer ? rd_kafka_event_error(answer) : RD_KAFKA_RESP_ERR__TIMED_OUT;
    }
    enum ks_status status =
        check_list(kafka, code, answer ? rd_kafka_event_topic_partition_list(answer) : NULL,
                   "commit the group's offsets", error);
    rd_kafka_event_destroy(answer);
    rd_kafka_queue_destroy(queue);
    return status;
}

enum ks_status ks_kafka_is_empty(struct ks_kafka *kafka, const char *topic, int32_t partition,
                                 bool *is_empty, struct ks_error *error)
{
    int64_t start = 0, end = 0;
    rd_kafka_resp_err_t code = rd_kafka_query_watermark_offsets(kafka->rk, topic, partition, &start,
                                                                &end, KS_KAFKA_TIMEOUT);
    *is_empty = start >= end;
    return code ? ks_kafka_fail(kafka, code, error, "look up the end of topic %s", topic) : KS_OK;
}
