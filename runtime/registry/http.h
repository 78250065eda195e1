/* Requests to the registry that source.registry describes: login, TLS, limits and retries. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "runtime/abi/program.h"
#include "runtime/base/arena.h"
#include "runtime/base/authorities.h"
#include "runtime/base/status.h"

/* One connection, for one thread. */
struct ks_http;

/* Reads the settings afresh, so that a rotated secret is seen. Contacts nothing. Whatever the
 * result, *out is to be closed; until then its failures go to `error`. */
enum ks_status ks_http_open(const struct ks_setting *settings, struct ks_http **out,
                            struct ks_error *error);

/* The same for the registry that another option describes. */
enum ks_status ks_http_open_as(const char *section, const struct ks_setting *settings,
                               struct ks_http **out, struct ks_error *error);
void ks_http_close(struct ks_http *http);

/* Where the APIs of registries differ. */
struct ks_http_api {
    const char *accept;                       /* the header */
    bool (*is_not_found)(const json_t *body); /* is this 404 about a schema, not about a path? */
    const char *advice;                       /* what to check of a URL that does not serve it */
};

/* Until this is called, the API is Confluent's. */
void ks_http_speak(struct ks_http *http, const struct ks_http_api *api);

/* The caller releases *reply, which is NULL when the registry has no such subject, version or
 * schema. A path that it does not serve at all is a fault. */
enum ks_status ks_http_get(struct ks_http *http, const char *path, json_t **reply);

/* The same for something new, which a replica may lack as yet: asks every URL, and for about
 * `patience` milliseconds asks again, before it gives NULL. */
enum ks_status ks_http_await(struct ks_http *http, const char *path, int64_t patience,
                             json_t **reply);

/* The same for a reply that need not be JSON. */
enum ks_status ks_http_await_text(struct ks_http *http, const char *path, int64_t patience,
                                  struct ks_arena *arena, const char **text);

/* As ks_http_get with a body, for a request that is safe to repeat. No GET can follow it. */
enum ks_status ks_http_post(struct ks_http *http, const char *path, const json_t *request,
                            json_t **reply);

/* The status of the last reply; 0 when none came. */
long ks_http_status(struct ks_http *http);

/* Text as one step of a path, or as a value in a query. It lives until ks_http_close. */
const char *ks_http_escape(struct ks_http *http, const char *text);

/* Fails with a sentence whose subject is the registry, by its address alone. */
enum ks_status ks_http_fail(struct ks_http *http, enum ks_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
