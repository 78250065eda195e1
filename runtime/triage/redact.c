/* A bad record is often not shaped as its spec expects, so following the hidden paths would miss a
 * field that is misplaced. This goes by names instead, at any depth and in any spelling. For the
 * hidden place "$value.home.street":
 *
 *   a member called street is a secret, and all of it is hidden;
 *   one called home is a holder, as the value itself is. A holder should be an object, so text or a
 *   number in its place may be the secret in another form, and is hidden too.
 *
 * A string that holds JSON, as MongoDB's events and twice-encoded records do, is looked into. */
#include "runtime/triage/redact.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/base/arena.h"
#include "runtime/base/buffer.h"
#include "runtime/base/letters.h"
#include "runtime/codecs/json_scan.h"
#include "runtime/codecs/quote.h"

enum role {
    PLAIN,
    HOLDER,
    SECRET,
};

struct redaction {
    const char *const *secrets;
    const ks_u8 *at, *end;
    struct ks_buffer *out;
    int quoted; /* how many strings this JSON is inside */
};

enum {
    MOST_QUOTED = 2
};

/* Brackets count for nothing: a hidden item hides its whole array or map. */
static enum role role_in_place(const char *place, const char *name, size_t size)
{
    enum role role = PLAIN;
    while (*place) {
        size_t length = strcspn(place, ".[");
        bool is_named = ks_same_letters(place, length, name, size);
        place += length;
        while (*place == '[') {
            place += strcspn(place, "]");
            place += *place == ']';
        }
        /* A map's keys are called "key". */
        if (is_named)
            role = MAX(role, !*place || strcmp(place, ".key") == 0 ? SECRET : HOLDER);
        place += *place == '.';
    }
    return role;
}

static enum role role_of_name(const char *const *secrets, const char *name, size_t size)
{
    enum role role = PLAIN;
    for (; *secrets; secrets++)
        role = MAX(role, role_in_place(*secrets, name, size));
    return role;
}

/* A key that the spec does not read may repeat any field of the value. */
static enum role role_of_root(const char *const *secrets, const char *root)
{
    enum role role = role_of_name(secrets, root, strlen(root));
    return *secrets && strcmp(root, "$key") == 0 ? MAX(role, HOLDER) : role;
}

/* Debezium's headers for a changed key hold a whole key, in any converter's format. */
static bool holds_key(const char *name, size_t size)
{
    static const char *const headers[] = {"__debezium.oldkey", "__debezium.newkey"};
    for (size_t i = 0; i < KS_COUNT(headers); i++)
        if (size == strlen(headers[i]) && memcmp(name, headers[i], size) == 0)
            return true;
    return false;
}

/* A member may be named by a whole path, as "home.street". */
static enum role role_of_member(const char *const *secrets, const char *name, size_t size)
{
    enum role role = role_of_name(secrets, name, size);
    if (holds_key(name, size))
        role = MAX(role, role_of_root(secrets, "$key"));
    for (size_t start = 0, at = 0; at <= size; at++) {
        if (at < size && name[at] != '.' && name[at] != '[')
            continue;
        role = MAX(role, role_of_name(secrets, name + start, at - start));
        start = at + 1;
    }
    return role;
}

bool ks_may_hold_secret(const char *const *secrets, const char *root)
{
    return role_of_root(secrets, root) != PLAIN;
}

static struct ks_value take_value(struct redaction *r)
{
    ks_json_next(&r->at, r->end);
    const ks_u8 *start = r->at;
    r->at = ks_json_skip(start, r->end, &(struct ks_json_fault){0});
    return (struct ks_value){.p = start, .size = (size_t)(r->at - start)};
}

/* The string's text, which the caller frees; null if it has none. */
static struct ks_value unescaped(struct ks_value string)
{
    ks_u8 *text = ks_resize(NULL, string.size);
    const ks_u8 *end =
        ks_json_unescape(string.p + 1, string.size - 2, text, &(struct ks_json_fault){0});
    return (struct ks_value){
        .p = text, .size = end ? (size_t)(end - text) : 0, .null = end ? 0 : KS_NULL};
}

static void put_value(struct redaction *r, enum role role);

static void put_hidden(struct redaction *r)
{
    ks_puts(r->out, "\"" KS_HIDDEN "\"");
}

/* Text that only starts like an object or an array may be one that was cut short. */
static void put_string(struct redaction *r, struct ks_value string, enum role role)
{
    struct ks_value text = unescaped(string);
    const ks_u8 *end = text.p + text.size, *start = ks_json_skip_preamble(text.p, end);
    size_t size = (size_t)(end - start);
    bool is_like_json = size && (*start == '{' || (*start == '[' && memchr(start, '{', size)));
    if (!is_like_json && role == PLAIN && !text.null) {
        ks_put(r->out, string.p, string.size);
    } else if (is_like_json && r->quoted < MOST_QUOTED &&
               ks_json_validate(start, size, &(struct ks_json_fault){0})) {
        struct ks_buffer inner = {0};
        put_value(&(struct redaction){r->secrets, start, end, &inner, r->quoted + 1}, role);
        ks_json_quote(r->out, inner.start, ks_buffer_size(&inner));
        ks_buffer_free(&inner);
    } else {
        put_hidden(r);
    }
    free((void *)text.p);
}

/* Returns the role of the member's value. */
static enum role put_name(struct redaction *r)
{
    struct ks_value string = take_value(r), name = unescaped(string);
    enum role role = name.null && *r->secrets
                         ? SECRET
                         : role_of_member(r->secrets, (const char *)name.p, name.size);
    free((void *)name.p);
    ks_put(r->out, string.p, string.size);
    ks_json_next(&r->at, r->end);
    ks_putc(r->out, *r->at++);
    return role;
}

/* An array's items have its role. */
static void put_items(struct redaction *r, enum role role)
{
    bool is_object = *r->at == '{';
    ks_putc(r->out, *r->at++);
    for (ks_u8 next; (next = ks_json_next(&r->at, r->end)) != '}' && next != ']';) {
        if (next == ',')
            ks_putc(r->out, *r->at++);
        put_value(r, is_object ? put_name(r) : role);
    }
    ks_putc(r->out, *r->at++);
}

static void put_value(struct redaction *r, enum role role)
{
    ks_u8 first = ks_json_next(&r->at, r->end);
    if (role != SECRET && (first == '{' || first == '[')) {
        put_items(r, role);
        return;
    }
    struct ks_value value = take_value(r);
    if (first == '"' && role != SECRET && *r->secrets)
        put_string(r, value, role);
    else if (role == PLAIN || first == 'n')
        ks_put(r->out, value.p, value.size);
    else
        put_hidden(r);
}

void ks_redact(const char *const *secrets, const char *root, struct ks_value json,
               struct ks_buffer *out)
{
    struct redaction r = {secrets, json.p, json.p + json.size, out, 0};
    put_value(&r, role_of_root(secrets, root));
}
