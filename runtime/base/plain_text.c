#include "runtime/base/plain_text.h"

#include <string.h>

#define TOKEN_URL "sasl.oauthbearer.token.endpoint.url"

/* Within each section, an address and the files that only its TLS reads. */
static const struct endpoint {
    const char *section, *url, *plain, *secure;
    const char *files[4];
} endpoints[] = {
    {"source.registry", "url", "http://", "https://", {"ca", "cert", "key"}},
    {"sink.registry", "url", "http://", "https://", {"ca", "cert", "key"}},
    {"source.registry.oauth", "url", "http://", "https://", {"ca"}},
    {"sink.registry.oauth", "url", "http://", "https://", {"ca"}},
    {"source.properties", TOKEN_URL, "http://", "https://", {"https.ca.location"}},
    {"sink.properties", TOKEN_URL, "http://", "https://", {"https.ca.location"}},
    {"sink", "url", "tile38://", "tile38s://", {"tls.ca", "tls.cert", "tls.key"}},
};

static const char *resolved(const struct ks_setting *list, struct ks_arena *arena, const char *path)
{
    struct ks_error ignored;
    struct ks_settings settings = {.list = list, .arena = arena, .error = &ignored};
    const char *text = ks_setting_text(&settings, path);
    return text && settings.status == KS_OK ? text : "";
}

static struct ks_plain_text find_unused_file(const struct ks_setting *list, struct ks_arena *arena,
                                             const struct endpoint *endpoint)
{
    const char *url = ks_format(arena, "%s.%s", endpoint->section, endpoint->url);
    for (const char *const *file = endpoint->files; *file; file++) {
        const char *path = ks_format(arena, "%s.%s", endpoint->section, *file);
        if (*resolved(list, arena, path) && strcasestr(resolved(list, arena, url), endpoint->plain))
            return (struct ks_plain_text){
                path,
                ks_format(arena, "%s is for TLS, but %s has %s, which is plain text", path, url,
                          endpoint->plain),
                ks_format(arena, "write %s in its place", endpoint->secure)};
    }
    return (struct ks_plain_text){0};
}

/* The path of the first setting that starts so, or NULL. */
static const char *starting(const struct ks_setting *list, struct ks_arena *arena,
                            const char *section, const char *start)
{
    const char *prefix = ks_format(arena, "%s.%s", section, start);
    for (; list->path; list++)
        if (strncmp(list->path, prefix, strlen(prefix)) == 0)
            return list->path;
    return NULL;
}

static struct ks_plain_text find_unused_login(const struct ks_setting *list, struct ks_arena *arena,
                                              const char *section)
{
    const char *sasl = starting(list, arena, section, "sasl.");
    const char *path = sasl ? sasl : starting(list, arena, section, "ssl.");
    if (!path || starting(list, arena, section, "security.protocol"))
        return (struct ks_plain_text){0};
    return (struct ks_plain_text){
        path,
        ks_format(arena,
                  "without security.protocol, %s is ignored and Kafka is reached in plain text",
                  path + strlen(section) + 1),
        ks_format(arena, "add `security.protocol: %s` to %s", sasl ? "SASL_SSL" : "SSL", section)};
}

struct ks_plain_text ks_plain_text_find(const struct ks_setting *settings, struct ks_arena *arena)
{
    /* A sink on the source's cluster starts from the source's properties. */
    bool inherits_protocol = !starting(settings, arena, "sink", "brokers") &&
                             starting(settings, arena, "source.properties", "security.protocol");
    struct ks_plain_text found = find_unused_login(settings, arena, "source.properties");
    if (!found.path && !inherits_protocol)
        found = find_unused_login(settings, arena, "sink.properties");
    for (size_t i = 0; !found.path && i < KS_COUNT(endpoints); i++)
        found = find_unused_file(settings, arena, &endpoints[i]);
    return found;
}
