#include "runtime/base/authorities.h"

#include <stdlib.h>
#include <unistd.h>

#include "runtime/base/arena.h"

/* Where systems keep the authorities that they trust. A static binary runs on any of them. */
static const char *const system_authorities[] = {
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
};

const char *ks_http_authorities(void)
{
    const char *path = getenv("SSL_CERT_FILE");
    for (size_t i = 0; !path && i < KS_COUNT(system_authorities); i++)
        if (access(system_authorities[i], R_OK) == 0)
            path = system_authorities[i];
    return path;
}
