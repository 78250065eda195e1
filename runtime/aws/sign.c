/* A request is put into a canonical form, whose hash is signed with a key that is derived from the
 * secret, the day, the region and the service. */
#include "runtime/aws/sign.h"

#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <string.h>
#include <time.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"

#define ALGORITHM "AWS4-HMAC-SHA256"
#define UNRESERVED "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~"

struct digest {
    unsigned char bytes[SHA256_DIGEST_LENGTH];
};

static const char *escape_but(struct ks_arena *arena, const char *text, const char *kept)
{
    struct ks_buffer out = {0};
    for (; *text; text++)
        ks_printf(&out, strchr(kept, *text) ? "%c" : "%%%02X", (unsigned char)*text);
    return ks_buffer_finish(&out, arena);
}

const char *ks_aws_escape(struct ks_arena *arena, const char *text)
{
    return escape_but(arena, text, UNRESERVED);
}

static const char *in_hex(struct ks_arena *arena, struct digest digest)
{
    struct ks_buffer out = {0};
    ks_hex_encode(&out, digest.bytes, sizeof digest.bytes);
    return ks_buffer_finish(&out, arena);
}

static const char *hash_of(struct ks_arena *arena, const char *text)
{
    struct digest digest;
    SHA256((const unsigned char *)text, strlen(text), digest.bytes);
    return in_hex(arena, digest);
}

static struct digest hmac(const void *key, size_t size, const char *text)
{
    struct digest digest;
    HMAC(EVP_sha256(), key, (int)size, (const unsigned char *)text, strlen(text), digest.bytes,
         NULL);
    return digest;
}

/* As 20200327T235337Z. */
static const char *moment_of(const struct ks_aws_signer *signer, struct ks_arena *arena)
{
    char text[32];
    time_t seconds = signer->now / 1000;
    strftime(text, sizeof text, "%Y%m%dT%H%M%SZ", gmtime_r(&seconds, &(struct tm){0}));
    return ks_strdup(arena, text);
}

static char *scope_of(const struct ks_aws_signer *signer, struct ks_arena *arena)
{
    return ks_format(arena, "%.8s/%s/%s/aws4_request", moment_of(signer, arena), signer->region,
                     signer->service);
}

static const char *credential_of(const struct ks_aws_signer *signer, struct ks_arena *arena)
{
    return ks_format(arena, "%s/%s", signer->credentials->key_id, scope_of(signer, arena));
}

static const char *signature_of(const struct ks_aws_signer *signer, const char *canonical,
                                struct ks_arena *arena)
{
    char *scope = scope_of(signer, arena);
    const char *text = ks_format(arena, ALGORITHM "\n%s\n%s\n%s", moment_of(signer, arena), scope,
                                 hash_of(arena, canonical));
    const char *secret = ks_format(arena, "AWS4%s", signer->credentials->secret);
    struct digest key = hmac(secret, strlen(secret), strsep(&scope, "/"));
    while (scope)
        key = hmac(key.bytes, sizeof key.bytes, strsep(&scope, "/"));
    return in_hex(arena, hmac(key.bytes, sizeof key.bytes, text));
}

const char *ks_aws_presign(const struct ks_aws_signer *signer, const char *host, const char *query,
                           struct ks_arena *arena)
{
    const char *token = signer->credentials->session_token;
    query =
        ks_format(arena,
                  "%s&X-Amz-Algorithm=" ALGORITHM "&X-Amz-Credential=%s&X-Amz-Date=%s"
                  "&X-Amz-Expires=%d%s%s&X-Amz-SignedHeaders=host",
                  query, ks_aws_escape(arena, credential_of(signer, arena)),
                  moment_of(signer, arena), KS_AWS_PRESIGNED_SECONDS,
                  token ? "&X-Amz-Security-Token=" : "", token ? ks_aws_escape(arena, token) : "");
    const char *canonical =
        ks_format(arena, "GET\n/\n%s\nhost:%s\n\nhost\n%s", query, host, hash_of(arena, ""));
    return ks_format(arena, "%s/?%s&X-Amz-Signature=%s", host, query,
                     signature_of(signer, canonical, arena));
}

struct ks_strings ks_aws_sign(const struct ks_aws_signer *signer, const struct ks_aws_post *post,
                              struct ks_arena *arena)
{
    const char *const sorted[][2] = {
        {"content-type", post->content_type},
        {"host", post->host},
        {"x-amz-date", moment_of(signer, arena)},
        {"x-amz-security-token", signer->credentials->session_token},
        {"x-amz-target", post->target},
    };
    struct ks_strings headers = {0}, names = {0};
    for (size_t i = 0; i < KS_COUNT(sorted); i++) {
        if (sorted[i][1]) {
            ks_push(arena, &names, sorted[i][0]);
            ks_push(arena, &headers, ks_format(arena, "%s:%s", sorted[i][0], sorted[i][1]));
        }
    }
    /* The path is escaped a second time. */
    const char *signed_names = ks_join(arena, &names, ";");
    const char *canonical =
        ks_format(arena, "POST\n%s\n\n%s\n\n%s\n%s", escape_but(arena, post->path, UNRESERVED "/"),
                  ks_join(arena, &headers, "\n"), signed_names, hash_of(arena, post->body));
    ks_push(arena, &headers,
            ks_format(arena,
                      "authorization:" ALGORITHM " Credential=%s, SignedHeaders=%s, Signature=%s",
                      credential_of(signer, arena), signed_names,
                      signature_of(signer, canonical, arena)));
    return headers;
}
