#include "runtime/source/oauth.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "runtime/base/clock.h"
#include "runtime/base/log.h"
#include "runtime/base/thread.h"
#include "runtime/http/token.h"
#include "runtime/source/msk.h"

enum {
    FIRST_PAUSE = 250,
    LONGEST_PAUSE = 5000,
    /* Brokers' refusals of the token that ran out may still be on their way, or queued while the
     * worker waits for a request. */
    GRACE = 2000 + KS_KAFKA_TIMEOUT,
};

enum property {
    URL,
    CLIENT,
    SECRET,
    SCOPE,
    EXTENSIONS,
    CA,
    METHOD
};

static const struct {
    const char *name;
    bool required;
} properties[] = {
    [URL] = {"sasl.oauthbearer.token.endpoint.url", true},
    [CLIENT] = {"sasl.oauthbearer.client.id", true},
    [SECRET] = {"sasl.oauthbearer.client.secret", true},
    [SCOPE] = {"sasl.oauthbearer.scope", false},
    [EXTENSIONS] = {"sasl.oauthbearer.extensions", false},
    [CA] = {"https.ca.location", false},
    [METHOD] = {"sasl.oauthbearer.method", false},
};

static const struct ks_token_names names = {
    .url = "sasl.oauthbearer.token.endpoint.url",
    .ca = "https.ca.location",
    .login = "sasl.oauthbearer.client.id, client.secret and scope",
};

struct ks_oauth {
    const struct ks_kafka *kafka;
    pthread_t thread;
    atomic_bool stopping;

    pthread_mutex_t lock; /* of all below */
    pthread_cond_t stopped;
    int64_t expires, lapsed_until;
    enum ks_status status; /* of the last attempt */
    struct ks_error error;
    char signer[512];
};

bool ks_oauth_reads(const char *property)
{
    for (size_t i = 0; i < KS_COUNT(properties); i++)
        if (strcmp(property, properties[i].name) == 0)
            return true;
    return false;
}

/* `values` gets one for each property. They are read afresh, so that a rotated secret is seen. */
static enum ks_status read_properties(const struct ks_kafka *kafka, struct ks_arena *arena,
                                      const char **values, struct ks_error *error)
{
    struct ks_settings settings = {.list = kafka->settings, .arena = arena, .error = error};
    for (size_t i = 0; i < KS_COUNT(properties); i++) {
        values[i] = ks_kafka_given(kafka, &settings, properties[i].name);
        KS_TRY(settings.status);
        if (!values[i] && properties[i].required)
            return ks_fail(error, KS_FAULT, "OAUTHBEARER needs the property %s",
                           properties[i].name);
    }
    return KS_OK;
}

/* "a=1,b=2" as a, 1, b, 2. */
static struct ks_strings split_extensions(const char *text, struct ks_arena *arena)
{
    struct ks_strings words = {0};
    char *rest = text ? ks_strdup(arena, text) : NULL;
    for (char *pair; (pair = strsep(&rest, ","));) {
        pair += strspn(pair, " ");
        if (*pair) {
            ks_push(arena, &words, strsep(&pair, "="));
            ks_push(arena, &words, pair ? pair : "");
        }
    }
    return words;
}

static bool hand_over(const struct ks_oauth *oauth, const struct ks_token *token,
                      const char *principal, struct ks_strings extensions)
{
    char why[512]; /* not shown: it quotes the token */
    return !rd_kafka_oauthbearer_set_token(oauth->kafka->rk, token->text,
                                           (time(NULL) + 1) * 1000 + token->lifetime, principal,
                                           extensions.items, extensions.count, why, sizeof why);
}

static enum ks_status sign(struct ks_oauth *oauth, struct ks_arena *arena, struct ks_token *token,
                           struct ks_error *error)
{
    const char *signer;
    KS_TRY(ks_msk_token(oauth->kafka, &oauth->stopping, arena, token, &signer, error));
    pthread_mutex_lock(&oauth->lock);
    snprintf(oauth->signer, sizeof oauth->signer, "%s", signer);
    pthread_mutex_unlock(&oauth->lock);
    if (!hand_over(oauth, token, "kspec", (struct ks_strings){0}))
        return ks_fail(error, KS_OUTAGE, "the token ran out before it could be used");
    return KS_OK;
}

static enum ks_status fetch(struct ks_oauth *oauth, struct ks_arena *arena, struct ks_token *token,
                            struct ks_error *error)
{
    const char *values[KS_COUNT(properties)];
    KS_TRY(read_properties(oauth->kafka, arena, values, error));
    struct ks_token_request request = {
        values[URL], values[CLIENT],   values[SECRET], values[SCOPE],
        values[CA],  &oauth->stopping, &names,
    };
    KS_TRY(ks_token_fetch(&request, arena, token, error));

    if (!hand_over(oauth, token, request.client, split_extensions(values[EXTENSIONS], arena)))
        return ks_fail(error, KS_FAULT,
                       "the token, or sasl.oauthbearer.extensions (name=value,name=value), has a "
                       "character that SASL does not allow");
    return KS_OK;
}

/* Returns the token's lifetime, or 0 when there is none. */
static int64_t attempt(struct ks_oauth *oauth)
{
    struct ks_arena arena = {0};
    struct ks_token token = {0};
    struct ks_error error = {0};
    int64_t asked = ks_now_millis();
    enum ks_status status = (oauth->kafka->is_msk ? sign : fetch)(oauth, &arena, &token, &error);
    ks_arena_free(&arena);

    pthread_mutex_lock(&oauth->lock);
    int64_t now = ks_now_millis();
    if (status != KS_OK && oauth->status == KS_OK && now < oauth->expires && !oauth->stopping)
        ks_log(KS_WARN, "Kafka at %s: %s; retrying while the last token lasts",
               oauth->kafka->brokers, error.text);
    if (oauth->expires && now >= oauth->expires)
        oauth->lapsed_until = now + GRACE;
    if (status == KS_OK)
        oauth->expires = asked + token.lifetime;
    oauth->status = status;
    oauth->error = error;
    pthread_mutex_unlock(&oauth->lock);
    return status == KS_OK ? token.lifetime : 0;
}

static void rest(struct ks_oauth *oauth, int64_t millis)
{
    /* By the wall clock, as the token expires: a machine that was suspended renews at once. */
    struct timespec until = ks_wall_deadline(millis);

    pthread_mutex_lock(&oauth->lock);
    while (!oauth->stopping && pthread_cond_timedwait(&oauth->stopped, &oauth->lock, &until) == 0)
        continue;
    pthread_mutex_unlock(&oauth->lock);
}

/* Renews at half a token's life, which leaves the other half for an outage of the endpoint. */
static void *keep_supplied(void *argument)
{
    struct ks_oauth *oauth = argument;
    for (int64_t pause = FIRST_PAUSE; !oauth->stopping;) {
        int64_t lifetime = attempt(oauth);
        rest(oauth, lifetime ? lifetime / 2 : pause);
        pause = lifetime ? FIRST_PAUSE : 2 * pause < LONGEST_PAUSE ? 2 * pause : LONGEST_PAUSE;
    }
    return NULL;
}

static bool starts_with(const struct ks_kafka *kafka, const char *name, const char *start)
{
    char value[32] = "";
    size_t size = sizeof value;
    rd_kafka_conf_get(rd_kafka_conf(kafka->rk), name, value, &size);
    return strncasecmp(value, start, strlen(start)) == 0;
}

enum ks_status ks_oauth_start(struct ks_kafka *kafka, struct ks_error *error)
{
    if (!starts_with(kafka, "security.protocol", "sasl_") ||
        !starts_with(kafka, "sasl.mechanisms", "OAUTHBEARER") ||
        starts_with(kafka, "enable.sasl.oauthbearer.unsecure.jwt", "true"))
        return KS_OK;

    struct ks_arena arena = {0};
    const char *values[KS_COUNT(properties)];
    enum ks_status status = kafka->is_msk ? KS_OK : read_properties(kafka, &arena, values, error);
    ks_arena_free(&arena);
    KS_TRY(status);

    struct ks_oauth *oauth = ks_resize(NULL, sizeof *oauth);
    *oauth = (struct ks_oauth){
        .kafka = kafka,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .stopped = PTHREAD_COND_INITIALIZER,
    };
    ks_thread_start(&oauth->thread, "kspec-oauth", keep_supplied, oauth);
    kafka->oauth = oauth;
    return KS_OK;
}

void ks_oauth_stop(struct ks_kafka *kafka)
{
    struct ks_oauth *oauth = kafka->oauth;
    if (!oauth)
        return;
    pthread_mutex_lock(&oauth->lock);
    oauth->stopping = true;
    pthread_cond_signal(&oauth->stopped);
    pthread_mutex_unlock(&oauth->lock);
    pthread_join(oauth->thread, NULL);
    free(oauth);
    kafka->oauth = NULL;
}

enum ks_status ks_oauth_check(const struct ks_kafka *kafka, struct ks_error *error)
{
    struct ks_oauth *oauth = kafka->oauth;
    if (!oauth)
        return KS_OK;
    pthread_mutex_lock(&oauth->lock);
    enum ks_status status = ks_now_millis() < oauth->expires ? KS_OK : oauth->status;
    if (status != KS_OK)
        ks_fail(error, status, "cannot log in to Kafka at %s: %s", kafka->brokers,
                oauth->error.text);
    pthread_mutex_unlock(&oauth->lock);
    return status;
}

bool ks_oauth_has_lapsed(const struct ks_kafka *kafka)
{
    struct ks_oauth *oauth = kafka->oauth;
    if (!oauth)
        return false;
    pthread_mutex_lock(&oauth->lock);
    int64_t now = ks_now_millis();
    bool lapsed = oauth->status != KS_OK || now >= oauth->expires || now < oauth->lapsed_until;
    pthread_mutex_unlock(&oauth->lock);
    return lapsed;
}

void ks_oauth_signer(const struct ks_kafka *kafka, char *text, size_t size)
{
    struct ks_oauth *oauth = kafka->oauth;
    *text = '\0';
    if (!oauth)
        return;
    pthread_mutex_lock(&oauth->lock);
    snprintf(text, size, "%s", oauth->signer);
    pthread_mutex_unlock(&oauth->lock);
}
