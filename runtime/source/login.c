#include "runtime/source/login.h"

#include <string.h>

#include "runtime/base/clock.h"
#include "runtime/base/log.h"
#include "runtime/base/settings.h"

enum {
    /* Other brokers' refusals of the old password may still be on their way. */
    GRACE = 1000
};

static const char *in_use(const struct ks_kafka *kafka, const char *name, struct ks_arena *arena)
{
    const rd_kafka_conf_t *conf = rd_kafka_conf(kafka->rk);
    size_t size;
    if (rd_kafka_conf_get(conf, name, NULL, &size) != RD_KAFKA_CONF_OK)
        return "";
    char *text = ks_new_array(arena, char, size);
    rd_kafka_conf_get(conf, name, text, &size);
    return text;
}

/* Sets *changed if it is not the one in use. */
static const char *read_again(const struct ks_kafka *kafka, const char *name,
                              struct ks_arena *arena, bool *changed)
{
    struct ks_error ignored;
    struct ks_settings settings = {.list = kafka->settings, .arena = arena, .error = &ignored};
    const char *before = in_use(kafka, name, arena);
    const char *now = ks_kafka_given(kafka, &settings, name);
    if (!now || settings.status != KS_OK)
        return before;
    *changed |= strcmp(now, before) != 0;
    return now;
}

bool ks_login_renew(struct ks_kafka *kafka)
{
    struct ks_arena arena = {0};
    bool changed = false;
    const char *user = read_again(kafka, "sasl.username", &arena, &changed);
    const char *password = read_again(kafka, "sasl.password", &arena, &changed);
    if (changed) {
        ks_log(KS_INFO, "Kafka at %s: the credentials have changed; logging in again",
               kafka->brokers);
        rd_kafka_error_destroy(rd_kafka_sasl_set_credentials(kafka->rk, user, password));
        kafka->renewed_until = ks_now_millis() + GRACE;
    }
    ks_arena_free(&arena);
    return ks_now_millis() < kafka->renewed_until;
}
