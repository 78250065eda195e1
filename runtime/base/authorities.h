/* The certificate authorities that every TLS client here trusts by default. */
#pragma once

/* The file of the authorities that this system trusts, or NULL. */
const char *ks_http_authorities(void);
