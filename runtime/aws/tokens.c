#include "runtime/aws/tokens.h"

#include <ctype.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"

/* Without padding. */
static const char *in_url_safe_base64(const char *text, struct ks_arena *arena)
{
    struct ks_buffer out = {0};
    ks_base64_encode(&out, text, strlen(text));
    char *encoded = ks_buffer_finish(&out, arena);
    encoded[strcspn(encoded, "=")] = '\0';
    for (char *at = encoded; (at = strpbrk(at, "+/"));)
        *at = *at == '+' ? '-' : '_';
    return encoded;
}

/* AWS's own signer has this host in every partition, and leaves User-Agent unsigned. */
const char *ks_aws_msk_token(struct ks_aws_signer signer, struct ks_arena *arena)
{
    signer.service = "kafka-cluster";
    const char *host = ks_format(arena, "kafka.%s.amazonaws.com", signer.region);
    const char *url = ks_aws_presign(&signer, host, "Action=kafka-cluster%3AConnect", arena);
    return in_url_safe_base64(ks_format(arena, "https://%s&User-Agent=kspec", url), arena);
}

const char *ks_aws_rds_token(struct ks_aws_signer signer, const char *host, const char *port,
                             const char *user, struct ks_arena *arena)
{
    signer.service = "rds-db";
    char *address = ks_format(arena, "%s:%s", host, port);
    for (char *at = address; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    const char *query = ks_format(arena, "Action=connect&DBUser=%s", ks_aws_escape(arena, user));
    return ks_aws_presign(&signer, address, query, arena);
}
