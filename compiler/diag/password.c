#include "compiler/diag/password.h"

#include <string.h>
#include <strings.h>

#include "runtime/base/arena.h"

bool password_is_named(const char *name, size_t size)
{
    static const char *const endings[] = {
        "password", "passphrase", "pwd", "secret", "token", "key.pem", "oauthbearer.config",
    };
    for (size_t i = 0; i < KS_COUNT(endings); i++) {
        size_t length = strlen(endings[i]);
        if (size >= length && strncasecmp(name + size - length, endings[i], length) == 0)
            return true;
    }
    return false;
}

/* Like strcspn, but a ${variable} is passed over whole. */
static size_t span_until(const char *text, const char *stops)
{
    size_t size = 0;
    for (; text[size] && !strchr(stops, text[size]); size++) {
        if (strncmp(text + size, "${", 2) == 0 && strchr(text + size, '}'))
            size += strcspn(text + size, "}");
    }
    return size;
}

/* `at` is just past "://". An @ in the path ends a password that has a bare slash. */
static bool in_url(const char *line, size_t at, size_t *start, size_t *end)
{
    size_t last = at + span_until(line + at, "/ ");
    last += span_until(line + last, "?, \"'");
    while (last > at && line[last] != '@')
        last--;
    *start = at + span_until(line + at, ":/ ") + 1;
    *end = last;
    return *start < *end && line[*start - 1] == ':';
}

/* `at` is at a "=" or ":". */
static bool after_name(const char *line, size_t at, size_t *start, size_t *end)
{
    size_t name_end = at;
    while (name_end && strchr(" \"'", line[name_end - 1]))
        name_end--;
    bool is_yaml = line[at] == ':';
    bool is_default_or_port = is_yaml && name_end == at && line[at + 1] != ' ' &&
                              (line[at + 1] == '-' || memmem(line, at, "://", 3));
    if (!password_is_named(line, name_end) || is_default_or_port)
        return false;

    const char *stops = "&; \"";
    if (is_yaml)
        stops = memchr(line, '{', at) ? ",}" : "";
    *start = at + 1 + strspn(line + at + 1, " ");
    if (line[*start] == '"' || line[*start] == '\'')
        stops = line[(*start)++] == '"' ? "\"" : "'";
    *end = *start + span_until(line + *start, stops);
    return *start < *end;
}

/* `at` is just past "hmac_sha256(". Within YAML's single quotes, SQL's are doubled. */
static bool in_key(const char *line, size_t at, size_t *start, size_t *end)
{
    at += strcspn(line + at, "',");
    if (line[at] != '\'')
        return false;
    *start = at + strspn(line + at, "'");
    *end = *start + span_until(line + *start, "'");
    return *start < *end && line[*start] != ',';
}

bool password_find(const char *line, size_t *start, size_t *end)
{
    static const char keyed[] = "hmac_sha256(";
    for (size_t at = *end; line[at]; at++) {
        if (strncasecmp(line + at, keyed, strlen(keyed)) == 0 &&
            in_key(line, at + strlen(keyed), start, end))
            return true;
        if (strncmp(line + at, "://", 3) == 0 && in_url(line, at + 3, start, end))
            return true;
        if (strchr("=:", line[at]) && after_name(line, at, start, end))
            return true;
    }
    return false;
}
