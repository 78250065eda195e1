/* Credentials are renewed when half of their time has passed, which leaves the other half for an
 * outage of their source. Those without an expiry are read again at each use, so that a rotated
 * file is seen. One thread renews, and those that waited for it share its outcome. */
#include "runtime/aws/credentials.h"

#include <pthread.h>
#include <sys/param.h>

#include "runtime/aws/sources.h"
#include "runtime/base/clock.h"
#include "runtime/base/log.h"

enum {
    SHORTEST_PAUSE = 200, /* after a failure */
    LONGEST_PAUSE = 30000,
    LOCK_WAIT = 100,
};

struct entry {
    pthread_mutex_t lock;  /* of all below; it is held while they are renewed */
    struct ks_arena arena; /* of `current` */
    struct ks_aws_credentials current;
    size_t source;
    int64_t due;
    enum ks_status status; /* of the last attempt */
    struct ks_error error;
};

static struct entry *entry_for(const struct ks_aws_login *login, struct ks_arena *arena)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct ks_arena forever;
    static struct ks_map entries;

    const char *const parts[] = {login->region, login->profile, login->role_arn,
                                 login->session_name, login->external_id};
    const char *key = "";
    for (size_t i = 0; i < KS_COUNT(parts); i++)
        key = ks_format(arena, "%s%s\n", key, parts[i] ? parts[i] : "");

    pthread_mutex_lock(&lock);
    struct entry *entry = ks_map_find(&entries, key);
    if (!entry) {
        entry = ks_new(&forever, struct entry);
        pthread_mutex_init(&entry->lock, NULL);
        ks_map_set(&entries, &forever, key, entry);
    }
    pthread_mutex_unlock(&lock);
    return entry;
}

static struct ks_aws_credentials copy_of(struct ks_aws_credentials from, struct ks_arena *arena)
{
    return (struct ks_aws_credentials){
        .key_id = ks_strdup(arena, from.key_id),
        .secret = ks_strdup(arena, from.secret),
        .session_token = from.session_token ? ks_strdup(arena, from.session_token) : NULL,
        .expires = from.expires,
        .origin = ks_strdup(arena, from.origin),
    };
}

static bool is_valid(const struct ks_aws_credentials *credentials)
{
    return credentials->key_id &&
           (!credentials->expires || ks_wall_millis() < credentials->expires);
}

static void renew(struct entry *entry, const struct ks_aws_login *login, struct ks_arena *arena)
{
    struct ks_error error = {0};
    struct ks_aws_search search = {.login = login, .arena = arena, .error = &error};
    enum ks_status status = ks_aws_follow_chain(&search, &entry->source);
    if (status != KS_OK && ks_aws_is_abandoned(login))
        return;

    if (status == KS_OK) {
        ks_log(KS_DEBUG, "took AWS credentials from %s", search.found.origin);
        ks_arena_reset(&entry->arena);
        entry->current = copy_of(search.found, &entry->arena);
    } else if (entry->status == KS_OK && is_valid(&entry->current)) {
        ks_log(KS_WARN, "%s; retrying while the last AWS credentials last", error.text);
    }
    int64_t now = ks_wall_millis(), left = MAX(entry->current.expires - now, 0);
    entry->due = now + (status ? MAX(SHORTEST_PAUSE, MIN(left / 4, LONGEST_PAUSE)) : left / 2);
    entry->status = status;
    entry->error = error;
}

static bool lock_unless_abandoned(struct entry *entry, const struct ks_aws_login *login)
{
    while (!ks_aws_is_abandoned(login)) {
        struct timespec until = ks_wall_deadline(LOCK_WAIT);
        if (!pthread_mutex_timedlock(&entry->lock, &until))
            return true;
    }
    return false;
}

enum ks_status ks_aws_credentials_get(const struct ks_aws_login *login, struct ks_arena *arena,
                                      struct ks_aws_credentials *credentials,
                                      struct ks_error *error)
{
    struct entry *entry = entry_for(login, arena);
    if (!lock_unless_abandoned(entry, login))
        return ks_fail(error, KS_OUTAGE, "no AWS credentials have come yet");
    if (ks_wall_millis() >= entry->due)
        renew(entry, login, arena);

    enum ks_status status = KS_OK;
    if (is_valid(&entry->current))
        *credentials = copy_of(entry->current, arena);
    else if (entry->status != KS_OK)
        status = ks_fail(error, entry->status, "%s", entry->error.text);
    else
        status = ks_fail(error, KS_OUTAGE, "no AWS credentials have come yet");
    pthread_mutex_unlock(&entry->lock);
    return status;
}
