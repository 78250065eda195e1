#include "runtime/registry/bearer.h"

#include <ctype.h>
#include <pthread.h>
#include <string.h>

#include "runtime/base/clock.h"
#include "runtime/base/wait.h"

struct held {
    struct ks_arena arena;
    const char *login, *token;
    int64_t renew_at, expires;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct held held[2]; /* the source's and the sink's */

/* An unknown login takes the place of the one that has gone longer without renewal. */
static struct held *place_for(const char *login)
{
    for (size_t i = 0; i < KS_COUNT(held); i++)
        if (held[i].login && strcmp(held[i].login, login) == 0)
            return &held[i];
    struct held *place = &held[held[1].renew_at < held[0].renew_at];
    ks_arena_free(&place->arena);
    *place = (struct held){0};
    return place;
}

static enum ks_status renew(struct held *place, const char *login,
                            const struct ks_token_request *request, struct ks_arena *scratch,
                            struct ks_error *error)
{
    struct ks_token token;
    struct ks_wait wait = {0};
    int64_t asked = ks_now_millis();
    ks_wait_begin(&wait, KS_WAIT_REGISTRY, "a token from %s", request->names->url);
    enum ks_status status = ks_token_fetch(request, scratch, &token, error);
    ks_wait_end(&wait);
    if (status)
        return status;
    for (const char *at = token.text; *at; at++)
        if (!isgraph((unsigned char)*at))
            return ks_fail(error, KS_FAULT, "the token has a character that HTTP does not allow");

    ks_arena_free(&place->arena);
    *place =
        (struct held){.renew_at = asked + token.lifetime / 2, .expires = asked + token.lifetime};
    place->login = ks_strdup(&place->arena, login);
    place->token = ks_strdup(&place->arena, token.text);
    return KS_OK;
}

enum ks_status ks_bearer_token(const struct ks_token_request *request, const char *refused,
                               struct ks_arena *arena, const char **token, struct ks_error *error)
{
    /* Without the secret, so that a token outlasts its rotation. */
    const char *login = ks_format(arena, "%s\n%s\n%s", request->url, request->client,
                                  request->scope ? request->scope : "");
    pthread_mutex_lock(&lock);
    struct held *place = place_for(login);
    if (refused && place->token && strcmp(place->token, refused) == 0)
        place->renew_at = place->expires = 0;

    enum ks_status status = KS_OK;
    if (ks_now_millis() >= place->renew_at)
        status = renew(place, login, request, arena, error);
    if (status == KS_OK || ks_now_millis() < place->expires) {
        *token = ks_strdup(arena, place->token);
        status = KS_OK;
    }
    pthread_mutex_unlock(&lock);
    return status;
}
